/* Finds a rule for `Asset` on a channel whose chaincode is `asset`. Nothing could break it. */
#ifndef SLV_AUDIT_CHECKS_RULE_NAMES_H
#define SLV_AUDIT_CHECKS_RULE_NAMES_H

#include "audit/findings/result.h"
#include "fabric/transaction.h"

/* Takes what a valid transaction defines or writes to, and keeps `misnamed_rule` up to date. */
void slv_rule_names_add(slv_audit_result *result, const slv_effects *effects);

/* For an audit that is stored and resumed under the same trust file. */
void slv_rule_names_write_state(slv_writer *out, const slv_audit_result *result);
SLV_MUST_CHECK slv_status slv_rule_names_restore(slv_audit_result *result, slv_view state,
                                                 slv_error *err);

#endif
