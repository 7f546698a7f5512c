/* Keeping a view fresh. One reading leaves out no block, and serves the view once it has reached
 * the peer. On a long ledger, or after a change of roots, that can take hours. Meanwhile another
 * serves, from a position further on: that of the old roots, or that of a seed. */
#include "client/key_view_parts.h"

#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "client/seed.h"

enum {
    READ_AHEAD_AFTER_MS = 250, /* a restart's few blocks take less */
    SEED_AFTER_MS = 2000,      /* a seed costs the peer a state read for each record, junk too */
    REDIAL_MS = 500,
    SEED_AGAIN_MS = 2000,
};

/* With the lock. Somebody who begins to await the view ends the rest. */
static void rest(slv_key_view *view, int64_t duration_ms)
{
    int64_t began_ns = slv_clock_steady_ns();
    int64_t until_ns = began_ns + duration_ms * SLV_NS_PER_MS;
    while (!view->stopping && view->wanted_ns < began_ns && slv_clock_steady_ns() < until_ns) {
        slv_wait_until(&view->changed, &view->lock, until_ns);
    }
}

static void interrupt(const slv_key_view *view, slv_view_job job)
{
    if (view->threads[job].ledger) {
        slv_gateway_interrupt(view->threads[job].ledger->registry.gateway);
    }
}

/* With the lock. */
static bool is_outdated(const slv_key_view *view, const slv_peer_ledger *ledger)
{
    return ledger->registry.trust != view->roots_from;
}

void slv_key_view_read_again(slv_key_view *view)
{
    view->has_own_position = false;
    view->whole_height = 0;
    view->behind_ns = slv_clock_steady_ns();
    slv_peer_stream_wake(view->threads[SLV_READ_WHOLE].ledger->blocks);
    interrupt(view, SLV_READ_AHEAD);
    interrupt(view, SLV_SEED);
    pthread_cond_broadcast(&view->changed);
}

static slv_status serve(slv_key_view *view, const slv_reading *reading,
                        slv_reading_progress *progress, slv_error *err)
{
    if (progress->stored) {
        slv_stored_keyring_clear(&view->keys);
    }
    if (progress->lost) {
        view->fresh_ns = SLV_NEVER;
    }
    SLV_TRY(slv_key_view_discount(view, reading, progress, err));
    bool reached = progress->reached_ns != SLV_NEVER;
    if (reached && progress->height < view->height) {
        slv_stored_keyring_clear(&view->keys); /* the peer was rolled back */
    }
    if (reached || progress->height > view->height) {
        view->height = progress->height;
    }
    if (view->height > view->keys.seen_height) {
        view->keys.seen_height = view->height;
    }
    if (!reached) {
        return SLV_OK;
    }
    bool other_roots = !slv_view_equal(reading->roots.encoded, view->roots.encoded);
    if (other_roots) {
        SLV_AUTO(slv_roots_clear) slv_roots roots = {0};
        SLV_TRY(slv_roots_shared(slv_key_view_trust(view), reading->roots.encoded, &roots, err));
        slv_stored_keyring_clear(&view->keys);
        const slv_roots old = view->roots;
        view->roots = roots;
        roots = old;
    }
    if (other_roots || progress->reached_ns > view->fresh_ns) {
        if (!view->config.quiet && (view->fresh_ns == SLV_NEVER || other_roots)) {
            slv_log_info("%s: the view of the keys is fresh%s", view->config.trust->channel,
                         slv_key_view_has_all_roots(view)
                             ? ""
                             : ", but for the new roots, whose records are still being read");
        }
        view->fresh_ns = progress->reached_ns;
        pthread_cond_broadcast(&view->changed);
    }
    return SLV_OK;
}

static slv_status fail_unneeded(slv_error *err)
{
    return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "interrupted");
}

static void note_whole(slv_key_view *view)
{
    if (view->failure.status != SLV_OK && view->was_whole && !view->config.quiet) {
        slv_log_info("%s: the view of the keys is fresh again", view->config.trust->channel);
    }
    view->failure = (slv_error){0};
    view->behind_ns = view->reading_ns = SLV_NEVER;
    view->was_whole = view->has_own_position = true;
    interrupt(view, SLV_READ_AHEAD);
    interrupt(view, SLV_SEED);
    pthread_cond_broadcast(&view->changed);
}

static slv_status report_whole(void *context, const slv_reading *reading,
                               const slv_reading_progress *progress, int64_t *wanted_ns,
                               slv_error *err)
{
    slv_key_view *view = context;
    pthread_mutex_lock(&view->lock);
    if (view->stopping || is_outdated(view, reading->ledger)) {
        slv_stored_keyring_clear(&view->keys); /* it may just have stored a revocation */
        pthread_mutex_unlock(&view->lock);
        return fail_unneeded(err);
    }
    slv_reading_progress counted = *progress;
    slv_status status = serve(view, reading, &counted, err);
    view->whole_height = reading->intake.position.next;
    view->peer_height = reading->ledger->height;
    if (status == SLV_OK && counted.reached_ns != SLV_NEVER && view->behind_ns != SLV_NEVER) {
        note_whole(view);
    }
    *wanted_ns = view->wanted_ns;
    pthread_mutex_unlock(&view->lock);
    return status;
}

