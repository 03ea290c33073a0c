/*
 * Runs a model in the user's runtime. The test firmware calls these as it calls any kernel, so the
 * model, the arena and the stack lie between its guards (kernproof/tasks/runtime/calls.py).
 *
 * `tensors` has three words for each entry: a layer, or -1 for the model's inputs, or -2 for its
 * outputs; the position of one of those; and that tensor's size in bytes, or 0 if its right values
 * are not known.
 * `values` holds the right values of the entries, one after the other.
 */
#ifndef KP_MODEL_H
#define KP_MODEL_H

#include <stdint.h>

/*
 * Invokes the model, and copies what each layer writes to `captured`. The layer's output is then
 * given its right values, so that one wrong layer spoils no other. `ending` is a struct ending.
 */
void kp_model_check(const void *model, void *arena, int32_t arena_size, const int32_t *tensors,
                    int32_t tensor_count, const void *values, int32_t invocations, void *captured,
                    int32_t captured_size, void *ending);

/*
 * Brings the model to where `layer` is due, or to its start if that is -1. Of the earlier layers,
 * only those run whose entries have no values.
 */
void kp_model_prepare(const void *model, void *arena, int32_t arena_size, const int32_t *tensors,
                      int32_t tensor_count, const void *values, int32_t layer, int32_t *due);

/* Runs what is `due`, and nothing else, so that its cost can be counted. */
int32_t kp_model_invoke(const int32_t *due);

#endif
