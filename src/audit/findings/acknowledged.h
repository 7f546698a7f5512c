/* What the trust file's acknowledgements do to an audit. */
#ifndef SLV_AUDIT_FINDINGS_ACKNOWLEDGED_H
#define SLV_AUDIT_FINDINGS_ACKNOWLEDGED_H

#include "audit/checks/tx_index.h"

/* Why no entry covers a finding of this kind, or NULL if one can. */
const char *slv_acknowledged_refusal(const char *kind, bool has_tx_id);

/* Gives the finding its fingerprint, in `storage`, if it can have one. True if an entry has it. */
bool slv_acknowledged_match(slv_audit_result *result, slv_finding *finding, slv_view subject,
                            uint8_t storage[SLV_FINDING_FINGERPRINT_BYTES]);

/* After a review: sets are matched, and no transaction that an entry names stays verified. */
void slv_acknowledged_reject(slv_audit_result *result, slv_tx_index *index);

/* The same for one transaction. True if it is pending, and so may yet be verified. */
bool slv_acknowledged_reject_one(slv_audit_result *result, slv_tx_index *index,
                                 slv_audit_place place);

/* Appends as much of an slv_acknowledgement as a set needs, if the finding has a fingerprint. */
void slv_acknowledged_write_entry(slv_writer *out, const slv_finding *finding);

/* Which entries have matched, for an audit that is stored and resumed under the same trust file. */
void slv_acknowledged_write_state(slv_writer *out, const slv_audit_result *result);
void slv_acknowledged_restore(slv_audit_result *result, slv_view state);

#endif