/* Sets a time that is not set yet. */
static void note_since(slv_key_view *view, int64_t *since_ns)
{
    pthread_mutex_lock(&view->lock);
    *since_ns = *since_ns == SLV_NEVER ? slv_clock_steady_ns() : *since_ns;
    pthread_cond_broadcast(&view->changed);
    pthread_mutex_unlock(&view->lock);
}

static slv_status read_whole(slv_key_view *view, slv_error *err)
{
    SLV_AUTO(slv_reading_clear)
    slv_reading reading = {.ledger = view->threads[SLV_READ_WHOLE].ledger, .store = view->store};
    SLV_TRY(slv_key_view_connect(view, reading.ledger, err));
    note_since(view, &view->behind_ns);
    SLV_TRY(slv_reading_start_whole(&reading, err));
    note_since(view, &view->reading_ns);
    reading.intake.watcher = view->config.watcher;
    const slv_reading_host host = {report_whole, view, view->config.poll_interval_ms,
                                   .logs_junk = !view->config.quiet};
    return slv_reading_run(&reading, &host, err);
}

static void log_failure(const slv_key_view *view, const slv_error *last, const slv_error *why)
{
    if (!view->config.quiet && !view->stopping && strcmp(last->message, why->message) != 0) {
        slv_log_error("%s: %s%s%s", view->config.trust->channel, why->message,
                      *why->hint ? "; " : "", why->hint);
    }
}

static void *keep_reading_whole(void *argument)
{
    slv_key_view *view = argument;
    int64_t pause_ms =
        view->config.poll_interval_ms < REDIAL_MS ? view->config.poll_interval_ms : REDIAL_MS;
    pthread_mutex_lock(&view->lock);
    slv_peer_ledger *ledger = view->threads[SLV_READ_WHOLE].ledger;
    while (!view->stopping) {
        ledger->registry.trust = view->roots_from;
        pthread_mutex_unlock(&view->lock);
        slv_error why = {0};
        why.status = slv_never_ok(read_whole(view, &why));
        pthread_mutex_lock(&view->lock);
        if (is_outdated(view, ledger)) {
            continue;
        }
        log_failure(view, &view->failure, &why);
        /* It may have failed on a block with a revocation, and a gate must not go on without. */
        view->fresh_ns = view->config.follows_orderer ? SLV_NEVER : view->fresh_ns;
        view->failure = why;
        view->failed_ns = slv_clock_steady_ns();
        view->reading_ns = SLV_NEVER;
        pthread_cond_broadcast(&view->changed);
        rest(view, pause_ms);
    }
    pthread_mutex_unlock(&view->lock);
    return NULL;
}

/* Called with the lock, which `work` runs without. The connection is there to be interrupted from
 * before the lock is let go. */
static slv_status with_own_connection(slv_key_view *view, slv_view_job job,
                                      slv_status (*work)(slv_key_view *, slv_peer_ledger *,
                                                         slv_error *),
                                      slv_error *err)
{
    SLV_AUTO(slv_peer_ledger_freep) slv_peer_ledger *ledger = NULL;
    SLV_TRY(slv_peer_ledger_new(view->config.connection, view->roots_from, &ledger, err));
    ledger->is_orderer = view->config.follows_orderer;
    view->threads[job].ledger = ledger;
    pthread_mutex_unlock(&view->lock);
    slv_status status = slv_key_view_connect(view, ledger, err);
    if (status == SLV_OK) {
        status = work(view, ledger, err);
    }
    pthread_mutex_lock(&view->lock);
    view->threads[job].ledger = NULL;
    return status;
}

static slv_status report_ahead(void *context, const slv_reading *reading,
                               const slv_reading_progress *progress, int64_t *wanted_ns,
                               slv_error *err)
{
    slv_key_view *view = context;
    pthread_mutex_lock(&view->lock);
    bool needed =
        !view->stopping && view->behind_ns != SLV_NEVER && !is_outdated(view, reading->ledger);
    slv_reading_progress counted = *progress;
    slv_status status = needed ? serve(view, reading, &counted, err) : fail_unneeded(err);
    *wanted_ns = view->wanted_ns;
    pthread_mutex_unlock(&view->lock);
    return status;
}

static slv_status read_ahead(slv_key_view *view, slv_peer_ledger *ledger, slv_error *err)
{
    pthread_mutex_lock(&view->lock);
    uint64_t after = view->whole_height;
    bool any_roots = !view->has_own_position;
    pthread_mutex_unlock(&view->lock);

    SLV_AUTO(slv_reading_clear) slv_reading reading = {.ledger = ledger, .store = view->store};
    SLV_TRY(slv_reading_start_ahead(&reading, after, any_roots, err));
    reading.intake.watcher = view->config.watcher;
    const slv_reading_host host = {report_ahead, view, view->config.poll_interval_ms, false};
    return slv_reading_run(&reading, &host, err);
}

