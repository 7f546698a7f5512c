/* Whether a certificate is a user's, and what that user's key is called. */
#ifndef SLV_ENROL_USER_CERTIFICATE_H
#define SLV_ENROL_USER_CERTIFICATE_H

#include <openssl/types.h>

#include "client/signer/name.h"
#include "fabric/certificate.h"

/* Start from {0}. */
typedef struct slv_user_certificate {
    bool is_user; /* not a CA, a peer or an orderer */
    slv_certificate names;
    X509 *x509;
} slv_user_certificate;

void slv_user_certificate_clear(slv_user_certificate *user);

SLV_MUST_CHECK slv_status slv_user_certificate_parse(slv_view der, slv_user_certificate *user,
                                                     slv_error *err);

/* `prefix`, then the common name. An ASCII character that a name cannot have there becomes '_', and
 * each other byte of its UTF-8 becomes two hex digits, so names in any script stay apart. */
SLV_MUST_CHECK slv_status slv_user_certificate_key_name(const slv_user_certificate *user,
                                                        const char *prefix, slv_name *name,
                                                        slv_error *err);

#endif
