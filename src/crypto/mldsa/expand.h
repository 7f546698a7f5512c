/* The matrix and the secret vectors, from their seeds. */
#ifndef SLV_CRYPTO_MLDSA_EXPAND_H
#define SLV_CRYPTO_MLDSA_EXPAND_H

#include "crypto/mldsa/matrix.h"

/* Algorithm 32, ExpandA. */
void slv_expand_a(slv_matrix *matrix, const uint8_t rho[SLV_RHO_BYTES]);

/* Algorithm 33, ExpandS. `s` takes the l polynomials of s1 and then the k of s2. */
void slv_expand_s(const slv_mldsa_params *params, const slv_backend *backend,
                  const uint8_t rho_prime[SLV_RHO_PRIME_BYTES], slv_poly *s);

#endif
