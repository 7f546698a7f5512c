/* A roll-up is signed, logged and stored before anyone sees it. A crash before that leaves loose
 * digests, and one after it leaves the very record: either way no series forks or has a gap. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/secret.h"
#include "signer/rollups/internal.h"
#include "signer/stored_enrolments.h"
#include "signer/stored_keys.h"

/* In one turn, so that a lane with a long backlog does not keep the others waiting. */
#define CUTS_MAX 32

typedef struct batch {
    const slv_rollups *rollups;
    const slv_lane *lane;
    slv_writer digests;
    uint64_t seals;
    uint64_t altered; /* rows that are left out */
    int64_t first_stamp;
    int64_t last_stamp;
    slv_writer record;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
} batch;

static void batch_clear(batch *b)
{
    slv_writer_clear(&b->digests);
    slv_writer_clear(&b->record);
}

static slv_status gather(void *context, slv_journal_digest row, slv_error *err)
{
    batch *b = context;
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(slv_lane_tag(b->rollups, b->lane, row.digest, tag, err));
    b->last_stamp = row.stamp;
    if (!slv_secret_equal(SLV_VIEW_OF(tag), row.tag)) {
        b->altered++;
        return SLV_OK;
    }
    b->first_stamp = b->seals++ ? b->first_stamp : row.stamp;
    slv_write(&b->digests, row.digest);
    return slv_writer_check(&b->digests, err);
}

static slv_status sign(slv_lane *lane, const slv_key *key, batch *b, slv_error *err)
{
    if (!lane->number) {
        SLV_TRY(slv_random(lane->series, sizeof(lane->series), err));
    }
    slv_rollup rollup = {
        .origin = lane->row.origin,
        .series = SLV_VIEW_OF(lane->series),
        .number = lane->number + 1,
        .previous = lane->number ? SLV_VIEW_OF(lane->link) : SLV_EMPTY,
        .digests = slv_writer_view(&b->digests),
    };
    slv_record record;
    SLV_TRY(slv_rollup_sign(&rollup, key, &b->record, err));
    SLV_TRY(slv_record_parse(slv_writer_view(&b->record), &record, err));
    SLV_TRY(slv_rollup_link(&record, b->link, err));

    static const slv_name no_token = {"-"};
    slv_signing_event event = {slv_clock_unix_s(), "rollup",          &no_token,
                               &lane->row.key,     lane->row.version, .digest = b->link};
    slv_signing_log *log = b->rollups->keys.log;
    return log ? slv_signing_log_append(log, &event, err) : SLV_OK;
}

static void count_cut(slv_rollups *rollups, slv_lane *lane, const batch *b, int64_t next_stamp)
{
    pthread_mutex_lock(&rollups->lock);
    lane->loose = (slv_tally){lane->loose.seals - b->seals - b->altered, next_stamp};
    lane->rolled.first_stamp = lane->rolled.seals ? lane->rolled.first_stamp : b->first_stamp;
    lane->rolled.seals += b->seals;
    lane->poster->backlog -= b->altered;
    rollups->stats.abandoned_seals += b->altered;
    pthread_mutex_unlock(&rollups->lock);
}

static slv_status store(slv_rollups *rollups, slv_lane *lane, const batch *b, slv_error *err)
{
    slv_journal_rollup rollup = {b->first_stamp, b->seals, slv_writer_view(&b->record)};
    int64_t next_stamp = 0;
    pthread_mutex_lock(&rollups->disk);
    slv_status status = slv_journal_roll_up(&rollups->journal, lane->row.id, rollup, b->last_stamp,
                                            &next_stamp, err);
    if (status == SLV_OK) {
        count_cut(rollups, lane, b, next_stamp);
    }
    pthread_mutex_unlock(&rollups->disk);
    if (status != SLV_OK) {
        lane->number = 0; /* a commit that failed may yet be on the disk: its number is spent */
        slv_error_prefix(err, "cannot write the journal");
    } else if (b->seals) {
        lane->number++;
        memcpy(lane->link, b->link, sizeof(lane->link));
    }
    return status;
}

