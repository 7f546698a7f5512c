/* An audit's result, for a person. */
#ifndef SLV_REPORT_AUDIT_TEXT_H
#define SLV_REPORT_AUDIT_TEXT_H

#include "audit/findings/verdict.h"

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis,
                     slv_audit_verdict *verdict);
/* The entry at that position among the trust file's. */
void slv_print_acknowledgement(const slv_audit_result *result, size_t position);
void slv_print_finding(const slv_finding *finding);

#endif
