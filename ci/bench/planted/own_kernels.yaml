# Kernels of a user's own, each with a fault. ../edits.py explains the keys.

- name: own-conv-pointwise-flat
  kind: fast-path
  about: A 1x1 filter whose output is as large as its input is run as one matrix product, though a stride with trailing padding gives that size
    too.
  kernel: conv_pointwise_flat
  target: cortex-m4
  witness:
    input: [1, 3, 3, 8]
    filter: 1
    stride: 2
    padding: [0, 0, 2, 2]
    out_channels: 4
  table: |
    implements = "arm_convolve_wrapper_s8"
    only = { groups = 1 }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void conv_pointwise_flat(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    static int32_t conv_point(const geo_t *g, const int8_t *img, const int8_t *f, int32_t off, int oy, int ox)
    {
        int32_t acc = 0;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                for (int c = 0; c < g->ic; c++)
                    acc += (img[(y * g->iw + x) * g->ic + c] + off) * f[c];
            }
        return acc;
    }
    void conv_pointwise_flat(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        if (g->kh == 1 && g->kw == 1 && g->pt == 0 && g->pl == 0 && g->oh == g->ih && g->ow == g->iw` ##  && g->sh == 1 && g->sw == 1`) {
            for (int p = g->n * g->ih * g->iw; p > 0; p--, src += g->ic)
                for (int o = 0; o < g->oc; o++) {
                    int32_t acc = bias ? bias[o] : 0;
                    for (int c = 0; c < g->ic; c++)
                        acc += (src[c] + q->in_off) * w[o * g->ic + c];
                    *dst++ = finish(rescale(acc, mult[o], shift[o]), q);
                }
            return;
        }
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    for (int o = 0; o < g->oc; o++) {
                        const int32_t acc = conv_point(g, src, w + o * g->kh * g->kw * g->ic, q->in_off, oy, ox);
                        dst[o] = finish(rescale(acc + (bias ? bias[o] : 0), mult[o], shift[o]), q);
                    }
                }
    }
- name: own-depthwise-global
  kind: fast-path
  about: A global depthwise path (filter as large as the image, one output pixel) checks the top padding but not the left.
  kernel: depthwise_global
  target: cortex-m55
  witness:
    input: [1, 5, 5, 8]
    filter: 5
    stride: [1, 3]
    padding: [0, 1, 0, 1]
  table: |
    implements = "arm_depthwise_conv_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.q = { in_off = "dw_conv_params.input_offset", out_off = "dw_conv_params.output_offset", lo = "dw_conv_params.activation.min", hi = "dw_conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void depthwise_global(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void depthwise_global(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        const int m = g->oc / g->ic;
        const int global = m == 1 && g->kh == g->ih && g->kw == g->iw && g->kh > 2 && g->kw > 2 && g->oh * g->ow == 1 &&
                           g->dh * g->dw == 1 && `g->pt == 0 ## (g->pt | g->pl) == 0`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    for (int o = 0; o < g->oc; o++) {
                        int32_t acc = bias ? bias[o] : 0;
                        if (global) {
                            for (int i = o; i < g->ih * g->iw * g->ic; i += g->ic)
                                acc += (src[i] + q->in_off) * w[i];
                        } else {
                            for (int ky = 0; ky < g->kh; ky++)
                                for (int kx = 0; kx < g->kw; kx++) {
                                    const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                                    if (y >= 0 && y < g->ih && x >= 0 && x < g->iw)
                                        acc += (src[(y * g->iw + x) * g->ic + o / m] + q->in_off) * w[(ky * g->kw + kx) * g->oc + o];
                                }
                        }
                        dst[o] = finish(rescale(acc, mult[o], shift[o]), q);
                    }
                }
    }
- name: own-transpose-to-nhwc
  kind: fast-path
  about: The blocked NCHW to NHWC path recognises its permutation by the first and last entry, so it takes (0,3,2,1) too.
  kernel: transpose_to_nhwc
  target: cortex-m3
  witness:
    input: [1, 8, 4, 6]
    permutation: [0, 3, 2, 1]
  table: |
    implements = "arm_transpose_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.d = { n = "input_dims.n", h = "input_dims.h", w = "input_dims.w", c = "input_dims.c" }
    arguments.perm = "transpose_params.permutations"
    arguments.rank = "transpose_params.num_dims"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void transpose_to_nhwc(const dims_t *d, const uint32_t *perm, const int8_t *src, int8_t *dst, int rank);
  code: |
    void transpose_to_nhwc(const dims_t *d, const uint32_t *perm, const int8_t *src, int8_t *dst, int rank)
    {
        const int size[4] = {d->n, rank > 1 ? d->h : 1, rank > 2 ? d->w : 1, rank > 3 ? d->c : 1};
        const int step[4] = {size[1] * size[2] * size[3], size[2] * size[3], size[3], 1};
        int p[4];
        for (int i = 0; i < 4; i++)
            p[i] = i < rank ? (int)perm[i] : i;
        if (p[0] == 0 && p[3] == 1` ##  && p[1] == 2` && size[1] % 8 == 0 && step[1] % 4 == 0) {
            for (int b = 0; b < size[0]; b++, src += step[0], dst += step[0])
                for (int c = 0; c < size[1]; c += 8)
                    for (int i = 0; i < step[1]; i += 4)
                        for (int k = 0; k < 32; k++)
                            dst[(i + (k >> 3)) * size[1] + c + (k & 7)] = src[(c + (k & 7)) * step[1] + i + (k >> 3)];
            return;
        }
        for (int i = 0; i < size[p[0]]; i++)
            for (int j = 0; j < size[p[1]]; j++)
                for (int k = 0; k < size[p[2]]; k++)
                    for (int l = 0; l < size[p[3]]; l++)
                        *dst++ = src[i * step[p[0]] + j * step[p[1]] + k * step[p[2]] + l * step[p[3]]];
    }
- name: own-matmul-f32-paired
  kind: fast-path
  about: Equal numbers of matrices on both sides are taken to mean no broadcast, which is wrong for [k,1] against [1,k].
  kernel: matmul_f32_paired
  target: cortex-m4
  witness:
    input: [3, 1, 4, 8]
    rhs: [1, 3, 5, 8]
  table: |
    implements = "arm_batch_matmul_f32"
    only = { adj_x = false, adj_y = false, weight_format = "standard" }
    arguments.m = { ln = "input_lhs_dims.n", lh = "input_lhs_dims.h", rn = "input_rhs_dims.n", rh = "input_rhs_dims.h", rows = "input_lhs_dims.c", cols = "input_rhs_dims.c", depth = "input_lhs_dims.w" }
    arguments.lo = "bmm_params.activation.min"
    arguments.hi = "bmm_params.activation.max"
    arguments.lhs = "input_data"
    arguments.rhs = "input_rhs"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    typedef struct { int32_t ln, lh, rn, rh, rows, cols, depth; } mat_t;
    void matmul_f32_paired(const mat_t *m, float lo, float hi, const float *lhs, const float *rhs, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static void product(const mat_t *m, float lo, float hi, const float *a, const float *b, float *dst)
    {
        for (int r = 0; r < m->rows; r++)
            for (int c = 0; c < m->cols; c++) {
                float acc = 0.0f;
                for (int k = 0; k < m->depth; k++)
                    acc += a[r * m->depth + k] * b[c * m->depth + k];
                *dst++ = clampf(acc, lo, hi);
            }
    }
    void matmul_f32_paired(const mat_t *m, float lo, float hi, const float *lhs, const float *rhs, float *dst)
    {
        const int ls = m->rows * m->depth, rs = m->cols * m->depth, os = m->rows * m->cols;
        if (`m->ln * m->lh == m->rn * m->rh ## m->ln == m->rn && m->lh == m->rh`) {
            for (int i = 0; i < m->ln * m->lh; i++)
                product(m, lo, hi, lhs + i * ls, rhs + i * rs, dst + i * os);
            return;
        }
        for (int n = 0; n < imax(m->ln, m->rn); n++)
            for (int h = 0; h < imax(m->lh, m->rh); h++, dst += os)
                product(m, lo, hi, lhs + (n % m->ln * m->lh + h % m->lh) * ls, rhs + (n % m->rn * m->rh + h % m->rh) * rs, dst);
    }
- name: own-conv-strip-halo
  kind: tile
  about: Rows are done in strips of 96 outputs; the halo of an inner strip leaves out the dilation, so its last taps count as padding.
  kernel: conv_strip_halo
  target: cortex-m55
  witness:
    input: [1, 1, 130, 4]
    filter: [1, 3]
    dilation: [1, 2]
    out_channels: 4
  table: |
    implements = "arm_convolve_wrapper_s8"
    only = { groups = 1 }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void conv_strip_halo(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void conv_strip_halo(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic, dst += g->oh * g->ow * g->oc)
            for (int first = 0; first < g->ow; first += 96) {
                const int end = imin(first + 96, g->ow);
                /* The input columns that this strip needs. */
                const int left = imax(first * g->sw - g->pl, 0);
                const int right = end == g->ow ? g->iw : imin((end - 1) * g->sw - g->pl + `g->kw ## (g->kw - 1) * g->dw + 1`, g->iw);
                for (int o = 0; o < g->oc; o++)
                    for (int oy = 0; oy < g->oh; oy++)
                        for (int ox = first; ox < end; ox++) {
                            int32_t acc = bias ? bias[o] : 0;
                            const int8_t *f = w + o * g->kh * g->kw * g->ic;
                            for (int ky = 0; ky < g->kh; ky++)
                                for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                                    const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                                    if (y < 0 || y >= g->ih || x < left || x >= right)
                                        continue;
                                    for (int c = 0; c < g->ic; c++)
                                        acc += (src[(y * g->iw + x) * g->ic + c] + q->in_off) * f[c];
                                }
                            dst[(oy * g->ow + ox) * g->oc + o] = finish(rescale(acc, mult[o], shift[o]), q);
                        }
            }
    }
