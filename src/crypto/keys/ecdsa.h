/* ECDSA on P-256, from OpenSSL. Any number of threads may use a key at once. */
#ifndef SLV_CRYPTO_KEYS_ECDSA_H
#define SLV_CRYPTO_KEYS_ECDSA_H

#include <openssl/types.h>

#include "base/bytes.h"

/* Each of these gives a key that the caller frees with EVP_PKEY_free. */
SLV_MUST_CHECK slv_status slv_ecdsa_generate(EVP_PKEY **key, slv_error *err);
/* A point on the curve, compressed or not (SEC 1, 2.3.4). */
SLV_MUST_CHECK slv_status slv_ecdsa_decode_point(slv_view point, EVP_PKEY **key, slv_error *err);
/* An ECPrivateKey that names its curve (RFC 5915), or any inside PKCS #8. */
SLV_MUST_CHECK slv_status slv_ecdsa_decode_private(slv_view der, EVP_PKEY **key, slv_error *err);

/* The uncompressed point. */
void slv_ecdsa_write_point(slv_writer *out, const EVP_PKEY *key);
/* An ECPrivateKey with its curve and without its point, as a composite key must have it. */
void slv_ecdsa_write_private(slv_writer *out, const EVP_PKEY *key);

/* Signatures are DER. As the standard allows, (r, s) and (r, -s) both verify. */
SLV_MUST_CHECK slv_status slv_ecdsa_sign(EVP_PKEY *key, slv_view digest, slv_writer *signature,
                                         slv_error *err);
SLV_MUST_CHECK slv_status slv_ecdsa_verify(EVP_PKEY *key, slv_view digest, slv_view signature,
                                           slv_error *err);

/* The other form of a signature: r and then s, 32 bytes each (IEEE 1363). */
#define SLV_ECDSA_PAIR_BYTES 64

/* SLV_E_FORMAT unless `der` holds two integers that fit. */
SLV_MUST_CHECK slv_status slv_ecdsa_pair_from_der(slv_view der, uint8_t pair[SLV_ECDSA_PAIR_BYTES],
                                                  slv_error *err);
void slv_ecdsa_pair_to_der(const uint8_t pair[SLV_ECDSA_PAIR_BYTES], slv_writer *der);

#endif
