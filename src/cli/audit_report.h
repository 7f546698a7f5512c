/* An audit's result, for a person. */
#ifndef SLV_CLI_AUDIT_REPORT_H
#define SLV_CLI_AUDIT_REPORT_H

#include "audit/audit.h"

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis);
void slv_print_finding(const slv_finding *finding);

#endif
