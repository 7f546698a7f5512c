/* Whether an acknowledged set matches is known only once all its findings are, so a finding in the
 * range of one is held until the next review. */
#ifndef SLV_AUDIT_FINDINGS_ACKNOWLEDGED_SETS_H
#define SLV_AUDIT_FINDINGS_ACKNOWLEDGED_SETS_H

#include "audit/checks/tx_index.h"

/* `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_acknowledged_sets_start(slv_audit_result *result, const char *beside,
                                                      slv_error *err);

/* False if no set spans it. Holding one twice is harmless. */
bool slv_acknowledged_sets_hold(slv_audit_result *result, const slv_finding *finding);

/* Reports each held finding that no matching set has. No transaction of the others stays verified.
 */
void slv_acknowledged_sets_review(slv_audit_result *result, slv_tx_index *index);

/* For a report that cannot list every finding: appends, as slv_acknowledgement, the sets that
 * together have all those with a fingerprint. */
SLV_MUST_CHECK slv_status slv_acknowledged_sets_offer(const slv_audit_result *result,
                                                      slv_writer *sets, slv_error *err);

#endif
