/* Keys and certificates like cryptogen's: ECDSA P-256, good for ten years. */
#ifndef SLV_SANDBOX_AUTHORITY_H
#define SLV_SANDBOX_AUTHORITY_H

#include <openssl/types.h>

#include "base/bytes.h"

/* Start from {0}. */
typedef struct slv_credential {
    EVP_PKEY *key;
    X509 *certificate;
    slv_writer key_pem;
    slv_writer certificate_pem;
} slv_credential;

void slv_credential_clear(slv_credential *credential);

/* Each names its subject O=`domain`, CN=`name`. The role, such as "client", goes in its OU. */
SLV_MUST_CHECK slv_status slv_authority_create(const char *domain, const char *name,
                                               slv_credential *authority, slv_error *err);
SLV_MUST_CHECK slv_status slv_authority_issue(const slv_credential *authority, const char *domain,
                                              const char *role, const char *name,
                                              slv_credential *issued, slv_error *err);

/* SLV_E_VERIFY unless the certificate is a member's: issued by the authority, in date, not a CA. */
SLV_MUST_CHECK slv_status slv_authority_check(slv_view authority_pem, slv_view certificate_pem,
                                              slv_error *err);

#endif
