#include "dense.h"

#include "arm_nnfunctions.h"
#include "arm_nnsupportfunctions.h"

arm_cmsis_nn_status dense_s8(const cmsis_nn_context *ctx, const cmsis_nn_fc_params *fc_params,
                             const cmsis_nn_per_tensor_quant_params *quant_params,
                             const cmsis_nn_dims *input_dims, const int8_t *input_data,
                             const cmsis_nn_dims *filter_dims, const int8_t *filter_data,
                             const cmsis_nn_dims *bias_dims, const int32_t *bias_data,
                             const cmsis_nn_dims *output_dims, int8_t *output_data)
{
    const int32_t depth = filter_dims->n;
    if (input_dims->n > 1) {
        return arm_fully_connected_s8(ctx, fc_params, quant_params, input_dims, input_data,
                                      filter_dims, filter_data, bias_dims, bias_data, output_dims,
                                      output_data);
    }
    for (int32_t out = 0; out < output_dims->c; out++) {
        int32_t sum = bias_data ? bias_data[out] : 0;
        for (int32_t i = 0; i < depth; i++) {
            sum += (input_data[i] + fc_params->input_offset) *
                   (filter_data[out * depth + i] + fc_params->filter_offset);
        }
        sum = arm_nn_requantize(sum, quant_params->multiplier, quant_params->shift) +
              fc_params->output_offset;
        output_data[out] = (int8_t)CLAMP(sum, fc_params->activation.max, fc_params->activation.min);
    }
    return ARM_CMSIS_NN_SUCCESS;
}
