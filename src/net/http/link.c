/* One connection of the HTTP server: its TLS, its deadlines and its end. */
#include <stdlib.h>
#include <unistd.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "net/http/internal.h"

#define GREETING_MS 10000
#define PARTING_MS  5000
/* While the server stops, a client that is at work has this long to send its next request, and is
 * then told to close. Closing on it sooner would cross with that request and lose it. */
#define LAST_CALL_MS 250

static void give_place_back(slv_http_worker *worker, bool surplus)
{
    atomic_fetch_sub(surplus ? &worker->shared->surplus : &worker->shared->connections, 1);
    worker->load--;
}

void slv_http_arrival_drop(slv_http_worker *worker, slv_http_arrival *arrival)
{
    slv_transport_clear(&arrival->transport);
    give_place_back(worker, arrival->surplus);
}

void slv_http_link_free(slv_http_link *link)
{
    slv_http_worker *worker = link->worker;
    DL_DELETE(worker->links, link);
    give_place_back(worker, link->surplus);
    slv_event_free(link->hang_up);
    slv_tls_bridge_free(link->bridge);
    free(link);
    if (worker->finish_by_ms && !worker->links) {
        slv_loop_stop(worker->loop);
    }
}

void slv_http_link_enter(slv_http_link *link, slv_http_phase phase)
{
    if (link->phase != SLV_HTTP_EXPIRED || phase == SLV_HTTP_FLUSHING) {
        link->phase = phase;
        link->since_ms = slv_clock_steady_ms();
    }
}

/* libmicrohttpd 0.9.75 waits for edges, and takes a short read to mean that the socket is empty.
 * When a client's last bytes and its hang-up arrive together, it therefore never reads the end.
 * This makes a new edge and loses no byte. It is repeated, as more short reads may follow. */
static void point_out_hang_up(const slv_http_link *link)
{
    (void)shutdown(link->fd, SHUT_RD);
}

static void on_hang_up(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    slv_http_link *link = context;
    link->hung_up = true;
    point_out_hang_up(link);
}

static void on_bridge_done(void *context, const slv_error *failure)
{
    slv_http_link *link = context;
    if (failure) {
        link->worker->shared->counts[SLV_HTTP_TLS_FAILED]++;
        slv_log_info("dropped a client: %s", failure->message);
    }
    link->bridging = false;
    if (link->phase == SLV_HTTP_FLUSHING) {
        slv_http_link_free(link);
    }
}

/* Takes over `transport`, even if it fails. */
static slv_status connect_plain_end(slv_http_link *link, slv_transport transport, slv_error *err)
{
    slv_loop *loop = link->worker->loop;
    link->fd = transport.fd;
    if (transport.tls) {
        SLV_TRY(slv_tls_bridge_new(loop, transport, on_bridge_done, link, &link->bridge, &link->fd,
                                   err));
        link->bridging = true;
    }
    link->hang_up = event_new(slv_loop_base(loop), link->fd, EV_CLOSED, on_hang_up, link);
    if (!link->hang_up) {
        (void)close(link->fd);
        return slv_fail_memory(err);
    }
    return SLV_OK;
}

void slv_http_link_open(slv_http_worker *worker, slv_http_arrival arrival)
{
    slv_http_link *link = malloc(sizeof(*link));
    if (!link) {
        slv_http_arrival_drop(worker, &arrival);
        return;
    }
    *link = (slv_http_link){worker, .surplus = arrival.surplus, .since_ms = slv_clock_steady_ms()};
    DL_APPEND(worker->links, link);
    worker->joining = link;
    slv_error err;
    if (connect_plain_end(link, arrival.transport, &err) == SLV_OK) {
        /* It owns the socket from here on, also when it fails. It has no use for the address. */
        struct sockaddr_storage nobody = {.ss_family = AF_UNIX};
        (void)MHD_add_connection(worker->daemon, link->fd, (struct sockaddr *)&nobody,
                                 sizeof(nobody));
    } else {
        slv_log_warning("dropped a client: %s", err.message);
    }
    if (worker->joining) {
        slv_http_link_free(SLV_TAKE(worker->joining));
    }
}

void slv_http_on_connection(void *worker, struct MHD_Connection *connection, void **link,
                            enum MHD_ConnectionNotificationCode event)
{
    (void)connection;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        slv_http_link *joined = SLV_TAKE(((slv_http_worker *)worker)->joining);
        (void)event_add(joined->hang_up, NULL); /* without it, the deadline still holds */
        *link = joined;
        return;
    }
    slv_http_link *closed = *link;
    slv_event_free(SLV_TAKE(closed->hang_up));
    slv_http_link_enter(closed, SLV_HTTP_FLUSHING);
    if (!closed->bridging) {
        slv_http_link_free(closed);
    }
}

slv_http_link *slv_http_link_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static int64_t allowance_ms(const slv_http_link *link)
{
    const slv_http_limits *limits = &link->worker->shared->limits;
    int64_t idle_ms = link->worker->finish_by_ms ? LAST_CALL_MS : limits->idle_ms;
    switch (link->phase) {
    case SLV_HTTP_GREETING:
        return idle_ms < GREETING_MS ? idle_ms : GREETING_MS;
    case SLV_HTTP_BUSY:
        return link->surplus ? PARTING_MS : limits->request_ms;
    case SLV_HTTP_IDLE:
        return idle_ms;
    default:
        return PARTING_MS;
    }
}

void slv_http_link_check(slv_http_link *link, int64_t now_ms)
{
    bool overdue = now_ms - link->since_ms >= allowance_ms(link);
    if (link->phase == SLV_HTTP_FLUSHING) {
        if (overdue) {
            slv_http_link_free(link);
        }
    } else if (overdue || link->phase == SLV_HTTP_EXPIRED) {
        link->worker->shared->counts[SLV_HTTP_TIMED_OUT] += link->phase <= SLV_HTTP_BUSY;
        slv_http_link_enter(link, SLV_HTTP_EXPIRED);
        (void)shutdown(link->fd, SHUT_RDWR);
    } else if (link->hung_up) {
        point_out_hang_up(link);
    }
}
