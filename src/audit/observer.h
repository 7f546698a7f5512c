/* What rides along with an audit: further checks, and reports that need more than its result. */
#ifndef SLV_AUDIT_OBSERVER_H
#define SLV_AUDIT_OBSERVER_H

#include "audit/checks/tx_index.h"

#define SLV_NO_ENTRY SIZE_MAX

/* One transaction, valid or not, as the audit has judged it so far. */
typedef struct slv_audited {
    uint64_t block;
    size_t index;
    slv_view envelope;
    slv_validation_code code;
    /* Of a valid one. A later roll-up or revocation can still change it, unless `entry` is
     * SLV_NO_ENTRY: the last word is that entry's of the index that `finish` is shown. */
    slv_seal_class seal_class;
    size_t entry;
    const slv_judged *judged; /* NULL unless it is valid */
    const uint8_t *spent_id;  /* NULL unless it is invalid, and uses its id up */
    const struct slv_examined *examined;
} slv_audited;

/* What an audit has kept by its end. */
typedef struct slv_audit_tables {
    const slv_tx_index *index;
    const slv_table *endorsers; /* of slv_endorser_entry */
    const slv_keyring *keyring; /* NULL without a trust file */
} slv_audit_tables;

/* Each function may be NULL, and is called on the audit's own thread, in ledger order. Nothing that
 * it is shown lasts beyond the call. */
typedef struct slv_audit_observer {
    void *context;
    slv_status (*transaction)(void *context, const slv_audited *transaction, slv_error *err);
    /* After the block's transactions. It may add findings. */
    slv_status (*block)(void *context, const slv_block *block, slv_audit_result *result,
                        slv_error *err);
    /* Once, when every class is final. */
    slv_status (*finish)(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                         slv_error *err);
    const struct slv_audit_observer *next;
} slv_audit_observer;

#endif
