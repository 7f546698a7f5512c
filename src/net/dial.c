#include "net/dial.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/file.h"
#include "net/tunnel.h"

#define HEAD_START_MS 250 /* of an address over the next: RFC 8305, 5 */

/* getaddrinfo blocks and cannot be cancelled, so it gets a thread that shares no memory with the
 * dial, and answers through a socket. */
typedef struct lookup {
    slv_address address;
    int fd;
} lookup;

typedef struct lookup_answer {
    slv_endpoints endpoints;
    slv_error failure; /* why there are none; later, why the last one failed */
} lookup_answer;

/* A socket, and the wait for it. */
typedef struct attempt {
    slv_dial *dial;
    int fd;
    struct event *ready;
} attempt;

struct slv_dial {
    slv_loop *loop;
    slv_dial_done *done;
    void *user;
    slv_tunnel tunnel;
    attempt line; /* first to the lookup, and last to a proxy */
    lookup_answer answer;
    attempt attempts[SLV_ENDPOINTS_MAX];
    size_t started;
    size_t failed;
    struct event *next_turn;
};

static void *look_up(void *owned)
{
    lookup *job = owned;
    lookup_answer answer = {0};
    answer.failure.status = slv_address_resolve(&job->address, &answer.endpoints, &answer.failure);
    (void)send(job->fd, &answer, sizeof answer, 0); /* fails if the dial has given up */
    slv_fd_close(&job->fd);
    free(job);
    return NULL;
}

static slv_status start_lookup(slv_dial *dial, const slv_address *address, slv_error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0) {
        return slv_fail_errno(err, "cannot open a socket");
    }
    dial->line.fd = pair[0];
    lookup *job = malloc(sizeof *job);
    if (job) {
        *job = (lookup){*address, pair[1]};
    }
    pthread_t thread;
    if (!job || pthread_create(&thread, NULL, look_up, job) != 0) {
        free(job);
        slv_fd_close(&pair[1]);
        return slv_fail(err, SLV_E_MEMORY, SLV_NO_HINT, "cannot start a thread");
    }
    (void)pthread_detach(thread);
    return SLV_OK;
}

static bool wait_for(attempt *on, short what, event_callback_fn then)
{
    on->ready = event_new(slv_loop_base(on->dial->loop), on->fd, what, then, on);
    return on->ready && event_add(on->ready, NULL) == 0;
}

/* The caller owns the socket. */
static int take_socket(attempt *from)
{
    int fd = from->fd;
    slv_event_free(SLV_TAKE(from->ready));
    from->fd = -1;
    return fd;
}

static void drop_socket(attempt *from)
{
    int fd = take_socket(from);
    slv_fd_close(&fd);
}

static void end_race(slv_dial *dial)
{
    slv_event_free(SLV_TAKE(dial->next_turn));
    for (size_t i = 0; i < dial->started; i++) {
        drop_socket(&dial->attempts[i]);
    }
}

static void note_failure(slv_dial *dial, int code)
{
    char buffer[128];
    slv_error_set(&dial->answer.failure, SLV_E_UNAVAILABLE,
                  SLV_HINT("check the address, and that the service is running"), "%s",
                  strerror_r(code, buffer, sizeof buffer));
}

void slv_dial_name_proxy(const slv_dial *dial, slv_error *why)
{
    slv_https_proxy_blame(&dial->tunnel.proxy, why);
}

static void give_up(slv_dial *dial)
{
    slv_error failure = dial->answer.failure; /* `done` may free the dial */
    slv_dial_name_proxy(dial, &failure);
    end_race(dial);
    drop_socket(&dial->line);
    dial->done(-1, &failure, dial->user);
}

