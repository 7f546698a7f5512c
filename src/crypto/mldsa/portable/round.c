#include "crypto/mldsa/round.h"
#include "crypto/mldsa/kernels.h"

void slv_power2round_portable(slv_poly *t, slv_poly *t0, const slv_poly *s2)
{
    for (size_t i = 0; i < SLV_N; i++) {
        t->c[i] = -slv_power2round(slv_canonical(t->c[i] + s2->c[i]), &t0->c[i]);
    }
}

void slv_decompose_portable(slv_high_bits *w1, slv_poly *w, int32_t gamma2)
{
    const int32_t reciprocal = slv_round_reciprocal(gamma2);
    const int32_t modulus = slv_round_modulus(gamma2);
    for (size_t i = 0; i < SLV_N; i++) {
        int32_t shifted = (w->c[i] + gamma2 - 1) >> SLV_ROUND_FIRST_SHIFT;
        int32_t high = shifted * reciprocal >> SLV_ROUND_SECOND_SHIFT;
        int32_t wraps = slv_sign_mask(modulus - 1 - high);
        w->c[i] += wraps - high * 2 * gamma2;
        w1->c[i] = (uint8_t)(high & ~wraps);
    }
}

/* The high bits stay as they are while -gamma2 < low <= gamma2. The range of high bits 0 is one
 * longer, at its lower end, because it takes in the values that wrap around. */
uint32_t slv_make_hint_portable(slv_hint_bits *h, slv_poly *ct0, const slv_poly *r0,
                                const slv_high_bits *w1, int32_t gamma2)
{
    uint32_t weight = 0;
    *h = (slv_hint_bits){0};
    for (size_t i = 0; i < SLV_N; i++) {
        ct0->c[i] -= slv_sign_mask(SLV_Q / 2 - ct0->c[i]) & SLV_Q;
        int32_t low = r0->c[i] + ct0->c[i];
        int32_t lowest = 1 - gamma2 + slv_sign_mask(w1->c[i] - 1);
        uint32_t moves = (uint32_t)((gamma2 - low) | (low - lowest)) >> 31;
        h->words[i / 64] |= (uint64_t)moves << (i % 64);
        weight += moves;
    }
    return weight;
}

bool slv_reaches_portable(const slv_poly *p, int32_t bound)
{
    int32_t signs = 0;
    for (size_t i = 0; i < SLV_N; i++) {
        signs |= (bound - 1 - p->c[i]) | (bound - 1 + p->c[i]);
    }
    return signs < 0;
}
