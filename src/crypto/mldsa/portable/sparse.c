#include "crypto/mldsa/kernels.h"

void slv_rotations_portable(slv_rotations *restrict out, const slv_poly *restrict s, int8_t sign)
{
    for (size_t i = 0; i < SLV_N; i++) {
        int8_t value = (int8_t)(sign * s->c[i]);
        out->c[i] = (int8_t)-value;
        out->c[SLV_N + i] = value;
        out->c[2 * SLV_N + i] = (int8_t)-value;
    }
}

void slv_add_product_portable(slv_poly *p, const slv_challenge *c, const slv_rotations *s)
{
    for (size_t term = 0; term < c->count;) {
        int8_t sums[SLV_N] = {0};
        for (size_t end = slv_sparse_batch_end(c, term); term < end; term++) {
            const int8_t *rotation = &s->c[c->offsets[term]];
            for (size_t i = 0; i < SLV_N; i++) {
                sums[i] = (int8_t)(sums[i] + rotation[i]);
            }
        }
        for (size_t i = 0; i < SLV_N; i++) {
            p->c[i] += sums[i];
        }
    }
}
