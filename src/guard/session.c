#include "guard/session.h"

#include <stdlib.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "fabric/proto.h"

enum {
    REGISTER_TIMEOUT_MS = 10000, /* the peer's own is five minutes, and its calls hang meanwhile */
    OFFER_ID_MS = 2000,          /* for the peer to accept a package id, before the next is tried */
};

typedef struct side {
    slv_grpc_stream *stream;      /* NULL once it has closed */
    const struct side *waits_for; /* while it is paused: the side that must catch up */
} side;

typedef struct slv_session {
    slv_sessions *all;
    slv_filter filter;
    side peer;
    side chaincode;
    const side *sent_to; /* by the filter, for the message in hand */
    struct event *register_timer;
    int64_t opened_ms;
    size_t counted; /* of its running transactions, in the counters */
    struct slv_session *prev, *next;
} session;

static void recount(session *s)
{
    size_t running = slv_filter_running(&s->filter);
    slv_guard_counters_running(s->all->counters, (int64_t)running - (int64_t)s->counted);
    s->counted = running;
}

static void session_free(session *s)
{
    slv_guard_counters_peers(s->all->counters, -1);
    DL_DELETE(s->all->list, s);
    slv_grpc_cancel(s->chaincode.stream);
    slv_filter_clear(&s->filter);
    recount(s);
    slv_event_free(s->register_timer);
    free(s);
}

static void refuse_peer(slv_grpc_stream *peer, const slv_error *why)
{
    slv_log_error("peer %s: %s%s%s", slv_grpc_remote(peer), why->message, *why->hint ? "; " : "",
                  why->hint);
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_guard_refusal(&text, SLV_CAUSE_CHAINCODE_UNAVAILABLE, why);
    slv_grpc_finish(
        peer, &(slv_grpc_result){.code = SLV_GRPC_UNAVAILABLE, .message = slv_writer_view(&text)});
}

static void give_up(session *s, const slv_error *why)
{
    if (!s->filter.registered) {
        slv_guard_counters_connect_failures(s->all->counters, 1);
    }
    slv_filter_abort(&s->filter, why);
    refuse_peer(s->peer.stream, why);
    session_free(s);
}

static void to_peer(void *user, slv_view message)
{
    session *s = user;
    s->sent_to = &s->peer;
    slv_grpc_send(s->peer.stream, message);
}

static void to_chaincode(void *user, slv_view message)
{
    session *s = user;
    s->sent_to = &s->chaincode;
    slv_grpc_send(s->chaincode.stream, message);
}

static void report(void *user, const slv_filter_report *made)
{
    slv_guard_counters_count(((session *)user)->all->counters, made, slv_clock_steady_ms());
}

/* Reads no more from `source` while a side that its message went to has not kept up. That can be
 * the source itself: the guard answers some messages, and a side may send without reading. */
static void conclude_message(session *s, side *source, slv_status status, const slv_error *err)
{
    if (status != SLV_OK) {
        give_up(s, err);
        return;
    }
    recount(s);
    const side *sink = SLV_TAKE(s->sent_to);
    if (sink && slv_grpc_is_congested(sink->stream)) {
        source->waits_for = sink;
        slv_grpc_pause(source->stream);
    }
}

static void on_peer_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    session *s = user;
    slv_error err;
    bool was_registered = s->filter.registered;
    slv_status status =
        slv_filter_from_peer(&s->filter, message, slv_clock_unix_s(), slv_clock_steady_ms(), &err);
    if (s->filter.registered && !was_registered) {
        slv_packages_note_accepted(s->all->packages, slv_writer_view(&s->filter.package_id));
    }
    conclude_message(s, &s->peer, status, &err);
}

static void on_chaincode_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    session *s = user;
    slv_error err;
    if (!s->filter.introduced) {
        slv_packages_refresh(s->all->packages);
        slv_timer_start(s->register_timer, OFFER_ID_MS);
    }
    slv_status status = slv_filter_from_chaincode(&s->filter, message, &err);
    conclude_message(s, &s->chaincode, status, &err);
}

static void release(side *source, const slv_grpc_stream *drained)
{
    if (source->waits_for && source->waits_for->stream == drained) {
        source->waits_for = NULL;
        slv_grpc_resume(source->stream);
    }
}

