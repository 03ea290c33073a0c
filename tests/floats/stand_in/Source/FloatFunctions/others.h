/* The kernels that work element by element, that have a state, or that only move data. */
#include "common.h"

KERNEL(arm_elementwise_add, PAIRWISE)
{
    REQUIRE(input_1_vect && input_2_vect && output && block_size > 0);
    const OF(cmsis_nn_activation) range = {out_activation_min, out_activation_max};
    EACH (i, block_size) {
        output[i] = clamp(input_1_vect[i] + input_2_vect[i], range);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_elementwise_mul, PAIRWISE)
{
    REQUIRE(input_1_vect && input_2_vect && output && block_size > 0);
    const OF(cmsis_nn_activation) range = {out_activation_min, out_activation_max};
    EACH (i, block_size) {
        output[i] = clamp(input_1_vect[i] * input_2_vect[i], range);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

static arm_cmsis_nn_status pick(EXTREMUM, bool greater)
{
    REQUIRE(input_1_data && input_2_data && output_data);
    REQUIRE(input_1_dims && input_2_dims && output_dims);
    const cmsis_nn_dims *a = input_1_dims, *b = input_2_dims;
    EACH_ELEMENT (output_dims) {
        const REAL first = input_1_data[at(a, n % a->n, y % a->h, x % a->w, c % a->c)];
        const REAL second = input_2_data[at(b, n % b->n, y % b->h, x % b->w, c % b->c)];
        *output_data++ = (first > second) == greater ? first : second;
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_minimum, EXTREMUM)
{
    return pick(ctx, input_1_dims, input_1_data, input_2_dims, input_2_data, output_dims,
                output_data, false);
}

KERNEL(arm_maximum, EXTREMUM)
{
    return pick(ctx, input_1_dims, input_1_data, input_2_dims, input_2_data, output_dims,
                output_data, true);
}

static REAL activate(float x, arm_nn_activation_type_flt type, float slope)
{
    switch (type) {
    case ARM_NN_FLT_ACT_SIGMOID:
        return 1 / (1 + expf(-x));
    case ARM_NN_FLT_ACT_TANH:
        return tanhf(x);
    case ARM_NN_FLT_ACT_RELU:
        return fmaxf(x, 0);
    case ARM_NN_FLT_ACT_RELU6:
        return fminf(fmaxf(x, 0), 6);
    case ARM_NN_FLT_ACT_HARDSWISH:
        return x * fminf(fmaxf(x + 3, 0), 6) / 6;
    case ARM_NN_FLT_ACT_LEAKY_RELU:
        return x < 0 ? slope * x : x;
    default:
        return x;
    }
}

KERNEL(arm_nn_activation, ACTIVATION)
{
    REQUIRE(input && output && size > 0);
    EACH (i, size) {
        output[i] = activate(input[i], type, act_param);
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_batch_norm, BATCH_NORM)
{
    REQUIRE(input_dims && scale && bias);
    const int32_t size = at(input_dims, input_dims->n, 0, 0, 0);
    REQUIRE(input && output && size > 0 && layout == ARM_NN_LAYOUT_NHWC);
    EACH (i, size) {
        output[i] = input[i] * scale[i % input_dims->c] + bias[i % input_dims->c];
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_softmax, SOFTMAX)
{
    REQUIRE(input && output && num_rows > 0 && row_size > 0);
    for (; num_rows--; input += row_size, output += row_size) {
        REAL greatest = input[0], sum = 0;
        EACH (i, row_size) {
            greatest = fmaxf(greatest, input[i]);
        }
        EACH (i, row_size) {
            output[i] = expf((REAL)(input[i] - greatest));
            sum += output[i];
        }
        EACH (i, row_size) {
            output[i] /= sum;
        }
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_svdf, SVDF)
{
    REQUIRE(svdf_params && input_dims && state_data && weights_feature_dims && weights_time_dims);
    REQUIRE(weights_feature_data && weights_time_data);
    REQUIRE(input_data && output_data && input_ctx->buf && output_ctx->buf);
    const int32_t depth = input_dims->h, memory = weights_time_dims->h, rank = svdf_params->rank;
    EACH (n, input_dims->n)
        EACH (unit, output_dims->h) {
            REAL sum = bias_data ? bias_data[unit] : 0;
            for (int32_t feature = unit * rank; feature < (unit + 1) * rank;
                 feature++, state_data += memory) {
                const REAL fresh = dot(0, input_data + n * depth, 1,
                                       weights_feature_data + feature * depth, 1, depth);
                memmove(state_data, state_data + 1, (memory - 1) * sizeof(REAL));
                state_data[memory - 1] = clamp(fresh, svdf_params->input_activation);
                sum = dot(sum, state_data, 1, weights_time_data + feature * memory, 1, memory);
            }
            *output_data++ = clamp(sum, svdf_params->output_activation);
        }
    return ARM_CMSIS_NN_SUCCESS;
}

static REAL gate(const OF(cmsis_nn_lstm_params) *params, const OF(cmsis_nn_lstm_gate) *own,
                 const REAL *input, const REAL *hidden, int32_t unit)
{
    const int32_t depth = params->input_size, units = params->hidden_size;
    const REAL sum =
        dot(own->bias ? own->bias[unit] : 0, input, 1, own->input_weights + unit * depth, 1, depth);
    return activate(dot(sum, hidden, 1, own->hidden_weights + unit * units, 1, hidden ? units : 0),
                    own->activation_type, 0);
}

KERNEL(arm_lstm_unidirectional, LSTM)
{
    REQUIRE(input && output && params && buffers && buffers->cell_state);
    const int32_t units = params->hidden_size, step = params->time_major ? params->batch_size : 1;
    const OF(cmsis_nn_activation) range = {-params->cell_clip, params->cell_clip};
    EACH (n, params->batch_size)
        EACH (t, params->time_steps)
            EACH (unit, units) {
                const int32_t now = t * step + (params->time_major ? n : n * params->time_steps);
                const REAL *x = input + now * params->input_size,
                           *hidden = t ? output + (now - step) * units : NULL;
                REAL *cell = buffers->cell_state + n * units + unit;
                const REAL kept =
                    t ? *cell * gate(params, &params->forget_gate, x, hidden, unit) : 0;
                *cell = kept + gate(params, &params->input_gate, x, hidden, unit) *
                                   gate(params, &params->cell_gate, x, hidden, unit);
                *cell = params->cell_clip > 0 ? clamp(*cell, range) : *cell;
                output[now * units + unit] =
                    gate(params, &params->output_gate, x, hidden, unit) * (REAL)tanhf(*cell);
            }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_pad, PAD)
{
    REQUIRE(input_size && pre_pad && post_pad);
    const cmsis_nn_dims *in = input_size, *pre = pre_pad, *post = post_pad;
    const cmsis_nn_dims out = {pre->n + in->n + post->n, pre->h + in->h + post->h,
                               pre->w + in->w + post->w, pre->c + in->c + post->c};
    REQUIRE(input && output && out.n > 0 && out.h > 0 && out.w > 0 && out.c > 0);
    EACH (i, at(&out, out.n, 0, 0, 0)) {
        output[i] = pad_value;
    }
    EACH_ELEMENT (in) {
        output[at(&out, pre->n + n, pre->h + y, pre->w + x, pre->c + c)] = *input++;
    }
    return ARM_CMSIS_NN_SUCCESS;
}

KERNEL(arm_transpose, TRANSPOSE)
{
    REQUIRE(params && input_dims && output_dims);
    REQUIRE(input_data && output_data && params->layout == ARM_NN_LAYOUT_NHWC);
    REQUIRE(params->num_dims <= 4 && params->perm[0] < params->num_dims);
    EACH_ELEMENT (output_dims) {
        const int32_t to[] = {n, y, x, c};
        int32_t from[4] = {0};
        EACH (axis, params->num_dims) {
            from[params->perm[axis]] = to[axis];
        }
        *output_data++ = input_data[at(input_dims, from[0], from[1], from[2], from[3])];
    }
    return ARM_CMSIS_NN_SUCCESS;
}

void OF(arm_reshape)(const REAL *input, REAL *output, uint32_t total_size)
{
    memcpy(output, input, total_size * sizeof(REAL));
}

static void copy_runs(const REAL *input, REAL *output, int32_t runs, int32_t length, int32_t stride)
{
    EACH (run, runs) {
        OF(arm_reshape)(input + run * length, output + run * stride, length);
    }
}

void NAMED(arm_concatenation, _x)(PART, int32_t output_x, uint32_t offset_x)
{
    copy_runs(input, output + offset_x, input_w * input_z * input_y, input_x, output_x);
}

void NAMED(arm_concatenation, _y)(PART, int32_t output_y, uint32_t offset_y)
{
    copy_runs(input, output + offset_y * input_x, input_w * input_z, input_y * input_x,
              output_y * input_x);
}

void NAMED(arm_concatenation, _z)(PART, int32_t output_z, uint32_t offset_z)
{
    const int32_t plane = input_y * input_x;
    copy_runs(input, output + offset_z * plane, input_w, input_z * plane, output_z * plane);
}

void NAMED(arm_concatenation, _w)(PART, uint32_t offset_w)
{
    const int32_t volume = input_z * input_y * input_x;
    copy_runs(input, output + offset_w * volume, 1, input_w * volume, 0);
}
