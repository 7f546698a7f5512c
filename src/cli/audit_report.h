/* An audit's result, for a person and for a program. */
#ifndef SLV_CLI_AUDIT_REPORT_H
#define SLV_CLI_AUDIT_REPORT_H

#include "audit/audit.h"
#include "base/json.h"

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis);
void slv_print_finding(const slv_finding *finding);

/* Each gives a new reference, or NULL when memory is out. */
json_t *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis);
json_t *slv_finding_json(const slv_finding *finding);

#endif
