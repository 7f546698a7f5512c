/* All that an audit keeps of each valid transaction: 64 bytes, and at most 16 more to find it. */
#ifndef SLV_AUDIT_TX_INDEX_H
#define SLV_AUDIT_TX_INDEX_H

#include "audit/result.h"
#include "evidence/keyring.h"

typedef struct slv_tx_entry {
    uint8_t id[SLV_SHA256_BYTES];
    uint64_t block;
    int64_t time_s;
    const slv_credential *credential; /* under which its seal was accepted, or NULL */
    slv_seal_class seal_class;
    uint32_t rollup; /* that has its digest, as rollups.h counts them; or 0 */
} slv_tx_entry;

/* A valid transaction, as it was judged in its turn. */
typedef struct slv_judged {
    slv_tx_entry entry;
    bool id_is_new; /* true to its nonce and creator, and not seen before: it goes into the index */
    uint8_t digest[SLV_SHA384_BYTES]; /* of a pending seal */
} slv_judged;

/* Start from {0}. Not uthash, whose handle alone is 56 bytes an entry. */
typedef struct slv_tx_index {
    slv_tx_entry *entries; /* in the order of the ledger */
    size_t count;
    uint32_t *slots; /* open addressing: 0, or an entry's position plus one */
    unsigned slot_bits;
    uint64_t multiplier;
} slv_tx_index;

void slv_tx_index_clear(slv_tx_index *index);

/* NULL, or an entry that lasts until the next addition. */
const slv_tx_entry *slv_tx_index_find(const slv_tx_index *index,
                                      const uint8_t id[SLV_SHA256_BYTES]);
/* `entry`'s id is not there yet. */
SLV_MUST_CHECK slv_status slv_tx_index_add(slv_tx_index *index, const slv_tx_entry *entry,
                                           slv_error *err);

#endif
