/* The random key that protects a keystore's rows. The passphrase only wraps it, so a new
 * passphrase rewrites one row and no private key. */
#ifndef SLV_SERVICES_SIGNER_STORE_DATA_KEY_H
#define SLV_SERVICES_SIGNER_STORE_DATA_KEY_H

#include "base/bytes.h"

#define SLV_ROW_TAG_BYTES 32

typedef struct slv_data_key slv_data_key;

/* RFC 7914's inputs, all but the passphrase. */
typedef struct slv_scrypt {
    slv_view salt;
    int64_t n;
    int64_t r;
    int64_t p;
} slv_scrypt;

SLV_MUST_CHECK slv_status slv_data_key_generate(slv_data_key **key, slv_error *err);
void slv_data_key_free(slv_data_key *key);
SLV_DEFINE_AUTO(slv_data_key, slv_data_key_free)

SLV_MUST_CHECK slv_status slv_data_key_wrap(const slv_data_key *key, slv_view secret,
                                            const slv_scrypt *scrypt, slv_writer *wrapped,
                                            slv_error *err);
/* SLV_E_VERIFY when `secret` is not the one that wrapped it. */
SLV_MUST_CHECK slv_status slv_data_key_unwrap(slv_view wrapped, slv_view secret,
                                              const slv_scrypt *scrypt, slv_data_key **key,
                                              slv_error *err);

/* AES-256-GCM. Decrypting takes the same `binding`, or fails with SLV_E_VERIFY; it marks `plain`
 * as secret. */
SLV_MUST_CHECK slv_status slv_data_key_encrypt(const slv_data_key *key, slv_view binding,
                                               slv_view plain, slv_writer *encrypted,
                                               slv_error *err);
SLV_MUST_CHECK slv_status slv_data_key_decrypt(const slv_data_key *key, slv_view binding,
                                               slv_view encrypted, slv_writer *plain,
                                               slv_error *err);

/* HMAC-SHA-256, under a key that encrypts nothing. */
SLV_MUST_CHECK slv_status slv_data_key_tag(const slv_data_key *key, slv_view message,
                                           uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err);

#endif
