#include "evidence/formats/finding_set.h"

#include <stdlib.h>

#include "crypto/hash.h"

bool slv_finding_set_spans(const slv_acknowledgement *set, const char *kind, uint64_t block)
{
    return set->count && set->block <= block && block <= set->last_block &&
           strcmp(set->kind, kind) == 0;
}

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, SLV_FINDING_FINGERPRINT_BYTES);
}

/* Trust files keep the result, so this must never change. */
slv_status slv_finding_set_hash(slv_writer *fingerprints,
                                uint8_t hash[SLV_FINDING_FINGERPRINT_BYTES], slv_error *err)
{
    uint8_t whole[SLV_SHA384_BYTES];
    SLV_TRY(slv_writer_check(fingerprints, err));
    if (fingerprints->len) {
        qsort(fingerprints->data, fingerprints->len / SLV_FINDING_FINGERPRINT_BYTES,
              SLV_FINDING_FINGERPRINT_BYTES, by_bytes);
    }
    SLV_TRY(slv_hash_once(SLV_SHA384, slv_writer_view(fingerprints), whole, err));
    memcpy(hash, whole, SLV_FINDING_FINGERPRINT_BYTES);
    return SLV_OK;
}

static int by_kind_and_block(const void *first, const void *second)
{
    const slv_acknowledgement *a = first;
    const slv_acknowledgement *b = second;
    int order = strcmp(a->kind, b->kind);
    return order ? order : (a->block > b->block) - (a->block < b->block);
}

static uint64_t last_block_of_run(const slv_acknowledgement *first, slv_acknowledgements existing)
{
    uint64_t last = UINT64_MAX;
    for (size_t i = 0; i < existing.count; i++) {
        const slv_acknowledgement *set = &existing.each[i];
        if (set->count && set->last_block >= first->block && strcmp(set->kind, first->kind) == 0) {
            uint64_t bound = set->block > first->block ? set->block - 1 : set->last_block;
            last = bound < last ? bound : last;
        }
    }
    return last;
}

static slv_status make_set(const slv_acknowledgement *run, size_t count, slv_acknowledgement *set,
                           slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer fingerprints = {0};
    for (size_t i = 0; i < count; i++) {
        slv_write(&fingerprints, SLV_VIEW_OF(run[i].fingerprint));
    }
    *set = (slv_acknowledgement){run->kind,
                                 run->block,
                                 .tx_id = "",
                                 .reason = run->reason,
                                 .last_block = run[count - 1].block,
                                 .count = count};
    return slv_finding_set_hash(&fingerprints, set->fingerprint, err);
}

slv_status slv_finding_sets_make(slv_acknowledgements *entries, size_t few,
                                 slv_acknowledgements existing, slv_error *err)
{
    slv_acknowledgement *all = entries->each;
    size_t kept = 0;
    if (entries->count <= few) {
        return SLV_OK;
    }
    qsort(all, entries->count, sizeof *all, by_kind_and_block);
    for (size_t first = 0, end; first < entries->count; first = end) {
        uint64_t last_block = last_block_of_run(&all[first], existing);
        for (end = first + 1; end < entries->count; end++) {
            if (all[first].count || all[end].count || all[end].block > last_block ||
                strcmp(all[end].kind, all[first].kind) != 0) {
                break;
            }
        }
        if (end - first > few && !all[first].count) {
            slv_acknowledgement set;
            SLV_TRY(make_set(&all[first], end - first, &set, err));
            all[kept++] = set;
        } else {
            memmove(&all[kept], &all[first], (end - first) * sizeof *all);
            kept += end - first;
        }
    }
    entries->count = kept;
    return SLV_OK;
}
