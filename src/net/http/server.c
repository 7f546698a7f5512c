#include "net/http/server.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread_pool.h"
#include "net/descriptors.h"
#include "net/http/internal.h"

#define RETRY_MS          10
#define SPARE_DESCRIPTORS 128
/* A pipe, the daemon's epoll, and the loop's own. */
#define WORKER_DESCRIPTORS 8

struct slv_http_server {
    slv_http_shared shared;
    slv_address address;
    const slv_tls *tls;
    slv_http_worker *workers;
    unsigned worker_count;
    int listener;
    int stop_event;
    pthread_t acceptor;
    bool accepting;
};

static slv_http_worker *least_loaded(const slv_http_server *server)
{
    slv_http_worker *least = server->workers;
    for (unsigned i = 1; i < server->worker_count; i++) {
        least = server->workers[i].load < least->load ? &server->workers[i] : least;
    }
    return least;
}

/* Beyond the limit, as many again may come in to be refused in words. Any more are closed on. */
static void dispatch(slv_http_server *server, int fd)
{
    slv_http_shared *shared = &server->shared;
    slv_http_accepted accepted = {.over_limit = shared->connections >= shared->limits.connections};
    if (accepted.over_limit && shared->over_limit >= shared->limits.connections) {
        shared->counts[SLV_HTTP_OVERLOADED]++;
        (void)close(fd);
        return;
    }
    if (slv_transport_init(&accepted.transport, fd, server->tls, NULL, NULL) != SLV_OK) {
        slv_transport_clear(&accepted.transport);
        return;
    }
    atomic_fetch_add(accepted.over_limit ? &shared->over_limit : &shared->connections, 1);
    slv_http_worker_assign(least_loaded(server), accepted);
}

static void accept_waiting(slv_http_server *server)
{
    for (int taken = 0; taken < SOMAXCONN; taken++) {
        int fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno != EAGAIN) {
                slv_sleep_ms(RETRY_MS); /* out of descriptors or memory: callers wait in line */
            }
            return;
        }
        dispatch(server, fd);
    }
}

/* The last round takes those whom the kernel has already told that they are connected. */
static void *accept_until_stopped(void *context)
{
    slv_http_server *server = context;
    struct pollfd watched[] = {
        {.fd = server->stop_event, .events = POLLIN},
        {.fd = server->listener, .events = POLLIN},
    };
    while (!watched[0].revents) {
        (void)poll(watched, SLV_COUNT(watched), -1);
        accept_waiting(server);
    }
    return NULL;
}

static void allow_descriptors(const slv_http_server *server, size_t workers)
{
    const size_t each = server->tls ? 3 : 1; /* the bridge's pair */
    const size_t connections = server->shared.limits.connections;
    slv_allow_descriptors(2 * each * connections + workers * WORKER_DESCRIPTORS + SPARE_DESCRIPTORS,
                          connections);
}

static slv_status start(slv_http_server *server, const slv_http_server_config *config,
                        slv_error *err)
{
    if (!server->tls && !config->nothing_secret && !slv_address_is_loopback(&config->address)) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("pass --tls-cert and --tls-key, or listen on 127.0.0.1:PORT"),
                        "cannot listen on %s without TLS: other machines could reach it",
                        slv_address_text(&config->address).text);
    }
    SLV_TRY(slv_address_listen(&config->address, &server->listener, &server->address, err));

    unsigned count = SLV_OR(config->workers, (unsigned)slv_core_count());
    allow_descriptors(server, count);
    server->workers = calloc(count, sizeof(*server->workers));
    if (!server->workers) {
        return slv_fail_memory(err);
    }
    while (server->worker_count < count) {
        slv_http_worker *worker = &server->workers[server->worker_count++];
        SLV_TRY_IN(slv_http_worker_start(worker, &server->shared, err), err, "HTTP worker");
    }

    server->stop_event = eventfd(0, EFD_CLOEXEC);
    if (server->stop_event >= 0) {
        errno = pthread_create(&server->acceptor, NULL, accept_until_stopped, server);
        server->accepting = errno == 0;
    }
    return server->accepting ? SLV_OK : slv_fail_errno(err, "cannot start accepting connections");
}

slv_status slv_http_server_start(const slv_http_server_config *config, slv_http_server **server,
                                 slv_error *err)
{
    *server = malloc(sizeof(**server));
    if (!*server) {
        return slv_fail_memory(err);
    }
    **server = (slv_http_server){
        .shared = {.limits = config->limits, .handler = config->handler},
        .tls = config->tls,
        .listener = -1,
        .stop_event = -1,
    };
    slv_status status = start(*server, config, err);
    if (status != SLV_OK) {
        slv_http_server_stop(SLV_TAKE(*server));
    }
    return status;
}

void slv_http_server_drain(slv_http_server *server)
{
    server->shared.draining = true;
}

void slv_http_server_stop(slv_http_server *server)
{
    if (!server) {
        return;
    }
    slv_http_server_drain(server);
    if (server->listener >= 0 && server->address.is_unix) {
        (void)unlink(server->address.host);
    }
    if (server->accepting) {
        (void)eventfd_write(server->stop_event, 1);
        (void)pthread_join(server->acceptor, NULL);
    }
    slv_fd_close(&server->stop_event);
    slv_fd_close(&server->listener);
    for (unsigned i = 0; i < server->worker_count; i++) {
        slv_http_worker_finish(&server->workers[i]);
    }
    for (unsigned i = 0; i < server->worker_count; i++) {
        slv_http_worker_clear(&server->workers[i]);
    }
    free(server->workers);
    free(server);
}

const slv_address *slv_http_server_address(const slv_http_server *server)
{
    return &server->address;
}

slv_http_stats slv_http_server_stats(slv_http_server *server)
{
    slv_http_stats stats = {server->worker_count, .connections = server->shared.connections};
    for (size_t i = 0; i < SLV_HTTP_EVENT_COUNT; i++) {
        stats.counts[i] = server->shared.counts[i];
    }
    return stats;
}
