#include "crypto/mldsa/challenge.h"

#include "crypto/mldsa/words.h"

/* The standard moves coefficients about. This follows where each term goes, which gives the list
 * of terms with no search afterwards. Terms count from 1, and 0 stands for an empty place. */
void slv_challenge_sample(slv_challenge *c, size_t tau, slv_shake *stream)
{
    uint8_t block[SLV_SHAKE256_RATE];
    slv_shake_squeeze(stream, block, sizeof block);
    uint64_t signs = slv_load64(block);
    size_t used = sizeof signs;

    uint8_t term_at[SLV_N] = {0};
    uint8_t place_of[1 + SLV_TAU_MAX];
    for (size_t term = 1; term <= tau;) {
        if (used == sizeof block) {
            slv_shake_squeeze(stream, block, sizeof block);
            used = 0;
        }
        uint8_t i = (uint8_t)(SLV_N - 1 - tau + term);
        uint8_t j = block[used++];
        if (j <= i) {
            term_at[i] = term_at[j];
            place_of[term_at[j]] = i;
            term_at[j] = (uint8_t)term;
            place_of[term++] = j;
        }
    }

    c->count = tau;
    for (size_t term = 1; term <= tau; term++, signs >>= 1) {
        c->offsets[term - 1] = (uint16_t)(SLV_N * (1 + (signs & 1)) - place_of[term]);
    }
}

void slv_challenge_to_poly(const slv_challenge *c, slv_poly *p)
{
    memset(p, 0, sizeof *p);
    for (size_t term = 0; term < c->count; term++) {
        size_t offset = c->offsets[term];
        p->c[(2 * SLV_N - offset) % SLV_N] = offset > SLV_N ? -1 : 1;
    }
}
