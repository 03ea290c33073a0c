/* Calls that find their memory in use already: by an earlier call, or by their own input. */
#ifndef RT_REUSE_H
#define RT_REUSE_H

#include "trials.h"

/*
 * Makes the call after another that had other contents at the same addresses, or another value for
 * one argument. A kernel that writes static data always gets these, and one that has scratch gets
 * one if `reuses_scratch`. False if a result depended on the earlier call.
 */
bool rt_try_second_calls(const struct rt_reference *reference, bool reuses_scratch,
                         uint32_t affordable);

/* Lays the output over each input whose flags allow it, and notes in the summary how it went. */
void rt_try_in_place(const struct rt_reference *reference);

#endif
