/* An audit's result, for a program. */
#ifndef SLV_REPORT_AUDIT_JSON_H
#define SLV_REPORT_AUDIT_JSON_H

#include "audit/findings/verdict.h"
#include "base/json.h"
#include "evidence/formats/statement.h"

/* Each gives a new reference, or NULL when memory is out. */
cJSON *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis,
                      const slv_audit_verdict *verdict);
cJSON *slv_acknowledgement_json(const slv_acknowledgement *entry);
/* Takes `object` over, and gives it with the three counts of the seals in envelopes at its end. */
cJSON *slv_json_with_seal_counts(cJSON *object, const slv_audit_counts *counts);
cJSON *slv_finding_json(const slv_finding *finding);
cJSON *slv_notice_json(const slv_notice *notice);
/* The fields that every report gives of a checkpoint. */
cJSON *slv_statement_json(const slv_statement *statement);

#endif
