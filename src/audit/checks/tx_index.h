/* All that an audit keeps of each valid transaction: 64 bytes, and at most 16 more to find it. */
#ifndef SLV_AUDIT_CHECKS_TX_INDEX_H
#define SLV_AUDIT_CHECKS_TX_INDEX_H

#include "audit/findings/result.h"
#include "base/table.h"
#include "evidence/rules/verdict.h"

#define SLV_DIGESTS_MAX ((1U << 30) - 1)

typedef struct slv_tx_entry {
    uint8_t id[SLV_SHA256_BYTES];
    uint64_t block;
    int64_t time_s;
    const slv_credential *credential; /* under which its seal was accepted, or NULL */
    slv_seal_class seal_class;
    /* Of a seal in roll-up mode: its place in rollups.h's table, from 1; or 0. */
    unsigned digest : 30;
    unsigned due : 2; /* an slv_seal_due */
} slv_tx_entry;

/* A valid transaction, as it was judged in its turn. */
typedef struct slv_judged {
    slv_tx_entry entry;
    bool id_is_new; /* true to its nonce and creator, and not seen before: it goes into the index */
    uint8_t digest[SLV_SHA384_BYTES]; /* of a pending seal */
} slv_judged;

/* Of slv_tx_entry, in the order of the ledger, and found by id. */
typedef slv_table slv_tx_index;

#define SLV_TX_INDEX_SHAPE                                                                         \
    ((slv_table_shape){"valid transactions", sizeof(slv_tx_entry), SLV_SHA256_BYTES})

static inline slv_seal_class slv_class_of(slv_verdict_outcome outcome)
{
    static const slv_seal_class classes[] = {
        [SLV_OUTCOME_UNSEALED] = SLV_CLASS_UNSEALED,   [SLV_OUTCOME_VERIFIED] = SLV_CLASS_VERIFIED,
        [SLV_OUTCOME_CLASSICAL] = SLV_CLASS_CLASSICAL, [SLV_OUTCOME_PENDING] = SLV_CLASS_PENDING,
        [SLV_OUTCOME_REJECTED] = SLV_CLASS_REJECTED,
    };
    return classes[outcome];
}

static inline slv_tx_entry *slv_tx_index_at(const slv_tx_index *index, size_t position)
{
    return slv_table_at(index, position);
}

#endif
