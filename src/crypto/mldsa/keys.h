/* What an expanded key holds: everything that does not depend on the message. */
#ifndef SLV_CRYPTO_MLDSA_KEYS_H
#define SLV_CRYPTO_MLDSA_KEYS_H

#include "crypto/mldsa/backend.h"

struct slv_mldsa_public {
    void *allocation; /* what to free: the key starts at the first aligned address in it */
    const slv_mldsa_params *params;
    const slv_backend *backend;
    uint8_t tr[SLV_TR_BYTES];
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES]; /* starts with rho */
    /* k rows of l + 1: a row of A_hat, then NTT(-t1 * 2^d). So verifying takes one product with
     * the vector (z_hat, c_hat). */
    slv_poly rows[];
};

/* All of it but `public` is one block of locked memory. That is scarce, so the arrays follow the
 * structure and are only as long as the parameter set needs. */
struct slv_mldsa_private {
    slv_mldsa_public *public;
    size_t bytes; /* of the whole block */
    slv_rotations *s1;
    slv_rotations *minus_s2;
    uint8_t *sk;
    slv_poly t0_hat[];
};

/* Algorithm 24: sk is rho, K, tr, and then the packed s1, s2 and t0. */
#define SLV_SK_K_AT  SLV_RHO_BYTES
#define SLV_SK_TR_AT (SLV_SK_K_AT + SLV_K_BYTES)
#define SLV_SK_S_AT  (SLV_SK_TR_AT + SLV_TR_BYTES)

static inline size_t slv_row_at(const slv_mldsa_params *params, size_t row)
{
    return row * (params->l + 1);
}

/* A key with nothing in its `pk`, its `tr` or its rows yet. */
SLV_MUST_CHECK slv_status slv_mldsa_public_new(const slv_mldsa_params *params,
                                               const slv_backend *backend, slv_mldsa_public **key,
                                               slv_error *err);
/* Fills the last column of the rows from the t1 in `pk`. */
void slv_mldsa_public_expand_t1(slv_mldsa_public *key);

/* Where row `row` of t1 is packed within `pk`. */
static inline size_t slv_pk_t1_at(size_t row)
{
    return SLV_RHO_BYTES + row * SLV_PACKED_BYTES(SLV_T1_BITS);
}

/* One row of A times a vector: NTT^-1 of the product with the row's first `count` entries. */
static inline void slv_row_times(const slv_mldsa_public *key, size_t row,
                                 const slv_poly *vector_hat, size_t count, slv_poly *out)
{
    key->backend->dot(out, &key->rows[slv_row_at(key->params, row)], vector_hat, count);
    key->backend->inverse_ntt(out);
}

#endif
