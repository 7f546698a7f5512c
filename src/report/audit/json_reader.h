/* The findings of a saved `audit --json`, or of the events of `audit --follow --json`. */
#ifndef SLV_REPORT_AUDIT_JSON_READER_H
#define SLV_REPORT_AUDIT_JSON_READER_H

#include "evidence/formats/trust.h"

#define SLV_SAVED_REPORT_MAX_BYTES ((size_t)128 << 20)

/* Which findings are wanted. NULL takes any. */
typedef struct slv_finding_filter {
    const char *kind;
    const uint64_t *block;
    const char *tx_id;
} slv_finding_filter;

/* Start from {0}. */
typedef struct slv_saved_findings {
    slv_writer entries; /* of slv_acknowledgement, without a reason */
    slv_arena arena;
} slv_saved_findings;

/* Fails if one that is wanted cannot be acknowledged, or the report is of another channel. */
SLV_MUST_CHECK slv_status slv_saved_findings_read(const char *path, const char *channel,
                                                  slv_finding_filter wanted,
                                                  slv_saved_findings *found, slv_error *err);
void slv_saved_findings_clear(slv_saved_findings *found);

#endif
