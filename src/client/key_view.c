/* What a view answers. */
#include "client/key_view_parts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"

slv_status slv_key_view_new(const slv_key_view_config *config, slv_key_view **view, slv_error *err)
{
    SLV_AUTO(slv_key_view_freep) slv_key_view *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_key_view){.config = *config,
                           .trust = config->trust,
                           .roots_from = config->trust,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER,
                           .fresh_ns = SLV_NEVER,
                           .behind_ns = SLV_NEVER,
                           .reading_ns = SLV_NEVER,
                           .failed_ns = SLV_NEVER,
                           .wanted_ns = SLV_NEVER};
    made->config.poll_interval_ms = SLV_OR(config->poll_interval_ms, SLV_KEY_VIEW_POLL_MS);
    SLV_TRY(slv_roots_all(config->trust, &made->all_roots, err));
    SLV_TRY(slv_roots_all(config->trust, &made->roots, err));
    SLV_TRY(slv_peer_ledger_new(config->connection, config->trust,
                                &made->threads[SLV_READ_WHOLE].ledger, err));
    made->threads[SLV_READ_WHOLE].ledger->is_orderer = config->follows_orderer;
    *view = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_key_view_start(slv_key_view *view, slv_key_store *store, slv_error *err)
{
    view->store = store;
    SLV_TRY(slv_key_store_height(store, view->config.trust, &view->height, err));
    view->known_height = view->height;
    view->keys = (slv_stored_keyring){store, &view->roots.trust, .seen_height = view->height};
    return slv_key_view_start_threads(view, err);
}

void slv_key_view_free(slv_key_view *view)
{
    if (!view) {
        return;
    }
    slv_key_view_stop_threads(view);
    slv_peer_ledger_free(view->threads[SLV_READ_WHOLE].ledger);
    slv_stored_keyring_clear(&view->keys);
    slv_roots_clear(&view->roots);
    slv_roots_clear(&view->all_roots);
    free(view);
}

const slv_trust *slv_key_view_trust(const slv_key_view *view)
{
    return atomic_load(&view->trust);
}

static void swap_roots(slv_roots *one, slv_roots *other)
{
    const slv_roots held = *one;
    *one = *other;
    *other = held;
}

/* With the lock. A root that goes ends at once. But where it revoked something, the store may lack
 * a revocation that counts now, so the old roots serve until a reading has the new ones' records.
 */
static slv_status narrow_roots(slv_key_view *view, const slv_trust *trust, slv_error *err)
{
    SLV_AUTO(slv_roots_clear) slv_roots shared = {0};
    bool revoked;
    SLV_TRY(slv_roots_shared(trust, view->roots.encoded, &shared, err));
    SLV_TRY(slv_dropped_roots_revoked(view->store, &shared, view->roots.encoded, &revoked, err));
    slv_stored_keyring_clear(&view->keys);
    if (revoked) {
        const slv_trust old = view->roots.trust;
        view->roots.trust = *trust;
        view->roots.trust.roots = old.roots;
        view->roots.trust.root_count = old.root_count;
    } else {
        swap_roots(&view->roots, &shared);
    }
    return SLV_OK;
}

slv_status slv_key_view_set_trust(slv_key_view *view, const slv_trust *trust, slv_error *err)
{
    SLV_AUTO(slv_roots_clear) slv_roots all = {0};
    SLV_TRY(slv_roots_all(trust, &all, err));
    pthread_mutex_lock(&view->lock);
    slv_status status = narrow_roots(view, trust, err);
    if (status == SLV_OK) {
        atomic_store(&view->trust, trust);
    }
    if (status == SLV_OK && !slv_view_equal(all.encoded, view->all_roots.encoded)) {
        swap_roots(&view->all_roots, &all);
        view->roots_from = trust;
        slv_key_view_read_again(view);
    }
    pthread_mutex_unlock(&view->lock);
    return status;
}

static slv_key_view_status status_of(const slv_key_view *view)
{
    bool ever_fresh = view->fresh_ns != SLV_NEVER;
    return (slv_key_view_status){
        .height = view->height,
        .age_ms = ever_fresh ? (slv_clock_steady_ns() - view->fresh_ns) / SLV_NS_PER_MS : INT64_MAX,
        .has_all_roots = slv_key_view_has_all_roots(view),
        .failing = view->failure.status != SLV_OK && view->reading_ns == SLV_NEVER,
    };
}

slv_key_view_status slv_key_view_read_status(slv_key_view *view)
{
    pthread_mutex_lock(&view->lock);
    slv_key_view_status status = status_of(view);
    pthread_mutex_unlock(&view->lock);
    return status;
}

int64_t slv_key_view_ask(slv_key_view *view)
{
    pthread_mutex_lock(&view->lock);
    const int64_t asked_ns = view->wanted_ns = slv_clock_steady_ns();
    for (slv_view_job job = SLV_READ_WHOLE; job <= SLV_READ_AHEAD; job++) {
        if (view->threads[job].ledger) {
            slv_peer_stream_wake(view->threads[job].ledger->blocks);
        }
    }
    pthread_cond_broadcast(&view->changed);
    pthread_mutex_unlock(&view->lock);
    return asked_ns;
}

/* With the lock. */
static slv_status check_answer(const slv_key_view *view, int64_t asked_ns, bool *reached,
                               slv_error *err)
{
    const slv_error *why = &view->failure;
    *reached = view->fresh_ns >= asked_ns && slv_key_view_has_all_roots(view);
    if (!*reached && view->failed_ns >= asked_ns && why->status != SLV_OK) {
        return slv_fail(err, why->status, why->hint, "%s", why->message);
    }
    return SLV_OK;
}