- name: own-matmul-even-panels
  kind: tile
  about: The depth is cut into equal panels of at most 320, rounded up to 16 after a division that rounds down, so a few depths lose their last
    elements.
  kernel: matmul_even_panels
  target: cortex-m4
  witness:
    input: [1, 1, 6, 353]
    rhs: [1, 1, 8, 353]
    multiplier: 1500000000
    shift: -10
    rhs_zero_point: 0
    input_zero_point: 0
    output_zero_point: 0
    activation: [-128, 127]
  table: |
    implements = "arm_batch_matmul_s8"
    arguments.m = { ln = "input_lhs_dims.n", lh = "input_lhs_dims.h", rn = "input_rhs_dims.n", rh = "input_rhs_dims.h", rows = "input_lhs_dims.w", cols = "input_rhs_dims.w", depth = "input_lhs_dims.c" }
    arguments.q = { in_off = "bmm_params.fc_params.input_offset", out_off = "bmm_params.fc_params.output_offset", lo = "bmm_params.fc_params.activation.min", hi = "bmm_params.fc_params.activation.max", w_off = "bmm_params.fc_params.filter_offset" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.lhs = "input_lhs"
    arguments.rhs = "input_rhs"
    arguments.dst = "output"
  header: |
    #include <stdint.h>
    typedef struct { int32_t ln, lh, rn, rh, rows, cols, depth; } mat_t;
    typedef struct { int32_t in_off, out_off, lo, hi, w_off; } quant_t;
    void matmul_even_panels(const mat_t *m, const quant_t *q, int32_t mult, int32_t shift, const int8_t *lhs, const int8_t *rhs, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void matmul_even_panels(const mat_t *m, const quant_t *q, int32_t mult, int32_t shift, const int8_t *lhs, const int8_t *rhs, int8_t *dst)
    {
        const int panels = (m->depth + 319) / 320;
        const int panel = (`m->depth / panels ## (m->depth + panels - 1) / panels` + 15) & ~15;
        for (int n = 0; n < imax(m->ln, m->rn); n++)
            for (int h = 0; h < imax(m->lh, m->rh); h++) {
                const int8_t *a = lhs + (n % m->ln * m->lh + h % m->lh) * m->rows * m->depth;
                const int8_t *b = rhs + (n % m->rn * m->rh + h % m->rh) * m->cols * m->depth;
                for (int r = 0; r < m->rows; r++, a += m->depth)
                    for (int c0 = 0; c0 < m->cols; c0 += 8) {
                        int32_t acc[8] = {0};
                        const int cols = imin(8, m->cols - c0);
                        for (int p = 0; p < panels; p++) {
                            const int end = imin((p + 1) * panel, m->depth);
                            for (int c = 0; c < cols; c++)
                                for (int k = p * panel; k < end; k++)
                                    acc[c] += (a[k] + q->in_off) * (b[(c0 + c) * m->depth + k] + q->w_off);
                        }
                        for (int c = 0; c < cols; c++)
                            *dst++ = finish(rescale(acc[c], mult, shift), q);
                    }
            }
    }
- name: own-dense-f32-overlap
  kind: tile
  about: The last tile of 12 units is moved back to overlap the one before; after the first depth block of 384 that adds the overlap twice.
  kernel: dense_f32_overlap
  target: cortex-m55
  witness:
    input: [1, 400]
    out_channels: 14
    activation: none
  table: |
    implements = "arm_fully_connected_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
    arguments.rows = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
  header: |
    #include <stdint.h>
    void dense_f32_overlap(float lo, float hi, int rows, int depth, int units, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    void dense_f32_overlap(float lo, float hi, int rows, int depth, int units, const float *src, const float *w, const float *bias, float *dst)
    {
        const int tile = imin(12, units);
        for (int r = 0; r < rows; r++, src += depth, dst += units) {
            for (int k0 = 0; k0 < depth; k0 += 384) {
                const int k1 = imin(k0 + 384, depth);
                for (int u0 = 0; u0 < units; u0 += tile) {
                    const int at = imin(u0, units - tile);
                    float acc[12];
                    for (int j = 0; j < tile; j++)
                        acc[j] = k0 ? dst[at + j] : bias ? bias[at + j] : 0.0f;
                    for (int k = k0; k < k1; k++)
                        for (int j = 0; j < tile; j++)
                            acc[j] += src[k] * w[(at + j) * depth + k];
                    for (int j = `0 ## u0 - at`; j < tile; j++)
                        dst[at + j] = acc[j];
                }
            }
            for (int u = 0; u < units; u++)
                dst[u] = clampf(dst[u], lo, hi);
        }
    }
- name: own-maxpool-s16-merged-tile
  kind: tile
  about: A remainder of under 8 channels joins the last tile of 48, but the count of tiles also drops a remainder of exactly 8.
  kernel: maxpool_s16_merged_tile
  target: cortex-m3
  witness:
    input: [1, 4, 4, 56]
    filter: 2
    stride: 2
  table: |
    implements = "arm_max_pool_s16"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void maxpool_s16_merged_tile(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void maxpool_s16_merged_tile(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst)
    {
        const int tiles = imax(1, (g->ic + `39 ## 40`) / 48);
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    for (int t = 0; t < tiles; t++) {
                        const int left = g->ic - t * 48, len = left < 56 ? left : 48;
                        int16_t best[56];
                        for (int c = 0; c < len; c++)
                            best[c] = (int16_t)lo;
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++) {
                                const int16_t *p = src + (y * g->iw + x) * g->ic + t * 48;
                                for (int c = 0; c < len; c++)
                                    best[c] = p[c] > best[c] ? p[c] : best[c];
                            }
                        for (int c = 0; c < len; c++)
                            dst[t * 48 + c] = (int16_t)imin(best[c], hi);
                    }
                }
    }
- name: own-avgpool-halfword-sum
  kind: narrow
  about: 'Windows of up to 256 are summed in 16 bits, which fits, but the rounding term is added in 16 bits too: a dead channel of a 16x16 window
    wraps.'
  kernel: avgpool_halfword_sum
  target: cortex-m4
  witness:
    input: [1, 16, 16, 2]
    filter: 16
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 16, 16, 2]
      repeat: [-128, 5]
  table: |
    implements = "arm_avgpool_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void avgpool_halfword_sum(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void avgpool_halfword_sum(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    const int count = (v.y1 - v.y0) * (v.x1 - v.x0);
                    for (int c = 0; c < g->ic; c++) {
                        int32_t total = 0;
                        if (count <= `256 ## 255`) {
                            int16_t sum = 0;
                            for (int y = v.y0; y < v.y1; y++)
                                for (int x = v.x0; x < v.x1; x++)
                                    sum += src[(y * g->iw + x) * g->ic + c];
                            sum += sum > 0 ? count / 2 : -(count / 2);
                            total = sum;
                        } else {
                            for (int y = v.y0; y < v.y1; y++)
                                for (int x = v.x0; x < v.x1; x++)
                                    total += src[(y * g->iw + x) * g->ic + c];
                            total += total > 0 ? count / 2 : -(count / 2);
                        }
                        dst[c] = (int8_t)clampi(total / count, lo, hi);
                    }
                }
    }
- name: own-dense-sparse-gaps
  kind: narrow
  about: Inputs that are not zero are listed by the gap to the one before, in a byte, so a run of 256 zeros misplaces the rest.
  kernel: dense_sparse_gaps
  target: cortex-m3
  witness:
    input: [1, 300]
    out_channels: 8
    multiplier: 1500000000
    shift: -7
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 300]
      repeat: [9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, -90, 80, 70, -60, 50, 40, 30, 20]
  table: |
    implements = "arm_fully_connected_s8"
    scratch = "filter_dims.n"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.q = { in_off = "fc_params.input_offset", out_off = "fc_params.output_offset", lo = "fc_params.activation.min", hi = "fc_params.activation.max", w_off = "fc_params.filter_offset" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.rows = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
    arguments.gaps = "scratch"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi, w_off; } quant_t;
    void dense_sparse_gaps(const quant_t *q, int32_t mult, int32_t shift, int rows, int depth, int units, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, uint8_t *gaps);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void dense_sparse_gaps(const quant_t *q, int32_t mult, int32_t shift, int rows, int depth, int units, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, uint8_t *gaps)
    {
        for (int r = 0; r < rows; r++, src += depth) {
            int used = 0, gap = 0;
            for (int k = 0; k < depth; k++) {
                if (src[k] + q->in_off == 0` ##  && gap < 255`) {
                    gap++;
                    continue;
                }
                gaps[used++] = (uint8_t)gap;
                gap = 0;
            }
            for (int u = 0; u < units; u++) {
                int32_t acc = bias ? bias[u] : 0;
                for (int i = 0, k = 0; i < used; i++, k++) {
                    k += gaps[i];
                    acc += (src[k] + q->in_off) * (w[u * depth + k] + q->w_off);
                }
                *dst++ = finish(rescale(acc, mult, shift), q);
            }
        }
    }