static slv_status cut(slv_rollups *rollups, slv_lane *lane, const slv_key *key, uint64_t count,
                      slv_error *err)
{
    SLV_AUTO(batch_clear) batch b = {rollups, .lane = lane};
    SLV_TRY(slv_journal_each_digest(&rollups->journal, lane->row.id, count, gather, &b, err));
    if (b.seals + b.altered != count) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "another program has taken digests out of the journal");
    }
    SLV_TRY(b.seals ? sign(lane, key, &b, err) : SLV_OK);
    SLV_TRY(store(rollups, lane, &b, err));
    if (b.altered) {
        slv_log_error("digests of key '%s' that were altered in the journal, and are not signed: "
                      "%" PRIu64,
                      lane->row.key.text, b.altered);
    }
    return SLV_OK;
}

static uint64_t seals_due(slv_rollups *rollups, const slv_lane *lane)
{
    pthread_mutex_lock(&rollups->lock);
    bool due = slv_lane_cut_time(lane, rollups->batching) <= slv_rollups_now(rollups);
    uint64_t seals = due ? lane->loose.seals : 0;
    pthread_mutex_unlock(&rollups->lock);
    return seals < rollups->batching.count ? seals : rollups->batching.count;
}

/* A roll-up after the revocation would prove nothing, and be a finding for ever. */
static slv_status abandon(slv_rollups *rollups, slv_lane *lane, slv_error *err)
{
    pthread_mutex_lock(&rollups->disk);
    slv_status status = slv_journal_empty_lane(&rollups->journal, lane->row.id, err);
    if (status == SLV_OK) {
        pthread_mutex_lock(&rollups->lock);
        uint64_t seals = lane->loose.seals + lane->rolled.seals;
        lane->loose = lane->rolled = (slv_tally){0};
        lane->poster->backlog -= seals;
        rollups->stats.abandoned_seals += seals;
        slv_log_error("version %" PRId64 " of key '%s' is revoked; its seals that stay unproven: "
                      "%" PRIu64,
                      lane->row.version, lane->row.key.text, seals);
        pthread_mutex_unlock(&rollups->lock);
    }
    pthread_mutex_unlock(&rollups->disk);
    return status;
}

/* The name alone is not enough: the keystore may have been restored, or made anew. */
static slv_status find_key(slv_keystore *store, const slv_lane_row *row, slv_key_info *info,
                           slv_error *err)
{
    SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
    SLV_TRY(slv_keystore_find_key(store, &row->key, info, err));
    SLV_TRY(slv_keystore_read_version(store, info, row->version, &version, err));
    if (!slv_view_equal(SLV_VIEW_OF(version.id), row->origin.signer_id)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the keystore has another key under that name");
    }
    return SLV_OK;
}

slv_status slv_lane_prepare(slv_rollups *rollups, slv_lane *lane, slv_error *err)
{
    slv_keystore *store = rollups->keys.store;
    slv_key_info info;
    bool revoked;
    SLV_TRY(find_key(store, &lane->row, &info, err));
    SLV_TRY(slv_keystore_is_revoked_on(store, &info, lane->row.version, lane->row.origin.genesis,
                                       &revoked, err));
    if (revoked) {
        return abandon(rollups, lane, err);
    }
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_TRY(slv_key_cache_lease(rollups->keys.cache, &info, lane->row.version, &lease, err));
    uint64_t count;
    for (int i = 0; i < CUTS_MAX && (count = seals_due(rollups, lane)); i++) {
        slv_status status = cut(rollups, lane, lease.key, count, err);
        if (status != SLV_OK) {
            /* Posting what is already stored needs no room, and makes some. */
            return lane->rolled.seals ? SLV_OK : status;
        }
    }
    return SLV_OK;
}