slv_status slv_key_view_poll(slv_key_view *view, int64_t asked_ns, bool *reached, slv_error *err)
{
    pthread_mutex_lock(&view->lock);
    slv_status status = check_answer(view, asked_ns, reached, err);
    pthread_mutex_unlock(&view->lock);
    return status;
}

slv_status slv_key_view_await(slv_key_view *view, int64_t timeout_ms, slv_error *err)
{
    const int64_t began_ns = slv_key_view_ask(view);
    const int64_t until_ns = timeout_ms ? began_ns + timeout_ms * SLV_NS_PER_MS : SLV_FOR_EVER;
    pthread_mutex_lock(&view->lock);
    slv_status status;
    bool reached;
    while ((status = check_answer(view, began_ns, &reached, err)) == SLV_OK && !reached) {
        if (slv_clock_steady_ns() >= until_ns) {
            status = slv_fail(err, SLV_E_TIMEOUT, SLV_HINT("try again, or allow more time"),
                              "the keys of %s were not read within %" PRId64 " ms",
                              view->config.trust->channel, timeout_ms);
            break;
        }
        slv_wait_until(&view->changed, &view->lock, until_ns);
    }
    pthread_mutex_unlock(&view->lock);
    return status;
}

slv_status slv_key_view_lookup(slv_key_view *view, slv_view key_id, slv_key_lookup *lookup,
                               slv_error *err)
{
    pthread_mutex_lock(&view->lock);
    if (slv_stored_keyring_is_full(&view->keys)) {
        slv_stored_keyring_clear(&view->keys);
    }
    slv_status status = slv_stored_keyring_load(&view->keys, key_id, view->height, err);
    if (status != SLV_OK) {
        pthread_mutex_unlock(&view->lock);
        return status;
    }
    *lookup = (slv_key_lookup){view, status_of(view), view->keys.keyring};
    return SLV_OK;
}

slv_status slv_key_lookup_add(slv_key_lookup *lookup, slv_view key_id, slv_error *err)
{
    slv_key_view *view = lookup->view;
    slv_status status = slv_stored_keyring_load(&view->keys, key_id, view->height, err);
    lookup->keyring = view->keys.keyring;
    return status;
}

void slv_key_lookup_end(slv_key_lookup *lookup)
{
    if (lookup->view) {
        pthread_mutex_unlock(&lookup->view->lock);
    }
    *lookup = (slv_key_lookup){0};
}

slv_status slv_key_view_snapshot(slv_key_view *view, slv_view key_ids, slv_key_snapshot *snapshot,
                                 slv_error *err)
{
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup held = {0};
    SLV_TRY(slv_key_view_lookup(view, SLV_EMPTY, &held, err));
    const slv_trust *serving = &view->roots.trust;
    slv_root *roots = calloc(serving->root_count + 1, sizeof *roots);
    if (!roots) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < serving->root_count; i++) {
        roots[i] = serving->roots[i];
    }
    *snapshot =
        (slv_key_snapshot){held.status,
                           *serving,
                           {view->store, &snapshot->trust, .seen_height = view->keys.seen_height}};
    snapshot->trust.roots = roots;
    SLV_TRY(slv_stored_keyring_load(&snapshot->keys, SLV_EMPTY, view->height, err));
    for (slv_reader in = slv_reader_of(key_ids); !slv_reader_done(&in);) {
        slv_view key_id;
        SLV_TRY(slv_read_view(&in, SLV_KEY_ID_BYTES, &key_id, err));
        SLV_TRY(slv_stored_keyring_load(&snapshot->keys, key_id, view->height, err));
    }
    return SLV_OK;
}

void slv_key_snapshot_clear(slv_key_snapshot *snapshot)
{
    slv_stored_keyring_clear(&snapshot->keys);
    free(snapshot->trust.roots);
    *snapshot = (slv_key_snapshot){0};
}

slv_status slv_key_view_copy(slv_key_view *view, const slv_view *key_ids, size_t count,
                             slv_keyring **keyring, slv_error *err)
{
    uint64_t height = slv_key_view_read_status(view).height;
    SLV_AUTO(slv_stored_keyring_clear)
    slv_stored_keyring keys = {.store = view->store, .trust = slv_key_view_trust(view)};
    SLV_TRY(slv_stored_keyring_load(&keys, SLV_EMPTY, height, err));
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(slv_stored_keyring_load(&keys, key_ids[i], height, err));
    }
    *keyring = SLV_TAKE(keys.keyring);
    return SLV_OK;
}

slv_status slv_key_view_next_of_holder(slv_key_view *view, slv_holder_cursor *cursor,
                                       uint8_t key_id[SLV_KEY_ID_BYTES], slv_error *err)
{
    return slv_key_store_next_of_holder(view->store, view->config.trust, cursor, key_id, err);
}

slv_status slv_key_view_tx_id(slv_key_view *view, const slv_credential *credential,
                              char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err)
{
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    bool found;
    SLV_TRY(slv_hash_once(SLV_SHA384, credential->record, hash, err));
    return slv_key_store_find(view->store, view->config.trust, SLV_VIEW_OF(hash), &found, tx_id,
                              err);
}

slv_status slv_key_view_packages(slv_key_view *view, const char *chaincode,
                                 slv_approved_packages *packages, bool *certain, slv_error *err)
{
    pthread_mutex_lock(&view->lock);
    *certain = view->was_whole;
    uint64_t height = view->height;
    pthread_mutex_unlock(&view->lock);
    return slv_key_store_packages(view->store, view->config.trust, chaincode,
                                  view->config.connection->msp_id, height, packages, err);
}
