/* The enrolments that an audit accepted, and the use that was made of each. */
#ifndef SLV_AUDIT_STATISTICS_KEY_USAGE_H
#define SLV_AUDIT_STATISTICS_KEY_USAGE_H

#include "audit/observer.h"

typedef struct slv_key_usage_entry {
    const slv_credential *credential; /* gone after the audit, unlike the rest */
    size_t position;                  /* in the keyring */
    uint8_t key_id[SLV_KEY_ID_BYTES];
    slv_algorithm algorithm;
    slv_role role;
    slv_view msp_id;
    slv_view cert_subject; /* a DER Name, or empty */
    uint64_t block;
    int64_t expires_s;
    uint64_t revoked_from; /* or SLV_NO_LAST_BLOCK */
    uint64_t seals;        /* that were found good */
} slv_key_usage_entry;

/* Start from {0}. It is filled in when the audit finishes. */
typedef struct slv_key_usage {
    /* What matters most comes first: revoked keys, then issuers and witnesses, then by use. */
    slv_key_usage_entry *entries;
    size_t count;
    size_t revoked;
    slv_arena arena;
} slv_key_usage;

void slv_key_usage_clear(slv_key_usage *key_usage);

slv_audit_observer slv_key_usage_observer(slv_key_usage *key_usage);

#endif
