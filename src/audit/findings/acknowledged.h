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

/* Appends as much of an slv_acknowledgement as a set needs, if the finding has a fingerprint. */
void slv_acknowledged_write_entry(slv_writer *out, const slv_finding *finding);

/* Which entries have matched, for an audit that is stored and resumed under the same trust file. */
void slv_acknowledged_write_state(slv_writer *out, const slv_audit_result *result);
void slv_acknowledged_restore(slv_audit_result *result, slv_view state);

/* Whether an acknowledged set matches is known only once all its findings are, so a finding in the
 * range of one is held until the next review. */

/* `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_acknowledged_sets_start(slv_audit_result *result, const char *beside,
                                                      slv_error *err);

/* False if no set spans it. Holding one twice is harmless. */
bool slv_acknowledged_sets_hold(slv_audit_result *result, const slv_finding *finding);

/* For a report that cannot list every finding: appends, as slv_acknowledgement, the sets that
 * together have all those with a fingerprint. */
SLV_MUST_CHECK slv_status slv_acknowledged_sets_offer(const slv_audit_result *result,
                                                      slv_writer *sets, slv_error *err);

#endif
