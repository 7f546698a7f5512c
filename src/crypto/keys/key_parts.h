/* The inside of a key, for src/crypto alone. A key is made in three steps: slv_key_new, a call for
 * each half that its scheme has, and slv_key_finish_*. */
#ifndef SLV_CRYPTO_KEYS_KEY_PARTS_H
#define SLV_CRYPTO_KEYS_KEY_PARTS_H

#include <openssl/types.h>

#include "crypto/keys/algorithm.h"
#include "crypto/keys/engine.h"

struct slv_key {
    const slv_scheme *scheme;
    bool is_private;
    slv_writer public_der;
    slv_view public_raw; /* the end of public_der: the ML-DSA key, then the ECDSA point */
    uint8_t id[SLV_KEY_ID_BYTES];

    uint8_t *seed; /* in locked memory; NULL for a public key, or one read in expanded form */
    _Atomic(slv_engine_key *) mldsa; /* a public or a generated key has none until it is used */
    EVP_PKEY *ecdsa;
};

SLV_MUST_CHECK slv_status slv_key_new(const slv_scheme *scheme, slv_key **key, slv_error *err);
/* Either makes the ML-DSA half of a private key. */
SLV_MUST_CHECK slv_status slv_key_set_seed(slv_key *key, slv_view seed, slv_error *err);
SLV_MUST_CHECK slv_status slv_key_set_expanded(slv_key *key, slv_view sk, slv_error *err);
/* Gives a key its SubjectPublicKeyInfo and its id, then moves it from `*draft` to `*key`. */
SLV_MUST_CHECK slv_status slv_key_finish_public(slv_key **draft, slv_view mldsa_pk, slv_key **key,
                                                slv_error *err);
SLV_MUST_CHECK slv_status slv_key_finish_private(slv_key **draft, slv_key **key, slv_error *err);

/* The ML-DSA half, ready for use. `key` owns it. */
SLV_MUST_CHECK slv_status slv_key_mldsa(const slv_key *key, const slv_engine_key **half,
                                        slv_error *err);

/* SLV_E_USAGE for a public key. */
SLV_MUST_CHECK slv_status slv_key_require_private(const slv_key *key, slv_error *err);

#endif
