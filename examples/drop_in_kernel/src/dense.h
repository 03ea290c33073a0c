#ifndef DENSE_H
#define DENSE_H

#include "arm_nn_types.h"

/* Takes the place of arm_fully_connected_s8. */
arm_cmsis_nn_status dense_s8(const cmsis_nn_context *ctx, const cmsis_nn_fc_params *fc_params,
                             const cmsis_nn_per_tensor_quant_params *quant_params,
                             const cmsis_nn_dims *input_dims, const int8_t *input_data,
                             const cmsis_nn_dims *filter_dims, const int8_t *filter_data,
                             const cmsis_nn_dims *bias_dims, const int32_t *bias_data,
                             const cmsis_nn_dims *output_dims, int8_t *output_data);

#endif
