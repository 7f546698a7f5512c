/* Checks a creator's classical signature, and remembers the latest creators that got a seal.
 * Decoding a certificate takes longer than verifying with it, so theirs are kept decoded. */
#ifndef SLV_SERVICES_PROXY_SEALING_CREATORS_H
#define SLV_SERVICES_PROXY_SEALING_CREATORS_H

#include "crypto/hash.h"
#include "fabric/envelope.h"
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

/* Perhaps in another's place. After a failure it is merely not kept. */
void slv_proxy_creators_keep(slv_proxy_creators *creators, slv_view certificate_pem);
/* NULL if it is not kept. It lasts until another is. */
const slv_x509_verifier *slv_proxy_creators_find(slv_proxy_creators *creators,
                                                 slv_view certificate_pem);

/* As slv_identity_verify. Without the creator's `kept` verifier it is slower, any thread may call
 * it, and ECDSA may also sign SHA3-256. */
SLV_MUST_CHECK slv_status slv_proxy_verify_creator(const slv_envelope *envelope,
                                                   const slv_x509_verifier *kept, slv_error *err);

#endif
