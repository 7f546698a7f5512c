#include "audit/tx_index.h"

#include <stdlib.h>

#include "base/secret.h"

enum {
    FIRST_SLOT_BITS = 10,
    MAX_SLOT_BITS = 32,
};

void slv_tx_index_clear(slv_tx_index *index)
{
    free(index->entries);
    free(index->slots);
    *index = (slv_tx_index){0};
}

/* At most half of the slots are ever taken, which keeps the probes short. */
static size_t capacity(unsigned slot_bits)
{
    return slot_bits ? (size_t)1 << (slot_bits - 1) : 0;
}

/* The slot that holds `id`, or the free one where it belongs. An id is a hash, but a client picks
 * its nonce and could aim many at one slot: the random multiplier leaves nothing to aim at. */
static uint32_t *slot_of(const slv_tx_index *index, const uint8_t id[SLV_SHA256_BYTES])
{
    uint64_t start;
    memcpy(&start, id, sizeof start);
    uint64_t mask = (UINT64_C(1) << index->slot_bits) - 1;
    uint64_t at = (start * index->multiplier) >> (64 - index->slot_bits);
    while (index->slots[at] &&
           memcmp(index->entries[index->slots[at] - 1].id, id, SLV_SHA256_BYTES) != 0) {
        at = (at + 1) & mask;
    }
    return &index->slots[at];
}

static slv_status grow(slv_tx_index *index, slv_error *err)
{
    unsigned bits = index->slot_bits ? index->slot_bits + 1 : FIRST_SLOT_BITS;
    if (bits > MAX_SLOT_BITS) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the ledger has more than %zu valid transactions", index->count);
    }
    uint64_t multiplier;
    SLV_TRY(slv_random(&multiplier, sizeof multiplier, err));
    slv_tx_entry *entries = reallocarray(index->entries, capacity(bits), sizeof *entries);
    if (!entries) {
        return slv_fail_memory(err);
    }
    index->entries = entries;
    uint32_t *slots = calloc(2 * capacity(bits), sizeof *slots);
    if (!slots) {
        return slv_fail_memory(err);
    }
    free(index->slots);
    index->slots = slots;
    index->slot_bits = bits;
    index->multiplier = multiplier | 1;
    for (size_t i = 0; i < index->count; i++) {
        *slot_of(index, entries[i].id) = (uint32_t)(i + 1);
    }
    return SLV_OK;
}

const slv_tx_entry *slv_tx_index_find(const slv_tx_index *index, const uint8_t id[SLV_SHA256_BYTES])
{
    uint32_t position = index->count ? *slot_of(index, id) : 0;
    return position ? &index->entries[position - 1] : NULL;
}

slv_status slv_tx_index_add(slv_tx_index *index, const slv_tx_entry *entry, slv_error *err)
{
    if (index->count == capacity(index->slot_bits)) {
        SLV_TRY(grow(index, err));
    }
    index->entries[index->count++] = *entry;
    *slot_of(index, entry->id) = (uint32_t)index->count;
    return SLV_OK;
}
