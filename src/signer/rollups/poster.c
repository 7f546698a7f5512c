/* A transaction takes seconds to reach a block, so each carries all the roll-ups that are ready,
 * of any key. One whose outcome is unknown is sent again: a second copy changes nothing. */
#include <inttypes.h>

#include "base/log.h"
#include "evidence/registry.h"
#include "signer/rollups/load.h"
#include "signer/rollups/prover.h"

#define FIRST_RETRY_NS    (250 * SLV_NS_PER_MS)
#define DOUBLINGS_MAX     5 /* to 8 s */
#define LAST_RETRY_NS     (FIRST_RETRY_NS << DOUBLINGS_MAX)
#define STRANDED_RETRY_NS (2000 * SLV_NS_PER_MS)

#define VIEW_WAIT_MS 5000

static int64_t due_time(const slv_poster *poster, const slv_lane *lane)
{
    int64_t due_ns = lane->rolled.seals ? 0 : slv_lane_cut_time(lane, poster->rollups->batching);
    return due_ns > lane->retry_ns ? due_ns : lane->retry_ns;
}

/* Gives the lanes that are due, from the front of the line. None means stop. */
static size_t await_lanes(slv_poster *poster, slv_lane **due, size_t capacity)
{
    slv_rollups *rollups = poster->rollups;
    size_t count = 0;
    pthread_mutex_lock(&rollups->lock);
    while (!count && !rollups->stopping) {
        int64_t now_ns = slv_rollups_now(rollups);
        int64_t next_ns = SLV_NEVER;
        for (slv_lane *lane = poster->lanes; lane && count < capacity; lane = lane->next) {
            int64_t due_ns = due_time(poster, lane);
            due_ns = due_ns > poster->retry_ns ? due_ns : poster->retry_ns;
            next_ns = due_ns < next_ns ? due_ns : next_ns;
            due[count] = lane;
            count += due_ns <= now_ns;
        }
        if (!count) {
            slv_rollups_sleep(rollups, &poster->wake, next_ns);
        }
    }
    pthread_mutex_unlock(&rollups->lock);
    return count;
}

/* A lane in trouble is set aside for a while, and the others go on. `p` is NULL while nothing can
 * be posted. */
static void serve(slv_poster *poster, slv_lane *lane, slv_put *p)
{
    slv_rollups *rollups = poster->rollups;
    slv_error why = {0};
    slv_status status = slv_put_load(p, lane, &why);
    if (!p && status == SLV_E_DENIED) {
        status = SLV_OK; /* its successor may be in the blocks that the view lacks */
    }
    bool stranded = status == SLV_E_DENIED;
    bool failed = status != SLV_OK;
    pthread_mutex_lock(&rollups->lock);
    if (failed && lane->trouble.status != status) {
        slv_log_error("cannot roll up the seals of key '%s', and %" PRIu64 " wait: %s",
                      lane->row.key.text, lane->loose.seals + lane->rolled.seals, why.message);
    }
    lane->trouble = failed ? why : (slv_error){0};
    lane->stranded = stranded;
    int64_t pause_ns = stranded ? STRANDED_RETRY_NS : LAST_RETRY_NS;
    lane->retry_ns = failed ? slv_rollups_now(rollups) + pause_ns : 0;
    rollups->stats.failures += failed && !stranded;
    DL_DELETE(poster->lanes, lane);
    DL_APPEND(poster->lanes, lane);
    pthread_mutex_unlock(&rollups->lock);
}

/* A roll-up that went to another network of the same name would be lost. A peer that joined from a
 * snapshot has no genesis block to show. */
static slv_status check_channel(slv_poster *poster, slv_error *err)
{
    slv_status status =
        poster->channel_checked ? SLV_OK : slv_registry_check_channel(&poster->registry, err);
    return status == SLV_E_NOT_FOUND ? SLV_OK : status;
}

/* A replica that was down may have missed a revocation, and its roll-up would then be a finding. */
static slv_status catch_up(slv_poster *poster, slv_error *err)
{
    SLV_TRY(check_channel(poster, err));
    poster->channel_checked = true;
    SLV_TRY_IN(slv_key_view_await(poster->view, VIEW_WAIT_MS, err), err,
               "cannot look for revocations");
    return SLV_OK;
}

/* Returns once the view has their block, which may also hold a revocation. */
static slv_status send_put(slv_poster *poster, const slv_put *p, slv_outcome *outcome,
                           slv_error *err)
{
    SLV_TRY(slv_writer_check(&p->records, err));
    slv_view records[SLV_PUT_RECORDS_MAX];
    slv_reader in = slv_reader_of(slv_writer_view(&p->records));
    for (size_t i = 0; i < p->count; i++) {
        SLV_TRY(slv_read_view(&in, p->parcels[i].len, &records[i], err));
    }
    slv_request request = {poster->registry.trust->registry, SLV_REGISTRY_PUT, records,
                           .arg_count = p->count};
    SLV_TRY(slv_gateway_invoke(poster->registry.gateway, &request, outcome, err));
    bool seen = slv_key_view_read_status(poster->view).height > outcome->block;
    return seen ? SLV_OK : slv_key_view_await(poster->view, VIEW_WAIT_MS, err);
}

