/* An audit's result, for a person; and what `audit --follow` prints: a line for each event. */
#ifndef SLV_REPORT_AUDIT_TEXT_H
#define SLV_REPORT_AUDIT_TEXT_H

#include "audit/findings/verdict.h"
#include "audit/follow/follow.h"

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis,
                     slv_audit_verdict *verdict);

extern const slv_follow_events slv_follow_as_text;
extern const slv_follow_events slv_follow_as_json;

#endif
