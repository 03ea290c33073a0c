/* How a run of the model ended, and what the runtime said (kernproof/tasks/runtime/calls.py). */
#ifndef KP_ENDING_H
#define KP_ENDING_H

#include <stdint.h>

enum stage { FINISHED, LOADING, PREPARING, INVOKING, OTHER_HEADERS };

struct ending {
    int32_t stage;
    int32_t aborted; /* or else it returned an error */
    int32_t layer;   /* -1 for none */
    int32_t invocation;
    int32_t arena_used;
    int32_t spoilt_output; /* of the model; -1 for none */
    char log[488];
};

/* Adds to the log, for as long as there is room. */
void kp_log(const char *text);

/* Leaves the runtime at once. */
void kp_abort(void) __attribute__((noreturn));

#endif