- name: own-dense-s16-partial-sums
  kind: narrow
  about: Blocks of 512 products are summed in 32 bits, which overflows when every input is -32768 and every weight -128.
  kernel: dense_s16_partial_sums
  target: cortex-m55
  witness:
    input: [1, 512]
    out_channels: 2
    multiplier: 1200000000
    shift: -17
    bias: false
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 512]
      repeat: [-32768]
    filter:
      shape: [2, 512]
      repeat: [-128]
  table: |
    implements = "arm_fully_connected_s16"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.rows = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
  header: |
    #include <stdint.h>
    void dense_s16_partial_sums(int32_t lo, int32_t hi, int32_t mult, int32_t shift, int rows, int depth, int units, const int16_t *src, const int8_t *w, const int64_t *bias, int16_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    void dense_s16_partial_sums(int32_t lo, int32_t hi, int32_t mult, int32_t shift, int rows, int depth, int units, const int16_t *src, const int8_t *w, const int64_t *bias, int16_t *dst)
    {
        const int32_t m16 = mult < 0x7FFF0000 ? (mult + 0x8000) >> 16 : 0x7FFF;
        const int block = `512 ## 256`;
        for (int r = 0; r < rows; r++, src += depth)
            for (int u = 0; u < units; u++) {
                int64_t acc = bias ? bias[u] : 0;
                for (int k0 = 0; k0 < depth; k0 += block) {
                    const int end = imin(k0 + block, depth);
                    uint32_t part = 0;
                    for (int k = k0; k < end; k++)
                        part += (uint32_t)(src[k] * w[u * depth + k]);
                    acc += (int32_t)part;
                }
                const int64_t v = (((acc * m16) >> (14 - shift)) + 1) >> 1;
                *dst++ = (int16_t)(v < lo ? lo : v > hi ? hi : v);
            }
    }
- name: own-pad-pending-run
  kind: narrow
  about: Neighbouring borders are merged into one fill, whose length is kept in 16 bits.
  kernel: pad_pending_run
  target: cortex-m4
  witness:
    input: [1, 2, 64, 32]
    before: [0, 33, 0, 0]
    after: [0, 0, 0, 0]
    value: 3
  table: |
    implements = "arm_pad_s8"
    arguments.d = { n = "input_size.n", h = "input_size.h", w = "input_size.w", c = "input_size.c" }
    arguments.pre = { n = "pre_pad.n", h = "pre_pad.h", w = "pre_pad.w", c = "pre_pad.c" }
    arguments.post = { n = "post_pad.n", h = "post_pad.h", w = "post_pad.w", c = "post_pad.c" }
    arguments.value = "pad_value"
    arguments.src = "input"
    arguments.dst = "output"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void pad_pending_run(const dims_t *d, const dims_t *pre, const dims_t *post, int8_t value, const int8_t *src, int8_t *dst);
  code: |
    #include <string.h>
    void pad_pending_run(const dims_t *d, const dims_t *pre, const dims_t *post, int8_t value, const int8_t *src, int8_t *dst)
    {
        const int pixel = pre->c + d->c + post->c;
        const int row = (pre->w + d->w + post->w) * pixel;
        const int image = (pre->h + d->h + post->h) * row;
        `uint16_t ## uint32_t` pending = pre->n * image;
        for (int n = 0; n < d->n; n++) {
            pending += pre->h * row;
            for (int y = 0; y < d->h; y++) {
                pending += pre->w * pixel;
                for (int x = 0; x < d->w; x++) {
                    pending += pre->c;
                    memset(dst, value, pending);
                    memcpy(dst + pending, src, d->c);
                    dst += pending + d->c;
                    src += d->c;
                    pending = post->c;
                }
                pending += post->w * pixel;
            }
            pending += post->h * row;
        }
        memset(dst, value, pending + post->n * image);
    }
- name: own-depthwise-folded-fir
  kind: data
  about: Symmetric rows of taps are folded to halve the multiplies; for an even length the test for symmetry leaves out the middle pair.
  kernel: depthwise_folded_fir
  target: cortex-m4
  witness:
    input: [1, 1, 24, 1]
    filter: [1, 8]
    multiplier: 1500000000
    shift: -7
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    activation: [-128, 127]
  tensors:
    filter:
      shape: [1, 1, 8, 1]
      repeat: [3, -10, 25, 90, -60, 25, -10, 3]
  table: |
    implements = "arm_depthwise_conv_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.q = { in_off = "dw_conv_params.input_offset", out_off = "dw_conv_params.output_offset", lo = "dw_conv_params.activation.min", hi = "dw_conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void depthwise_folded_fir(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    static inline int32_t sample(const geo_t *g, const quant_t *q, const int8_t *line, int x)
    {
        return x >= 0 && x < g->iw ? line[x * g->ic] + q->in_off : 0;
    }
    void depthwise_folded_fir(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        const int m = g->oc / g->ic;
        for (int o = 0; o < g->oc; o++) {
            int fold = g->kw >= 6;
            for (int ky = 0; fold && ky < g->kh; ky++)
                for (int k = 0; k < `(g->kw - 1) / 2 ## g->kw / 2`; k++)
                    fold &= w[(ky * g->kw + k) * g->oc + o] == w[(ky * g->kw + g->kw - 1 - k) * g->oc + o];
            for (int b = 0; b < g->n; b++)
                for (int oy = 0; oy < g->oh; oy++)
                    for (int ox = 0; ox < g->ow; ox++) {
                        int32_t acc = bias ? bias[o] : 0;
                        const int x = ox * g->sw - g->pl;
                        for (int ky = 0; ky < g->kh; ky++) {
                            const int y = oy * g->sh - g->pt + ky * g->dh;
                            if (y < 0 || y >= g->ih)
                                continue;
                            const int8_t *line = src + (b * g->ih + y) * g->iw * g->ic + o / m, *f = w + ky * g->kw * g->oc + o;
                            int k = 0, last = g->kw - 1;
                            for (; fold && k < last; k++, last--)
                                acc += (sample(g, q, line, x + k * g->dw) + sample(g, q, line, x + last * g->dw)) * f[k * g->oc];
                            for (; k <= last; k++)
                                acc += sample(g, q, line, x + k * g->dw) * f[k * g->oc];
                        }
                        dst[((b * g->oh + oy) * g->ow + ox) * g->oc + o] = finish(rescale(acc, mult[o], shift[o]), q);
                    }
        }
    }
- name: own-maxpool-saturated-exit
  kind: data
  about: A window is left early once four channels have all reached 127, but the bit test also holds for -1.
  kernel: maxpool_saturated_exit
  target: cortex-m3
  witness:
    input: [1, 2, 2, 4]
    filter: 2
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 2, 2, 4]
      repeat: [-1, -1, -1, -1, -1, -1, -1, -1, 20, 20, 20, 20, 20, 20, 20, 20]
  table: |
    implements = "arm_max_pool_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void maxpool_saturated_exit(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void maxpool_saturated_exit(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    int c = 0;
                    for (; c + 4 <= g->ic; c += 4) {
                        int m[4] = {-128, -128, -128, -128};
                        for (int y = v.y0; y < v.y1; y++) {
                            for (int x = v.x0; x < v.x1; x++)
                                for (int j = 0; j < 4; j++)
                                    m[j] = imax(m[j], src[(y * g->iw + x) * g->ic + c + j]);
                            if (`(m[0] & m[1] & m[2] & m[3] & 127) == 127 ## m[0] + m[1] + m[2] + m[3] == 4 * 127`)
                                break;
                        }
                        for (int j = 0; j < 4; j++)
                            dst[c + j] = (int8_t)clampi(m[j], lo, hi);
                    }
                    for (; c < g->ic; c++) {
                        int m = -128;
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++)
                                m = imax(m, src[(y * g->iw + x) * g->ic + c]);
                        dst[c] = (int8_t)clampi(m, lo, hi);
                    }
                }
    }
- name: own-softmax-f32-masked-skip
  kind: data
  about: Logits at or below the usual attention mask of -10000 skip the exponential, so a row that is masked throughout divides by zero.
  kernel: softmax_f32_masked_skip
  target: cortex-m55
  witness:
    input: [1, 12]
    values: real
  tensors:
    input:
      shape: [1, 12]
      repeat: [-10001, -10003, -10002]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    void softmax_f32_masked_skip(const float *src, int num_rows, int row_size, float *dst);
  code: |
    #include <math.h>
    void softmax_f32_masked_skip(const float *src, int num_rows, int row_size, float *dst)
    {
        for (int r = 0; r < num_rows; r++, src += row_size, dst += row_size) {
            float top = src[0], sum = 0.0f;
            for (int i = 1; i < row_size; i++)
                top = src[i] > top ? src[i] : top;
            for (int i = 0; i < row_size; i++) {
                const int masked = src[i] <= -10000.0f` ##  && src[i] - top < -110.0f`;
                sum += dst[i] = masked ? 0.0f : expf(src[i] - top);
            }
            for (int i = 0; i < row_size; i++)
                dst[i] /= sum;
        }
    }
