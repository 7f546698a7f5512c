/* We accept connections ourselves and hand them to libmicrohttpd. That spreads them over the
 * workers, and it is the one place where a connection can be wrapped on its way in. */
#include "net/http_server.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "net/http_exchange.h"

#define DRAIN_MS          5000
#define RETRY_MS          10
#define SPARE_DESCRIPTORS 256

struct slv_http_server {
    slv_http_shared shared;
    slv_address address;
    struct MHD_Daemon *daemon;
    int listener;
    int stop_event;
    pthread_t acceptor;
    bool accepting;
};

static void accept_one(slv_http_server *server)
{
    struct sockaddr_storage peer;
    socklen_t len = sizeof(peer);
    int fd =
        accept4(server->listener, (struct sockaddr *)&peer, &len, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        /* It owns the socket from here on, and closes it if it has no room. */
        (void)MHD_add_connection(server->daemon, fd, (struct sockaddr *)&peer, len);
    } else if (errno != EAGAIN) {
        slv_sleep_ms(RETRY_MS); /* out of descriptors or memory: the caller waits in the backlog */
    }
}

static void *accept_until_stopped(void *context)
{
    slv_http_server *server = context;
    struct pollfd watched[] = {
        {.fd = server->stop_event, .events = POLLIN},
        {.fd = server->listener, .events = POLLIN},
    };
    while (!watched[0].revents) {
        if (poll(watched, SLV_COUNT(watched), -1) > 0 && watched[1].revents) {
            accept_one(server);
        }
    }
    return NULL;
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

/* The usual soft limit of 1,024 is there for select(), which nothing here calls. */
static void allow_descriptors(rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static slv_status start_workers(slv_http_server *server, slv_error *err)
{
    slv_http_shared *shared = &server->shared;
    unsigned workers = usable_cores();
    /* As many again may come in to be refused in words. Any more are closed on. */
    unsigned sockets = 2 * shared->limits.connections + workers;
    allow_descriptors((rlim_t)sockets + SPARE_DESCRIPTORS);

    struct MHD_OptionItem numbers[] = {
        {MHD_OPTION_CONNECTION_LIMIT, sockets, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, shared->limits.idle_s, NULL},
        {workers > 1 ? MHD_OPTION_THREAD_POOL_SIZE : MHD_OPTION_END, workers, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_ITC, 0, NULL, NULL,
        slv_http_on_request, shared,
        MHD_OPTION_NOTIFY_CONNECTION, slv_http_on_connection, shared,
        MHD_OPTION_UNESCAPE_CALLBACK, slv_http_on_escaped, shared,
        MHD_OPTION_NOTIFY_COMPLETED, slv_http_on_finished, shared,
        MHD_OPTION_ARRAY, numbers,
        MHD_OPTION_END);
    /* clang-format on */
    return server->daemon ? SLV_OK : slv_fail_errno(err, "cannot start the HTTP workers");
}

static slv_status start_accepting(slv_http_server *server, slv_error *err)
{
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
    if (!slv_address_is_loopback(&config->address)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("listen on 127.0.0.1:PORT or on unix:PATH"),
                        "cannot listen on %s: other machines could reach it, and there is no TLS",
                        slv_address_text(&config->address).text);
    }
    SLV_AUTO(slv_http_server_stopp) slv_http_server *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->shared.limits = config->limits;
    made->shared.handler = config->handler;
    made->listener = made->stop_event = -1;
    SLV_TRY(slv_address_listen(&config->address, &made->listener, &made->address, err));
    SLV_TRY(start_workers(made, err));
    SLV_TRY(start_accepting(made, err));
    *server = SLV_TAKE(made);
    return SLV_OK;
}

static void stop_listening(slv_http_server *server)
{
    if (server->accepting) {
        (void)eventfd_write(server->stop_event, 1);
        (void)pthread_join(server->acceptor, NULL);
    }
    if (server->listener >= 0 && server->address.is_unix) {
        (void)unlink(server->address.host);
    }
    slv_fd_close(&server->stop_event);
    slv_fd_close(&server->listener);
}

void slv_http_server_stop(slv_http_server *server)
{
    if (!server) {
        return;
    }
    stop_listening(server);
    int64_t deadline_ms = slv_clock_steady_ms() + DRAIN_MS;
    while (server->shared.requests && slv_clock_steady_ms() < deadline_ms) {
        slv_sleep_ms(RETRY_MS);
    }
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
    free(server);
}

const slv_address *slv_http_server_address(const slv_http_server *server)
{
    return &server->address;
}
