/* The matrix and the secret vectors, from their seeds. */
#ifndef SLV_CRYPTO_MLDSA_MATRIX_H
#define SLV_CRYPTO_MLDSA_MATRIX_H

#include "crypto/mldsa/backend.h"

/* The large part of a public key, which takes most of the time to expand and most of the memory. */
typedef struct slv_matrix {
    void *allocation; /* what to free: the matrix starts at the first aligned address in it */
    const slv_mldsa_params *params;
    const slv_backend *backend;
    /* k rows of l + 1: a row of A_hat, then NTT(-t1 * 2^d). So verifying takes one product with
     * the vector (z_hat, c_hat). */
    slv_poly rows[];
} slv_matrix;

/* Expands A_hat from rho. The last column is left for slv_matrix_set_t1. */
SLV_MUST_CHECK slv_status slv_matrix_new(const slv_mldsa_params *params, const slv_backend *backend,
                                         const uint8_t rho[SLV_RHO_BYTES], slv_matrix **matrix,
                                         slv_error *err);
/* Fills the last column from pkEncode's bytes. */
void slv_matrix_set_t1(slv_matrix *matrix, const uint8_t *pk);
/* Accepts NULL. */
void slv_matrix_free(slv_matrix *matrix);
SLV_DEFINE_AUTO(slv_matrix, slv_matrix_free)

static inline size_t slv_row_at(const slv_mldsa_params *params, size_t row)
{
    return row * (params->l + 1);
}

/* Where row `row` of t1 is packed within pk. */
static inline size_t slv_pk_t1_at(size_t row)
{
    return SLV_RHO_BYTES + row * SLV_PACKED_BYTES(SLV_T1_BITS);
}

/* One row times a vector: NTT^-1 of the product with the row's first `count` entries. */
static inline void slv_row_times(const slv_matrix *matrix, size_t row, const slv_poly *vector_hat,
                                 size_t count, slv_poly *out)
{
    matrix->backend->dot(out, &matrix->rows[slv_row_at(matrix->params, row)], vector_hat, count);
    matrix->backend->inverse_ntt(out);
}

/* Algorithm 33, ExpandS. `s` takes the l polynomials of s1 and then the k of s2. */
void slv_expand_s(const slv_mldsa_params *params, const slv_backend *backend,
                  const uint8_t rho_prime[SLV_RHO_PRIME_BYTES], slv_poly *s);

#endif
