/* Signing what is left of a message once it has been hashed. For src/crypto alone. */
#ifndef SLV_CRYPTO_KEYS_SIGNATURE_H
#define SLV_CRYPTO_KEYS_SIGNATURE_H

#include "crypto/hash.h"
#include "crypto/keys/key.h"

/* What each half of a key signs. A key uses only the fields for the halves that it has. */
typedef struct slv_digests {
    uint8_t mu[SLV_MU_BYTES];
    uint8_t ecdsa[SLV_SHA256_BYTES];
} slv_digests;

/* A signature is that of the ML-DSA half, then that of the ECDSA half. */
SLV_MUST_CHECK slv_status slv_digests_sign(const slv_key *key, const slv_digests *digests,
                                           slv_signing signing, slv_writer *signature,
                                           slv_error *err);
SLV_MUST_CHECK slv_status slv_digests_verify(const slv_key *key, const slv_digests *digests,
                                             slv_view signature, slv_error *err);

/* SLV_E_USAGE for a key that is not plain ML-DSA. */
SLV_MUST_CHECK slv_status slv_key_require_mu(const slv_key *key, slv_error *err);

#endif
