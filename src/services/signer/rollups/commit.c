/* Group commit: the digests that come while the disk takes one commit all go into the next. */
#include "base/clock.h"
#include "base/log.h"
#include "services/signer/rollups/internal.h"

/* After a failed commit, seals are inline for this long without another try. */
#define RETRY_NS (1000 * SLV_NS_PER_MS)

/* A commit takes as much CPU time as a seal or two, whatever its size. With a fast disk the groups
 * would be tiny, so while callers overlap, a group is given time to form. A lone caller never
 * waits.
 */
#define GATHER_MS 3

void slv_rollups_add_digest(slv_rollup_service *rollups, slv_rollups_wait *wait)
{
    pthread_mutex_lock(&rollups->lock);
    int64_t now_ns = slv_rollups_now(rollups);
    rollups->last_stamp = now_ns > rollups->last_stamp ? now_ns : rollups->last_stamp + 1;
    wait->stamp = rollups->last_stamp;
    wait->lane->arriving++;
    wait->lane->poster->backlog++;
    bool first = !rollups->unwritten;
    DL_APPEND(rollups->unwritten, wait);
    pthread_mutex_unlock(&rollups->lock);
    if (first) {
        pthread_cond_signal(&rollups->wake);
    }
}

static slv_status add_all(slv_rollup_service *rollups, const slv_rollups_wait *group,
                          slv_error *err)
{
    for (const slv_rollups_wait *wait = group; wait; wait = wait->next) {
        const slv_lane *lane = wait->lane;
        uint8_t tag[SLV_ROW_TAG_BYTES];
        slv_journal_digest digest = {wait->stamp, SLV_VIEW_OF(wait->digest), SLV_VIEW_OF(tag)};
        SLV_TRY(slv_lane_tag(rollups, lane, digest.digest, tag, err));
        SLV_TRY(lane->stored ? SLV_OK : slv_journal_add_lane(&rollups->journal, &lane->row, err));
        SLV_TRY(slv_journal_add_digest(&rollups->journal, lane->row.id, digest, err));
    }
    return SLV_OK;
}

static slv_status store(slv_rollup_service *rollups, const slv_rollups_wait *group, slv_error *err)
{
    slv_database *database = rollups->journal.database;
    SLV_TRY(slv_database_begin(database, err));
    return slv_database_end(database, add_all(rollups, group, err), err);
}

static void count_stored(const slv_rollup_service *rollups, const slv_rollups_wait *wait)
{
    slv_lane *lane = wait->lane;
    lane->stored = true;
    if (!lane->loose.seals++) {
        lane->loose.first_stamp = wait->stamp;
    }
    if (lane->loose.seals == 1 || lane->loose.seals == rollups->batching.count) {
        pthread_cond_signal(&lane->poster->wake);
    }
}

static void count_failed(slv_rollup_service *rollups, slv_rollups_wait *wait, const slv_error *why)
{
    wait->outcome = *why;
    wait->lane->poster->backlog--;
    slv_rollups_fall_back(rollups, SLV_FALLBACK_JOURNAL_UNAVAILABLE, &wait->lane->row.key);
}

static void note_health(slv_rollup_service *rollups, const slv_error *failure)
{
    if (failure && !rollups->journal_retry_ns) {
        slv_log_error("cannot write the journal: %s", failure->message);
    } else if (!failure && rollups->journal_retry_ns) {
        slv_log_info("the journal can be written again");
    }
    rollups->journal_retry_ns = failure ? slv_rollups_now(rollups) + RETRY_NS : 0;
}

/* Gives whether other callers came with the first, or meanwhile. */
static bool commit(slv_rollup_service *rollups, slv_rollups_wait *group)
{
    slv_error why = {0};
    pthread_mutex_lock(&rollups->disk);
    bool stored = store(rollups, group, &why) == SLV_OK;
    pthread_mutex_lock(&rollups->lock);
    bool crowded = group->next || rollups->unwritten;
    note_health(rollups, stored ? NULL : &why);
    for (slv_rollups_wait *wait = group; wait; wait = wait->next) {
        wait->lane->arriving--;
        if (stored) {
            count_stored(rollups, wait);
        } else {
            count_failed(rollups, wait, &why);
        }
    }
    pthread_mutex_unlock(&rollups->lock);
    pthread_mutex_unlock(&rollups->disk);
    while (group) {
        slv_rollups_wait *wait = group;
        group = wait->next;
        wait->done(wait->context);
    }
    return crowded;
}

/* It also keeps the drains' deadlines, as it is the one thread that never waits for a peer. */
static slv_rollups_wait *next_group(slv_rollup_service *rollups)
{
    pthread_mutex_lock(&rollups->lock);
    int64_t deadline_ns = slv_drains_review(rollups);
    while (!rollups->unwritten && !rollups->stopping) {
        slv_rollups_sleep(rollups, &rollups->wake, deadline_ns);
        deadline_ns = slv_drains_review(rollups);
    }
    slv_rollups_wait *group = SLV_TAKE(rollups->unwritten);
    pthread_mutex_unlock(&rollups->lock);
    return group;
}

void *slv_committer_run(void *rollups)
{
    for (slv_rollups_wait *group; (group = next_group(rollups));) {
        if (commit(rollups, group)) {
            slv_sleep_ms(GATHER_MS);
        }
    }
    return NULL;
}
