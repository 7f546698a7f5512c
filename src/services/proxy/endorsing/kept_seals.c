#include "services/proxy/endorsing/kept_seals.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#define USED_MAX_BYTES (SLV_KEPT_SEALS_MAX_BYTES / 3)

typedef struct slv_kept_seal {
    uint8_t name[SLV_SHA256_BYTES];
    uint64_t number; /* in the order of their addition */
    bool is_used;
    size_t len;
    struct slv_kept_seal *prev, *next;
    UT_hash_handle hh;
    uint8_t bytes[];
} kept_seal;

/* Not the transaction's id: one proposal can be endorsed twice, with other results. */
static slv_status name_of(const slv_seal_subject *subject, uint8_t name[SLV_SHA256_BYTES],
                          slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add_prefixed(&hash, subject->genesis);
    slv_hash_add(&hash, SLV_VIEW_OF(subject->hash));
    slv_hash_add(&hash, subject->endorser);
    return slv_hash_finish(&hash, name, err);
}

static size_t size_of(const kept_seal *kept)
{
    return sizeof *kept + kept->len;
}

static void drop(slv_kept_seals *seals, kept_seal *kept)
{
    HASH_DEL(seals->by_subject, kept);
    if (kept->is_used) {
        DL_DELETE(seals->used, kept);
        seals->used_bytes -= size_of(kept);
    } else {
        DL_DELETE(seals->waiting, kept);
    }
    seals->bytes -= size_of(kept);
    free(kept);
}

/* NULL while there is room. A query's seals are never submitted, and must not push out those that
 * were a moment ago. */
static kept_seal *next_to_go(const slv_kept_seals *seals)
{
    if (seals->used_bytes > USED_MAX_BYTES) {
        return seals->used;
    }
    if (seals->bytes <= SLV_KEPT_SEALS_MAX_BYTES) {
        return NULL;
    }
    if (!seals->used || !seals->waiting) {
        return SLV_OR(seals->used, seals->waiting);
    }
    return seals->used->number < seals->waiting->number ? seals->used : seals->waiting;
}

void slv_kept_seals_clear(slv_kept_seals *seals)
{
    while (seals->by_subject) {
        drop(seals, seals->by_subject);
    }
}

slv_status slv_kept_seals_add(slv_kept_seals *seals, const slv_seal_subject *subject, slv_view seal,
                              slv_error *err)
{
    uint8_t name[SLV_SHA256_BYTES];
    kept_seal *kept;
    SLV_TRY(name_of(subject, name, err));
    HASH_FIND(hh, seals->by_subject, name, sizeof name, kept);
    if (kept) {
        drop(seals, kept);
    }
    while (seals->by_subject && (kept = next_to_go(seals))) {
        drop(seals, kept);
    }
    if (!(kept = malloc(sizeof *kept + seal.len))) {
        return slv_fail_memory(err);
    }
    *kept = (kept_seal){.number = seals->added++, .len = seal.len};
    memcpy(kept->name, name, sizeof name);
    memcpy(kept->bytes, seal.data, seal.len);
    HASH_ADD(hh, seals->by_subject, name, sizeof name, kept);
    if (!kept->hh.tbl) {
        free(kept);
        return slv_fail_memory(err);
    }
    DL_APPEND(seals->waiting, kept);
    seals->bytes += size_of(kept);
    return SLV_OK;
}

slv_status slv_kept_seals_use(slv_kept_seals *seals, const slv_seal_subject *subject,
                              slv_view *seal, slv_error *err)
{
    uint8_t name[SLV_SHA256_BYTES];
    kept_seal *kept;
    SLV_TRY(name_of(subject, name, err));
    HASH_FIND(hh, seals->by_subject, name, sizeof name, kept);
    *seal = kept ? SLV_VIEW(kept->bytes, kept->len) : SLV_EMPTY;
    if (kept && !kept->is_used) {
        DL_DELETE(seals->waiting, kept);
        DL_APPEND(seals->used, kept);
        kept->is_used = true;
        seals->used_bytes += size_of(kept);
    }
    return SLV_OK;
}
