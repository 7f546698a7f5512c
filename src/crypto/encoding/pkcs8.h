/* Private keys as PKCS #8 (RFC 5958). slv_key_encode_private_der writes them. */
#ifndef SLV_CRYPTO_ENCODING_PKCS8_H
#define SLV_CRYPTO_ENCODING_PKCS8_H

#include "crypto/keys/key.h"

SLV_MUST_CHECK slv_status slv_pkcs8_decode(slv_view der, slv_key **key, slv_error *err);
/* The ECPrivateKey that older tools write with no PKCS #8 around it. */
SLV_MUST_CHECK slv_status slv_sec1_decode(slv_view der, slv_key **key, slv_error *err);

/* Under a passphrase: EncryptedPrivateKeyInfo with PBES2 (RFC 8018). Both calls append. */
SLV_MUST_CHECK slv_status slv_pkcs8_encrypt(slv_view plain, slv_view passphrase, slv_writer *out,
                                            slv_error *err);
/* Marks `plain` as secret. SLV_E_UNAUTHENTICATED for a wrong or empty passphrase. */
SLV_MUST_CHECK slv_status slv_pkcs8_decrypt(slv_view der, slv_view passphrase, slv_writer *plain,
                                            slv_error *err);

#endif
