/* The challenge c. Time and addresses depend on it: docs/ml-dsa.md says why they may. */
#ifndef SLV_CRYPTO_MLDSA_CHALLENGE_H
#define SLV_CRYPTO_MLDSA_CHALLENGE_H

#include "crypto/mldsa/poly.h"

/* Algorithm 29, SampleInBall. `stream` has absorbed c_tilde. */
void slv_challenge_sample(slv_challenge *c, size_t tau, slv_shake *stream);

void slv_challenge_to_poly(const slv_challenge *c, slv_poly *p);

#endif
