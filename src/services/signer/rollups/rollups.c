#include <stdlib.h>

#include "base/clock.h"
#include "services/signer/rollups/internal.h"

int64_t slv_rollups_now(const slv_rollup_service *rollups)
{
    return slv_clock_steady_ns() + rollups->epoch_ns;
}

void slv_rollups_sleep(slv_rollup_service *rollups, pthread_cond_t *wake, int64_t until_ns)
{
    slv_wait_until(wake, &rollups->lock,
                   until_ns == SLV_NOT_DUE ? INT64_MAX : until_ns - rollups->epoch_ns);
}

static slv_status add_poster(slv_rollup_service *rollups, const slv_trust *trust,
                             slv_connection connection, slv_error *err)
{
    for (size_t i = 0; i < rollups->poster_count; i++) {
        if (strcmp(rollups->posters[i].registry.trust->channel, trust->channel) == 0) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("give one --rollup-trust for each channel"),
                            "two trust files are for the channel %s", trust->channel);
        }
    }
    slv_poster *poster = &rollups->posters[rollups->poster_count++];
    *poster = (slv_poster){rollups, .registry.trust = trust, .wake = PTHREAD_COND_INITIALIZER};
    poster->view = slv_ledgers_view(rollups->keys.ledgers, SLV_VIEW_OF(trust->genesis));
    if (!poster->view) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "the signer does not follow channel %s",
                        trust->channel);
    }
    connection.channel = trust->channel;
    return slv_gateway_open(&connection, &poster->registry.gateway, err);
}

static slv_status start_threads(slv_rollup_service *rollups, slv_error *err)
{
    bool started = pthread_create(&rollups->committer, NULL, slv_committer_run, rollups) == 0;
    rollups->committing = started;
    for (size_t i = 0; started && i < rollups->poster_count; i++) {
        slv_poster *poster = &rollups->posters[i];
        started = pthread_create(&poster->thread, NULL, slv_poster_run, poster) == 0;
        poster->running = started;
    }
    return started ? SLV_OK : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
}

static slv_status set_up(slv_rollup_service *rollups, const slv_rollups_config *config,
                         slv_error *err)
{
    rollups->posters = calloc(config->trust_count, sizeof(*rollups->posters));
    if (!rollups->posters) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < config->trust_count; i++) {
        SLV_TRY(add_poster(rollups, &config->trusts[i], *config->connection, err));
    }
    const char *path = config->journal;
    SLV_TRY_IN(slv_journal_open(path, &rollups->journal, err), err, "the journal %s", path);
    SLV_TRY_IN(slv_lanes_recover(rollups, err), err, "the journal %s", path);
    SLV_TRY_IN(slv_lanes_upgrade(rollups, path, err), err, "the journal %s", path);
    int64_t now_ns = slv_clock_unix_ns();
    now_ns = now_ns > rollups->last_stamp ? now_ns : rollups->last_stamp;
    rollups->epoch_ns = now_ns - slv_clock_steady_ns();
    return start_threads(rollups, err);
}

static void stop_threads(slv_rollup_service *rollups)
{
    pthread_mutex_lock(&rollups->lock);
    rollups->stopping = true;
    pthread_cond_signal(&rollups->wake);
    for (size_t i = 0; i < rollups->poster_count; i++) {
        pthread_cond_signal(&rollups->posters[i].wake);
    }
    pthread_mutex_unlock(&rollups->lock);
    for (size_t i = 0; i < rollups->poster_count; i++) {
        if (rollups->posters[i].running) {
            slv_gateway_interrupt(rollups->posters[i].registry.gateway);
            pthread_join(rollups->posters[i].thread, NULL);
        }
    }
    if (rollups->committing) {
        pthread_join(rollups->committer, NULL);
    }
}

static void release(slv_rollup_service *rollups)
{
    stop_threads(rollups);
    for (size_t i = 0; i < rollups->poster_count; i++) {
        slv_gateway_free(rollups->posters[i].registry.gateway);
        pthread_cond_destroy(&rollups->posters[i].wake);
    }
    free(rollups->posters);
    slv_lanes_free(rollups);
    slv_journal_close(&rollups->journal);
    pthread_cond_destroy(&rollups->wake);
    pthread_mutex_destroy(&rollups->lock);
    pthread_mutex_destroy(&rollups->disk);
    free(rollups);
}
SLV_DEFINE_AUTO(slv_rollup_service, release)

slv_status slv_rollups_start(const slv_rollups_config *config, slv_rollups_keys keys,
                             slv_rollup_service **rollups, slv_error *err)
{
    SLV_AUTO(releasep) slv_rollup_service *made = malloc(sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_rollup_service){
        .keys = keys,
        .journal.lock = -1,
        .batching = {SLV_OR(config->count, SLV_ROLLUPS_COUNT),
                     SLV_OR(config->interval_ms, SLV_ROLLUPS_INTERVAL_MS) * SLV_NS_PER_MS},
        .backlog_max = SLV_OR(config->backlog, SLV_ROLLUPS_BACKLOG),
        .stop_ms = SLV_OR(config->stop_ms, SLV_ROLLUPS_STOP_MS),
        .disk = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .wake = PTHREAD_COND_INITIALIZER,
    };
    SLV_TRY(set_up(made, config, err));
    *rollups = SLV_TAKE(made);
    return SLV_OK;
}

void slv_rollups_stop(slv_rollup_service *rollups)
{
    if (rollups) {
        slv_drain_at_stop(rollups);
        release(rollups);
    }
}

slv_rollups_stats slv_rollups_count(slv_rollup_service *rollups)
{
    pthread_mutex_lock(&rollups->lock);
    slv_rollups_stats stats = rollups->stats;
    int64_t now_ns = slv_rollups_now(rollups);
    for (const slv_lane *lane = rollups->lanes; lane; lane = lane->hh.next) {
        int64_t age_s = (now_ns - slv_lane_first_stamp(lane)) / SLV_NS_PER_S;
        stats.backlog_age_s = age_s > stats.backlog_age_s ? age_s : stats.backlog_age_s;
        stats.backlog_seals += lane->loose.seals + lane->rolled.seals;
        stats.stranded_seals += lane->stranded ? lane->loose.seals + lane->rolled.seals : 0;
        stats.abandoned_seals += lane->lost;
    }
    pthread_mutex_unlock(&rollups->lock);
    return stats;
}
