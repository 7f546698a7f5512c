/* An audit's findings and notices by kind, so that thousands of one kind cannot hide a single one
 * of another. */
#ifndef SLV_REPORT_AUDIT_KINDS_H
#define SLV_REPORT_AUDIT_KINDS_H

#include "audit/findings/result.h"

typedef struct slv_finding_kind {
    const slv_finding *first;
    uint64_t kept; /* in the result's list */
    uint64_t count;
} slv_finding_kind;

typedef struct slv_finding_kinds {
    slv_finding_kind each[128]; /* in the order in which they first appear */
    size_t count;
    uint64_t kept; /* of all kinds */
} slv_finding_kinds;

/* Of the findings from `first` on, those that were counted and not kept included. */
slv_finding_kinds slv_count_finding_kinds(const slv_audit_result *result, const slv_finding *first);

/* The first notice of each kind, in the order in which they appear. */
typedef struct slv_notice_kinds {
    const slv_notice *first[128];
    size_t count;
} slv_notice_kinds;

slv_notice_kinds slv_find_notice_kinds(const slv_notice *notices);

#endif
