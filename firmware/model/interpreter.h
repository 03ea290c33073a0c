/* Between our C and the generated C++ file, which alone includes the runtime's headers. */
#ifndef KP_INTERPRETER_H
#define KP_INTERPRETER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The generated file has these. Each status is the runtime's own, and 0 is success. */
int32_t kp_interpreter_open(const void *model, void *arena, size_t arena_size, bool watched);
int32_t kp_interpreter_invoke(void);
int32_t kp_interpreter_invoke_layer(int32_t layer);
int32_t kp_interpreter_arena_used(void);
void *kp_interpreter_input(int32_t position);
void *kp_interpreter_output(int32_t position);
void *kp_interpreter_output_of(int32_t layer, int32_t position);

/* It calls the first while it opens the model, and the others if that is `watched`. */
void kp_layer_is_prepared_next(int32_t layer);
void kp_layer_begins(int32_t layer);
void kp_layer_ended(int32_t layer);

/* It calls this if the runtime's objects were built from other headers than it was. */
void kp_headers_differ(void);

#ifdef __cplusplus
}
#endif

#endif