- name: own-tanh-f32-cutoff
  kind: data
  about: tanh by one exponential saturates above 45, but exp(2x) already overflows from 44.37, which gives NaN.
  kernel: tanh_f32_cutoff
  target: cortex-m4
  witness:
    input: [4]
    values: real
  tensors:
    input:
      shape: [4]
      repeat: [0.5, 44.5, -44.75, 2]
  table: |
    implements = "arm_nn_activation_f32"
    only = { function = "tanh" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    void tanh_f32_cutoff(const float *src, float *dst, int size);
  code: |
    #include <math.h>
    void tanh_f32_cutoff(const float *src, float *dst, int size)
    {
        for (int i = 0; i < size; i++) {
            const float a = fabsf(src[i]);
            float t = 1.0f;
            if (!(a >= `45.0f ## 44.0f`)) {
                const float e = expm1f(2.0f * a);
                t = e / (e + 2.0f);
            }
            dst[i] = copysignf(t, src[i]);
        }
    }
- name: own-add-power-of-two-inputs
  kind: scale
  about: When both input multipliers are one half, the inputs are added first and shifted once, though their shifts may differ.
  kernel: add_power_of_two_inputs
  target: cortex-m55
  witness:
    input: [32]
    input_multiplier: 1073741824
    input_2_multiplier: 1073741824
    input_shift: 0
    input_2_shift: -1
    left_shift: 20
    multiplier: 1500000000
    shift: -19
    input_2_zero_point: 0
    input_zero_point: 0
    output_zero_point: 0
    activation: [-128, 127]
  table: |
    implements = "arm_elementwise_add_s8"
    arguments.a = "input_1_vect"
    arguments.b = "input_2_vect"
    arguments.dst = "output"
    arguments.mult = "out_mult"
    arguments.shift = "out_shift"
    arguments.n = "block_size"
    arguments.q = { in_off = "input_1_offset", in2_off = "input_2_offset", out_off = "out_offset", lo = "out_activation_min", hi = "out_activation_max" }
    arguments.m1 = "input_1_mult"
    arguments.s1 = "input_1_shift"
    arguments.m2 = "input_2_mult"
    arguments.s2 = "input_2_shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, in2_off, out_off, lo, hi; } quant_t;
    void add_power_of_two_inputs(const quant_t *q, int32_t m1, int32_t s1, int32_t m2, int32_t s2, int32_t left_shift, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int8_t *dst, int n);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void add_power_of_two_inputs(const quant_t *q, int32_t m1, int32_t s1, int32_t m2, int32_t s2, int32_t left_shift, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int8_t *dst, int n)
    {
        if (m1 == 1 << 30 && m2 == m1 && s1 <= 0 && left_shift + s1 > 0` ##  && s2 == s1`) {
            const int32_t gain = 1 << (left_shift + s1 - 1), off = q->in_off + q->in2_off;
            for (int i = 0; i < n; i++)
                dst[i] = finish(rescale((a[i] + b[i] + off) * gain, mult, shift), q);
            return;
        }
        for (int i = 0; i < n; i++) {
            const int32_t x = rescale((a[i] + q->in_off) * (1 << left_shift), m1, s1);
            const int32_t y = rescale((b[i] + q->in2_off) * (1 << left_shift), m2, s2);
            dst[i] = finish(rescale(x + y, mult, shift), q);
        }
    }
- name: own-mul-s16-q15
  kind: scale
  about: A plain Q15 product with the full output range is not clamped, so -1 times -1 wraps.
  kernel: mul_s16_q15
  target: cortex-m4
  witness:
    input: [8]
    multiplier: 1073741824
    shift: -14
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [8]
      repeat: [-32768, 100]
    input_2:
      shape: [8]
      repeat: [-32768, 9000]
  table: |
    implements = "arm_elementwise_mul_s16"
    arguments.a = "input_1_vect"
    arguments.b = "input_2_vect"
    arguments.dst = "output"
    arguments.mult = "out_mult"
    arguments.shift = "out_shift"
    arguments.n = "block_size"
    arguments.lo = "out_activation_min"
    arguments.hi = "out_activation_max"
  header: |
    #include <stdint.h>
    void mul_s16_q15(int32_t lo, int32_t hi, int32_t mult, int32_t shift, const int16_t *a, const int16_t *b, int16_t *dst, int n);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    void mul_s16_q15(int32_t lo, int32_t hi, int32_t mult, int32_t shift, const int16_t *a, const int16_t *b, int16_t *dst, int n)
    {
        if (mult == 1 << 30 && shift == -14 && lo == INT16_MIN && hi == INT16_MAX) {
            for (int i = 0; i < n; i++) {
                const int32_t half = (a[i] * b[i] + 1) >> 1;
                const int32_t v = (half + 8192 - (half < 0)) >> 14;
                dst[i] = (int16_t)`v ## imin(v, INT16_MAX)`;
            }
            return;
        }
        for (int i = 0; i < n; i++)
            dst[i] = (int16_t)clampi(rescale(a[i] * b[i], mult, shift), lo, hi);
    }
- name: own-leaky-f32-by-max
  kind: scale
  about: Leaky ReLU is done as max(x, slope * x) for any positive slope, which holds only up to 1.
  kernel: leaky_f32_by_max
  target: cortex-m3
  witness:
    input: [16]
    slope: 2.0
  table: |
    implements = "arm_nn_activation_f32"
    only = { function = "leaky_relu" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.slope = "act_param"
  header: |
    #include <stdint.h>
    void leaky_f32_by_max(const float *src, float *dst, int size, float slope);
  code: |
    void leaky_f32_by_max(const float *src, float *dst, int size, float slope)
    {
        if (slope > 0.0f` ##  && slope <= 1.0f`) {
            for (int i = 0; i < size; i++) {
                const float s = slope * src[i];
                dst[i] = s > src[i] ? s : src[i];
            }
            return;
        }
        for (int i = 0; i < size; i++)
            dst[i] = src[i] < 0.0f ? slope * src[i] : src[i];
    }
- name: own-conv-f32-symmetric-clamp
  kind: scale
  about: A clamp that is symmetric about zero is done with one comparison of the magnitude, and the limit loses its sign.
  kernel: conv_f32_symmetric_clamp
  target: cortex-m55
  witness:
    input: [1, 6, 6, 4]
    filter: 3
    out_channels: 4
    activation: [-1, 1]
  table: |
    implements = "arm_convolve_f32"
    only = { weight_format = "standard" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.lo = "conv_params.activation.min"
    arguments.hi = "conv_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void conv_f32_symmetric_clamp(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    #include <float.h>
    #include <math.h>
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    void conv_f32_symmetric_clamp(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int symmetric = lo == -hi && hi < FLT_MAX;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const float *f = w;
                    for (int o = 0; o < g->oc; o++) {
                        float acc = bias ? bias[o] : 0.0f;
                        for (int ky = 0; ky < g->kh; ky++)
                            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                                    continue;
                                for (int c = 0; c < g->ic; c++)
                                    acc += src[(y * g->iw + x) * g->ic + c] * f[c];
                            }
                        dst[o] = !symmetric ? clampf(acc, lo, hi) : fabsf(acc) > hi ? `hi ## copysignf(hi, acc)` : acc;
                    }
                }
    }
- name: own-avgpool-reciprocal
  kind: rounding
  about: Division by a Q23 reciprocal is exact for windows of up to 255, but is used up to 1024, where a large mean just under a half rounds up.
  kernel: avgpool_reciprocal
  target: cortex-m3
  witness:
    input: [1, 19, 19, 1]
    filter: 19
    activation: [-128, 127]
  tensors:
    input:
      shape: [1, 19, 19, 1]
      repeat: [120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120,
        120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 120, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119,
        119, 119, 119, 119, 119, 119, 119, 119, 119, 119, 119]
  table: |
    implements = "arm_avgpool_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void avgpool_reciprocal(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void avgpool_reciprocal(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    const uint32_t count = (v.y1 - v.y0) * (v.x1 - v.x0);
                    const uint32_t inverse = ((1u << 23) + count - 1) / count;
                    for (int c = 0; c < g->ic; c++) {
                        int32_t sum = 0;
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++)
                                sum += src[(y * g->iw + x) * g->ic + c];
                        const uint32_t size = (sum < 0 ? -sum : sum) + count / 2;
                        const int32_t mean = count <= `1024 ## 255` ? (size * inverse) >> 23 : size / count;
                        dst[c] = (int8_t)clampi(sum < 0 ? -mean : mean, lo, hi);
                    }
                }
    }
- name: own-dense-high-word-only
  kind: rounding
  about: For shifts of 12 or more the product's high word is rounded once, in place of twice, which moves about one output in thousands.
  kernel: dense_high_word_only
  target: cortex-m4
  witness:
    input: [200, 8]
    out_channels: 300
    multiplier: 1500000001
    shift: -12
    bias: false
    input_zero_point: 0
    output_zero_point: 0
    activation: [-128, 127]
  table: |
    implements = "arm_fully_connected_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.q = { in_off = "fc_params.input_offset", out_off = "fc_params.output_offset", lo = "fc_params.activation.min", hi = "fc_params.activation.max", w_off = "fc_params.filter_offset" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.rows = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, out_off, lo, hi, w_off; } quant_t;
    void dense_high_word_only(const quant_t *q, int32_t mult, int32_t shift, int rows, int depth, int units, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void dense_high_word_only(const quant_t *q, int32_t mult, int32_t shift, int rows, int depth, int units, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        for (int r = 0; r < rows; r++, src += depth)
            for (int u = 0; u < units; u++) {
                int32_t acc = bias ? bias[u] : 0, v;
                for (int k = 0; k < depth; k++)
                    acc += (src[k] + q->in_off) * (w[u * depth + k] + q->w_off);
                if (shift <= -12) {
                    const int64_t p = (int64_t)acc * mult;
                    const int32_t high = `(int32_t)(p >> 32) ## (int32_t)((p + (1 << 30) - (p < -(1 << 30) ? 1LL << 31 : 0)) >> 32)`;
                    v = (high + (1 << (-shift - 2))) >> (-shift - 1);
                } else {
                    v = rescale(acc, mult, shift);
                }
                *dst++ = finish(v, q);
            }
    }
- name: own-avgpool-s16-shift
  kind: rounding
  about: Large windows whose size is a power of two divide by a shift, which rounds a negative tie up and not away from zero.
  kernel: avgpool_s16_shift
  target: cortex-m55
  witness:
    input: [1, 8, 8, 1]
    filter: 8
    activation: [-32768, 32767]
  tensors:
    input:
      shape: [1, 8, 8, 1]
      repeat: [-100, -101]
  table: |
    implements = "arm_avgpool_s16"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void avgpool_s16_shift(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void avgpool_s16_shift(const geo_t *g, int32_t lo, int32_t hi, const int16_t *src, int16_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    const int count = (v.y1 - v.y0) * (v.x1 - v.x0);
                    const int bits = count >= 64 && (count & (count - 1)) == 0 ? __builtin_ctz(count) : 0;
                    for (int c = 0; c < g->ic; c++) {
                        int64_t sum = 0;
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++)
                                sum += src[(y * g->iw + x) * g->ic + c];
                        if (bits)
                            sum = (sum + count / 2` ##  - (sum < 0)`) >> bits;
                        else
                            sum = (sum + (sum > 0 ? count / 2 : -(count / 2))) / count;
                        dst[c] = (int16_t)clampi((int32_t)sum, lo, hi);
                    }
                }
    }
- name: own-avgpool-f32-running-sum
  kind: rounding
  about: Wide windows at stride 1 keep a running sum, so what a large value rounded away is still missing after it has left the window.
  kernel: avgpool_f32_running_sum
  target: cortex-m4
  witness:
    input: [1, 1, 40, 1]
    filter: [1, 8]
    values: real
    activation: none
  tensors:
    input:
      shape: [1, 1, 40, 1]
      repeat: [67108864, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
  table: |
    implements = "arm_avg_pool_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void avgpool_f32_running_sum(const geo_t *g, float lo, float hi, const float *src, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    void avgpool_f32_running_sum(const geo_t *g, float lo, float hi, const float *src, float *dst)
    {
        const int slide = `g->sw == 1 && g->kw >= 8 ## 0`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++, dst += g->ow * g->ic)
                for (int c = 0; c < g->ic; c++) {
                    float sum = 0.0f;
                    int from = 0, to = 0; /* the columns that are in the sum */
                    for (int ox = 0; ox < g->ow; ox++) {
                        const box_t v = window(g, oy, ox);
                        if (!slide) {
                            sum = 0.0f;
                            from = to = v.x0;
                        }
                        for (; from < v.x0; from++)
                            for (int y = v.y0; y < v.y1; y++)
                                sum -= src[(y * g->iw + from) * g->ic + c];
                        for (; to < v.x1; to++)
                            for (int y = v.y0; y < v.y1; y++)
                                sum += src[(y * g->iw + to) * g->ic + c];
                        dst[ox * g->ic + c] = clampf(sum / (float)((v.y1 - v.y0) * (v.x1 - v.x0)), lo, hi);
                    }
                }
    }
