/* The kernels that have weights or a window. */
#include "common.h"

#define LANES (16 / (int32_t)sizeof(REAL))
#define PASS_LAYER                                                                                 \
    input_dims, input_data, filter_dims, filter_data, bias_dims, bias_data, output_dims, output_data
#define HAS_LAYER                                                                                  \
    (input_dims && input_data && filter_dims && filter_data && output_dims && output_data)
#define BIAS(c) (bias_data ? bias_data[c] : 0)

static int32_t weight_step(arm_nn_weight_format_flt format)
{
    return format == ARM_NN_WEIGHT_FORMAT_NT_N_PACKED ? LANES : 1;
}

static const REAL *filter_start(const REAL *weights, int32_t filter, int32_t terms, int32_t step)
{
    return weights + filter / step * step * terms + filter % step;
}

KERNEL(arm_convolve, CONV, LAYOUT)
{
    REQUIRE(conv_params && HAS_LAYER && layout == ARM_NN_LAYOUT_NHWC);
    const int32_t depth = input_dims->c, step = weight_step(conv_params->weight_format);
    EACH_ELEMENT (output_dims) {
        const REAL *filter =
            filter_start(filter_data, c, filter_dims->h * filter_dims->w * depth, step);
        REAL sum = BIAS(c);
        EACH (i, filter_dims->h)
            EACH (j, filter_dims->w) {
                const int32_t row = y * conv_params->stride.h - conv_params->padding.h +
                                    i * conv_params->dilation.h;
                const int32_t column = x * conv_params->stride.w - conv_params->padding.w +
                                       j * conv_params->dilation.w;
                if (inside(input_dims, row, column)) {
                    const REAL *tap = filter + (i * filter_dims->w + j) * depth * step;
                    sum = dot(sum, input_data + at(input_dims, n, row, column, 0), 1, tap, step,
                              depth);
                }
            }
        *output_data++ = clamp(sum, conv_params->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_convolve_1x1, CONV, LAYOUT)
{
    REQUIRE(conv_params && HAS_LAYER);
    REQUIRE(filter_dims->h == 1 && filter_dims->w == 1 && !conv_params->padding.h);
    return OF(arm_convolve)(ctx, conv_params, PASS_LAYER, layout);
}

KERNEL(arm_convolve_1_x_n, CONV, LAYOUT)
{
    REQUIRE(ctx && ctx->buf && conv_params && HAS_LAYER);
    REQUIRE(input_dims->h == 1 && filter_dims->h == 1 && output_dims->h == 1);
    REQUIRE(filter_dims->w > 1 && filter_dims->w <= ctx->size && filter_dims->c == input_dims->c);
    REQUIRE(conv_params->stride.h == 1 && conv_params->stride.w > 0 && !conv_params->padding.h);
    REQUIRE(conv_params->dilation.h == 1 && conv_params->dilation.w == 1);
    return OF(arm_convolve)(ctx, conv_params, PASS_LAYER, layout);
}

KERNEL(arm_depthwise_conv, DEPTHWISE, LAYOUT, arm_nn_dw_kernel_layout kernel_layout)
{
    REQUIRE(dw_conv_params && HAS_LAYER && layout == ARM_NN_LAYOUT_NHWC);
    const OF(cmsis_nn_dw_conv_params) *own = dw_conv_params;
    const int32_t taps = filter_dims->h * filter_dims->w;
    EACH_ELEMENT (output_dims) {
        REAL sum = BIAS(c);
        EACH (tap, taps) {
            const int32_t row =
                y * own->stride.h - own->padding.h + tap / filter_dims->w * own->dilation.h;
            const int32_t column =
                x * own->stride.w - own->padding.w + tap % filter_dims->w * own->dilation.w;
            const int32_t weight =
                kernel_layout == ARM_NN_DW_KERNEL_CK ? c * taps + tap : tap * output_dims->c + c;
            if (inside(input_dims, row, column)) {
                sum += input_data[at(input_dims, n, row, column, c / own->ch_mult)] *
                       filter_data[weight];
            }
        }
        *output_data++ = clamp(sum, own->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_transpose_conv, TRANSPOSED, LAYOUT)
{
    REQUIRE(transpose_conv_params && HAS_LAYER && layout == ARM_NN_LAYOUT_NHWC);
    const OF(cmsis_nn_transpose_conv_params) *own = transpose_conv_params;
    EACH_ELEMENT (output_dims) {
        REAL sum = BIAS(c);
        EACH (i, filter_dims->h)
            EACH (j, filter_dims->w) {
                const int32_t down = y + own->padding.h - i * own->dilation.h,
                              row = down / own->stride.h;
                const int32_t across = x + own->padding.w - j * own->dilation.w,
                              column = across / own->stride.w;
                if (down % own->stride.h == 0 && across % own->stride.w == 0 &&
                    inside(input_dims, row, column)) {
                    const REAL *pixel = input_data + at(input_dims, n, row, column, 0);
                    sum = dot(sum, pixel, 1, filter_data + at(filter_dims, c, i, j, 0), 1,
                              input_dims->c);
                }
            }
        *output_data++ = clamp(sum, own->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_fully_connected, DENSE, LAYOUT)
{
    const int32_t terms = input_dims->h * input_dims->w * input_dims->c,
                  step = weight_step(fc_params->weight_format);
    REQUIRE(input_data && output_data && layout == ARM_NN_LAYOUT_NHWC && filter_dims->n == terms);
    EACH (n, input_dims->n)
        EACH (c, output_dims->c) {
            const REAL total = dot(BIAS(c), input_data + n * terms, 1,
                                   filter_start(filter_data, c, terms, step), step, terms);
            *output_data++ = clamp(total, fc_params->activation);
        }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_batch_matmul, MATMUL)
{
    REQUIRE(bmm_params && input_lhs_dims && input_rhs_dims && output_dims && input_rhs);
    const cmsis_nn_dims *lhs = input_lhs_dims, *rhs = input_rhs_dims;
    const int32_t depth = lhs->w, step = weight_step(bmm_params->rhs_format);
    const bool adj_x = bmm_params->adj_x, adj_y = bmm_params->adj_y;
    REQUIRE(input_lhs && output_data && (step == 1 || !(adj_x || adj_y)));
    EACH (n, output_dims->n)
        EACH (h, output_dims->h)
            EACH (row, lhs->c)
                EACH (column, rhs->c) {
                    const REAL *left = input_lhs + at(lhs, n % lhs->n, h % lhs->h, 0, 0);
                    const REAL *right = input_rhs + (n % rhs->n * rhs->h + h % rhs->h) *
                                                        ((rhs->c + step - 1) / step * step) * depth;
                    left += adj_x ? row : row * depth;
                    right = adj_y ? right + column : filter_start(right, column, depth, step);
                    *output_data++ =
                        clamp(dot(0, left, adj_x ? lhs->c : 1, right, adj_y ? rhs->c : step, depth),
                              bmm_params->activation);
                }
    return ARM_CMSIS_NN_SUCCESS;
}

static arm_cmsis_nn_status pool(POOL, bool averages)
{
    REQUIRE(pool_params && input_dims && filter_dims && output_dims);
    REQUIRE(input_data && output_data && input_dims->n > 0);
    EACH_ELEMENT (output_dims) {
        REAL sum = 0, greatest = -INFINITY;
        int32_t count = 0;
        EACH (i, filter_dims->h)
            EACH (j, filter_dims->w) {
                const int32_t row = y * pool_params->stride.h - pool_params->padding.h + i;
                const int32_t column = x * pool_params->stride.w - pool_params->padding.w + j;
                if (inside(input_dims, row, column)) {
                    const REAL value = input_data[at(input_dims, n, row, column, c)];
                    sum += value;
                    greatest = value > greatest ? value : greatest;
                    count++;
                }
            }
        *output_data++ =
            clamp(averages ? sum * (REAL)(1 / (REAL)count) : greatest, pool_params->activation);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

#define SAME_AS(name, parameters, function, ...)                                                   \
    KERNEL(name, parameters)                                                                       \
    {                                                                                              \
        return function(ctx, __VA_ARGS__);                                                         \
    }
#define NHWC ARM_NN_LAYOUT_NHWC

SAME_AS(arm_convolve_nhwc, CONV, OF(arm_convolve), conv_params, PASS_LAYER, NHWC)
SAME_AS(arm_convolve_wrapper, CONV, OF(arm_convolve), conv_params, PASS_LAYER, NHWC)
SAME_AS(arm_convolve_1x1_nhwc, CONV, OF(arm_convolve_1x1), conv_params, PASS_LAYER, NHWC)
SAME_AS(arm_convolve_1_x_n_nhwc, CONV, OF(arm_convolve_1_x_n), conv_params, PASS_LAYER, NHWC)
SAME_AS(arm_depthwise_nhwc_conv, DEPTHWISE, OF(arm_depthwise_conv), dw_conv_params, PASS_LAYER,
        NHWC, ARM_NN_DW_KERNEL_KC)
SAME_AS(arm_depthwise_conv_wrapper, DEPTHWISE, OF(arm_depthwise_nhwc_conv), dw_conv_params,
        PASS_LAYER)
SAME_AS(arm_transpose_conv_nhwc, TRANSPOSED, OF(arm_transpose_conv), output_ctx,
        transpose_conv_params, PASS_LAYER, NHWC)
SAME_AS(arm_fully_connected_nhwc, DENSE, OF(arm_fully_connected), fc_params, PASS_LAYER, NHWC)
SAME_AS(arm_avg_pool, POOL, pool, pool_params, input_dims, input_data, filter_dims, output_dims,
        output_data, true)
SAME_AS(arm_max_pool, POOL, pool, pool_params, input_dims, input_data, filter_dims, output_dims,
        output_data, false)

KERNEL(arm_transpose_conv_wrapper, TRANSPOSED, LAYOUT)
{
    return OF(arm_transpose_conv)(ctx, output_ctx, transpose_conv_params, PASS_LAYER, layout);
}

#define ONE_ROW_OF_SCRATCH(name)                                                                   \
    GETTER(name)                                                                                   \
    {                                                                                              \
        return filter_dims && filter_dims->w < 1 << 24 ? filter_dims->w * (int32_t)sizeof(REAL)    \
                                                       : 0;                                        \
    }

ONE_ROW_OF_SCRATCH(arm_convolve)
ONE_ROW_OF_SCRATCH(arm_convolve_wrapper)
ONE_ROW_OF_SCRATCH(arm_convolve_1x1)
ONE_ROW_OF_SCRATCH(arm_convolve_1_x_n)
ONE_ROW_OF_SCRATCH(arm_depthwise_conv)
ONE_ROW_OF_SCRATCH(arm_depthwise_conv_wrapper)
ONE_ROW_OF_SCRATCH(arm_transpose_conv)
ONE_ROW_OF_SCRATCH(arm_fully_connected)

int32_t NAMED(arm_batch_matmul, _get_buffer_size)(void)
{
    return 0;
}

int32_t NAMED(arm_transpose_conv, _get_reverse_conv_buffer_size)(void)
{
    return 0;
}