static void on_drained(slv_grpc_stream *stream, void *user)
{
    session *s = user;
    release(&s->peer, stream);
    release(&s->chaincode, stream);
}

static void on_peer_half_closed(slv_grpc_stream *peer, void *user)
{
    slv_grpc_finish(peer, NULL);
    session_free(user);
}

static void on_peer_closed(const slv_grpc_result *result, void *user)
{
    slv_log_info("a peer has left: %.*s", SLV_SHOW(result->message));
    session_free(user);
}

static void on_chaincode_closed(const slv_grpc_result *result, void *user)
{
    session *s = user;
    s->chaincode.stream = NULL;
    slv_error why;
    slv_error_set(
        &why, SLV_E_UNAVAILABLE, SLV_HINT("check that the chaincode is running"),
        "%s the chaincode: %.*s", s->filter.introduced ? "lost" : "cannot reach",
        SLV_SHOW(result->message.len ? result->message : SLV_LITERAL("it ended the stream")));
    give_up(s, &why);
}

static void on_register_timeout(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    session *s = user;
    slv_error why;
    if (s->filter.registered) {
        return;
    }
    if (s->filter.introduced && slv_clock_steady_ms() - s->opened_ms < REGISTER_TIMEOUT_MS) {
        slv_packages_refresh(s->all->packages);
        slv_timer_start(s->register_timer, OFFER_ID_MS);
        conclude_message(s, &s->chaincode, slv_filter_offer_id(&s->filter, &why), &why);
        return;
    }
    if (s->filter.introduced) {
        slv_error_set(
            &why, SLV_E_TIMEOUT, SLV_HINT("`peer lifecycle chaincode queryinstalled` shows it"),
            "the peer does not accept the package id '%s'", slv_writer_text(&s->filter.package_id));
    } else {
        slv_error_set(&why, SLV_E_TIMEOUT, SLV_NO_HINT, "the chaincode does not register");
    }
    give_up(s, &why);
}

static slv_status connect_upstream(session *s, slv_error *err)
{
    static const slv_grpc_events events = {
        .message = on_chaincode_message, .drained = on_drained, .closed = on_chaincode_closed};
    s->register_timer = evtimer_new(slv_loop_base(s->all->loop), on_register_timeout, s);
    if (!s->register_timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(s->register_timer, REGISTER_TIMEOUT_MS);
    SLV_TRY(slv_grpc_call(s->all->upstream, SLV_CHAINCODE_CONNECT, 0, &s->chaincode.stream, err));
    slv_grpc_watch(s->chaincode.stream, &events, s);
    return SLV_OK;
}

void slv_session_open(slv_sessions *all, slv_grpc_stream *peer)
{
    static const slv_grpc_events events = {.message = on_peer_message,
                                           .half_closed = on_peer_half_closed,
                                           .drained = on_drained,
                                           .closed = on_peer_closed};
    slv_error err;
    session *s = calloc(1, sizeof *s);
    if (!s) {
        (void)slv_fail_memory(&err);
        refuse_peer(peer, &err);
        return;
    }
    *s = (session){.all = all,
                   .filter = {.policy = &all->policy,
                              .output = {to_peer, to_chaincode, report, s},
                              .package_ids = &all->packages->candidates},
                   .opened_ms = slv_clock_steady_ms(),
                   .peer.stream = peer};
    DL_APPEND(all->list, s);
    slv_guard_counters_peers(all->counters, 1);
    slv_log_info("peer %s has connected", slv_grpc_remote(peer));
    slv_grpc_watch(peer, &events, s);
    if (connect_upstream(s, &err) != SLV_OK) {
        give_up(s, &err);
    }
}

bool slv_sessions_are_busy(const slv_sessions *all)
{
    for (const session *s = all->list; s; s = s->next) {
        if (slv_filter_running(&s->filter) || slv_grpc_is_congested(s->peer.stream)) {
            return true;
        }
    }
    return false;
}

void slv_sessions_abort(slv_sessions *all)
{
    slv_error why;
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the guard is stopping");
    for (session *s = all->list, *next; s; s = next) {
        next = s->next;
        if (slv_filter_running(&s->filter)) {
            give_up(s, &why);
        }
    }
}
