/* What `prove` and `verify-receipt` say of a good receipt. docs/checkpoints.md lists the fields. */
#ifndef SLV_REPORT_RECEIPT_REPORT_H
#define SLV_REPORT_RECEIPT_REPORT_H

#include "base/json.h"
#include "evidence/rules/receipt_content.h"

typedef struct slv_receipt_report {
    const slv_receipt *receipt;
    const slv_receipt_content *content;
    const slv_private_value *private_value; /* that was found among the writes, or NULL */
} slv_receipt_report;

void slv_print_receipt(const slv_receipt_report *report);
/* NULL when memory is out. */
cJSON *slv_receipt_json(const slv_receipt_report *report);

#endif
