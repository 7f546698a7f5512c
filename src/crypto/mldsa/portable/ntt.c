#include "crypto/mldsa/kernels.h"
#include "crypto/mldsa/twiddle.h"

static int32_t multiply(int32_t b, slv_twiddle w)
{
    uint32_t estimate = (uint32_t)((int64_t)b * w.quotient >> 32);
    return (int32_t)((uint32_t)b * (uint32_t)w.value - estimate * SLV_Q);
}

void slv_ntt_portable(slv_poly *p)
{
#pragma GCC unroll 8
    for (int layer = 7; layer >= 0; layer--) {
        size_t len = (size_t)1 << layer;
        for (size_t start = 0; start < SLV_N; start += 2 * len) {
            slv_twiddle zeta = *slv_forward_zeta(len, start);
            int32_t *c = p->c + start;
            for (size_t j = 0; j < len; j++) {
                int32_t t = multiply(c[j + len], zeta);
                c[j + len] = c[j] - t;
                c[j] += t;
            }
        }
    }
}

void slv_inverse_ntt_portable(slv_poly *p)
{
#pragma GCC unroll 7
    for (int layer = 0; layer < 7; layer++) {
        size_t len = (size_t)1 << layer;
        for (size_t start = 0; start < SLV_N; start += 2 * len) {
            slv_twiddle zeta = *slv_inverse_zeta(len, start);
            int32_t *c = p->c + start;
            for (size_t j = 0; j < len; j++) {
                int32_t t = c[j];
                c[j] += c[j + len];
                c[j + len] = multiply(c[j + len] - t, zeta);
            }
        }
    }
    for (size_t j = 0; j < SLV_N / 2; j++) {
        int32_t a = p->c[j];
        int32_t b = p->c[j + SLV_N / 2];
        p->c[j] = slv_canonical(multiply(a + b, slv_twiddles.scale));
        p->c[j + SLV_N / 2] = slv_canonical(multiply(b - a, slv_twiddles.scaled_zeta));
    }
}

/* This back end's order is the standard's. */
void slv_reorder_portable(slv_poly *p)
{
    (void)p;
}

/* Algorithm 49, MontgomeryReduce. */
static int32_t divide_by_2_32(int64_t value)
{
    int32_t multiple = (int32_t)((uint32_t)value * SLV_Q_INVERSE);
    return (int32_t)((value - (int64_t)multiple * SLV_Q) >> 32);
}

void slv_dot_portable(slv_poly *out, const slv_poly *a, const slv_poly *b, size_t count)
{
    enum {
        WIDTH = 4
    }; /* sums that stay in registers */
    for (size_t at = 0; at < SLV_N; at += WIDTH) {
        int64_t sums[WIDTH] = {0};
        for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 4
            for (size_t j = 0; j < WIDTH; j++) {
                sums[j] += (int64_t)a[i].c[at + j] * b[i].c[at + j];
            }
        }
#pragma GCC unroll 4
        for (size_t j = 0; j < WIDTH; j++) {
            out->c[at + j] = divide_by_2_32(sums[j]);
        }
    }
}
