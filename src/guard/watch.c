#include "guard/watch.h"

#include <stdlib.h>
#include <time.h>

#include "base/log.h"
#include "client/trust_file.h"
#include "guard/sync.h"

struct slv_watch {
    slv_trust trust;
    slv_connection connection;
    slv_channel_view view;
    slv_sync sync;
    bool running;
    pthread_t thread;
    pthread_mutex_t lock; /* of `stopping` */
    pthread_cond_t wake;
    bool stopping;
};

/* False once the watch is being stopped. */
static bool rest(slv_watch *watch, int64_t duration_ms)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t ns = until.tv_nsec + duration_ms % 1000 * 1000000;
    until.tv_sec += duration_ms / 1000 + ns / 1000000000;
    until.tv_nsec = ns % 1000000000;
    pthread_mutex_lock(&watch->lock);
    while (!watch->stopping &&
           pthread_cond_clockwait(&watch->wake, &watch->lock, CLOCK_MONOTONIC, &until) == 0) {
    }
    bool go_on = !watch->stopping;
    pthread_mutex_unlock(&watch->lock);
    return go_on;
}

/* Logs each change of fortune once, however often it is met. */
static void *keep_fresh(void *argument)
{
    slv_watch *watch = argument;
    slv_status last = SLV_E_INTERNAL;
    do {
        slv_error err;
        slv_status status = slv_sync_poll(&watch->sync, &err);
        if (!rest(watch, 0)) {
            break;
        }
        if (status != last && status == SLV_OK) {
            slv_log_info("%s: the view of the registry is fresh", watch->trust.channel);
        } else if (status != last) {
            slv_log_error("%s: %s%s%s", watch->trust.channel, err.message, *err.hint ? "; " : "",
                          err.hint);
        }
        last = status;
    } while (rest(watch, watch->sync.interval_ms));
    return NULL;
}

/* One profile serves all of a peer's channels, so the trust file names the channel. A Gateway would
 * fall back on the peers of other organisations, which could leave a revocation out. */
static slv_status open_registry(slv_watch *watch, const char *profile, slv_error *err)
{
    slv_registry_client *registry = &watch->sync.registry;
    SLV_TRY(slv_connection_read_profile(profile, &watch->connection, err));
    watch->connection.channel = watch->trust.channel;
    *registry =
        (slv_registry_client){.trust = &watch->trust, .only_msp_id = watch->connection.msp_id};
    return slv_gateway_open(&watch->connection, &registry->gateway, err);
}

slv_status slv_watch_new(const slv_guard_config *config, const slv_guard_channel *channel,
                         slv_watch **watch, slv_error *err)
{
    SLV_AUTO(slv_watch_freep) slv_watch *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_watch){.sync.interval_ms = config->poll_interval_ms,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .wake = PTHREAD_COND_INITIALIZER};
    SLV_TRY(slv_trust_file_read(channel->trust, &made->trust, err));
    SLV_TRY(open_registry(made, channel->profile, err));
    SLV_TRY(slv_channel_view_init(&made->view, &made->trust, err));
    *watch = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_watch_start(slv_watch *watch, slv_database *state, slv_error *err)
{
    SLV_TRY(slv_intake_start(&watch->sync.intake, &watch->view, state, err));
    watch->running = pthread_create(&watch->thread, NULL, keep_fresh, watch) == 0;
    return watch->running ? SLV_OK
                          : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
}

void slv_watch_free(slv_watch *watch)
{
    if (!watch) {
        return;
    }
    if (watch->running) {
        pthread_mutex_lock(&watch->lock);
        watch->stopping = true;
        pthread_cond_signal(&watch->wake);
        pthread_mutex_unlock(&watch->lock);
        slv_gateway_interrupt(watch->sync.registry.gateway);
        pthread_join(watch->thread, NULL);
    }
    slv_sync_clear(&watch->sync);
    slv_gateway_free(watch->sync.registry.gateway);
    slv_channel_view_clear(&watch->view);
    slv_connection_clear(&watch->connection);
    slv_trust_clear(&watch->trust);
    free(watch);
}

slv_channel_view *slv_watch_view(slv_watch *watch)
{
    return &watch->view;
}
