/* An organisation's membership service provider: the CAs and revocation lists that say which
 * certificates are its members'. Roles and organisational units are not read. */
#ifndef SLV_FABRIC_MSP_H
#define SLV_FABRIC_MSP_H

#include "fabric/x509.h"

/* For each of its roots, its intermediates and its revocation lists. */
#define SLV_MSP_LIST_MAX 1024

/* Start from {0}. The views borrow from the bytes that were parsed. */
typedef struct slv_msp {
    slv_view id;
    slv_view definition;
    bool is_idemix;       /* its members have no certificates, and the rest is empty */
    const EVP_MD *digest; /* for ECDSA; NULL when it names a hash that Fabric does not have */
    X509_STORE *store;    /* of the roots */
    STACK_OF(X509) * roots;
    STACK_OF(X509) * intermediates;
    STACK_OF(X509_CRL) * revocation_lists;
} slv_msp;

/* Reads an MSPConfig. Clear `msp` after a failure too. */
SLV_MUST_CHECK slv_status slv_msp_parse(slv_view bytes, slv_msp *msp, slv_error *err);
void slv_msp_clear(slv_msp *msp);

/* Fabric's rules for a member's certificate, in which the present time has no part. SLV_E_DENIED
 * when it is revoked; SLV_E_VERIFY when the MSP does not vouch for it at all. */
SLV_MUST_CHECK slv_status slv_msp_validate(const slv_msp *msp, X509 *certificate, slv_error *err);

#endif
