/* Checks a creator's classical signature. Decoding a certificate takes longer than verifying with
 * it, so the latest are kept. */
#ifndef SLV_SERVICES_PROXY_SEALING_CREATORS_H
#define SLV_SERVICES_PROXY_SEALING_CREATORS_H

#include "crypto/hash.h"
#include "fabric/x509.h"

#define SLV_PROXY_CREATORS_KEPT 1024

/* Start from {0}. */
typedef struct slv_proxy_creators {
    struct slv_proxy_creator {
        uint8_t hash[SLV_SHA256_BYTES]; /* of its PEM, which also picks its place */
        slv_x509_verifier verifier;
    } kept[SLV_PROXY_CREATORS_KEPT];
} slv_proxy_creators;

void slv_proxy_creators_clear(slv_proxy_creators *creators);

/* As slv_identity_verify, but ECDSA may also sign SHA3-256. */
SLV_MUST_CHECK slv_status slv_proxy_creators_verify(slv_proxy_creators *creators,
                                                    slv_view certificate_pem, slv_view message,
                                                    slv_view signature, slv_error *err);

#endif
