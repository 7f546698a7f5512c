#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "services/signer/rollups/internal.h"

#define DRAIN_NS (SLV_ROLLUPS_DRAIN_MS * SLV_NS_PER_MS)
#define POLL_MS  10

static bool covers(const slv_name *key, const slv_lane *lane)
{
    return !*key->text || strcmp(key->text, lane->row.key.text) == 0;
}

static void hurry(slv_rollup_service *rollups, const slv_name *key, int64_t stamp)
{
    for (slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        if (covers(key, lane) && lane->poster) {
            lane->hurried_stamp = stamp;
            lane->retry_ns = lane->poster->retry_ns = 0;
            pthread_cond_signal(&lane->poster->wake);
        }
    }
}

static const char *hindrance(const slv_lane *lane)
{
    const slv_error *trouble = lane->trouble.status ? &lane->trouble : &lane->poster->trouble;
    return trouble->status ? trouble->message : "their roll-up has not reached a block yet";
}

/* Seals that came after the drain began do not hold it up, or a busy key's would never end. */
static const slv_lane *lane_behind(const slv_rollup_service *rollups, slv_rollups_wait *drain)
{
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        if (!covers(&drain->key, lane)) {
            continue;
        }
        if (slv_lane_first_stamp(lane) <= drain->stamp) {
            return lane;
        }
        drain->block = lane->last_block > drain->block ? lane->last_block : drain->block;
    }
    return NULL;
}

static uint64_t count_lost(const slv_rollup_service *rollups, const slv_name *key)
{
    uint64_t lost = 0;
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        lost += covers(key, lane) ? lane->lost : 0;
    }
    return lost;
}

static bool is_over(const slv_rollup_service *rollups, slv_rollups_wait *drain)
{
    const slv_lane *lane = lane_behind(rollups, drain);
    if (lane && slv_rollups_now(rollups) < drain->stamp + DRAIN_NS) {
        return false;
    }
    drain->lost = count_lost(rollups, &drain->key);
    if (lane) {
        const char *hint =
            lane->stranded
                ? lane->trouble.hint
                : SLV_HINT("the signer goes on trying; drain again once the cause is gone");
        slv_error_set(&drain->outcome, SLV_E_TIMEOUT, hint,
                      "seals of key '%s' still wait (%" PRIu64 "): %s", lane->row.key.text,
                      lane->loose.seals + lane->rolled.seals, hindrance(lane));
    }
    if (lane && drain->lost) {
        slv_error_prefix(&drain->outcome, "seals are lost (%" PRIu64 ")", drain->lost);
    }
    return true;
}

int64_t slv_drains_review(slv_rollup_service *rollups)
{
    slv_rollups_wait *drain = NULL;
    slv_rollups_wait *next = NULL;
    DL_FOREACH_SAFE(rollups->drains, drain, next)
    {
        if (is_over(rollups, drain)) {
            DL_DELETE(rollups->drains, drain);
            drain->done(drain->context);
        }
    }
    return rollups->drains ? rollups->drains->stamp + DRAIN_NS : SLV_NOT_DUE;
}

void slv_rollups_drain(slv_rollup_service *rollups, slv_rollups_wait *wait)
{
    pthread_mutex_lock(&rollups->lock);
    wait->stamp = slv_rollups_now(rollups);
    hurry(rollups, &wait->key, wait->stamp);
    DL_APPEND(rollups->drains, wait);
    pthread_cond_signal(&rollups->wake);
    pthread_mutex_unlock(&rollups->lock);
}

static bool has_seals_to_post(const slv_rollup_service *rollups)
{
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        bool tried_in_vain = lane->stranded && lane->retry_ns;
        if (lane->poster && !tried_in_vain && slv_lane_first_stamp(lane) != SLV_NOT_DUE) {
            return true;
        }
    }
    return false;
}

void slv_drain_at_stop(slv_rollup_service *rollups)
{
    int64_t deadline_ms = slv_clock_steady_ms() + rollups->stop_ms;
    pthread_mutex_lock(&rollups->lock);
    hurry(rollups, &(slv_name){0}, SLV_NOT_DUE);
    while (has_seals_to_post(rollups) && slv_clock_steady_ms() < deadline_ms) {
        pthread_mutex_unlock(&rollups->lock);
        slv_sleep_ms(POLL_MS);
        pthread_mutex_lock(&rollups->lock);
    }
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        uint64_t seals = lane->loose.seals + lane->rolled.seals;
        if (seals) {
            slv_log_warning("seals of key '%s' that stay in the journal until the next start: "
                            "%" PRIu64 " (%s)",
                            lane->row.key.text, seals, hindrance(lane));
        }
    }
    pthread_mutex_unlock(&rollups->lock);
}
