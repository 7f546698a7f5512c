/* What a good receipt proves, ready to be shown. Results and endorsers are here only if a seal
 * covers them, so that no report can show more than was proven. */
#ifndef SLV_EVIDENCE_RULES_RECEIPT_CONTENT_H
#define SLV_EVIDENCE_RULES_RECEIPT_CONTENT_H

#include "evidence/rules/receipt_check.h"
#include "fabric/results.h"

#define SLV_RECEIPT_ENDORSERS_MAX 10000

typedef struct slv_receipt_endorser {
    slv_view msp_id;
    slv_view subject;            /* as text; empty if it has no certificate */
    const slv_proven_seal *seal; /* NULL if it is excused: the two above are then mere claims */
} slv_receipt_endorser;

/* Start from {0}. It borrows from `proven`. */
typedef struct slv_receipt_content {
    const slv_proven *proven;
    slv_view subject; /* the creator's, as text */
    slv_pb_list args;
    bool has_transient_data; /* a good seal commits to some */
    bool has_results;        /* without them the rest is empty */
    slv_results results;
    slv_receipt_endorser *endorsers;
    size_t endorser_count;
    slv_arena arena;
} slv_receipt_content;

SLV_MUST_CHECK slv_status slv_receipt_content_read(const slv_proven *proven,
                                                   slv_receipt_content *content, slv_error *err);
void slv_receipt_content_clear(slv_receipt_content *content);

/* SLV_E_VERIFY unless a seal covers the results, and they write exactly that. */
SLV_MUST_CHECK slv_status slv_receipt_content_check_private(const slv_receipt_content *content,
                                                            const slv_private_value *claim,
                                                            slv_error *err);

/* How it was proven. A seal in roll-up mode that has its signature counts as inline. */
static inline slv_seal_mode slv_proven_seal_mode(const slv_proven_seal *seal)
{
    return seal->rollup_block ? SLV_SEAL_ROLLUP : SLV_SEAL_INLINE;
}

#endif