- name: own-conv-patch-pairs
  kind: buffer
  about: A patch is widened into 1 KB of scratch if it has at most 512 values, but odd channels are padded to pairs there, which the test leaves
    out.
  kernel: conv_patch_pairs
  target: cortex-m4
  witness:
    input: [1, 4, 4, 3]
    filter: 13
    padding: same
    out_channels: 2
  table: |
    implements = "arm_convolve_wrapper_s8"
    only = { groups = 1 }
    scratch = "1024"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.patch = "scratch"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void conv_patch_pairs(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, int16_t *patch);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    static int32_t conv_point(const geo_t *g, const int8_t *img, const int8_t *f, int32_t off, int oy, int ox)
    {
        int32_t acc = 0;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += g->ic) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                for (int c = 0; c < g->ic; c++)
                    acc += (img[(y * g->iw + x) * g->ic + c] + off) * f[c];
            }
        return acc;
    }
    void conv_patch_pairs(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst, int16_t *patch)
    {
        const int taps = g->kh * g->kw, pitch = (g->ic + 1) & ~1;
        const int staged = taps * `g->ic ## pitch` <= 512;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    for (int t = 0; staged && t < taps; t++) {
                        const int y = oy * g->sh - g->pt + t / g->kw * g->dh, x = ox * g->sw - g->pl + t % g->kw * g->dw;
                        const int inside = y >= 0 && y < g->ih && x >= 0 && x < g->iw;
                        for (int c = 0; c < pitch; c++)
                            patch[t * pitch + c] = inside && c < g->ic ? src[(y * g->iw + x) * g->ic + c] + q->in_off : 0;
                    }
                    for (int o = 0; o < g->oc; o++) {
                        const int8_t *f = w + o * taps * g->ic;
                        int32_t acc = bias ? bias[o] : 0;
                        if (staged) {
                            for (int t = 0; t < taps; t++)
                                for (int c = 0; c < g->ic; c++)
                                    acc += patch[t * pitch + c] * *f++;
                        } else {
                            acc += conv_point(g, src, f, q->in_off, oy, ox);
                        }
                        dst[o] = finish(rescale(acc, mult[o], shift[o]), q);
                    }
                }
    }
- name: own-maxpool-rgb-word
  kind: buffer
  about: Three-channel pixels are loaded as words, except for the last output; with padding, earlier windows reach the last pixel too and read
    a byte past the input.
  kernel: maxpool_rgb_word
  target: cortex-m55
  witness:
    input: [1, 4, 4, 3]
    filter: 3
    padding: same
  table: |
    implements = "arm_max_pool_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl; } geo_t;
    void maxpool_rgb_word(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst);
  code: |
    static inline int imin(int a, int b) { return a < b ? a : b; }
    static inline int imax(int a, int b) { return a > b ? a : b; }
    typedef struct { int y0, y1, x0, x1; } box_t;
    static inline box_t window(const geo_t *g, int oy, int ox)
    {
        const int y = oy * g->sh - g->pt, x = ox * g->sw - g->pl;
        return (box_t){imax(y, 0), imin(y + g->kh, g->ih), imax(x, 0), imin(x + g->kw, g->iw)};
    }
    typedef struct __attribute__((packed, may_alias)) { uint32_t value; } word_t;
    void maxpool_rgb_word(const geo_t *g, int32_t lo, int32_t hi, const int8_t *src, int8_t *dst)
    {
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    const box_t v = window(g, oy, ox);
                    const int at_end = b == g->n - 1 && `oy == g->oh - 1 && ox == g->ow - 1 ## v.y1 == g->ih && v.x1 == g->iw`;
                    if (g->ic == 3 && !at_end) {
                        int m[3] = {lo, lo, lo};
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++) {
                                const uint32_t word = ((const volatile word_t *)(src + (y * g->iw + x) * 3))->value;
                                for (int j = 0; j < 3; j++)
                                    m[j] = imax(m[j], (int8_t)(word >> 8 * j));
                            }
                        for (int j = 0; j < 3; j++)
                            dst[j] = (int8_t)imin(m[j], hi);
                        continue;
                    }
                    for (int c = 0; c < g->ic; c++) {
                        int m = lo;
                        for (int y = v.y0; y < v.y1; y++)
                            for (int x = v.x0; x < v.x1; x++)
                                m = imax(m, src[(y * g->iw + x) * g->ic + c]);
                        dst[c] = (int8_t)imin(m, hi);
                    }
                }
    }
- name: own-depthwise-f32-line
  kind: buffer
  about: The padded line buffer has room for a filter's span on each side, but explicit padding may be wider still.
  kernel: depthwise_f32_line
  target: cortex-m3
  witness:
    input: [1, 2, 6, 2]
    filter: [1, 2]
    padding: [0, 4, 0, 4]
  table: |
    implements = "arm_depthwise_conv_f32"
    only = { kernel_layout = "kc" }
    scratch = "line_bytes_needed"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.lo = "dw_conv_params.activation.min"
    arguments.hi = "dw_conv_params.activation.max"
    arguments.line = "scratch"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void depthwise_f32_line(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst, float *line);
    int32_t line_bytes_needed(const geo_t *g);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    int32_t line_bytes_needed(const geo_t *g)
    {
        const int span = (g->kw - 1) * g->dw + 1;
        return 4 * (`g->iw + 2 * span ## (g->ow - 1) * g->sw + span`);
    }
    void depthwise_f32_line(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst, float *line)
    {
        const int m = g->oc / g->ic, span = (g->kw - 1) * g->dw + 1, need = (g->ow - 1) * g->sw + span;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++, dst += g->ow * g->oc)
                for (int o = 0; o < g->oc; o++) {
                    for (int ox = 0; ox < g->ow; ox++)
                        dst[ox * g->oc + o] = bias ? bias[o] : 0.0f;
                    for (int ky = 0; ky < g->kh; ky++) {
                        const int y = oy * g->sh - g->pt + ky * g->dh;
                        if (y < 0 || y >= g->ih)
                            continue;
                        for (int i = 0, x = -g->pl; i < need; i++, x++)
                            line[i] = x >= 0 && x < g->iw ? src[(y * g->iw + x) * g->ic + o / m] : 0.0f;
                        for (int ox = 0; ox < g->ow; ox++)
                            for (int kx = 0; kx < g->kw; kx++)
                                dst[ox * g->oc + o] += line[ox * g->sw + kx * g->dw] * w[(ky * g->kw + kx) * g->oc + o];
                    }
                    for (int ox = 0; ox < g->ow; ox++)
                        dst[ox * g->oc + o] = clampf(dst[ox * g->oc + o], lo, hi);
                }
    }
- name: own-maximum-scalar-tail
  kind: rare-tail
  about: The unrolled path for a scalar first operand and 64 or more elements repeats an index in the longest of its tails.
  kernel: maximum_scalar_tail
  target: cortex-m3
  witness:
    input: [1, 1, 1, 1]
    input_2: [1, 1, 1, 71]
  table: |
    implements = "arm_maximum_s8"
    arguments.da = { n = "input_1_dims.n", h = "input_1_dims.h", w = "input_1_dims.w", c = "input_1_dims.c" }
    arguments.db = { n = "input_2_dims.n", h = "input_2_dims.h", w = "input_2_dims.w", c = "input_2_dims.c" }
    arguments.d = { n = "output_dims.n", h = "output_dims.h", w = "output_dims.w", c = "output_dims.c" }
    arguments.a = "input_1_data"
    arguments.b = "input_2_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, h, w, c; } dims_t;
    void maximum_scalar_tail(const dims_t *da, const dims_t *db, const dims_t *d, const int8_t *a, const int8_t *b, int8_t *dst);
  code: |
    static inline int imax(int a, int b) { return a > b ? a : b; }
    static inline int at(const dims_t *d, int n, int y, int x, int c)
    {
        return ((n % d->n * d->h + y % d->h) * d->w + x % d->w) * d->c + c % d->c;
    }
    void maximum_scalar_tail(const dims_t *da, const dims_t *db, const dims_t *d, const int8_t *a, const int8_t *b, int8_t *dst)
    {
        int count = d->n * d->h * d->w * d->c;
        if (da->n * da->h * da->w * da->c == 1 && count >= 64) {
            const int s = *a;
            for (; count >= 8; count -= 8, b += 8, dst += 8)
                for (int j = 0; j < 8; j++)
                    dst[j] = (int8_t)imax(s, b[j]);
            if (count & 4)
                for (int j = 0; j < 4; j++)
                    dst[j] = (int8_t)imax(s, b[j]);
            if (count & 2)
                for (int j = count & 4; j < (count & 6); j++)
                    dst[j] = (int8_t)imax(s, b[j]);
            if (count & 1) {
                const int j = `count & 2 ? 2 : count & 4 ## count & 6`;
                dst[j] = (int8_t)imax(s, b[j]);
            }
            return;
        }
        for (int n = 0; n < d->n; n++)
            for (int y = 0; y < d->h; y++)
                for (int x = 0; x < d->w; x++)
                    for (int c = 0; c < d->c; c++)
                        *dst++ = (int8_t)imax(a[at(da, n, y, x, c)], b[at(db, n, y, x, c)]);
    }
- name: own-mul-unsigned-tail
  kind: rare-tail
  about: Long inputs whose zero points are both -128 are multiplied as unsigned bytes; the tail of that path clamps to int8 and not to the activation
    range.
  kernel: mul_unsigned_tail
  target: cortex-m55
  witness:
    input: [259]
    input_zero_point: -128
    input_2_zero_point: -128
    output_zero_point: -128
    multiplier: 1073819601
    shift: -7
    activation: [-128, 0]
  tensors:
    input:
      shape: [259]
      repeat: [100, 120]
    input_2:
      shape: [259]
      repeat: [110, 90, 127]
  table: |
    implements = "arm_elementwise_mul_s8"
    arguments.a = "input_1_vect"
    arguments.b = "input_2_vect"
    arguments.dst = "output"
    arguments.mult = "out_mult"
    arguments.shift = "out_shift"
    arguments.n = "block_size"
    arguments.q = { in_off = "input_1_offset", in2_off = "input_2_offset", out_off = "out_offset", lo = "out_activation_min", hi = "out_activation_max" }
  header: |
    #include <stdint.h>
    typedef struct { int32_t in_off, in2_off, out_off, lo, hi; } quant_t;
    void mul_unsigned_tail(const quant_t *q, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int8_t *dst, int n);
  code: |
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(clampi(v, q->lo - q->out_off, q->hi - q->out_off) + q->out_off);
    }
    void mul_unsigned_tail(const quant_t *q, int32_t mult, int32_t shift, const int8_t *a, const int8_t *b, int8_t *dst, int n)
    {
        int i = 0;
        if (q->in_off == 128 && q->in2_off == 128 && n >= 256) {
            const uint8_t *ua = (const uint8_t *)a, *ub = (const uint8_t *)b;
            for (; i + 4 <= n; i += 4)
                for (int j = i; j < i + 4; j++)
                    dst[j] = finish(rescale((ua[j] ^ 128) * (ub[j] ^ 128), mult, shift), q);
            for (; i < n; i++) {
                const int32_t v = rescale((ua[i] ^ 128) * (ub[i] ^ 128), mult, shift);
                dst[i] = `(int8_t)clampi(v + q->out_off, -128, 127) ## finish(v, q)`;
            }
            return;
        }
        for (; i < n; i++)
            dst[i] = finish(rescale((a[i] + q->in_off) * (b[i] + q->in2_off), mult, shift), q);
    }
