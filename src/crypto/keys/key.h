/* The public key interface, and what the rest of Selvage needs beside it. */
#ifndef SLV_CRYPTO_KEYS_KEY_H
#define SLV_CRYPTO_KEYS_KEY_H

#include <selvage/key.h>

#include "base/bytes.h"

SLV_DEFINE_AUTO(slv_key, slv_key_free)
SLV_DEFINE_AUTO(slv_message, slv_message_free)

/* The back end that a key made now would use: "portable", "avx2" or "openssl". */
SLV_MUST_CHECK slv_status slv_key_backend_name(const char **name, slv_error *err);

/* The key inside the SubjectPublicKeyInfo. The view lasts as long as the key. */
slv_view slv_key_public_raw(const slv_key *key);

/* A public key is expanded when it first verifies. This counts those of the whole process. */
size_t slv_key_expanded_count(void);
/* Frees the expanded form of a public key that no other thread is using. It comes back on demand.
 */
void slv_key_shrink(slv_key *key);

/* Standard ECDSA on a digest that the caller made, with no context, for "ecdsa-p256" keys only.
 * Whoever may have a digest signed may sign under any context. */
SLV_MUST_CHECK slv_status slv_key_sign_digest(const slv_key *key, slv_view digest,
                                              slv_writer *signature, slv_error *err);
SLV_MUST_CHECK slv_status slv_key_verify_digest(const slv_key *key, slv_view digest,
                                                slv_view signature, slv_error *err);

#endif
