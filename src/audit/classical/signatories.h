/* What one configuration says of each identity that signs. Validating a certificate costs several
 * times what a signature does, so the answers are kept. For one thread. */
#ifndef SLV_AUDIT_CLASSICAL_SIGNATORIES_H
#define SLV_AUDIT_CLASSICAL_SIGNATORIES_H

#include "fabric/channel_config.h"

#define SLV_SIGNATORIES_KEPT 4096

typedef enum slv_membership {
    SLV_MEMBERSHIP_GOOD,
    SLV_MEMBERSHIP_UNTRUSTED,
    SLV_MEMBERSHIP_REVOKED,
    SLV_MEMBERSHIP_IDEMIX, /* there is no telling */
} slv_membership;

typedef struct slv_signatory {
    slv_membership membership;
    bool orders;          /* its MSP is one of the ordering service's */
    EVP_PKEY *key;        /* of a member */
    const EVP_MD *digest; /* of a member */
    char name[256];       /* for people: its subject and its MSP, as far as they can be read */
    char objection[256];  /* why it is untrusted or revoked */
} slv_signatory;

/* Start from {0}. */
typedef struct slv_signatories {
    slv_channel_config *config; /* its own; NULL while none is known */
    struct slv_signatories_entry *entries;
    struct slv_signatories_entry *by_use; /* the same, with the latest last */
} slv_signatories;

/* `identity` is a SerializedIdentity. The answer lasts until it is forgotten. */
SLV_MUST_CHECK slv_status slv_signatories_find(slv_signatories *signatories, slv_view identity,
                                               const slv_signatory **signatory, slv_error *err);
size_t slv_signatories_count(const slv_signatories *signatories);
/* Forgets all but the SLV_SIGNATORIES_KEPT that were asked for last. */
void slv_signatories_trim(slv_signatories *signatories);
/* Forgets the configuration too. */
void slv_signatories_clear(slv_signatories *signatories);

#endif
