/* Keys and signatures: one interface for every algorithm.
 *
 * A key never changes once it is made, so any number of threads may sign and verify with it at
 * once. Keep a key for as long as it is useful: it holds the expanded form that makes it fast. */
#ifndef SELVAGE_KEY_H
#define SELVAGE_KEY_H

#include <selvage/bytes.h>
#include <selvage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SLV_KEY_ID_BYTES      16
#define SLV_CONTEXT_MAX_BYTES 255

typedef enum slv_algorithm {
    SLV_ML_DSA_44 = 1,            /* "ml-dsa-44" */
    SLV_ML_DSA_65 = 2,            /* "ml-dsa-65" */
    SLV_ML_DSA_87 = 3,            /* "ml-dsa-87" */
    SLV_ML_DSA_65_ECDSA_P256 = 4, /* "ml-dsa-65-ecdsa-p256": both halves must verify */
    SLV_ECDSA_P256 = 5,           /* "ecdsa-p256": classical, for comparison only */
} slv_algorithm;

typedef enum slv_signing {
    SLV_HEDGED = 0,        /* fresh randomness in every signature */
    SLV_DETERMINISTIC = 1, /* the same message gives the same signature; ML-DSA only */
} slv_signing;

/* A public key, with or without its private half. */
typedef struct slv_key slv_key;

SLV_API const char *slv_algorithm_name(slv_algorithm algorithm);
SLV_API SLV_MUST_CHECK slv_status slv_algorithm_parse(const char *name, slv_algorithm *algorithm,
                                                      slv_error *err);
SLV_API bool slv_algorithm_is_post_quantum(slv_algorithm algorithm);

/* Each of these gives a key that the caller frees. */
SLV_API SLV_MUST_CHECK slv_status slv_key_generate(slv_algorithm algorithm, slv_key **key,
                                                   slv_error *err);
/* Reads PKCS #8, a SubjectPublicKeyInfo or a certificate, as PEM or DER. `passphrase` opens
 * encrypted PKCS #8, and is otherwise empty. */
SLV_API SLV_MUST_CHECK slv_status slv_key_decode(slv_view encoded, slv_view passphrase,
                                                 slv_key **key, slv_error *err);
/* Reads exactly one DER SubjectPublicKeyInfo and nothing else: for bytes from other parties. */
SLV_API SLV_MUST_CHECK slv_status slv_key_decode_public(slv_view der, slv_key **key,
                                                        slv_error *err);
/* Wipes and releases a key. Accepts NULL. */
SLV_API void slv_key_free(slv_key *key);

SLV_API slv_algorithm slv_key_algorithm(const slv_key *key);
SLV_API bool slv_key_is_private(const slv_key *key);
/* The DER SubjectPublicKeyInfo. The view lasts as long as the key. */
SLV_API slv_view slv_key_public_der(const slv_key *key);
/* The first SLV_KEY_ID_BYTES of its SHA-384. The view lasts as long as the key. */
SLV_API slv_view slv_key_id(const slv_key *key);

/* Each appends to `out`. The private ones write unencrypted PKCS #8 and mark `out` as secret. */
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_public_pem(const slv_key *key, slv_writer *out,
                                                            slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_private_der(const slv_key *key, slv_writer *out,
                                                             slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_private_pem(const slv_key *key, slv_writer *out,
                                                             slv_error *err);

/* Appends the signature to `signature`. */
SLV_API SLV_MUST_CHECK slv_status slv_key_sign(const slv_key *key, slv_view message,
                                               slv_view context, slv_signing signing,
                                               slv_writer *signature, slv_error *err);
/* SLV_E_VERIFY for every signature that is not good, malformed ones included. */
SLV_API SLV_MUST_CHECK slv_status slv_key_verify(const slv_key *key, slv_view message,
                                                 slv_view context, slv_view signature,
                                                 slv_error *err);

#ifdef __cplusplus
}
#endif

#endif