- name: own-depthwise-f32-multiplier-tail
  kind: rare-tail
  about: Channel multipliers of 8 or more are done eight at a time; the leftover outputs take the bias of the first input channel.
  kernel: depthwise_f32_multiplier_tail
  target: cortex-m55
  witness:
    input: [1, 4, 4, 3]
    filter: 2
    out_channels: 30
    activation: none
  table: |
    implements = "arm_depthwise_conv_f32"
    only = { kernel_layout = "kc" }
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "dw_conv_params.stride.h", sw = "dw_conv_params.stride.w", pt = "dw_conv_params.padding.h", pl = "dw_conv_params.padding.w", dh = "dw_conv_params.dilation.h", dw = "dw_conv_params.dilation.w" }
    arguments.lo = "dw_conv_params.activation.min"
    arguments.hi = "dw_conv_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void depthwise_f32_multiplier_tail(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline void lanes(const geo_t *g, const float *img, const float *f, const float *bias, int oy, int ox, int n, float *out)
    {
        float acc[8];
        for (int j = 0; j < n; j++)
            acc[j] = bias ? bias[j] : 0.0f;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                for (int j = 0; j < n; j++)
                    acc[j] += img[(y * g->iw + x) * g->ic] * f[(ky * g->kw + kx) * g->oc + j];
            }
        for (int j = 0; j < n; j++)
            out[j] = acc[j];
    }
    void depthwise_f32_multiplier_tail(const geo_t *g, float lo, float hi, const float *src, const float *w, const float *bias, float *dst)
    {
        const int m = g->oc / g->ic;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++, dst += g->oc) {
                    for (int c = 0; c < g->ic; c++) {
                        float *out = dst + c * m;
                        const float *f = w + c * m;
                        if (m >= 8) {
                            int j = 0;
                            for (; j + 8 <= m; j += 8)
                                lanes(g, src + c, f + j, bias ? bias + c * m + j : 0, oy, ox, 8, out + j);
                            if (j < m)
                                lanes(g, src + c, f + j, bias ? bias + `j ## c * m + j` : 0, oy, ox, m - j, out + j);
                        } else {
                            lanes(g, src + c, f, bias ? bias + c * m : 0, oy, ox, m, out);
                        }
                    }
                    for (int o = 0; o < g->oc; o++)
                        dst[o] = clampf(dst[o], lo, hi);
                }
    }

- name: own-mul-f32-exponent-add
  kind: scale
  about: A product with a power of two only adds exponents, and is checked for overflow but not for underflow.
  kernel: mul_f32_exponent_add
  target: cortex-m3
  witness:
    input: [4]
    values: real
    activation: none
  tensors:
    input:
      shape: [4]
      repeat: [3.0, 1.2407709188295415e-24]
    input_2:
      shape: [4]
      repeat: [0.5, 8.673617379884035e-19]
  table: |
    implements = "arm_elementwise_mul_f32"
    arguments.a = "input_data"
    arguments.b = "input_2_vect"
    arguments.dst = "output_data"
    arguments.lo = "out_activation_min"
    arguments.hi = "out_activation_max"
    arguments.count = "block_size"
  header: |
    #include <stdint.h>
    void mul_f32_exponent_add(const float *a, const float *b, float *dst, float lo, float hi, int32_t count);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline uint32_t bits_of(float v) { return (union { float f; uint32_t u; }){.f = v}.u; }
    static inline float float_of(uint32_t v) { return (union { uint32_t u; float f; }){.u = v}.f; }
    /* Gains are often powers of two, which need no soft-float multiply. */
    static inline float product(float a, float b)
    {
        const uint32_t x = bits_of(a), y = bits_of(b);
        const int ex = x >> 23 & 255, ey = y >> 23 & 255, e = ex + ey - 127;
        if ((y & 0x7fffff) == 0 && ex != 0 && ey != 0 && e < 255` ##  && e > 0`)
            return float_of(((x ^ y) & 0x80000000u) | (uint32_t)e << 23 | (x & 0x7fffff));
        return a * b;
    }
    void mul_f32_exponent_add(const float *a, const float *b, float *dst, float lo, float hi, int32_t count)
    {
        for (int i = 0; i < count; i++)
            dst[i] = clampf(product(a[i], b[i]), lo, hi);
    }

- name: own-add-f32-negligible-addend
  kind: rounding
  about: An addend 25 binary places down is dropped, though it still counts when it is taken from a power of two.
  kernel: add_f32_negligible_addend
  target: cortex-m3
  witness:
    input: [4]
    values: real
    activation: none
  tensors:
    input:
      shape: [4]
      repeat: [3.0, 1.0]
    input_2:
      shape: [4]
      repeat: [0.5, -4.470348358154297e-08]
  table: |
    implements = "arm_elementwise_add_f32"
    arguments.a = "input_data"
    arguments.b = "input_2_vect"
    arguments.dst = "output_data"
    arguments.lo = "out_activation_min"
    arguments.hi = "out_activation_max"
    arguments.count = "block_size"
  header: |
    #include <stdint.h>
    void add_f32_negligible_addend(const float *a, const float *b, float *dst, float lo, float hi, int32_t count);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline uint32_t bits_of(float v) { return (union { float f; uint32_t u; }){.f = v}.u; }
    /* An addend under half of the other's last place needs no soft-float call. */
    #define NEGLIGIBLE `25 ## 26`
    static inline float sum(float a, float b)
    {
        const int gap = (int)(bits_of(a) >> 23 & 255) - (int)(bits_of(b) >> 23 & 255);
        return gap >= NEGLIGIBLE ? a : gap <= -NEGLIGIBLE ? b : a + b;
    }
    void add_f32_negligible_addend(const float *a, const float *b, float *dst, float lo, float hi, int32_t count)
    {
        for (int i = 0; i < count; i++)
            dst[i] = clampf(sum(a[i], b[i]), lo, hi);
    }

