/* Dividing by 2 * gamma2 without a division, whose time would depend on the value.
 *
 * The high bits of r are (r + gamma2 - 1) / (2 * gamma2), rounded down. Both divisors are 2^9 * d,
 * for d = 372 or 1023. After the shift the value is below 2^15, and the reciprocal, 2^25 / d
 * rounded up, is off by less than 2^10 / d. So the product is off by less than 2^25 / d, which
 * cannot reach the next multiple of 2^25. */
#ifndef SLV_CRYPTO_MLDSA_ROUND_H
#define SLV_CRYPTO_MLDSA_ROUND_H

#include "crypto/mldsa/poly.h"

#define SLV_ROUND_FIRST_SHIFT  9
#define SLV_ROUND_SECOND_SHIFT 25

#define SLV_RECIPROCAL(gamma2)                                                                     \
    ((1 << SLV_ROUND_SECOND_SHIFT) / (2 * (gamma2) >> SLV_ROUND_FIRST_SHIFT) + 1)

static inline int32_t slv_round_reciprocal(int32_t gamma2)
{
    return gamma2 == SLV_GAMMA2_WIDE ? SLV_RECIPROCAL(SLV_GAMMA2_WIDE)
                                     : SLV_RECIPROCAL(SLV_GAMMA2_NARROW);
}

/* (q - 1) / (2 * gamma2): the high bits wrap around to 0 here. */
static inline int32_t slv_round_modulus(int32_t gamma2)
{
    return gamma2 == SLV_GAMMA2_WIDE ? 16 : 44;
}

/* Algorithm 35, for 0 <= r < q. Returns r1. */
static inline int32_t slv_power2round(int32_t r, int32_t *r0)
{
    int32_t r1 = (r + SLV_T0_TOP - 1) >> SLV_T0_BITS;
    *r0 = r - (r1 << SLV_T0_BITS);
    return r1;
}

#endif
