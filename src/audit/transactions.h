/* The rules about one transaction that a peer has marked valid. The peer's word is not taken for
 * any of them: nobody signs a validation code. */
#ifndef SLV_AUDIT_TRANSACTIONS_H
#define SLV_AUDIT_TRANSACTIONS_H

#include "audit/seals.h"

typedef struct slv_transactions {
    slv_audit_result *result;
    slv_seals *seals;
    slv_tx_index index;
} slv_transactions;

/* `suspect` says that the block's data hash is wrong, and asks which transaction is to blame. */
SLV_MUST_CHECK slv_status slv_transactions_check(slv_transactions *checks, slv_examined *tx,
                                                 bool suspect, slv_judged *judged, slv_error *err);

/* The last step of that call alone: counts the transaction, and keeps it for the review. */
SLV_MUST_CHECK slv_status slv_transactions_enter(slv_transactions *checks, const slv_judged *judged,
                                                 slv_error *err);

#endif
