// The stand-in's operators. -DFLAW='"name"' breaks one of them.
#include "arm_nnfunctions.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

namespace tflite
{
namespace
{

bool has_flaw(const char *name)
{
    return strcmp(name, FLAW) == 0;
}

TfLiteTensor &operand(TfLiteContext *context, const TfLiteIntArray *list, int position = 0)
{
    return context->tensors[list->data[position]];
}

TfLiteStatus dense(TfLiteContext *context, TfLiteNode *node)
{
    const TfLiteTensor &input = operand(context, node->inputs);
    const TfLiteTensor &weights = operand(context, node->inputs, 1);
    const TfLiteTensor &output = operand(context, node->outputs);
    if (has_flaw("dense halt")) {
        MicroPrintf("HALTED");
    }
    int shift;
    const double fraction = frexp(double(input.scale) * weights.scale / output.scale, &shift);
    const cmsis_nn_per_tensor_quant_params scale = {int32_t(round(fraction * 0x1p31)), shift};
    const int32_t input_offset = has_flaw("offset") && output.bytes == 3 ? 99 : -input.zero_point;
    const cmsis_nn_fc_params offsets = {input_offset, 0, output.zero_point, {-128, 127}};
    const cmsis_nn_dims from = {1, 1, 1, input.bytes}, to = {1, 1, 1, output.bytes};
    const cmsis_nn_dims matrix = {input.bytes, 1, 1, output.bytes};
    const cmsis_nn_context no_scratch = {nullptr, 0};
    const auto status = arm_fully_connected_s8(
        &no_scratch, &offsets, &scale, &from, (int8_t *)input.data.raw, &matrix,
        (int8_t *)weights.data.raw, &to, (int32_t *)operand(context, node->inputs, 2).data.raw, &to,
        (int8_t *)output.data.raw);
    return status == ARM_CMSIS_NN_SUCCESS ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus prepare_reshape(TfLiteContext *, TfLiteNode *)
{
    if (has_flaw("refusal")) {
        MicroPrintf("%s:%d <axes> & %-3d%% of 0x%x", "reshape.cc", 12, -5, 255);
        return kTfLiteError;
    }
    return kTfLiteOk;
}

__attribute__((noinline)) void use_much_stack()
{
    volatile char much[20000];
    much[0] = 0;
    (void)much;
}

TfLiteStatus reshape(TfLiteContext *context, TfLiteNode *node)
{
    const TfLiteTensor &output = operand(context, node->outputs);
    memcpy(output.data.raw, operand(context, node->inputs).data.raw,
           output.bytes - has_flaw("unwritten"));
    if (has_flaw("third step") && context->invocations == 2) {
        output.data.raw[1] ^= 1;
    } else if (has_flaw("neighbour")) {
        operand(context, node->inputs).data.raw[0] ^= 1;
    } else if (has_flaw("tight") && (char *)context->arena_end - output.data.raw < 2000) {
        output.data.raw[0] ^= 1;
    } else if (has_flaw("arena")) {
        context->arena_end[2] = 0;
    } else if (has_flaw("model")) {
        *const_cast<uint8_t *>(context->model + 4) = 0;
    } else if (has_flaw("stack")) {
        use_much_stack();
    } else if (has_flaw("abort")) {
        abort();
    } else if (has_flaw("halt")) {
        for (MicroPrintf("HALTED");;) {
            __asm__ volatile("");
        }
    }
    return kTfLiteOk;
}

TfLiteStatus round_down(TfLiteContext *context, TfLiteNode *node)
{
    const TfLiteTensor &output = operand(context, node->outputs);
    for (int i = 0; i < output.bytes / 4; i++) {
        const float value = ((float *)operand(context, node->inputs).data.raw)[i];
        for (int spin = 0; has_flaw("slow at 7") && value == 7 && spin < 1000; spin++) {
            __asm__ volatile("");
        }
        ((float *)output.data.raw)[i] = has_flaw("truncation") ? truncf(value) : floorf(value);
    }
    return kTfLiteOk;
}

} // namespace

TFLMRegistration dense_kernel()
{
    return {nullptr, dense, 0};
}

TFLMRegistration floor_kernel()
{
    return {nullptr, round_down, 0};
}

TFLMRegistration reshape_kernel()
{
    return {prepare_reshape, reshape, 0};
}

} // namespace tflite
