/* A Fabric identity: an MSP ID, a certificate and its private key. This is the classical signature
 * that Fabric itself requires: ECDSA over SHA-256 with a low S, or Ed25519. */
#ifndef SLV_FABRIC_IDENTITY_H
#define SLV_FABRIC_IDENTITY_H

#include "base/bytes.h"

/* Never changes once it is made, so any number of threads may sign with it. */
typedef struct slv_identity slv_identity;

/* Reads an MSP folder from cryptogen or Fabric CA. Of several files in signcerts/ and keystore/,
 * it takes a certificate that is valid now together with its key. */
SLV_MUST_CHECK slv_status slv_identity_load(const char *msp_id, const char *msp_dir,
                                            slv_identity **identity, slv_error *err);
/* SLV_E_VERIFY when the key is not the certificate's. Does not look at the certificate's dates. */
SLV_MUST_CHECK slv_status slv_identity_from_pem(const char *msp_id, slv_view certificate_pem,
                                                slv_view key_pem, slv_identity **identity,
                                                slv_error *err);
void slv_identity_free(slv_identity *identity);
SLV_DEFINE_AUTO(slv_identity, slv_identity_free)

/* These last as long as the identity. The creator is a SerializedIdentity, as headers carry it. */
const char *slv_identity_msp_id(const slv_identity *identity);
slv_view slv_identity_certificate_pem(const slv_identity *identity);
slv_view slv_identity_creator(const slv_identity *identity);

/* SLV_E_UNAUTHENTICATED when the certificate has expired, or is not valid yet. */
SLV_MUST_CHECK slv_status slv_identity_check_dates(const slv_identity *identity, int64_t now_unix_s,
                                                   slv_error *err);

/* Appends the signature. */
SLV_MUST_CHECK slv_status slv_identity_sign(const slv_identity *identity, slv_view message,
                                            slv_writer *signature, slv_error *err);
/* SLV_E_VERIFY for a bad signature and, as in Fabric, for one with a high S. It says nothing about
 * who issued the certificate. */
SLV_MUST_CHECK slv_status slv_identity_verify(slv_view certificate_pem, slv_view message,
                                              slv_view signature, slv_error *err);

#endif
