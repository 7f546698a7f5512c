/* One thread of the HTTP server. libmicrohttpd runs inside our loop rather than on threads of its
 * own, so that a connection's TLS, deadlines and requests share one thread and need no lock. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "net/http/internal.h"

#define TICK_MS 100

/* One turn for each connection that is ready. Those with more to do wait for the loop's next. */
static void on_work(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    slv_http_worker *worker = context;
    (void)MHD_run(worker->daemon);
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (MHD_get_timeout(worker->daemon, &wait_ms) == MHD_YES) {
        slv_timer_start(worker->more_work, (int64_t)wait_ms);
    }
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    slv_http_worker *worker = context;
    on_work(fd, what, worker); /* a request that waited behind a long one is not late */
    int64_t now_ms = slv_clock_steady_ms();
    slv_http_connection *connection = NULL;
    slv_http_connection *next = NULL;
    DL_FOREACH_SAFE(worker->connections, connection, next)
    {
        slv_http_connection_check(connection, now_ms);
    }
    if (worker->finish_by_ms && now_ms >= worker->finish_by_ms && !worker->deferred) {
        slv_loop_stop(worker->loop);
    } else if (worker->connections) {
        slv_timer_start(worker->tick, TICK_MS);
    }
}

static void on_resume(evutil_socket_t fd, short what, void *context)
{
    slv_http_worker *worker = context;
    pthread_mutex_lock(&worker->woken_lock);
    const slv_http_deferral *woken = SLV_TAKE(worker->woken);
    pthread_mutex_unlock(&worker->woken_lock);
    for (; woken; woken = woken->next) {
        MHD_resume_connection(woken->connection);
        worker->deferred--;
    }
    on_work(fd, what, worker);
}

/* The event is raised under the lock, as the worker may end once it has taken the list. */
static void wake(slv_http_deferral *deferral)
{
    slv_http_worker *worker = deferral->worker;
    pthread_mutex_lock(&worker->woken_lock);
    if (!worker->woken) {
        slv_event_raise(worker->resume);
    }
    DL_APPEND(worker->woken, deferral);
    pthread_mutex_unlock(&worker->woken_lock);
}

void slv_http_worker_defer(slv_http_worker *worker, struct MHD_Connection *mhd,
                           slv_http_deferral *deferral)
{
    MHD_suspend_connection(mhd);
    worker->deferred++;
    deferral->wake = wake;
    deferral->worker = worker;
    deferral->connection = mhd;
    deferral->begin(deferral);
}

static void on_inbox(evutil_socket_t fd, short what, void *context)
{
    slv_http_worker *worker = context;
    slv_http_accepted accepted;
    ssize_t len;
    while ((len = read(fd, &accepted, sizeof(accepted))) == sizeof(accepted)) {
        slv_http_connection_open(worker, accepted);
    }
    if (len == 0) {
        (void)event_del(worker->inbox_ready);
        worker->finish_by_ms = slv_clock_steady_ms() + SLV_HTTP_DRAIN_MS;
        if (!worker->connections) {
            slv_loop_stop(worker->loop);
        }
    }
    if (!evtimer_pending(worker->tick, NULL)) {
        slv_timer_start(worker->tick, TICK_MS);
    }
    on_work(fd, what, worker);
}

static void *run(void *context)
{
    slv_http_worker *worker = context;
    slv_error err;
    if (slv_loop_run(worker->loop, &err) != SLV_OK) {
        slv_log_error("an HTTP worker stopped: %s", err.message);
    }
    return NULL;
}

/* The server counts connections and each keeps its own time, so the daemon does neither. */
static slv_status start_daemon(slv_http_worker *worker, slv_error *err)
{
    /* clang-format off */
    worker->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        slv_http_on_request, worker->shared,
        MHD_OPTION_NOTIFY_CONNECTION, slv_http_on_connection, worker,
        MHD_OPTION_URI_LOG_CALLBACK, slv_http_on_request_line, NULL,
        MHD_OPTION_UNESCAPE_CALLBACK, slv_http_on_escaped, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, slv_http_on_finished, NULL,
        MHD_OPTION_CONNECTION_LIMIT, UINT_MAX,
        MHD_OPTION_END);
    /* clang-format on */
    return worker->daemon ? SLV_OK : slv_fail_errno(err, "libmicrohttpd did not start");
}

static slv_status add_events(slv_http_worker *worker, slv_error *err)
{
    struct event_base *base = slv_loop_base(worker->loop);
    int daemon_fd = MHD_get_daemon_info(worker->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    worker->inbox_ready = event_new(base, worker->inbox[0], EV_READ | EV_PERSIST, on_inbox, worker);
    worker->work = event_new(base, daemon_fd, EV_READ | EV_PERSIST, on_work, worker);
    worker->more_work = evtimer_new(base, on_work, worker);
    worker->tick = evtimer_new(base, on_tick, worker);
    worker->resume = event_new(base, -1, 0, on_resume, worker);
    bool added = worker->inbox_ready && worker->resume && worker->work && worker->more_work &&
                 worker->tick && event_add(worker->inbox_ready, NULL) == 0 &&
                 event_add(worker->work, NULL) == 0;
    return added ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_http_worker_start(slv_http_worker *worker, slv_http_shared *shared, slv_error *err)
{
    *worker = (slv_http_worker){shared, .inbox = {-1, -1}, .woken_lock = PTHREAD_MUTEX_INITIALIZER};
    if (pipe2(worker->inbox, O_NONBLOCK | O_CLOEXEC) != 0) {
        return slv_fail_errno(err, "cannot make a pipe");
    }
    SLV_TRY(slv_loop_new(&worker->loop, err));
    SLV_TRY(start_daemon(worker, err));
    SLV_TRY(add_events(worker, err));
    errno = pthread_create(&worker->thread, NULL, run, worker);
    worker->running = errno == 0;
    return worker->running ? SLV_OK : slv_fail_errno(err, "cannot start a thread");
}

void slv_http_worker_assign(slv_http_worker *worker, slv_http_accepted accepted)
{
    worker->load++;
    if (write(worker->inbox[1], &accepted, sizeof(accepted)) != sizeof(accepted)) {
        slv_http_accepted_drop(worker, &accepted);
    }
}

void slv_http_worker_finish(slv_http_worker *worker)
{
    slv_fd_close(&worker->inbox[1]);
}

void slv_http_worker_clear(slv_http_worker *worker)
{
    if (worker->running) {
        (void)pthread_join(worker->thread, NULL);
    }
    slv_event_free(worker->inbox_ready);
    slv_event_free(worker->work);
    slv_event_free(worker->more_work);
    slv_event_free(worker->tick);
    slv_event_free(worker->resume);
    pthread_mutex_destroy(&worker->woken_lock);
    if (worker->daemon) {
        MHD_stop_daemon(worker->daemon);
    }
    slv_http_connection *connection = NULL;
    slv_http_connection *next = NULL;
    DL_FOREACH_SAFE(worker->connections, connection, next)
    {
        slv_http_connection_free(connection);
    }
    slv_loop_free(worker->loop);
    slv_fd_close(&worker->inbox[0]);
}
