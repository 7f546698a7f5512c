/* What an expanded key holds: everything that does not depend on the message. */
#ifndef SLV_CRYPTO_MLDSA_KEYS_H
#define SLV_CRYPTO_MLDSA_KEYS_H

#include <stdatomic.h>

#include "crypto/mldsa/matrix.h"

struct slv_mldsa_public {
    const slv_mldsa_params *params;
    const slv_backend *backend;
    uint8_t tr[SLV_TR_BYTES];
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES]; /* starts with rho */
    _Atomic(slv_matrix *) matrix; /* a private key's from the start; else from the second use */
    atomic_bool used;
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

/* A key with no `pk`, `tr` or matrix yet. */
SLV_MUST_CHECK slv_status slv_mldsa_public_new(const slv_mldsa_params *params,
                                               const slv_backend *backend, slv_mldsa_public **key,
                                               slv_error *err);
/* Derives `tr` from `pk`. */
void slv_mldsa_public_hash(slv_mldsa_public *key);

/* The key's matrix. If the key does not keep it, it is in `*temporary` too, for the caller to free.
 */
SLV_MUST_CHECK slv_status slv_mldsa_public_matrix(const slv_mldsa_public *key,
                                                  const slv_matrix **matrix, slv_matrix **temporary,
                                                  slv_error *err);

#endif
