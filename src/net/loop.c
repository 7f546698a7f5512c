#include "net/loop.h"

#include <event2/thread.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static const int stop_signals[] = {SIGTERM, SIGINT};

struct slv_loop {
    struct event_base *base;
    struct event *stop; /* an event, so that a stop that comes before the run is not lost */
    struct event *signals[SLV_COUNT(stop_signals)];
    bool stopped;
};

static bool process_ready;

static void prepare_process(void)
{
    process_ready = evthread_use_pthreads() == 0 && signal(SIGPIPE, SIG_IGN) != SIG_ERR;
}

static void on_stop(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_loop *loop = user;
    loop->stopped = true;
    (void)event_base_loopbreak(loop->base);
}

slv_status slv_loop_new(slv_loop **loop, slv_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, prepare_process);
    SLV_AUTO(slv_loop_freep) slv_loop *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->base = process_ready ? event_base_new() : NULL;
    made->stop = made->base ? event_new(made->base, -1, 0, on_stop, made) : NULL;
    if (!made->stop) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot make an event loop");
    }
    *loop = SLV_TAKE(made);
    return SLV_OK;
}

void slv_loop_free(slv_loop *loop)
{
    if (!loop) {
        return;
    }
    for (size_t i = 0; i < SLV_COUNT(loop->signals); i++) {
        slv_event_free(loop->signals[i]);
    }
    slv_event_free(loop->stop);
    if (loop->base) {
        event_base_free(loop->base);
    }
    free(loop);
}

struct event_base *slv_loop_base(const slv_loop *loop)
{
    return loop->base;
}

slv_status slv_loop_stop_on_signals(slv_loop *loop, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(stop_signals); i++) {
        if (!loop->signals[i]) {
            loop->signals[i] = evsignal_new(loop->base, stop_signals[i], on_stop, loop);
        }
        if (!loop->signals[i] || event_add(loop->signals[i], NULL) != 0) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot watch for signals");
        }
    }
    return SLV_OK;
}

static slv_status run(slv_loop *loop, const bool *done, slv_error *err)
{
    while (!*done && !loop->stopped) {
        if (event_base_loop(loop->base, EVLOOP_ONCE | EVLOOP_NO_EXIT_ON_EMPTY) < 0) {
            return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "the event loop failed");
        }
    }
    return SLV_OK;
}

slv_status slv_loop_run(slv_loop *loop, slv_error *err)
{
    SLV_TRY(run(loop, &loop->stopped, err));
    loop->stopped = false;
    return SLV_OK;
}

slv_status slv_loop_run_until(slv_loop *loop, const bool *done, slv_error *err)
{
    SLV_TRY(run(loop, done, err));
    if (!*done) {
        loop->stopped = false;
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "interrupted");
    }
    return SLV_OK;
}

static void on_time_up(evutil_socket_t fd, short what, void *loop)
{
    (void)fd, (void)what;
    slv_loop_stop(loop);
}

slv_status slv_loop_run_for(slv_loop *loop, int64_t duration_ms, slv_error *err)
{
    struct event *timer = evtimer_new(slv_loop_base(loop), on_time_up, loop);
    if (!timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(timer, duration_ms);
    slv_status status = slv_loop_run(loop, err);
    slv_event_free(timer);
    return status;
}

void slv_loop_poll(slv_loop *loop)
{
    (void)event_base_loop(loop->base, EVLOOP_NONBLOCK);
}

void slv_loop_stop(slv_loop *loop)
{
    slv_event_raise(loop->stop);
}

void slv_timer_start(struct event *timer, int64_t after_ms)
{
    struct timeval after = {.tv_sec = after_ms / 1000, .tv_usec = after_ms % 1000 * 1000};
    (void)evtimer_add(timer, &after);
}

void slv_event_raise(struct event *event)
{
    event_active(event, EV_READ, 0);
}

void slv_event_free(struct event *event)
{
    if (event) {
        event_free(event);
    }
}
