/* The rules about one transaction that a peer has marked valid. The peer's word is not taken for
 * any of them: nobody signs a validation code. */
#ifndef SLV_AUDIT_CHECKS_TRANSACTIONS_H
#define SLV_AUDIT_CHECKS_TRANSACTIONS_H

#include "audit/checks/seals.h"

/* The id of an invalid call, which Fabric lets no later block use. */
typedef struct slv_spent_id {
    uint8_t id[SLV_SHA256_BYTES];
    uint64_t block;
} slv_spent_id;

#define SLV_SPENT_IDS_SHAPE                                                                        \
    ((slv_table_shape){"invalid transactions", sizeof(slv_spent_id), SLV_SHA256_BYTES})

typedef struct slv_transactions {
    slv_audit_result *result;
    slv_seals *seals;
    slv_tx_index index;
    slv_table spent; /* of slv_spent_id */
    uint64_t odd;    /* calls in a form that is refused here, which need no seal */
} slv_transactions;

/* `suspect` says that the block's data hash is wrong, and asks which transaction is to blame. */
SLV_MUST_CHECK slv_status slv_transactions_check(slv_transactions *checks, slv_examined *tx,
                                                 bool suspect, slv_judged *judged, slv_error *err);

/* The last step of that call alone: counts the transaction, and keeps it for the review. */
SLV_MUST_CHECK slv_status slv_transactions_enter(slv_transactions *checks, const slv_judged *judged,
                                                 slv_error *err);

/* For an invalid one that uses its id up. */
SLV_MUST_CHECK slv_status slv_transactions_spend(slv_transactions *checks,
                                                 const uint8_t id[SLV_SHA256_BYTES], uint64_t block,
                                                 slv_error *err);

#endif
