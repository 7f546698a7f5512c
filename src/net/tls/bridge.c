#include "net/tls/bridge.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/secret.h"

typedef struct bridge_end {
    slv_transport transport;
    struct event *readable;
    struct event *writable;
} bridge_end;

/* One direction. */
typedef struct flow {
    bridge_end *from;
    bridge_end *to;
    slv_view unsent; /* in `buffer` */
    bool ended;
    uint8_t buffer[SSL3_RT_MAX_PLAIN_LENGTH];
} flow;

struct slv_tls_bridge {
    bridge_end secure;
    bridge_end plain;
    flow inward;
    flow outward;
    slv_tls_bridge_done *on_done;
    void *context;
};

/* Moves bytes until a side would block, or has stopped; that side goes to `at`. The plain end is
 * served by this same thread, so its buffer fills or empties and no client can keep us here. */
static slv_io relay(flow *f, bridge_end **at, slv_error *err)
{
    slv_io outcome = SLV_IO_MOVED;
    while (outcome == SLV_IO_MOVED) {
        size_t moved = 0;
        if (f->unsent.len) {
            *at = f->to;
            outcome = slv_transport_write(&f->to->transport, f->unsent, &moved, err);
            f->unsent = slv_view_skip(f->unsent, moved);
        } else {
            *at = f->from;
            outcome =
                slv_transport_read(&f->from->transport, f->buffer, sizeof(f->buffer), &moved, err);
            f->unsent = SLV_VIEW(f->buffer, moved);
        }
    }
    return outcome;
}

/* False once the TLS side is of no more use. */
static bool advance(flow *f, slv_error *err)
{
    if (f->ended) {
        return true;
    }
    bridge_end *at = NULL;
    slv_io outcome = relay(f, &at, err);
    if (outcome == SLV_IO_NEEDS_READ || outcome == SLV_IO_NEEDS_WRITE) {
        return event_add(outcome == SLV_IO_NEEDS_READ ? at->readable : at->writable, NULL) == 0;
    }
    f->ended = true;
    if (at == f->from && outcome == SLV_IO_HUNG_UP) {
        /* Only that direction closes: a client may stop sending and still wait for its answer. */
        SSL *tls = f->to->transport.tls;
        if (tls && SSL_is_init_finished(tls)) {
            (void)SSL_shutdown(tls);
            ERR_clear_error();
        }
        (void)shutdown(f->to->transport.fd, SHUT_WR);
        return true;
    }
    return !at->transport.tls && outcome == SLV_IO_HUNG_UP;
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    (void)what;
    slv_tls_bridge *bridge = context;
    slv_error failure = {0};
    if (!advance(&bridge->inward, &failure) || !advance(&bridge->outward, &failure)) {
        bridge->inward.ended = bridge->outward.ended = true;
        (void)shutdown(bridge->plain.transport.fd, SHUT_RDWR);
    }
    if (bridge->outward.ended && bridge->on_done) {
        SLV_TAKE(bridge->on_done)(bridge->context, *failure.message ? &failure : NULL);
    }
}

static bool watch(slv_tls_bridge *bridge, bridge_end *s, slv_loop *loop)
{
    s->readable = event_new(slv_loop_base(loop), s->transport.fd, EV_READ, on_ready, bridge);
    s->writable = event_new(slv_loop_base(loop), s->transport.fd, EV_WRITE, on_ready, bridge);
    return s->readable && s->writable && event_add(s->readable, NULL) == 0;
}

slv_status slv_tls_bridge_new(slv_loop *loop, slv_transport secure, slv_tls_bridge_done *on_done,
                              void *context, slv_tls_bridge **bridge, int *plain, slv_error *err)
{
    SLV_AUTO(slv_tls_bridge_freep) slv_tls_bridge *made = calloc(1, sizeof(*made));
    if (!made) {
        slv_transport_clear(&secure);
        return slv_fail_memory(err);
    }
    made->secure.transport = secure;
    made->plain.transport.fd = -1;
    made->inward.from = made->outward.to = &made->secure;
    made->inward.to = made->outward.from = &made->plain;
    made->on_done = on_done;
    made->context = context;
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) != 0) {
        return slv_fail_errno(err, "cannot make a socket pair");
    }
    made->plain.transport.fd = pair[0];
    if (!watch(made, &made->secure, loop) || !watch(made, &made->plain, loop)) {
        (void)close(pair[1]);
        return slv_fail_memory(err);
    }
    *plain = pair[1];
    *bridge = SLV_TAKE(made);
    return SLV_OK;
}

static void end_clear(bridge_end *s)
{
    slv_event_free(s->readable);
    slv_event_free(s->writable);
    slv_transport_clear(&s->transport);
}

void slv_tls_bridge_free(slv_tls_bridge *bridge)
{
    if (bridge) {
        end_clear(&bridge->secure);
        end_clear(&bridge->plain);
        slv_wipe(bridge, sizeof(*bridge)); /* tokens and imported keys passed through */
        free(bridge);
    }
}
