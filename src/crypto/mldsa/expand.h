/* The matrix and the secret vectors, from their seeds. */
#ifndef SLV_CRYPTO_MLDSA_EXPAND_H
#define SLV_CRYPTO_MLDSA_EXPAND_H

#include "crypto/mldsa/keys.h"

/* Algorithm 32, ExpandA, from the rho in `key` into its rows. */
void slv_expand_a(slv_mldsa_public *key);

/* The same for a key whose `pk` is complete, with tr = H(pk) in one of the four lanes meanwhile. */
void slv_expand_a_and_tr(slv_mldsa_public *key);

/* Algorithm 33, ExpandS. `s` takes the l polynomials of s1 and then the k of s2. */
void slv_expand_s(const slv_mldsa_params *params, const slv_backend *backend,
                  const uint8_t rho_prime[SLV_RHO_PRIME_BYTES], slv_poly *s);

#endif
