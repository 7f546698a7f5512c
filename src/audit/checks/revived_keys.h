/* Keys that were revoked, and are good again. A revocation is void once its issuer is revoked. And
 * one that rests on a root outside that root's range of blocks is ignored like junk: to tell the
 * two apart, this keeps a second keyring, in which no root has a range. */
#ifndef SLV_AUDIT_CHECKS_REVIVED_KEYS_H
#define SLV_AUDIT_CHECKS_REVIVED_KEYS_H

#include "audit/findings/result.h"
#include "evidence/keys/keyring.h"

/* Start from {0}. It must not move. */
typedef struct slv_revived_keys {
    slv_trust unbounded;  /* borrows all but its list of roots */
    slv_keyring *keyring; /* NULL when no root has a range */
    slv_table noted;      /* of the addresses of keys */
    uint64_t editions;    /* of both keyrings, when they were last compared */
    uint64_t lost;        /* revocations that only the second keyring took */
} slv_revived_keys;

SLV_MUST_CHECK slv_status slv_revived_keys_init(slv_revived_keys *revived, const slv_trust *trust,
                                                slv_error *err);
void slv_revived_keys_clear(slv_revived_keys *revived);

/* Takes each record, with whether the audit's keyring `accepted` it. If only a range kept it out,
 * it gets a notice, whatever junk came before. */
SLV_MUST_CHECK slv_status slv_revived_keys_add(slv_revived_keys *revived, slv_view record,
                                               slv_audit_place place, bool valid, bool accepted,
                                               slv_audit_result *result, slv_error *err);

/* Gives each such key of the audit's keyring a notice, once. */
void slv_revived_keys_note(slv_revived_keys *revived, const slv_keyring *keyring,
                           slv_audit_result *result);

#endif
