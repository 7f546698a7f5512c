/* Where a reading starts. A stored position counts only once the peer shows the same block there:
 * a network that was restored from a backup keeps its genesis, but not its later blocks. */
#include "client/reading.h"

#include "client/seed.h"

void slv_reading_clear(slv_reading *reading)
{
    slv_intake_clear(&reading->intake);
    slv_roots_clear(&reading->roots);
}

static void start_at(slv_reading *reading, slv_position position)
{
    position.roots = reading->roots.encoded;
    reading->intake =
        (slv_intake){.keys = {.store = reading->store, .trust = &reading->roots.trust},
                     .position = position,
                     .lacks_codes = reading->ledger->is_orderer};
}

static slv_status confirm(slv_peer_ledger *ledger, const slv_position *position, bool *confirmed,
                          slv_error *err)
{
    *confirmed = false;
    if (position->next >= ledger->oldest && position->next <= ledger->height) {
        uint8_t hash[SLV_BLOCK_HASH_BYTES];
        SLV_TRY(slv_peer_ledger_hash_before(ledger, position->next, hash, err));
        *confirmed = memcmp(hash, position->hash, sizeof hash) == 0;
    }
    return SLV_OK;
}

slv_status slv_reading_start_whole(slv_reading *reading, slv_error *err)
{
    slv_peer_ledger *ledger = reading->ledger;
    const slv_trust *trust = ledger->registry.trust;
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    const slv_position *stored;
    size_t count;
    SLV_TRY(slv_roots_all(trust, &reading->roots, err));
    SLV_TRY(slv_key_store_positions(reading->store, trust, &arena, &stored, &count, err));

    bool has_older_records = ledger->oldest == 0;
    for (const slv_position *at = stored; at < stored + count; at++) {
        bool confirmed = false;
        if (slv_view_equal(at->roots, reading->roots.encoded) &&
            (at->first <= ledger->oldest || !has_older_records)) {
            SLV_TRY(confirm(ledger, at, &confirmed, err));
        }
        if (confirmed && at->first <= ledger->oldest) {
            start_at(reading, *at);
            return SLV_OK;
        }
        if (confirmed) {
            has_older_records = true;
        }
    }
    if (!has_older_records) {
        SLV_TRY_IN(slv_seed(ledger, &reading->roots, reading->store, err), err,
                   "cannot learn the keys from before the peer's snapshot");
    }
    slv_position oldest = {.first = ledger->oldest, .next = ledger->oldest};
    SLV_TRY(oldest.next ? slv_peer_ledger_hash_before(ledger, oldest.next, oldest.hash, err)
                        : SLV_OK);
    start_at(reading, oldest);
    return SLV_OK;
}

typedef struct revocation_search {
    slv_key_store *store;
    const slv_trust *trust;
    bool found;
} revocation_search;

static slv_status look_for_revocation(void *context, slv_view root_id, slv_block_range blocks,
                                      slv_error *err)
{
    revocation_search *search = context;
    return search->found ? SLV_OK
                         : slv_key_store_has_revocation(search->store, search->trust, root_id,
                                                        blocks, &search->found, err);
}

slv_status slv_dropped_roots_revoked(slv_key_store *store, const slv_roots *shared, slv_view before,
                                     bool *revoked, slv_error *err)
{
    revocation_search search = {store, &shared->trust, false};
    SLV_TRY(slv_roots_visit_dropped(shared, before, look_for_revocation, &search, err));
    *revoked = search.found;
    return SLV_OK;
}

slv_status slv_reading_start_ahead(slv_reading *reading, uint64_t after, bool any_roots,
                                   slv_error *err)
{
    const slv_trust *trust = reading->ledger->registry.trust;
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_roots_clear) slv_roots all = {0};
    const slv_position *stored;
    size_t count;
    SLV_TRY(slv_roots_all(trust, &all, err));
    SLV_TRY(slv_key_store_positions(reading->store, trust, &arena, &stored, &count, err));

    for (const slv_position *at = stored; at < stored + count && at->next > after; at++) {
        bool same_roots = slv_view_equal(at->roots, all.encoded);
        if (!same_roots && !any_roots) {
            continue;
        }
        bool confirmed = false;
        slv_roots_clear(&reading->roots);
        SLV_TRY(slv_roots_shared(trust, at->roots, &reading->roots, err));
        bool revoked;
        SLV_TRY(
            slv_dropped_roots_revoked(reading->store, &reading->roots, at->roots, &revoked, err));
        if (!revoked && reading->roots.trust.root_count) {
            SLV_TRY(confirm(reading->ledger, at, &confirmed, err));
        }
        if (confirmed) {
            /* Blocks that were read under other roots must not pass for read under these. */
            slv_position position = *at;
            position.first = same_roots ? at->first : at->next;
            start_at(reading, position);
            return SLV_OK;
        }
    }
    return SLV_E_NOT_FOUND;
}
