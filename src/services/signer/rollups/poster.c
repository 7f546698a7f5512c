/* A transaction takes seconds to reach a block, so each carries all the roll-ups that are ready,
 * of any key. One whose outcome is unknown is sent again: a second copy changes nothing. */
#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "evidence/formats/registry.h"
#include "services/signer/rollups/internal.h"

#define PUT_RECORDS_MAX 256

/* A roll-up in a transaction, and the row of the journal that it stands for. */
typedef struct carried_rollup {
    slv_lane *lane;
    int64_t stamp;
    uint64_t seals;
    size_t len;
    uint8_t signer_id[SLV_KEY_ID_BYTES];
} carried_rollup;

/* The roll-ups that one transaction is to carry. Set `capacity`, and zero the rest. */
typedef struct put_call {
    size_t capacity;
    size_t count;
    carried_rollup carried[PUT_RECORDS_MAX];
    slv_writer records; /* end to end */
} put_call;

#define PUT_BYTES SLV_MIB /* a put takes no further record once it has this much */

static void put_clear(put_call *put)
{
    slv_writer_clear(&put->records);
}

static bool put_has_room(const put_call *put)
{
    return put->count < put->capacity && put->records.len < PUT_BYTES;
}

typedef struct first_rollup {
    bool found;
    carried_rollup carried;
    slv_writer record;
    slv_writer tag;
} first_rollup;

static void first_rollup_clear(first_rollup *first)
{
    slv_writer_clear(&first->record);
    slv_writer_clear(&first->tag);
}

static bool copy_first(void *context, slv_journal_rollup rollup)
{
    first_rollup *first = context;
    first->found = true;
    first->carried = (carried_rollup){.stamp = rollup.stamp, .seals = rollup.seals};
    slv_write(&first->record, rollup.record);
    slv_write(&first->tag, rollup.tag);
    return false;
}

static slv_status discard(slv_lane *lane, const carried_rollup *carried, slv_error *err)
{
    slv_rollup_service *rollups = lane->poster->rollups;
    SLV_TRY(slv_journal_lose_rollup(&rollups->journal, lane->row.id, carried->stamp, carried->seals,
                                    err));
    pthread_mutex_lock(&rollups->lock);
    lane->rolled.seals -= carried->seals;
    slv_lane_count_loss(lane, carried->seals);
    pthread_mutex_unlock(&rollups->lock);
    return SLV_OK;
}

static slv_status pack(put_call *put, slv_lane *lane, const slv_prover *prover,
                       const first_rollup *stored, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    bool intact = false;
    SLV_TRY(slv_writer_check(&stored->record, err));
    SLV_TRY(slv_writer_check(&stored->tag, err));
    SLV_TRY(slv_prover_adopt(prover, lane, slv_writer_view(&stored->record),
                             slv_writer_view(&stored->tag), &record, &intact, err));
    if (!intact) {
        return discard(lane, &stored->carried, err);
    }
    carried_rollup *carried = &put->carried[put->count++];
    *carried = stored->carried;
    carried->lane = lane;
    carried->len = record.len;
    memcpy(carried->signer_id, slv_key_id(prover->lease.key).data, sizeof carried->signer_id);
    slv_write(&put->records, slv_writer_view(&record));
    return SLV_OK;
}

/* One at a time, so that the journal is free for new seals while a record is checked or signed. */
static slv_status pack_stored(put_call *put, slv_lane *lane, const slv_prover *prover,
                              slv_error *err)
{
    slv_journal *journal = &lane->poster->rollups->journal;
    size_t before = put->count;
    for (int64_t stamp = lane->rolled.first_stamp; lane->rolled.seals && put_has_room(put);) {
        SLV_AUTO(first_rollup_clear) first_rollup next = {0};
        SLV_TRY(slv_journal_each_rollup(journal, lane->row.id, stamp, copy_first, &next, err));
        if (!next.found && put->count == before) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "another program has taken roll-ups out of the journal");
        }
        if (!next.found) {
            break;
        }
        SLV_TRY(pack(put, lane, prover, &next, err));
        stamp = next.carried.stamp + 1;
    }
    return SLV_OK;
}

/* Makes the lane's roll-ups that are due, and adds as many as fit unless `put` is NULL.
 * SLV_E_DENIED as for slv_prover_find. */