static bool note_stamp(void *stamp, slv_journal_rollup rollup)
{
    *(int64_t *)stamp = rollup.stamp;
    return false;
}

/* If the journal cannot forget them, a later run posts them again. This one goes by the tally. */
static void settle(slv_poster *poster, const slv_parcel *parcels, size_t count, uint64_t block)
{
    slv_rollups *rollups = poster->rollups;
    slv_lane *lane = parcels->lane;
    int64_t last_stamp = parcels[count - 1].stamp;
    int64_t next_stamp = last_stamp + 1;
    slv_error why;
    if (slv_journal_each_rollup(&rollups->journal, lane->row.id, next_stamp, note_stamp,
                                &next_stamp, &why) != SLV_OK ||
        slv_journal_forget_rollups(&rollups->journal, lane->row.id, last_stamp, &why) != SLV_OK) {
        slv_log_warning("the journal keeps roll-ups that have landed: %s", why.message);
    }
    uint64_t seals = 0;
    for (size_t i = 0; i < count; i++) {
        seals += parcels[i].seals;
    }
    slv_log_info("rolled up: key=%s seals=%" PRIu64 " channel=%s block=%" PRIu64,
                 lane->row.key.text, seals, poster->registry.trust->channel, block);
    pthread_mutex_lock(&rollups->lock);
    lane->rolled = (slv_tally){lane->rolled.seals - seals, next_stamp};
    lane->last_block = block;
    poster->backlog -= seals;
    rollups->stats.posted += count;
    pthread_mutex_unlock(&rollups->lock);
}

/* If a revocation overtook them they prove nothing, and stay in the journal for a successor. */
static bool came_in_time(const slv_parcel *parcel, uint64_t block)
{
    slv_error why;
    bool late = false;
    const char *key = parcel->lane->row.key.text;
    if (slv_prover_was_late(parcel->lane, SLV_VIEW_OF(parcel->signer_id), block, &late, &why) !=
        SLV_OK) {
        slv_log_warning("roll-ups of key '%s' stay in the journal: %s", key, why.message);
        return false;
    }
    if (late) {
        slv_log_error("a revocation of key '%s' overtook its roll-up in block %" PRIu64
                      "; the seals stay in the journal",
                      key, block);
    }
    return !late;
}

static void note_outcome(slv_poster *poster, const slv_error *failure)
{
    slv_rollups *rollups = poster->rollups;
    poster->channel_checked = !failure;
    pthread_mutex_lock(&rollups->lock);
    if (failure && !rollups->stopping) {
        slv_log_warning("cannot post roll-ups on %s, and will try again: %s",
                        poster->registry.trust->channel, failure->message);
    }
    unsigned doublings = poster->failures < DOUBLINGS_MAX ? poster->failures : DOUBLINGS_MAX;
    poster->retry_ns = failure ? slv_rollups_now(rollups) + (FIRST_RETRY_NS << doublings) : 0;
    poster->failures = failure ? poster->failures + 1 : 0;
    poster->trouble = failure ? *failure : (slv_error){0};
    rollups->stats.failures += failure != NULL;
    pthread_mutex_unlock(&rollups->lock);
}

static void post(slv_poster *poster, const slv_put *p)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_error why = {0};
    bool landed = send_put(poster, p, &outcome, &why) == SLV_OK;
    for (size_t first = 0, end = 1; landed && first < p->count; end++) {
        if (end == p->count || p->parcels[end].lane != p->parcels[first].lane) {
            if (came_in_time(&p->parcels[first], outcome.block)) {
                settle(poster, &p->parcels[first], end - first, outcome.block);
            }
            first = end;
        }
    }
    note_outcome(poster, landed ? NULL : &why);
}

/* After a failure the lanes take turns with one record each, in case a record was the cause. */
static bool take_turn(slv_poster *poster)
{
    SLV_AUTO(slv_put_clear) slv_put p = {.capacity = poster->failures ? 1 : SLV_PUT_RECORDS_MAX};
    slv_lane *due[SLV_PUT_RECORDS_MAX];
    size_t count = await_lanes(poster, due, p.capacity);
    slv_error why = {0};
    bool may_post = count && catch_up(poster, &why) == SLV_OK;
    for (size_t i = 0; i < count && slv_put_has_room(&p); i++) {
        serve(poster, due[i], may_post ? &p : NULL);
    }
    if (p.count) {
        post(poster, &p);
    } else if (count && !may_post) {
        note_outcome(poster, &why);
    }
    pthread_mutex_lock(&poster->rollups->lock);
    (void)slv_drains_review(poster->rollups);
    pthread_mutex_unlock(&poster->rollups->lock);
    return count > 0;
}

void *slv_poster_run(void *poster)
{
    while (take_turn(poster)) {
    }
    return NULL;
}
