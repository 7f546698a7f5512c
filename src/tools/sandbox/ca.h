/* Keys and certificates like cryptogen's: ECDSA P-256, good for ten years. */
#ifndef SLV_TOOLS_SANDBOX_CA_H
#define SLV_TOOLS_SANDBOX_CA_H

#include <openssl/types.h>

#include "base/bytes.h"

/* Start from {0}. */
typedef struct slv_certified_key {
    EVP_PKEY *key;
    X509 *certificate;
    slv_writer key_pem;
    slv_writer certificate_pem;
} slv_certified_key;

void slv_certified_key_clear(slv_certified_key *certified);

/* Each names its subject O=`domain`, CN=`name`. The role, such as "client", goes in its OU. */
SLV_MUST_CHECK slv_status slv_ca_create(const char *domain, const char *name,
                                        slv_certified_key *authority, slv_error *err);
SLV_MUST_CHECK slv_status slv_ca_issue(const slv_certified_key *authority, const char *domain,
                                       const char *role, const char *name,
                                       slv_certified_key *issued, slv_error *err);

/* SLV_E_VERIFY unless the certificate is a member's: issued by the authority, in date, not a CA. */
SLV_MUST_CHECK slv_status slv_ca_check(slv_view authority_pem, slv_view certificate_pem,
                                       slv_error *err);

#endif
