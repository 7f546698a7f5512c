#include "guard/sync.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "base/clock.h"

/* A batch of enrolments shares one transaction, which is looked up once. */
typedef struct slv_placed_tx {
    slv_view tx_id;
    uint64_t block;
    UT_hash_handle hh;
} placed_tx;

static void forget_placed(slv_sync *sync)
{
    HASH_CLEAR(hh, sync->placed);
    slv_arena_clear(&sync->placed_memory);
}

static slv_status place(slv_sync *sync, slv_view tx_id, uint64_t *block, slv_error *err)
{
    placed_tx *tx = NULL;
    HASH_FIND(hh, sync->placed, tx_id.data, tx_id.len, tx);
    if (tx) {
        *block = tx->block;
        return SLV_OK;
    }
    slv_status status =
        slv_registry_block_of(&sync->registry, tx_id, sync->from_snapshot, block, err);
    if (status == SLV_E_NOT_FOUND && sync->from_snapshot) {
        *block = SLV_UNPLACED;
    } else if (status != SLV_OK) {
        return status;
    }
    tx = SLV_ARENA_NEW(&sync->placed_memory, placed_tx, 1);
    if (!tx) {
        return slv_fail_memory(err);
    }
    tx->block = *block;
    SLV_TRY(slv_arena_copy(&sync->placed_memory, tx_id, &tx->tx_id, err));
    HASH_ADD_KEYPTR(hh, sync->placed, tx->tx_id.data, tx->tx_id.len, tx);
    return SLV_OK;
}

static bool wants(void *context, slv_view hash)
{
    return slv_intake_wants(&((slv_sync *)context)->intake, hash);
}

static slv_status take(void *context, const slv_registry_entry *entry, slv_error *err)
{
    slv_sync *sync = context;
    slv_kept_record record = {.hash = entry->hash, .bytes = entry->record};
    SLV_TRY(place(sync, entry->tx_id, &record.block, err));
    return slv_intake_offer(&sync->intake, &record, err);
}

/* A Gateway may put each query to another peer, and that one may be behind. Its listing could lack
 * the very revocation that moved the head, and nothing would move the head again. */
static void note_head(void *context, slv_view head)
{
    slv_sync *sync = context;
    sync->torn |= !slv_view_equal(head, slv_writer_view(&sync->head));
}

static slv_status refresh_height(slv_sync *sync, slv_error *err)
{
    uint64_t height;
    SLV_TRY(slv_registry_height(&sync->registry, sync->from_snapshot, &height, err));
    slv_intake_raise_height(&sync->intake, height);
    return SLV_OK;
}

static void mark_fresh(slv_sync *sync, int64_t as_of_ms)
{
    slv_channel_view *view = sync->intake.view;
    pthread_mutex_lock(&view->lock);
    view->synced_ms = as_of_ms > view->synced_ms ? as_of_ms : view->synced_ms;
    pthread_mutex_unlock(&view->lock);
}

/* The intake counts a record's refusals by whole scans, so a glance offers none a second time. */
static bool wants_at_a_glance(void *context, slv_view hash)
{
    slv_sync *sync = context;
    bool met = slv_intake_has_met(&sync->intake, hash);
    sync->in_doubt |= met && !slv_intake_has_decided(&sync->intake, hash);
    return !met;
}

static slv_status take_at_a_glance(void *context, const slv_registry_entry *entry, slv_error *err)
{
    slv_sync *sync = context;
    SLV_TRY(take(sync, entry, err));
    sync->in_doubt |= !slv_intake_has_decided(&sync->intake, entry->hash);
    return SLV_OK;
}

/* Fetching thousands of new keys can take longer than a view lasts. A key that is missing lets
 * nothing through, so the view stays fresh for as long as it keeps up with the revocations. */
static slv_status glance_at_revocations(slv_sync *sync, slv_error *err)
{
    const slv_registry_visitor visitor = {wants_at_a_glance, take_at_a_glance, .context = sync};
    int64_t began_ms = slv_clock_steady_ms();
    sync->in_doubt = false;
    SLV_TRY(slv_registry_scan(&sync->registry, SLV_RECORD_REVOCATION, &visitor, err));
    if (slv_intake_awaits_block(&sync->intake)) {
        SLV_TRY(refresh_height(sync, err));
    }
    if (!sync->in_doubt) {
        mark_fresh(sync, began_ms);
    }
    sync->glanced_ms = slv_clock_steady_ms();
    return SLV_OK;
}

/* This thread alone writes `synced_ms`, and so reads it without the lock. */
static slv_status take_enrolment(void *context, const slv_registry_entry *entry, slv_error *err)
{
    slv_sync *sync = context;
    if (sync->intake.view->synced_ms != SLV_NEVER_SYNCED &&
        slv_clock_steady_ms() - sync->glanced_ms >= sync->interval_ms) {
        SLV_TRY(glance_at_revocations(sync, err));
    }
    return take(sync, entry, err);
}

/* Revocations come first: they are few, and they are urgent. */
static slv_status read_records(slv_sync *sync, slv_error *err)
{
    const slv_registry_visitor revocations = {wants, take, note_head, sync};
    const slv_registry_visitor enrolments = {wants, take_enrolment, note_head, sync};
    sync->torn = false;
    SLV_TRY(refresh_height(sync, err));
    SLV_TRY(slv_registry_scan(&sync->registry, SLV_RECORD_REVOCATION, &revocations, err));
    sync->glanced_ms = slv_clock_steady_ms();
    SLV_TRY(slv_registry_scan(&sync->registry, SLV_RECORD_ENROLMENT, &enrolments, err));
    forget_placed(sync);
    SLV_TRY(slv_intake_conclude(&sync->intake, &sync->settled, err));
    sync->settled &= !sync->torn;
    return SLV_OK;
}

static slv_status check_channel(slv_sync *sync, slv_error *err)
{
    slv_status status = slv_registry_check_channel(&sync->registry, err);
    sync->from_snapshot = status == SLV_E_NOT_FOUND;
    sync->channel_checked = status == SLV_OK || sync->from_snapshot;
    return sync->channel_checked ? SLV_OK : status;
}

static slv_status poll_once(slv_sync *sync, slv_error *err)
{
    if (!sync->channel_checked) {
        SLV_TRY(check_channel(sync, err));
    }
    SLV_AUTO(slv_writer_clear) slv_writer head = {0};
    SLV_TRY(slv_registry_head(&sync->registry, &head, err));
    if (sync->settled && slv_view_equal(slv_writer_view(&head), slv_writer_view(&sync->head))) {
        /* The height costs a whole block, so it is fetched only while something waits on it. */
        return slv_intake_awaits_block(&sync->intake) ? refresh_height(sync, err) : SLV_OK;
    }
    sync->settled = false;
    slv_writer_truncate(&sync->head, 0);
    slv_write(&sync->head, slv_writer_view(&head));
    return read_records(sync, err);
}

slv_status slv_sync_poll(slv_sync *sync, slv_error *err)
{
    int64_t began_ms = slv_clock_steady_ms();
    slv_status status = poll_once(sync, err);
    if (status != SLV_OK) {
        sync->channel_checked = false; /* what answers there next may be another peer */
        return status;
    }
    mark_fresh(sync, began_ms);
    return SLV_OK;
}

void slv_sync_clear(slv_sync *sync)
{
    forget_placed(sync);
    slv_intake_clear(&sync->intake);
    slv_writer_clear(&sync->head);
}
