/* PKCS #8 under a passphrase: EncryptedPrivateKeyInfo with PBES2 (RFC 8018). Both calls append. */
#ifndef SLV_CRYPTO_ENCODING_PKCS8_CIPHER_H
#define SLV_CRYPTO_ENCODING_PKCS8_CIPHER_H

#include "base/bytes.h"

SLV_MUST_CHECK slv_status slv_pkcs8_encrypt(slv_view plain, slv_view passphrase, slv_writer *out,
                                            slv_error *err);
/* Marks `plain` as secret. SLV_E_UNAUTHENTICATED for a wrong or empty passphrase. */
SLV_MUST_CHECK slv_status slv_pkcs8_decrypt(slv_view der, slv_view passphrase, slv_writer *plain,
                                            slv_error *err);

#endif