static void on_proxy_answer(evutil_socket_t fd, short what, void *user)
{
    (void)what;
    slv_dial *dial = ((attempt *)user)->dial;
    for (bool open = false; !open;) {
        uint8_t byte = 0;
        ssize_t count = recv(fd, &byte, 1, 0);
        if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
            return;
        }
        if (count <= 0) {
            note_failure(dial, count == 0 ? ECONNRESET : errno);
        }
        if (count <= 0 ||
            slv_tunnel_take(&dial->tunnel, byte, &open, &dial->answer.failure) != SLV_OK) {
            give_up(dial);
            return;
        }
    }
    dial->done(take_socket(&dial->line), NULL, dial->user);
}

/* The empty buffer of a new socket takes the request whole. */
static void ask_proxy(slv_dial *dial, int fd)
{
    const slv_writer *request = &dial->tunnel.request;
    dial->line.fd = fd;
    errno = EMSGSIZE;
    if (send(fd, request->data, request->len, 0) != (ssize_t)request->len ||
        !wait_for(&dial->line, EV_READ | EV_PERSIST, on_proxy_answer)) {
        note_failure(dial, errno);
        give_up(dial);
    }
}

static void on_connected(evutil_socket_t fd, short what, void *user);

static void lose(attempt *loser, int code)
{
    note_failure(loser->dial, code);
    drop_socket(loser);
    loser->dial->failed++;
}

static void try_next(slv_dial *dial)
{
    while (dial->started < dial->answer.endpoints.count) {
        const struct slv_endpoint *to = &dial->answer.endpoints.at[dial->started];
        attempt *next = &dial->attempts[dial->started++];
        int fd = socket(to->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        *next = (attempt){dial, .fd = fd};
        bool started =
            fd >= 0 && (connect(fd, (const struct sockaddr *)&to->socket, to->len) == 0 ||
                        errno == EINPROGRESS);
        if (started && wait_for(next, EV_WRITE, on_connected)) {
            slv_timer_start(dial->next_turn, HEAD_START_MS);
            return;
        }
        lose(next, errno);
    }
    if (dial->failed == dial->started) {
        give_up(dial);
    }
}

static void on_next_turn(evutil_socket_t fd, short what, void *dial)
{
    (void)fd, (void)what;
    try_next(dial);
}

static void on_connected(evutil_socket_t fd, short what, void *user)
{
    (void)what;
    attempt *self = user;
    slv_dial *dial = self->dial;
    int code = 0;
    socklen_t len = sizeof code;
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &len) != 0 || code != 0) {
        lose(self, code ? code : errno);
        try_next(dial);
        return;
    }
    int winner = take_socket(self);
    end_race(dial);
    if (dial->tunnel.needed) {
        ask_proxy(dial, winner);
    } else {
        dial->done(winner, NULL, dial->user);
    }
}

static void on_looked_up(evutil_socket_t fd, short what, void *user)
{
    (void)what;
    slv_dial *dial = ((attempt *)user)->dial;
    if (recv(fd, &dial->answer, sizeof dial->answer, 0) != sizeof dial->answer) {
        note_failure(dial, EIO);
    }
    drop_socket(&dial->line);
    try_next(dial);
}

slv_status slv_dial_new(slv_loop *loop, const slv_address *address, slv_dial_done *done, void *user,
                        slv_dial **dial, slv_error *err)
{
    SLV_AUTO(slv_dial_freep) slv_dial *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_dial){.loop = loop, .done = done, .user = user, .line = {made, .fd = -1}};
    SLV_TRY(slv_tunnel_plan(address, &made->tunnel, err));
    SLV_TRY(start_lookup(made, made->tunnel.needed ? &made->tunnel.proxy.address : address, err));
    made->next_turn = evtimer_new(slv_loop_base(loop), on_next_turn, made);
    if (!made->next_turn || !wait_for(&made->line, EV_READ, on_looked_up)) {
        return slv_fail_memory(err);
    }
    *dial = SLV_TAKE(made);
    return SLV_OK;
}

void slv_dial_free(slv_dial *dial)
{
    if (dial) {
        end_race(dial);
        drop_socket(&dial->line);
        slv_tunnel_clear(&dial->tunnel);
        free(dial);
    }
}
