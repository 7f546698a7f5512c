/* A transaction takes seconds to reach a block, so each carries all the roll-ups that are ready,
 * of any key. One whose outcome is unknown is sent again: a second copy changes nothing. */
#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "evidence/registry.h"
#include "signer/rollups/internal.h"

#define PUT_RECORDS_MAX 256
#define PUT_BYTES       SLV_MIB /* a put takes no further record once it has this much */
#define FIRST_RETRY_NS  (250 * SLV_NS_PER_MS)
#define DOUBLINGS_MAX   5 /* to 8 s */
#define LAST_RETRY_NS   (FIRST_RETRY_NS << DOUBLINGS_MAX)

typedef struct parcel {
    slv_lane *lane;
    int64_t stamp;
    uint64_t seals;
    size_t len;
} parcel;

typedef struct put {
    size_t capacity;
    size_t count;
    parcel parcels[PUT_RECORDS_MAX];
    slv_writer records;
    slv_lane *lane; /* that is being read */
} put;

static void put_clear(put *p)
{
    slv_writer_clear(&p->records);
}

static bool has_room(const put *p)
{
    return p->count < p->capacity && p->records.len < PUT_BYTES;
}

static bool pack(void *context, slv_journal_rollup rollup)
{
    put *p = context;
    p->parcels[p->count++] = (parcel){p->lane, rollup.stamp, rollup.seals, rollup.record.len};
    slv_write(&p->records, rollup.record);
    return has_room(p);
}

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

static slv_status load(slv_rollups *rollups, slv_lane *lane, put *p, slv_error *err)
{
    SLV_TRY(slv_lane_prepare(rollups, lane, err));
    if (!lane->rolled.seals) {
        return SLV_OK;
    }
    size_t before = p->count;
    p->lane = lane;
    SLV_TRY(slv_journal_each_rollup(&rollups->journal, lane->row.id, lane->rolled.first_stamp, pack,
                                    p, err));
    return p->count > before ? SLV_OK
                             : slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                                        "another program has taken roll-ups out of the journal");
}

/* A lane in trouble is set aside for a while, and the others go on. */
static void serve(slv_poster *poster, slv_lane *lane, put *p)
{
    slv_rollups *rollups = poster->rollups;
    slv_error why = {0};
    bool failed = load(rollups, lane, p, &why) != SLV_OK;
    pthread_mutex_lock(&rollups->lock);
    if (failed && !lane->trouble.status) {
        slv_log_error("cannot roll up the seals of key '%s': %s", lane->row.key.text, why.message);
    }
    lane->trouble = failed ? why : (slv_error){0};
    lane->retry_ns = failed ? slv_rollups_now(rollups) + LAST_RETRY_NS : 0;
    rollups->stats.failures += failed;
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

static slv_status send_put(slv_poster *poster, const put *p, slv_outcome *outcome, slv_error *err)
{
    SLV_TRY(slv_writer_check(&p->records, err));
    slv_view records[PUT_RECORDS_MAX];
    slv_reader in = slv_reader_of(slv_writer_view(&p->records));
    for (size_t i = 0; i < p->count; i++) {
        SLV_TRY(slv_read_view(&in, p->parcels[i].len, &records[i], err));
    }
    SLV_TRY(check_channel(poster, err));
    slv_request request = {poster->registry.trust->registry, SLV_REGISTRY_PUT, records,
                           .arg_count = p->count};
    return slv_gateway_invoke(poster->registry.gateway, &request, outcome, err);
}

static bool note_stamp(void *stamp, slv_journal_rollup rollup)
{
    *(int64_t *)stamp = rollup.stamp;
    return false;
}

/* If the journal cannot forget them, a later run posts them again. This one goes by the tally. */
static void settle(slv_poster *poster, const parcel *parcels, size_t count, uint64_t block)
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

static void post(slv_poster *poster, const put *p)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_error why = {0};
    bool landed = send_put(poster, p, &outcome, &why) == SLV_OK;
    for (size_t first = 0, end = 1; landed && first < p->count; end++) {
        if (end == p->count || p->parcels[end].lane != p->parcels[first].lane) {
            settle(poster, &p->parcels[first], end - first, outcome.block);
            first = end;
        }
    }
    note_outcome(poster, landed ? NULL : &why);
}

/* After a failure the lanes take turns with one record each, in case a record was the cause. */
static bool take_turn(slv_poster *poster)
{
    SLV_AUTO(put_clear) put p = {.capacity = poster->failures ? 1 : PUT_RECORDS_MAX};
    slv_lane *due[PUT_RECORDS_MAX];
    size_t count = await_lanes(poster, due, p.capacity);
    for (size_t i = 0; i < count && has_room(&p); i++) {
        serve(poster, due[i], &p);
    }
    if (p.count) {
        post(poster, &p);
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
