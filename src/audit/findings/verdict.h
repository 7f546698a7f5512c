/* What an audit proved and what it did not, in the words that every report uses. */
#ifndef SLV_AUDIT_FINDINGS_VERDICT_H
#define SLV_AUDIT_FINDINGS_VERDICT_H

#include "audit/audit.h"
#include "audit/statistics/coverage.h"

#define SLV_CAVEATS_MAX 22

typedef struct slv_caveat {
    const char *kind;
    slv_writer message; /* may hold text from the ledger */
} slv_caveat;

/* Start from {0}. */
typedef struct slv_audit_verdict {
    bool ok;
    slv_writer line;
    const slv_coverage *coverage; /* NULL without a trust file */
    slv_caveat caveats[SLV_CAVEATS_MAX];
    size_t caveat_count;
} slv_audit_verdict;

/* `coverage` observed the audit if it had a trust file, and outlasts the verdict. */
SLV_MUST_CHECK slv_status slv_audit_verdict_init(slv_audit_verdict *verdict,
                                                 const slv_audit_result *result,
                                                 const slv_audit_basis *basis,
                                                 const slv_coverage *coverage, slv_error *err);
void slv_audit_verdict_clear(slv_audit_verdict *verdict);

/* The height of the highest checkpoint that holds, or 0. */
uint64_t slv_audit_covered_height(const slv_audit_basis *basis);

/* Whether the rule covers any of the blocks that were read. */
static inline bool slv_rule_was_in_force(const slv_rule *rule, const slv_audit_result *result)
{
    return result->blocks && rule->blocks.first < result->height &&
           rule->blocks.last >= result->first_block;
}

/* Why an entry of the trust file may have matched no finding. */
const char *slv_unmatched_reason(const slv_acknowledgement *entry, const slv_audit_result *result);

#endif