static slv_status put_load(put_call *put, slv_lane *lane, slv_error *err)
{
    SLV_AUTO(slv_prover_clear) slv_prover prover = {0};
    SLV_TRY(slv_prover_find(lane, &prover, err));
    SLV_TRY(slv_lane_cut(lane, &prover, err));
    return put ? pack_stored(put, lane, &prover, err) : SLV_OK;
}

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
    slv_rollup_service *rollups = poster->rollups;
    size_t count = 0;
    pthread_mutex_lock(&rollups->lock);
    while (!count && !rollups->stopping) {
        int64_t now_ns = slv_rollups_now(rollups);
        int64_t next_ns = SLV_NOT_DUE;
        for (slv_lane *lane = poster->lanes; lane && count < capacity; lane = lane->next) {
            int64_t due_ns = due_time(poster, lane);
            due_ns = due_ns > poster->retry_ns ? due_ns : poster->retry_ns;
            next_ns = due_ns < next_ns ? due_ns : next_ns;
            if (due_ns <= now_ns) {
                due[count++] = lane;
            }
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
static void serve(slv_poster *poster, slv_lane *lane, put_call *p)
{
    slv_rollup_service *rollups = poster->rollups;
    slv_error why = {0};
    slv_status status = put_load(p, lane, &why);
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
static slv_status send_put(slv_poster *poster, const put_call *p, slv_outcome *outcome,
                           slv_error *err)
{
    SLV_TRY(slv_writer_check(&p->records, err));
    slv_view records[PUT_RECORDS_MAX];
    slv_reader in = slv_reader_of(slv_writer_view(&p->records));
    for (size_t i = 0; i < p->count; i++) {
        SLV_TRY(slv_read_view(&in, p->carried[i].len, &records[i], err));
    }
    slv_request request = {poster->registry.trust->registry, SLV_REGISTRY_PUT, records,
                           .arg_count = p->count};
    slv_status status = slv_gateway_invoke(poster->registry.gateway, &request, outcome, err);
    /* A gate takes a record only once, and behind gates that copy counts, valid or not. */
    if (status != SLV_OK && slv_gateway_refused_as_old(err)) {
        outcome->block = slv_key_view_read_status(poster->view).height;
        return slv_trust_is_gated(slv_key_view_trust(poster->view), outcome->block) ? SLV_OK
                                                                                    : status;
    }
    SLV_TRY(status);
    bool seen = slv_key_view_read_status(poster->view).height > outcome->block;
    return seen ? SLV_OK : slv_key_view_await(poster->view, VIEW_WAIT_MS, err);
}

static bool note_stamp(void *stamp, slv_journal_rollup rollup)
{
    *(int64_t *)stamp = rollup.stamp;
    return false;
}

/* If the journal cannot forget them, a later run posts them again. This one goes by the count. */
static void settle(slv_poster *poster, const carried_rollup *carried, size_t count, uint64_t block)
{
    slv_rollup_service *rollups = poster->rollups;
    slv_lane *lane = carried->lane;
    int64_t last_stamp = carried[count - 1].stamp;
    int64_t next_stamp = last_stamp + 1;
    slv_error why;
    if (slv_journal_each_rollup(&rollups->journal, lane->row.id, next_stamp, note_stamp,
                                &next_stamp, &why) != SLV_OK ||
        slv_journal_forget_rollups(&rollups->journal, lane->row.id, last_stamp, &why) != SLV_OK) {
        slv_log_warning("the journal keeps roll-ups that have landed: %s", why.message);
    }
    uint64_t seals = 0;
    for (size_t i = 0; i < count; i++) {
        seals += carried[i].seals;
    }
    slv_log_info("rolled up: key=%s seals=%" PRIu64 " channel=%s block=%" PRIu64,
                 lane->row.key.text, seals, poster->registry.trust->channel, block);
    pthread_mutex_lock(&rollups->lock);
    lane->rolled = (slv_seal_count){lane->rolled.seals - seals, next_stamp};
    lane->last_block = block;
    poster->backlog -= seals;
    rollups->stats.posted += count;
    pthread_mutex_unlock(&rollups->lock);
}

/* If a revocation overtook them they prove nothing, and stay in the journal for a successor. */
static bool came_in_time(const carried_rollup *carried, uint64_t block)
{
    slv_error why;
    bool late = false;
    const char *key = carried->lane->row.key.text;
    if (slv_prover_was_late(carried->lane, SLV_VIEW_OF(carried->signer_id), block, &late, &why) !=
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
    slv_rollup_service *rollups = poster->rollups;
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

static void post(slv_poster *poster, const put_call *p)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_error why = {0};
    bool landed = send_put(poster, p, &outcome, &why) == SLV_OK;
    for (size_t first = 0, end = 1; landed && first < p->count; end++) {
        if (end == p->count || p->carried[end].lane != p->carried[first].lane) {
            if (came_in_time(&p->carried[first], outcome.block)) {
                settle(poster, &p->carried[first], end - first, outcome.block);
            }
            first = end;
        }
    }
    note_outcome(poster, landed ? NULL : &why);
}

/* After a failure the lanes take turns with one record each, in case a record was the cause. */
static bool take_turn(slv_poster *poster)
{
    SLV_AUTO(put_clear) put_call p = {.capacity = poster->failures ? 1 : PUT_RECORDS_MAX};
    slv_lane *due[PUT_RECORDS_MAX];
    size_t count = await_lanes(poster, due, p.capacity);
    slv_error why = {0};
    bool may_post = count && catch_up(poster, &why) == SLV_OK;
    for (size_t i = 0; i < count && put_has_room(&p); i++) {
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
