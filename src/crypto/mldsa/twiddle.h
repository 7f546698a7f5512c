/* The NTT's constants, each with the quotient that makes multiplying by it cheap.
 *
 * For a fixed w, b * w mod q is b * w - t * q, where t = floor(b * quotient / 2^32) estimates
 * b * w / q. Both products may wrap around, since their difference is small: it lies between
 * -e and q + e, with e = q * |b| / 2^33, which is at most q / 4. */
#ifndef SLV_CRYPTO_MLDSA_TWIDDLE_H
#define SLV_CRYPTO_MLDSA_TWIDDLE_H

#include "crypto/mldsa/poly.h"

typedef struct slv_twiddle {
    int32_t value;    /* centred mod q */
    int32_t quotient; /* value * 2^32 / q, rounded */
} slv_twiddle;

typedef struct slv_twiddle_table {
    slv_twiddle zetas[SLV_N]; /* FIPS 204, Appendix B */
    slv_twiddle scale;        /* 2^32 / 256, which ends the inverse NTT */
    slv_twiddle scaled_zeta;  /* scale * zetas[1], for its last layer */
} slv_twiddle_table;

/* Read-only after slv_twiddles_prepare. */
extern slv_twiddle_table slv_twiddles;
void slv_twiddles_prepare(void);

/* Which zeta the layer of half-width `len` uses for coefficient `j`, in Algorithms 41 and 42. */
static inline const slv_twiddle *slv_forward_zeta(size_t len, size_t j)
{
    return &slv_twiddles.zetas[(SLV_N + j) / (2 * len)];
}

static inline const slv_twiddle *slv_inverse_zeta(size_t len, size_t j)
{
    return &slv_twiddles.zetas[(2 * SLV_N - 1 - j) / (2 * len)];
}

#endif
