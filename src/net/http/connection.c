/* One connection of the HTTP server: its TLS, its deadlines and its end. */
#include <stdlib.h>
#include <unistd.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "net/http/internal.h"

#define FIRST_LINE_MS 10000
#define CLOSING_MS    5000
/* While the server stops, a client that is at work has this long to send its next request, and is
 * then told to close. Closing on it sooner would cross with that request and lose it. */
#define IDLE_AT_STOP_MS 250

static void release_slot(slv_http_worker *worker, bool over_limit)
{
    atomic_fetch_sub(over_limit ? &worker->shared->over_limit : &worker->shared->connections, 1);
    worker->load--;
}

void slv_http_accepted_drop(slv_http_worker *worker, slv_http_accepted *accepted)
{
    slv_transport_clear(&accepted->transport);
    release_slot(worker, accepted->over_limit);
}

void slv_http_connection_free(slv_http_connection *connection)
{
    slv_http_worker *worker = connection->worker;
    DL_DELETE(worker->connections, connection);
    release_slot(worker, connection->over_limit);
    slv_event_free(connection->hang_up);
    slv_tls_bridge_free(connection->bridge);
    free(connection);
    if (worker->finish_by_ms && !worker->connections) {
        slv_loop_stop(worker->loop);
    }
}

void slv_http_connection_enter(slv_http_connection *connection, slv_http_phase phase)
{
    if (connection->phase != SLV_HTTP_EXPIRED || phase == SLV_HTTP_FLUSHING) {
        connection->phase = phase;
        connection->since_ms = slv_clock_steady_ms();
    }
}

/* libmicrohttpd 0.9.75 waits for edges, and takes a short read to mean that the socket is empty.
 * When a client's last bytes and its hang-up arrive together, it therefore never reads the end.
 * This makes a new edge and loses no byte. It is repeated, as more short reads may follow. */
static void signal_end_of_input(const slv_http_connection *connection)
{
    (void)shutdown(connection->fd, SHUT_RD);
}

static void on_hang_up(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    slv_http_connection *connection = context;
    connection->hung_up = true;
    signal_end_of_input(connection);
}

static void on_bridge_done(void *context, const slv_error *failure)
{
    slv_http_connection *connection = context;
    if (failure) {
        connection->worker->shared->counts[SLV_HTTP_TLS_FAILED]++;
        slv_log_info("dropped a client: %s", failure->message);
    }
    connection->bridging = false;
    if (connection->phase == SLV_HTTP_FLUSHING) {
        slv_http_connection_free(connection);
    }
}

/* Takes over `transport`, even if it fails. */
static slv_status connect_plain_end(slv_http_connection *connection, slv_transport transport,
                                    slv_error *err)
{
    slv_loop *loop = connection->worker->loop;
    connection->fd = transport.fd;
    if (transport.tls) {
        SLV_TRY(slv_tls_bridge_new(loop, transport, on_bridge_done, connection, &connection->bridge,
                                   &connection->fd, err));
        connection->bridging = true;
    }
    connection->hang_up =
        event_new(slv_loop_base(loop), connection->fd, EV_CLOSED, on_hang_up, connection);
    if (!connection->hang_up) {
        (void)close(connection->fd);
        return slv_fail_memory(err);
    }
    return SLV_OK;
}

void slv_http_connection_open(slv_http_worker *worker, slv_http_accepted accepted)
{
    slv_http_connection *connection = malloc(sizeof(*connection));
    if (!connection) {
        slv_http_accepted_drop(worker, &accepted);
        return;
    }
    *connection = (slv_http_connection){worker, .over_limit = accepted.over_limit,
                                        .since_ms = slv_clock_steady_ms()};
    DL_APPEND(worker->connections, connection);
    worker->adding = connection;
    slv_error err;
    if (connect_plain_end(connection, accepted.transport, &err) == SLV_OK) {
        /* It owns the socket from here on, also when it fails. It has no use for the address. */
        struct sockaddr_storage nobody = {.ss_family = AF_UNIX};
        (void)MHD_add_connection(worker->daemon, connection->fd, (struct sockaddr *)&nobody,
                                 sizeof(nobody));
    } else {
        slv_log_warning("dropped a client: %s", err.message);
    }
    if (worker->adding) {
        slv_http_connection_free(SLV_TAKE(worker->adding));
    }
}

void slv_http_on_connection(void *worker, struct MHD_Connection *mhd, void **connection,
                            enum MHD_ConnectionNotificationCode event)
{
    (void)mhd;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        slv_http_connection *added = SLV_TAKE(((slv_http_worker *)worker)->adding);
        (void)event_add(added->hang_up, NULL); /* without it, the deadline still holds */
        *connection = added;
        return;
    }
    slv_http_connection *closed = *connection;
    slv_event_free(SLV_TAKE(closed->hang_up));
    slv_http_connection_enter(closed, SLV_HTTP_FLUSHING);
    if (!closed->bridging) {
        slv_http_connection_free(closed);
    }
}

slv_http_connection *slv_http_connection_of(struct MHD_Connection *mhd)
{
    return MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static int64_t time_limit_ms(const slv_http_connection *connection)
{
    const slv_http_limits *limits = &connection->worker->shared->limits;
    int64_t idle_ms = connection->worker->finish_by_ms ? IDLE_AT_STOP_MS : limits->idle_ms;
    switch (connection->phase) {
    case SLV_HTTP_NEW:
        return idle_ms < FIRST_LINE_MS ? idle_ms : FIRST_LINE_MS;
    case SLV_HTTP_BUSY:
        return connection->over_limit ? CLOSING_MS : limits->request_ms;
    case SLV_HTTP_IDLE:
        return idle_ms;
    default:
        return CLOSING_MS;
    }
}

void slv_http_connection_check(slv_http_connection *connection, int64_t now_ms)
{
    bool overdue = now_ms - connection->since_ms >= time_limit_ms(connection);
    if (connection->phase == SLV_HTTP_FLUSHING) {
        if (overdue) {
            slv_http_connection_free(connection);
        }
    } else if (overdue || connection->phase == SLV_HTTP_EXPIRED) {
        if (connection->phase == SLV_HTTP_NEW || connection->phase == SLV_HTTP_BUSY) {
            connection->worker->shared->counts[SLV_HTTP_TIMED_OUT]++;
        }
        slv_http_connection_enter(connection, SLV_HTTP_EXPIRED);
        (void)shutdown(connection->fd, SHUT_RDWR);
    } else if (connection->hung_up) {
        signal_end_of_input(connection);
    }
}