static int64_t later_by(int64_t since_ns, int64_t delay_ms)
{
    return since_ns == SLV_NEVER ? SLV_FOR_EVER : since_ns + delay_ms * SLV_NS_PER_MS;
}

/* Its failures are the peer's, which the whole reading logs. */
static void *keep_reading_ahead(void *argument)
{
    slv_key_view *view = argument;
    pthread_mutex_lock(&view->lock);
    while (!view->stopping) {
        int64_t due_ns = later_by(view->behind_ns, READ_AHEAD_AFTER_MS);
        if (slv_clock_steady_ns() < due_ns) {
            slv_wait_until(&view->changed, &view->lock, due_ns);
            continue;
        }
        const int64_t behind_ns = view->behind_ns;
        const uint64_t seeds = view->seeds;
        slv_error why;
        bool no_position =
            with_own_connection(view, SLV_READ_AHEAD, read_ahead, &why) == SLV_E_NOT_FOUND;
        int64_t until_ns = no_position ? SLV_FOR_EVER : later_by(slv_clock_steady_ns(), REDIAL_MS);
        while (!view->stopping && view->behind_ns == behind_ns && view->seeds == seeds &&
               slv_clock_steady_ns() < until_ns) {
            slv_wait_until(&view->changed, &view->lock, until_ns);
        }
    }
    pthread_mutex_unlock(&view->lock);
    return NULL;
}

static slv_status seed(slv_key_view *view, slv_peer_ledger *ledger, slv_error *err)
{
    if (!view->config.quiet) {
        slv_log_info("%s: many blocks are left to read, so the registry's state comes first",
                     view->config.trust->channel);
    }
    SLV_AUTO(slv_roots_clear) slv_roots roots = {0};
    SLV_TRY(slv_roots_all(ledger->registry.trust, &roots, err));
    return slv_seed(ledger, &roots, view->store, err);
}

/* A seed saves nothing where it would start no further on than the whole reading is. */
static bool needs_seed(const slv_key_view *view)
{
    bool served = slv_key_view_has_all_roots(view) && view->fresh_ns >= view->behind_ns;
    return !served && !view->config.follows_orderer &&
           view->whole_height + SLV_SEED_OVERLAP_BLOCKS < view->peer_height;
}

static void *keep_seeding(void *argument)
{
    slv_key_view *view = argument;
    int64_t seeded_for_ns = SLV_NEVER;
    slv_error last = {0};
    pthread_mutex_lock(&view->lock);
    while (!view->stopping) {
        int64_t due_ns = later_by(view->reading_ns, SEED_AFTER_MS);
        if (slv_clock_steady_ns() < due_ns) {
            slv_wait_until(&view->changed, &view->lock, due_ns);
            continue;
        }
        const int64_t behind_ns = view->behind_ns;
        if (behind_ns == seeded_for_ns || !needs_seed(view)) {
            slv_wait_until(&view->changed, &view->lock, SLV_FOR_EVER);
            continue;
        }
        slv_error why = {0};
        const slv_trust *roots_from = view->roots_from;
        if (with_own_connection(view, SLV_SEED, seed, &why) == SLV_OK) {
            view->has_own_position |= roots_from == view->roots_from;
            seeded_for_ns = behind_ns;
            view->seeds++;
            interrupt(view, SLV_READ_AHEAD);
            pthread_cond_broadcast(&view->changed);
        } else if (view->behind_ns == behind_ns) {
            log_failure(view, &last, &why);
            last = why;
            rest(view, SEED_AGAIN_MS);
        }
    }
    pthread_mutex_unlock(&view->lock);
    return NULL;
}

slv_status slv_key_view_start_threads(slv_key_view *view, slv_error *err)
{
    static void *(*const jobs[SLV_VIEW_JOBS])(void *) = {
        [SLV_READ_WHOLE] = keep_reading_whole,
        [SLV_READ_AHEAD] = keep_reading_ahead,
        [SLV_SEED] = keep_seeding,
        [SLV_COMPARE_PEERS] = slv_key_view_keep_comparing,
    };
    for (size_t i = 0; i < SLV_VIEW_JOBS; i++) {
        slv_view_thread *thread = &view->threads[i];
        thread->started = pthread_create(&thread->id, NULL, jobs[i], view) == 0;
        if (!thread->started) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
        }
    }
    return SLV_OK;
}

void slv_key_view_stop_threads(slv_key_view *view)
{
    pthread_mutex_lock(&view->lock);
    view->stopping = true;
    for (slv_view_job job = 0; job < SLV_VIEW_JOBS; job++) {
        interrupt(view, job);
    }
    pthread_cond_broadcast(&view->changed);
    pthread_mutex_unlock(&view->lock);
    for (size_t i = 0; i < SLV_VIEW_JOBS; i++) {
        if (view->threads[i].started) {
            pthread_join(view->threads[i].id, NULL);
        }
    }
}
