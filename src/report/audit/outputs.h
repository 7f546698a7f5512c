/* The reports that one audit was asked for. */
#ifndef SLV_REPORT_AUDIT_OUTPUTS_H
#define SLV_REPORT_AUDIT_OUTPUTS_H

#include "audit/input/input.h"
#include "audit/statistics/coverage.h"
#include "audit/statistics/key_usage.h"
#include "audit/statistics/timeline.h"
#include "report/audit/list.h"

/* Set the first three, and leave the rest zero. */
typedef struct slv_audit_outputs {
    bool json;
    const char *list_path; /* these two may be NULL */
    const char *html_path;

    slv_audit_list list;
    slv_report_file *page; /* or NULL */
    slv_timeline timeline;
    slv_key_usage key_usage;
    slv_coverage coverage;
    slv_audit_observer observers[5]; /* for those four, and the progress bar */
    size_t observer_count;
} slv_audit_outputs;

void slv_audit_outputs_clear(slv_audit_outputs *outputs);

/* Before the audit: hooks the reports into `input` and `basis`, or fails if one could not be
 * written. `outputs` must then stay where it is. */
SLV_MUST_CHECK slv_status slv_audit_outputs_open(slv_audit_outputs *outputs, slv_audit_input *input,
                                                 slv_audit_basis *basis, slv_error *err);
/* Writes every report that it can. It fails as slv_audit_conclude does, or for a report
 * that could not be written, and the error names each cause. */
SLV_MUST_CHECK slv_status slv_audit_outputs_write(slv_audit_outputs *outputs,
                                                  const slv_audit_result *result,
                                                  const slv_audit_basis *basis, slv_error *err);

#endif
