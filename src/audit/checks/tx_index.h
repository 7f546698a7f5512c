/* All that an audit keeps of each valid transaction: 64 bytes, and at most 16 more to find it. */
#ifndef SLV_AUDIT_CHECKS_TX_INDEX_H
#define SLV_AUDIT_CHECKS_TX_INDEX_H

#include "audit/findings/result.h"
#include "base/encoding.h"
#include "base/table.h"
#include "evidence/rules/endorsements.h"

#define SLV_DIGESTS_MAX ((1U << 30) - 1)

typedef struct slv_tx_entry {
    uint8_t id[SLV_SHA256_BYTES];
    uint64_t block;
    int64_t time_s;
    const slv_credential
        *credential; /* as slv_credential_closest gives it, if its seal was accepted */
    slv_seal_class seal_class : 8;
    bool binds_attributes; /* only an enrolment from version 2 will do */
    /* Of a seal in roll-up mode: its place in rollups.h's table, from 1; or 0. */
    unsigned digest : 30;
    unsigned due : 2; /* an slv_seal_due */
} slv_tx_entry;

static inline void slv_tx_entry_reclassify(slv_tx_entry *entry, slv_audit_result *result,
                                           slv_seal_class next)
{
    slv_seal_class counted = entry->seal_class;
    slv_audit_reclassify(result, &counted, next);
    entry->seal_class = counted;
}

static inline slv_stand_ins slv_tx_entry_stand_ins(const slv_tx_entry *entry)
{
    return entry->binds_attributes ? SLV_STAND_INS_OF_VERSION_2 : SLV_STAND_INS_OF_ANY_VERSION;
}

/* A valid transaction, as it was judged in its turn. */
typedef struct slv_judged {
    slv_tx_entry entry;
    bool id_is_new; /* true to its nonce and creator, and not seen before: it goes into the index */
    bool is_pending;                  /* the creator's seal; the class is pending if any seal is */
    uint8_t digest[SLV_SHA384_BYTES]; /* of that */
    const slv_judged_endorsements *endorsements; /* NULL unless its seals passed */
    slv_seal_kind kind;                          /* of the creator's, if they did */
    slv_view update; /* the envelope behind a configuration, if that is judged and could be read */
    slv_hex_string update_id; /* by which findings name it */
} slv_judged;

/* Of a call whose seals passed: those that a rule on everything asked no seal of. */
static inline size_t slv_judged_count_excused(const slv_judged *judged)
{
    size_t excused = 0;
    for (size_t i = 0; i < judged->endorsements->count; i++) {
        if (!judged->endorsements->each[i].credential) {
            excused++;
        }
    }
    return excused;
}

/* The accepted seal of an endorsement. Only those that a rule asks for are kept. */
typedef struct slv_endorser_entry {
    uint32_t transaction; /* its position in the index */
    uint32_t ordinal;     /* among that transaction's, from 0 */
    const slv_credential *credential;
    uint32_t digest; /* as in an slv_tx_entry */
} slv_endorser_entry;

#define SLV_ENDORSERS_SHAPE                                                                        \
    ((slv_table_shape){"sealed endorsements", sizeof(slv_endorser_entry), 2 * sizeof(uint32_t)})

/* NULL past the transaction's last. */
static inline const slv_endorser_entry *slv_endorser_entry_of(const slv_table *endorsers,
                                                              size_t transaction, uint32_t ordinal)
{
    const uint32_t key[] = {(uint32_t)transaction, ordinal};
    return endorsers->count ? slv_table_find(endorsers, key) : NULL;
}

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
