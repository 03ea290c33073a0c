#include "kp_model.h"

#include "ending.h"
#include "interpreter.h"

#include <string.h>

#define MODEL_INPUTS (-1)
#define MODEL_OUTPUTS (-2)
#define NO_LAYER (-1)
#define NO_OUTPUT (-1)
#define NOT_READY (-2)
/* More than the frame of the function that paints the stack. */
#define OWN_FRAME_BYTES 64u

struct tensor {
    int32_t layer, position, size;
};

extern uint8_t rt_stack_limit[];

/* Where the run is in `tensors`, in `values` and in `captured`. */
static struct {
    const struct tensor *tensor, *end;
    const uint8_t *value;
    uint8_t *capture;
} next;

/* NULL while a cost is counted. */
static struct ending *current;
static void *way_out[5];

void kp_log(const char *text)
{
    if (current) {
        strncat(current->log, text, sizeof current->log - 1u - strlen(current->log));
    }
}

void kp_abort(void)
{
    if (!current) {
        __builtin_trap();
    }
    current->aborted = true;
    __builtin_longjmp(way_out, 1);
}

void kp_headers_differ(void)
{
    if (current) {
        current->stage = OTHER_HEADERS;
    }
    kp_abort();
}

static void give_values(void *destination, size_t size)
{
    memcpy(destination, next.value, size);
    next.value += size;
}

static void give_inputs(const int32_t *tensors, int32_t tensor_count)
{
    next.tensor = (const struct tensor *)tensors;
    next.end = next.tensor + tensor_count;
    for (; next.tensor != next.end && next.tensor->layer == MODEL_INPUTS; next.tensor++) {
        give_values(kp_interpreter_input(next.tensor->position), next.tensor->size);
    }
}

void kp_layer_is_prepared_next(int32_t layer)
{
    if (current) {
        current->stage = layer == NO_LAYER ? LOADING : PREPARING;
        current->layer = layer;
    }
}

void kp_layer_begins(int32_t layer)
{
    current->layer = layer;
}

void kp_layer_ended(int32_t layer)
{
    current->layer = NO_LAYER;
    for (; next.tensor != next.end && next.tensor->layer == layer; next.tensor++) {
        if (next.tensor->size) {
            void *output = kp_interpreter_output_of(layer, next.tensor->position);
            memcpy(next.capture, output, next.tensor->size);
            next.capture += next.tensor->size;
            give_values(output, next.tensor->size);
        }
    }
}

/* Each had its right values when its layer ended, and no later layer need have read it. */
static void check_outputs(void)
{
    for (; next.tensor != next.end && next.tensor->layer == MODEL_OUTPUTS; next.tensor++) {
        const struct tensor *output = next.tensor;
        if (output->size &&
            memcmp(kp_interpreter_output(output->position), next.value, output->size) != 0) {
            current->spoilt_output = output->position;
        }
        next.value += output->size;
    }
}

static void invoke_all(const int32_t *tensors, int32_t tensor_count, int32_t invocations)
{
    current->arena_used = kp_interpreter_arena_used();
    current->stage = INVOKING;
    for (; current->invocation < invocations; current->invocation++) {
        give_inputs(tensors, tensor_count);
        if (kp_interpreter_invoke() != 0) {
            return;
        }
        check_outputs();
        /* A runtime that reports success but left layers out has not finished either. */
        if (next.tensor != next.end) {
            return;
        }
    }
    current->stage = FINISHED;
}

void kp_model_check(const void *model, void *arena, int32_t arena_size, const int32_t *tensors,
                    int32_t tensor_count, const void *values, int32_t invocations, void *captured,
                    int32_t captured_size, void *ending)
{
    current = ending;
    *current = (struct ending){.stage = LOADING, .layer = NO_LAYER, .spoilt_output = NO_OUTPUT};
    next.value = values;
    next.capture = captured;
    if (captured) {
        memset(captured, 0, captured_size);
    }
    /* The C library's setjmp may not keep the floating-point registers. */
    if (!__builtin_setjmp(way_out) && kp_interpreter_open(model, arena, arena_size, true) == 0) {
        invoke_all(tensors, tensor_count, invocations);
    }
}

/* Paints the stack anew, so that a layer is not charged for what loading the model took. */
__attribute__((noinline)) static void forget_stack_use(void)
{
    const uintptr_t end = (uintptr_t)__builtin_frame_address(0) - OWN_FRAME_BYTES;
    volatile uint32_t *const bottom = (volatile uint32_t *)rt_stack_limit;
    for (volatile uint32_t *word = bottom; (uintptr_t)word < end; word++) {
        *word = *bottom;
    }
}

void kp_model_prepare(const void *model, void *arena, int32_t arena_size, const int32_t *tensors,
                      int32_t tensor_count, const void *values, int32_t layer, int32_t *due)
{
    current = NULL;
    *due = NOT_READY;
    if (kp_interpreter_open(model, arena, arena_size, false) != 0) {
        return;
    }
    next.value = values;
    for (give_inputs(tensors, tensor_count); next.tensor != next.end; next.tensor++) {
        const struct tensor *tensor = next.tensor;
        if (tensor->size) {
            give_values(kp_interpreter_output_of(tensor->layer, tensor->position), tensor->size);
        } else if (kp_interpreter_invoke_layer(tensor->layer) != 0) {
            return;
        }
    }
    if (layer != NO_LAYER) {
        forget_stack_use();
    }
    *due = layer;
}

int32_t kp_model_invoke(const int32_t *due)
{
    if (*due == NOT_READY) {
        return 1;
    }
    return *due == NO_LAYER ? kp_interpreter_invoke() : kp_interpreter_invoke_layer(*due);
}
