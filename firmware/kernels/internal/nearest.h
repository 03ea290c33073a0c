/* Nearest-neighbour resize. Each input row is sampled once, and copied if it is needed again. */
#ifndef KP_INTERNAL_NEAREST_H
#define KP_INTERNAL_NEAREST_H

#include "pick.h"

typedef struct {
    /* One of these: the second where both axes are doubled. */
    kp_chooser *choose;
    kp_pick *repeat;
} kp_nearest;

size_t kp_nearest_scratch_size(const kp_job *job, const kp_nearest *nearest);
kp_status kp_nearest_run(const kp_job *job, const kp_nearest *nearest, const void *input,
                         void *output, void *scratch, size_t scratch_size);

#endif