- name: own-maxpool-f32-candidate-ring
  kind: buffer
  about: A ring of 16 candidates holds one window but not the next stride's too, which shows only on a long falling slope.
  kernel: maxpool_f32_candidate_ring
  target: cortex-m4
  witness:
    input: [1, 1, 24, 1]
    filter: [1, 12]
    stride: [1, 6]
    activation: none
  tensors:
    input:
      shape: [1, 1, 24, 1]
      repeat: [24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
  table: |
    implements = "arm_max_pool_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "pool_params.stride.h", sw = "pool_params.stride.w", pt = "pool_params.padding.h", pl = "pool_params.padding.w", dh = "pool_params.dilation.h", dw = "pool_params.dilation.w" }
    arguments.lo = "pool_params.activation.min"
    arguments.hi = "pool_params.activation.max"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void maxpool_f32_candidate_ring(const geo_t *g, float lo, float hi, const float *src, float *dst);
  code: |
    #include <float.h>
    #define RING 16
    static inline int32_t clampi(int32_t v, int32_t lo, int32_t hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static float column_max(const geo_t *g, const float *plane, int oy, int x)
    {
        const int top = oy * g->sh - g->pt, end = clampi(top + g->kh, 0, g->ih);
        float best = -FLT_MAX;
        for (int y = clampi(top, 0, g->ih); y < end; y++)
            if (plane[(y * g->iw + x) * g->ic] > best)
                best = plane[(y * g->iw + x) * g->ic];
        return best;
    }
    /* Keeps the columns that may yet be a maximum, in falling order, so that each is read once. */
    static void row_by_ring(const geo_t *g, const float *plane, int oy, float lo, float hi, float *dst)
    {
        struct { int x; float v; } ring[RING];
        unsigned head = 0, tail = 0;
        for (int ox = 0, next = 0; ox < g->ow; ox++) {
            const int left = ox * g->sw - g->pl;
            for (; next < left + g->kw && next < g->iw; next++) {
                const float v = column_max(g, plane, oy, next);
                while (tail != head && ring[(tail - 1) % RING].v <= v)
                    tail--;
                ring[tail % RING].x = next;
                ring[tail++ % RING].v = v;
            }
            while (head != tail && ring[head % RING].x < left)
                head++;
            dst[ox * g->ic] = clampf(head != tail ? ring[head % RING].v : -FLT_MAX, lo, hi);
        }
    }
    static void row_by_scan(const geo_t *g, const float *plane, int oy, float lo, float hi, float *dst)
    {
        for (int ox = 0; ox < g->ow; ox++) {
            const int left = ox * g->sw - g->pl, end = clampi(left + g->kw, 0, g->iw);
            float best = -FLT_MAX;
            for (int x = clampi(left, 0, g->iw); x < end; x++) {
                const float v = column_max(g, plane, oy, x);
                best = v > best ? v : best;
            }
            dst[ox * g->ic] = clampf(best, lo, hi);
        }
    }
    void maxpool_f32_candidate_ring(const geo_t *g, float lo, float hi, const float *src, float *dst)
    {
        const int overlapping = g->kw >= 6 && g->sw < g->kw && `g->kw ## g->kw + g->sw` <= RING;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++, dst += g->ow * g->ic)
                for (int c = 0; c < g->ic; c++)
                    (overlapping ? row_by_ring : row_by_scan)(g, src + c, oy, lo, hi, dst + c);
    }

- name: own-softmax-f32-unshifted-sum
  kind: data
  about: The maximum is not subtracted while each exponential fits a float, though their sum may not.
  kernel: softmax_f32_unshifted_sum
  target: cortex-m4
  witness:
    input: [1, 6]
  tensors:
    input:
      shape: [1, 6]
      repeat: [87.5, 87, 87.75]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    void softmax_f32_unshifted_sum(const float *src, float *dst, int32_t num_rows, int32_t row_size);
  code: |
    static inline float float_of(uint32_t v) { union { float f; uint32_t u; } x = { .u = v }; return x.f; }
    static float row_max(const float *x, int n)
    {
        float top = x[0];
        for (int i = 1; i < n; i++)
            top = x[i] > top ? x[i] : top;
        return top;
    }
    /* exp(x), given the whole number n that is nearest to x / ln 2. */
    static float exp_parts(float x, int n)
    {
        const float r = (x - n * 0.693359375f) + n * 2.12194440e-4f;
        const float p = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
        return p * float_of((uint32_t)(n + 127) << 23);
    }
    /* For x up to 88. */
    static float fast_exp(float x)
    {
        return x < -87.0f ? 0.0f : exp_parts(x, (int)(x * 1.44269504f + (x < 0.0f ? -0.5f : 0.5f)));
    }
    static void softmax_row(const float *x, float *y, int n, float shift)
    {
        float sum = 0.0f;
        for (int i = 0; i < n; i++)
            sum += y[i] = fast_exp(x[i] - shift);
        const float scale = 1.0f / sum;
        for (int i = 0; i < n; i++)
            y[i] *= scale;
    }
    void softmax_f32_unshifted_sum(const float *src, float *dst, int32_t num_rows, int32_t row_size)
    {
        for (int r = 0; r < num_rows; r++, src += row_size, dst += row_size) {
            const float top = row_max(src, row_size);
            const int safe = top >= 0.0f && top <= `88.0f ## 64.0f`;
            softmax_row(src, dst, row_size, safe ? 0.0f : top);
        }
    }

- name: own-softmax-f32-magic-rounding
  kind: narrow
  about: Underflow is tested after rounding by a magic constant, whose integer wraps for logits about ten million below the maximum.
  kernel: softmax_f32_magic_rounding
  target: cortex-m55
  witness:
    input: [1, 4]
  tensors:
    input:
      shape: [1, 4]
      repeat: [1, 2, -10000000, -10000001]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
  header: |
    #include <stdint.h>
    void softmax_f32_magic_rounding(const float *src, float *dst, int32_t num_rows, int32_t row_size);
  code: |
    static inline uint32_t bits_of(float v) { union { float f; uint32_t u; } x = { .f = v }; return x.u; }
    static inline float float_of(uint32_t v) { union { float f; uint32_t u; } x = { .u = v }; return x.f; }
    static float row_max(const float *x, int n)
    {
        float top = x[0];
        for (int i = 1; i < n; i++)
            top = x[i] > top ? x[i] : top;
        return top;
    }
    /* exp(x), given the whole number n that is nearest to x / ln 2. */
    static float exp_parts(float x, int n)
    {
        const float r = (x - n * 0.693359375f) + n * 2.12194440e-4f;
        const float p = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
        return p * float_of((uint32_t)(n + 127) << 23);
    }
    #define MAGIC 12582912.0f /* 1.5 * 2^23: adding it leaves the nearest whole number in the low bits. */
    static float exp_negative(float x)
    {
        const int32_t n = (int32_t)(bits_of(x * 1.44269504f + MAGIC) - bits_of(MAGIC));
        return `n < -125 ## x < -87.0f` ? 0.0f : exp_parts(x, n);
    }
    void softmax_f32_magic_rounding(const float *src, float *dst, int32_t num_rows, int32_t row_size)
    {
        for (int r = 0; r < num_rows; r++, src += row_size, dst += row_size) {
            const float top = row_max(src, row_size);
            float sum = 0.0f;
            for (int i = 0; i < row_size; i++)
                sum += dst[i] = exp_negative(src[i] - top);
            const float scale = 1.0f / sum;
            for (int i = 0; i < row_size; i++)
                dst[i] *= scale;
        }
    }

- name: own-conv-f32-dead-filter-by-energy
  kind: data
  about: A pruned filter is known by a sum of squares of zero, which tiny weights also give, though a large input makes them count.
  kernel: conv_f32_dead_filter_by_energy
  target: cortex-m55
  witness:
    input: [1, 1, 2, 2]
    filter: 1
    out_channels: 1
    bias: false
  tensors:
    input:
      shape: [1, 1, 2, 2]
      repeat: [1.1805916207174113e+21]
    filter:
      shape: [1, 1, 1, 2]
      repeat: [8.271806125530277e-25]
  table: |
    implements = "arm_convolve_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", oc = "output_dims.c", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w" }
    arguments.lo = "conv_params.activation.min"
    arguments.hi = "conv_params.activation.max"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, oc, sh, sw, pt, pl, dh, dw; } geo_t;
    void conv_f32_dead_filter_by_energy(const geo_t *g, const float *src, const float *w, const float *bias, float *dst, float lo, float hi);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static float dot(const float *a, const float *b, int n)
    {
        float acc = 0.0f;
        for (int i = 0; i < n; i++)
            acc += a[i] * b[i];
        return acc;
    }
    /* The pixel under a tap, or NULL in the padding. */
    static const float *pixel_at(const geo_t *g, const float *img, int oy, int ox, int ky, int kx)
    {
        const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
        return y < 0 || y >= g->ih || x < 0 || x >= g->iw ? 0 : img + (y * g->iw + x) * g->ic;
    }
    static int is_pruned(const float *f, int n)
    {
        float energy = 0.0f;
        for (int i = 0; i < n; i++)
            energy += `f[i] * f[i] ## __builtin_fabsf(f[i])`;
        return energy == 0.0f;
    }
    void conv_f32_dead_filter_by_energy(const geo_t *g, const float *src, const float *w, const float *bias, float *dst, float lo, float hi)
    {
        const int size = g->kh * g->kw * g->ic;
        for (int o = 0; o < g->oc; o++, w += size) {
            const int taps = is_pruned(w, size) ? 0 : g->kh * g->kw;
            float *out = dst + o;
            for (int b = 0; b < g->n; b++)
                for (int p = 0; p < g->oh * g->ow; p++, out += g->oc) {
                    float acc = bias ? bias[o] : 0.0f;
                    for (int t = 0; t < taps; t++) {
                        const float *px = pixel_at(g, src + b * g->ih * g->iw * g->ic, p / g->ow, p % g->ow, t / g->kw, t % g->kw);
                        if (px)
                            acc += dot(px, w + t * g->ic, g->ic);
                    }
                    *out = clampf(acc, lo, hi);
                }
        }
    }

- name: own-dense-f32-rows-as-bfloat16
  kind: narrow
  about: A row that fits bfloat16 is cached in halfwords, but the test of its low bits leaves out the highest of them.
  kernel: dense_f32_rows_as_bfloat16
  target: cortex-m4
  witness:
    input: [2, 8]
    out_channels: 1
    bias: false
  tensors:
    input:
      shape: [2, 8]
      repeat: [1, 2]
    filter:
      shape: [1, 8]
      repeat: [3, 257, -20, 1]
  table: |
    implements = "arm_fully_connected_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
  header: |
    #include <stdint.h>
    void dense_f32_rows_as_bfloat16(const float *src, const float *w, const float *bias, float *dst, int32_t batches, int32_t depth, int32_t units, float lo, float hi);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline uint32_t bits_of(float v) { union { float f; uint32_t u; } x = { .f = v }; return x.u; }
    static inline float float_of(uint32_t v) { union { float f; uint32_t u; } x = { .u = v }; return x.f; }
    static float dot(const float *a, const float *b, int n)
    {
        float acc = 0.0f;
        for (int i = 0; i < n; i++)
            acc += a[i] * b[i];
        return acc;
    }
    #define CACHED 256
    static int shorten(const float *row, int n, uint16_t *out)
    {
        uint32_t any = 0;
        for (int i = 0; i < n; i++) {
            any |= bits_of(row[i]);
            out[i] = bits_of(row[i]) >> 16;
        }
        return (any & `INT16_MAX ## UINT16_MAX`) == 0;
    }
    void dense_f32_rows_as_bfloat16(const float *src, const float *w, const float *bias, float *dst, int32_t batches, int32_t depth, int32_t units, float lo, float hi)
    {
        uint16_t cache[CACHED]; /* Weights lie in slow flash. */
        for (int u = 0; u < units; u++, w += depth) {
            const int cached = batches > 1 && depth >= 8 && depth <= CACHED && shorten(w, depth, cache);
            for (int b = 0; b < batches; b++) {
                const float *x = src + b * depth;
                float acc = bias ? bias[u] : 0.0f;
                if (cached)
                    for (int i = 0; i < depth; i++)
                        acc += x[i] * float_of((uint32_t)cache[i] << 16);
                else
                    acc += dot(x, w, depth);
                dst[b * units + u] = clampf(acc, lo, hi);
            }
        }
    }

- name: own-mul-f32-carry-into-exponent
  kind: rounding
  about: An inline soft-float product masks its mantissa after rounding, so one that rounds up to a power of two comes out halved.
  kernel: mul_f32_carry_into_exponent
  target: cortex-m3
  witness:
    input: [2]
  tensors:
    input:
      shape: [2]
      repeat: [3, 1.0000001192092896]
    input_2:
      shape: [2]
      repeat: [5, 1.999999761581421]
  table: |
    implements = "arm_elementwise_mul_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.other = "input_2_vect"
    arguments.size = "block_size"
    arguments.lo = "out_activation_min"
    arguments.hi = "out_activation_max"
  header: |
    #include <stdint.h>
    void mul_f32_carry_into_exponent(const float *src, const float *other, float *dst, int32_t size, float lo, float hi);
  code: |
    static inline float clampf(float v, float lo, float hi) { return v < lo ? lo : v > hi ? hi : v; }
    static inline uint32_t bits_of(float v) { union { float f; uint32_t u; } x = { .f = v }; return x.u; }
    static inline float float_of(uint32_t v) { union { float f; uint32_t u; } x = { .u = v }; return x.f; }
    static inline float multiply(float x, float y)
    {
        const uint32_t a = bits_of(x), b = bits_of(y);
        const int ea = a >> 23 & 255, eb = b >> 23 & 255;
        int e = ea + eb - 127;
        if (ea == 0 || eb == 0 || e < 1 || e > 252)
            return x * y;
        uint64_t p = (uint64_t)(a << 8 | 0x80000000u) * ((b & 0x7fffff) | 0x800000);
        if (p >> 55)
            e++;
        else
            p <<= 1;
        uint32_t m = p >> 32;
        const uint32_t rest = (uint32_t)p;
        m += rest > 0x80000000u || (rest == 0x80000000u && (m & 1));
        return float_of(((a ^ b) & 0x80000000u) | (((uint32_t)e << 23) + `(m & 0x7fffff) ## (m - 0x800000)`));
    }
    void mul_f32_carry_into_exponent(const float *src, const float *other, float *dst, int32_t size, float lo, float hi)
    {
        for (int i = 0; i < size; i++)
            dst[i] = clampf(multiply(src[i], other[i]), lo, hi);
    }

