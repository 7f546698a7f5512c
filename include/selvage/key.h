/* Keys and signatures: one interface for every algorithm.
 *
 * A key never changes once it is made, so any number of threads may sign and verify with it at
 * once. Keep a key for as long as it is useful: it holds the expanded form that makes it fast. A
 * generated key is expanded at its first use and a public key keeps that form from its second, so
 * one that is only held costs little. */
#ifndef SELVAGE_KEY_H
#define SELVAGE_KEY_H

#include <selvage/bytes.h>
#include <selvage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SLV_KEY_ID_BYTES          16
#define SLV_CONTEXT_MAX_BYTES     255
#define SLV_MU_BYTES              64
#define SLV_ENCODED_KEY_MAX_BYTES (1024 * (size_t)1024)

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

/* "unknown" for a number that names no algorithm. */
SLV_API const char *slv_algorithm_name(slv_algorithm algorithm);
/* Ignores case and punctuation: "ML_DSA_65" and "mldsa65" are "ml-dsa-65". */
SLV_API SLV_MUST_CHECK slv_status slv_algorithm_parse(const char *name, slv_algorithm *algorithm,
                                                      slv_error *err);
SLV_API bool slv_algorithm_is_post_quantum(slv_algorithm algorithm);

/* Each of these gives a key that the caller frees. */
SLV_API SLV_MUST_CHECK slv_status slv_key_generate(slv_algorithm algorithm, slv_key **key,
                                                   slv_error *err);
/* Reads PKCS #8, SEC 1, a SubjectPublicKeyInfo or a certificate, as PEM or DER. `passphrase` opens
 * encrypted PKCS #8, and is otherwise ignored: SLV_E_UNAUTHENTICATED if it is wrong or missing. */
SLV_API SLV_MUST_CHECK slv_status slv_key_decode(slv_view encoded, slv_view passphrase,
                                                 slv_key **key, slv_error *err);
/* Reads the bytes that slv_key_public_der gives and no other encoding, so that a key has one id:
 * for bytes from other parties. */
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

/* Each appends to `out`. The private ones write unencrypted PKCS #8 and mark `out` as secret. An
 * ML-DSA key is written as its seed (RFC 9881), unless it was read without one. */
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_public_pem(const slv_key *key, slv_writer *out,
                                                            slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_private_der(const slv_key *key, slv_writer *out,
                                                             slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_private_pem(const slv_key *key, slv_writer *out,
                                                             slv_error *err);
/* PKCS #8 under a passphrase, which must not be empty. */
SLV_API SLV_MUST_CHECK slv_status slv_key_encode_encrypted_pem(const slv_key *key,
                                                               slv_view passphrase, slv_writer *out,
                                                               slv_error *err);

/* Appends the signature to `signature`. SLV_E_LIMIT for a context beyond SLV_CONTEXT_MAX_BYTES. */
SLV_API SLV_MUST_CHECK slv_status slv_key_sign(const slv_key *key, slv_view message,
                                               slv_view context, slv_signing signing,
                                               slv_writer *signature, slv_error *err);
/* SLV_E_VERIFY for every signature that is not good, malformed ones included. */
SLV_API SLV_MUST_CHECK slv_status slv_key_verify(const slv_key *key, slv_view message,
                                                 slv_view context, slv_view signature,
                                                 slv_error *err);

/* That `signature` is the key's, on this message in this context. */
typedef struct slv_claim {
    const slv_key *key;
    slv_view message;
    slv_view context;
    slv_view signature;
    slv_status status; /* set to what slv_key_verify would return */
} slv_claim;

/* Judges every claim, faster than one at a time where the keys are plain ML-DSA. They may differ
 * in key and algorithm. SLV_OK if all are good; else the first failure, which `err` describes. */
SLV_API SLV_MUST_CHECK slv_status slv_key_verify_batch(slv_claim *claims, size_t count,
                                                       slv_error *err);

/* A message that comes in pieces, and takes constant memory however long it is. It borrows its key,
 * and belongs to one thread at a time. */
typedef struct slv_message slv_message;

SLV_API SLV_MUST_CHECK slv_status slv_message_new(const slv_key *key, slv_view context,
                                                  slv_message **message, slv_error *err);
SLV_API void slv_message_add(slv_message *message, slv_view bytes);
/* One of these three ends a message. A second is SLV_E_USAGE. */
SLV_API SLV_MUST_CHECK slv_status slv_message_sign(slv_message *message, slv_signing signing,
                                                   slv_writer *signature, slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_message_verify(slv_message *message, slv_view signature,
                                                     slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_message_mu(slv_message *message, uint8_t mu[SLV_MU_BYTES],
                                                 slv_error *err);
/* Accepts NULL. */
SLV_API void slv_message_free(slv_message *message);

/* External mu (FIPS 204, Algorithm 7, line 6), for plain ML-DSA only. mu stands for the public key,
 * the context and the message, so the holder of the private key never needs the message. The
 * signature is an ordinary one. Whoever may have a mu signed may sign under any context. */
SLV_API SLV_MUST_CHECK slv_status slv_key_sign_mu(const slv_key *key, slv_view mu,
                                                  slv_signing signing, slv_writer *signature,
                                                  slv_error *err);
SLV_API SLV_MUST_CHECK slv_status slv_key_verify_mu(const slv_key *key, slv_view mu,
                                                    slv_view signature, slv_error *err);

#ifdef __cplusplus
}
#endif

#endif
