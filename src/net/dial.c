#include "net/dial.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/file.h"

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

struct slv_dial {
    slv_loop *loop;
    slv_dial_done *done;
    void *user;
    int fd; /* first to the lookup, then to the endpoint being tried */
    struct event *ready;
    lookup_answer answer;
    size_t tried;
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
    dial->fd = pair[0];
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

static bool wait_for(slv_dial *dial, short what, event_callback_fn then)
{
    dial->ready = event_new(slv_loop_base(dial->loop), dial->fd, what, then, dial);
    return dial->ready && event_add(dial->ready, NULL) == 0;
}

static void drop_socket(slv_dial *dial)
{
    slv_event_free(SLV_TAKE(dial->ready));
    slv_fd_close(&dial->fd);
}

static void note_failure(slv_dial *dial, int code)
{
    char buffer[128];
    slv_error_set(&dial->answer.failure, SLV_E_UNAVAILABLE,
                  SLV_HINT("check the address, and that the service is running"), "%s",
                  strerror_r(code, buffer, sizeof buffer));
}

static void on_connected(evutil_socket_t fd, short what, void *user);

static void try_next(slv_dial *dial)
{
    while (dial->tried < dial->answer.endpoints.count) {
        const struct slv_endpoint *to = &dial->answer.endpoints.at[dial->tried++];
        drop_socket(dial);
        dial->fd = socket(to->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        bool started = dial->fd >= 0 &&
                       (connect(dial->fd, (const struct sockaddr *)&to->socket, to->len) == 0 ||
                        errno == EINPROGRESS);
        if (started && wait_for(dial, EV_WRITE, on_connected)) {
            return;
        }
        note_failure(dial, errno);
    }
    slv_error failure = dial->answer.failure; /* `done` may free the dial */
    dial->done(-1, &failure, dial->user);
}

static void on_connected(evutil_socket_t fd, short what, void *user)
{
    (void)what;
    slv_dial *dial = user;
    int code = 0;
    socklen_t len = sizeof code;
    if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &len) != 0 || code != 0) {
        note_failure(dial, code ? code : errno);
        try_next(dial);
        return;
    }
    dial->fd = -1;
    dial->done(fd, NULL, dial->user);
}

static void on_looked_up(evutil_socket_t fd, short what, void *user)
{
    (void)what;
    slv_dial *dial = user;
    if (recv(fd, &dial->answer, sizeof dial->answer, 0) != sizeof dial->answer) {
        note_failure(dial, EIO);
    }
    try_next(dial);
}

slv_status slv_dial_new(slv_loop *loop, const slv_address *address, slv_dial_done *done, void *user,
                        slv_dial **dial, slv_error *err)
{
    SLV_AUTO(slv_dial_freep) slv_dial *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_dial){.loop = loop, .done = done, .user = user, .fd = -1};
    SLV_TRY(start_lookup(made, address, err));
    if (!wait_for(made, EV_READ, on_looked_up)) {
        return slv_fail_memory(err);
    }
    *dial = SLV_TAKE(made);
    return SLV_OK;
}

void slv_dial_free(slv_dial *dial)
{
    if (dial) {
        drop_socket(dial);
        free(dial);
    }
}
