/* The records that an authority signed and this release cannot read. Each is a finding unless it is
 * void, which a later revocation of its issuer can make it. */
#ifndef SLV_AUDIT_CHECKS_NEWER_RECORDS_H
#define SLV_AUDIT_CHECKS_NEWER_RECORDS_H

#include "audit/findings/result.h"
#include "base/table.h"
#include "evidence/keys/keyring.h"

typedef struct slv_newer_records {
    slv_table all;   /* in ledger order, each body once: anyone can post one again */
    size_t reviewed; /* of those */
    size_t checked;  /* how far slv_newer_records_next_void has come since the last revocation */
} slv_newer_records;

/* `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_newer_records_init(slv_newer_records *newer, const char *beside,
                                                 slv_error *err);
void slv_newer_records_clear(slv_newer_records *newer);

/* Takes one that the keyring could not read, for the reason `why`. */
SLV_MUST_CHECK slv_status slv_newer_records_add(slv_newer_records *newer, const slv_trust *trust,
                                                slv_view record, slv_audit_place place,
                                                const slv_error *why, slv_error *err);

/* Reports those that came since the review before. */
void slv_newer_records_review(slv_newer_records *newer, const slv_keyring *keyring,
                              slv_audit_result *result);

/* Gives each transaction that has only void ones, for whoever keeps an earlier review's findings.
 */
bool slv_newer_records_next_void(slv_newer_records *newer, const slv_keyring *keyring,
                                 slv_audit_place *place);

#endif
