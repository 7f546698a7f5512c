/* Certificates as OpenSSL holds them, and the signatures that Fabric makes with their keys: ECDSA
 * with a low S, or Ed25519. */
#ifndef SLV_FABRIC_X509_H
#define SLV_FABRIC_X509_H

#include <openssl/x509.h>

#include "base/bytes.h"

SLV_DEFINE_AUTO(X509, X509_free)
SLV_DEFINE_AUTO(X509_STORE_CTX, X509_STORE_CTX_free)

/* The caller frees the certificate. PEM is read as slv_certificate_parse reads it. */
SLV_MUST_CHECK slv_status slv_x509_decode(slv_view pem, X509 **certificate, slv_error *err);
SLV_MUST_CHECK slv_status slv_x509_decode_der(slv_view der, X509 **certificate, slv_error *err);
/* PKCS #8, or SEC 1's "EC PRIVATE KEY". The caller frees the key. */
SLV_MUST_CHECK slv_status slv_x509_decode_private_key(slv_view pem, EVP_PKEY **key, slv_error *err);

/* SLV_E_UNSUPPORTED unless an identity may have such a key. The calls below take no other. */
SLV_MUST_CHECK slv_status slv_x509_check_key(const X509 *certificate, slv_error *err);

/* Appends the signature. ECDSA signs the message's SHA-256, on every curve. */
SLV_MUST_CHECK slv_status slv_x509_sign(EVP_PKEY *key, slv_view message, slv_writer *signature,
                                        slv_error *err);
/* SLV_E_VERIFY for a bad signature, and for one with a high S. Only ECDSA uses `digest`. */
SLV_MUST_CHECK slv_status slv_x509_verify(EVP_PKEY *key, const EVP_MD *digest, slv_view message,
                                          slv_view signature, slv_error *err);

/* The same in two steps, for a key that verifies often. Start from {0}. */
typedef struct slv_x509_verifier {
    EVP_MD_CTX *ready;
    BIGNUM *order;
} slv_x509_verifier;

SLV_MUST_CHECK slv_status slv_x509_verifier_init(slv_x509_verifier *verifier, EVP_PKEY *key,
                                                 const EVP_MD *digest, slv_error *err);
SLV_MUST_CHECK slv_status slv_x509_verifier_check(const slv_x509_verifier *verifier,
                                                  slv_view message, slv_view signature,
                                                  slv_error *err);
void slv_x509_verifier_clear(slv_x509_verifier *verifier);

/* Drops what follows the DER of an ECDSA signature. Fabric ignores it, and commits it. */
slv_view slv_x509_trim_signature(const EVP_PKEY *key, slv_view signature);

#endif