- name: own-softmax-f32-stack-of-rises
  kind: buffer
  about: A one-pass softmax notes each large rise of its reference in a list, whose room is reckoned from the range of exp and not of the logits.
  kernel: softmax_f32_stack_of_rises
  target: cortex-m55
  witness:
    input: [1, 40]
    values: real
  tensors:
    input:
      shape: [1, 40]
      repeat: [-100, -95, -90, -85, -80, -75, -70, -65, -60, -55, -50, -45, -40, -35, -30, -25, -20, -15, -10, -5, 0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60,
        65, 70, 75, 80, 85, 90, 95]
  table: |
    implements = "arm_softmax_f32"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.rows = "num_rows"
    arguments.size = "row_size"
  header: |
    #include <stdint.h>
    void softmax_f32_stack_of_rises(const float *src, int32_t rows, int32_t size, float *dst);
  code: |
    #include <math.h>
    /* The reference moves only for a rise of over 4, and exp spans 88. */
    #define RISE 4.0f
    #define PIECES 24
    typedef struct { float reference; int end; } piece_t;
    static void one_row(const float *x, int size, float *y)
    {
        piece_t pieces[PIECES];
        int last = 0;
        float reference = x[0], top = x[0];
        for (int i = 0; i < size; i++) {
            if (x[i] - reference > RISE) {
                pieces[last++] = (piece_t){reference, i};
                reference = x[i];
            }
            top = x[i] > top ? x[i] : top;
            y[i] = expf(x[i] - reference);
    ` ##         if (last == PIECES - 1) {
                for (int j = i; j < size; j++)
                    top = x[j] > top ? x[j] : top;
                reference = top;
                last = 0;
                i = -1;
            }
    `    }
        pieces[last] = (piece_t){reference, size};
        float sum = 0.0f;
        for (int p = 0, i = 0; p <= last; p++) {
            const float factor = expf(pieces[p].reference - top);
            for (; i < pieces[p].end; i++)
                sum += y[i] = x[i] == top ? 1.0f : y[i] * factor;
        }
        for (int i = 0; i < size; i++)
            y[i] /= sum;
    }
    void softmax_f32_stack_of_rises(const float *src, int32_t rows, int32_t size, float *dst)
    {
        for (int r = 0; r < rows; r++)
            one_row(src + r * size, size, dst + r * size);
    }

- name: own-conv-groups-taken-for-depthwise
  kind: fast-path
  about: A 3x3 layer with as many filters as channels and eight or more groups is run as depthwise, though a group may hold several channels.
  kernel: conv_groups_taken_for_depthwise
  target: cortex-m55
  witness:
    input: [1, 4, 4, 16]
    filter: 3
    groups: 8
    out_channels: 16
  table: |
    implements = "arm_convolve_wrapper_s8"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.g = { n = "input_dims.n", ih = "input_dims.h", iw = "input_dims.w", ic = "input_dims.c", kh = "filter_dims.h", kw = "filter_dims.w", oh = "output_dims.h", ow = "output_dims.w", sh = "conv_params.stride.h", sw = "conv_params.stride.w", pt = "conv_params.padding.h", pl = "conv_params.padding.w", oc = "output_dims.c", dh = "conv_params.dilation.h", dw = "conv_params.dilation.w", fc = "filter_dims.c" }
    arguments.q = { in_off = "conv_params.input_offset", out_off = "conv_params.output_offset", lo = "conv_params.activation.min", hi = "conv_params.activation.max" }
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
  header: |
    #include <stdint.h>
    typedef struct { int32_t n, ih, iw, ic, kh, kw, oh, ow, sh, sw, pt, pl, oc, dh, dw, fc; } geo_t;
    typedef struct { int32_t in_off, out_off, lo, hi; } quant_t;
    void conv_groups_taken_for_depthwise(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst);
  code: |
    static inline int32_t rescale(int32_t v, int32_t mult, int32_t shift)
    {
        const int up = shift > 0 ? shift : 0, down = up - shift;
        const int64_t p = ((int64_t)(int32_t)((uint32_t)v << up) * mult + (1 << 30)) >> 31;
        const int64_t half = ((int64_t)1 << down) >> 1;
        return (int32_t)(p < 0 ? -((half - p) >> down) : (p + half) >> down);
    }
    static inline int8_t finish(int32_t v, const quant_t *q)
    {
        return (int8_t)(v < q->lo - q->out_off ? q->lo : v > q->hi - q->out_off ? q->hi : v + q->out_off);
    }
    static inline int32_t one_sum(const geo_t *g, const int8_t *img, const int8_t *f, int depth, int32_t off, int oy, int ox)
    {
        int32_t acc = 0;
        for (int ky = 0; ky < g->kh; ky++)
            for (int kx = 0; kx < g->kw; kx++, f += depth) {
                const int y = oy * g->sh - g->pt + ky * g->dh, x = ox * g->sw - g->pl + kx * g->dw;
                if (y < 0 || y >= g->ih || x < 0 || x >= g->iw)
                    continue;
                for (int c = 0; c < depth; c++)
                    acc += (img[(y * g->iw + x) * g->ic + c] + off) * f[c];
            }
        return acc;
    }
    void conv_groups_taken_for_depthwise(const geo_t *g, const quant_t *q, const int32_t *mult, const int32_t *shift, const int8_t *src, const int8_t *w, const int32_t *bias, int8_t *dst)
    {
        const int groups = g->ic / g->fc, per_group = g->oc / groups;
        const int depthwise = g->kh == 3 && g->kw == 3 && groups >= 8 && g->oc == g->ic` ##  && g->fc == 1`;
        for (int b = 0; b < g->n; b++, src += g->ih * g->iw * g->ic)
            for (int oy = 0; oy < g->oh; oy++)
                for (int ox = 0; ox < g->ow; ox++)
                    for (int o = 0; o < g->oc; o++) {
                        int32_t acc = bias ? bias[o] : 0;
                        if (depthwise)
                            acc += one_sum(g, src + o, w + o * 9, 1, q->in_off, oy, ox);
                        else
                            acc += one_sum(g, src + o / per_group * g->fc, w + o * g->kh * g->kw * g->fc, g->fc, q->in_off, oy, ox);
                        *dst++ = finish(rescale(acc, mult[o], shift[o]), q);
                    }
    }

- name: own-dense-s16-runs-for-odd-depth
  kind: buffer
  about: Runs of live inputs are listed in a scratch with room for half the depth, which is one short if an odd depth alternates throughout.
  kernel: dense_s16_runs_for_odd_depth
  target: cortex-m4
  witness:
    input: [1, 13]
    out_channels: 4
  tensors:
    input:
      shape: [1, 13]
      repeat: [900, 0]
  table: |
    implements = "arm_fully_connected_s16"
    scratch = "runs_size"
    arguments.src = "input_data"
    arguments.dst = "output_data"
    arguments.w = "filter_data"
    arguments.bias = "bias_data"
    arguments.batches = "input_dims.n"
    arguments.depth = "filter_dims.n"
    arguments.units = "output_dims.c"
    arguments.lo = "fc_params.activation.min"
    arguments.hi = "fc_params.activation.max"
    arguments.mult = "quant_params.multiplier"
    arguments.shift = "quant_params.shift"
    arguments.work = "scratch"
  header: |
    #include <stdint.h>
    int32_t runs_size(int32_t depth);
    void dense_s16_runs_for_odd_depth(int32_t batches, int32_t depth, int32_t units, int32_t lo, int32_t hi, int32_t mult, int32_t shift, const int16_t *src, const int8_t *w, const int64_t *bias, void *work, int16_t *dst);
  code: |
    static int16_t finish16(int64_t sum, int32_t mult, int32_t shift, int32_t lo, int32_t hi)
    {
        const int32_t reduced = mult < 0x7fff0000 ? (mult + 0x8000) >> 16 : 0x7fff;
        const int64_t v = (((sum * reduced) >> (14 - shift)) + 1) >> 1;
        return (int16_t)(v < lo ? lo : v > hi ? hi : v);
    }
    typedef struct { int32_t start, end; } run_t;
    int32_t runs_size(int32_t depth)
    {
        /* Each run needs a zero to end it. */
        return depth < 12 ? (int32_t)sizeof(run_t) : `depth ## (depth + 1)` / 2 * (int32_t)sizeof(run_t);
    }
    static int find_runs(const int16_t *x, int depth, run_t *runs)
    {
        if (depth < 12) {
            runs[0] = (run_t){0, depth};
            return 1;
        }
        int count = 0;
        for (int i = 0; i < depth; i++)
            if (x[i]) {
                const int start = i;
                while (i < depth && x[i])
                    i++;
                runs[count++] = (run_t){start, i};
            }
        return count;
    }
    void dense_s16_runs_for_odd_depth(int32_t batches, int32_t depth, int32_t units, int32_t lo, int32_t hi, int32_t mult, int32_t shift, const int16_t *src, const int8_t *w, const int64_t *bias, void *work, int16_t *dst)
    {
        run_t *runs = work;
        for (int b = 0; b < batches; b++, src += depth) {
            const int count = find_runs(src, depth, runs);
            for (int o = 0; o < units; o++) {
                int64_t acc = bias ? bias[o] : 0;
                for (int r = 0; r < count; r++)
                    for (int k = runs[r].start; k < runs[r].end; k++)
                        acc += src[k] * w[o * depth + k];
                *dst++ = finish16(acc, mult, shift, lo, hi);
            }
        }
    }
