/* What the guided search's copy adds to a run (firmware/guide/). Otherwise these do nothing. */
#ifndef RT_HOOKS_H
#define RT_HOOKS_H

#include <stdbool.h>

/* Called after a case's last pass, before its summary is sent. */
void rt_after_case(void);

/* Called after a batch. True once another has been loaded, with its `rt_launch`. */
bool rt_load_next_batch(void);

#endif
