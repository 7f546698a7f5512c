/* An audit's result, for a program. */
#ifndef SLV_CLI_AUDIT_JSON_H
#define SLV_CLI_AUDIT_JSON_H

#include "base/json.h"
#include "cli/audit_verdict.h"
#include "evidence/statement.h"

/* Each gives a new reference, or NULL when memory is out. */
json_t *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis,
                       const slv_audit_verdict *verdict);
json_t *slv_acknowledgement_json(const slv_acknowledgement *entry);
json_t *slv_finding_json(const slv_finding *finding);
json_t *slv_notice_json(const slv_notice *notice);
/* The fields that every report gives of a checkpoint. */
json_t *slv_statement_json(const slv_statement *statement);

#endif
