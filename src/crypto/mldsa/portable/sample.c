#include "crypto/mldsa/kernels.h"
#include "crypto/mldsa/secrecy.h"

size_t slv_sample_uniform_portable(slv_poly *p, size_t have, slv_view bytes)
{
    for (size_t at = 0; at + 3 <= bytes.len && have < SLV_N; at += 3) {
        const uint8_t *b = bytes.data + at;
        int32_t candidate = b[0] | b[1] << 8 | (b[2] & 0x7f) << 16;
        if (candidate < SLV_Q) {
            p->c[have++] = candidate;
        }
    }
    return have;
}

/* Algorithm 15 on each half of each byte. */
SLV_INLINE size_t sample_small(slv_poly *p, size_t have, slv_view bytes, int32_t eta)
{
    for (size_t at = 0; at < 2 * bytes.len && have < SLV_N; at++) {
        int32_t half = bytes.data[at / 2] >> (at % 2 * 4) & 15;
        /* Below 15, 13 / 64 is close enough to 1 / 5. */
        p->c[have] = eta == 2 ? 2 - (half - 5 * (half * 13 >> 6)) : 4 - half;
        /* Public: a rejected half is thrown away, and says nothing of those that are kept. */
        have += slv_declassified(half < (eta == 2 ? 15 : 9));
    }
    return have;
}

size_t slv_sample_eta2_portable(slv_poly *p, size_t have, slv_view bytes)
{
    return sample_small(p, have, bytes, 2);
}

size_t slv_sample_eta4_portable(slv_poly *p, size_t have, slv_view bytes)
{
    return sample_small(p, have, bytes, 4);
}
