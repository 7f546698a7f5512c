#include "services/guard/session.h"

#include <stdlib.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/relay.h"

enum {
    REGISTER_TIMEOUT_MS = 10000, /* the peer's own is five minutes, and its calls hang meanwhile */
    OFFER_ID_MS = 2000,          /* for the peer to accept a package id, before the next is tried */
};

typedef struct slv_session {
    slv_sessions *all;
    const slv_grpc_stream *peer;
    slv_relay *relay;
    slv_filter filter;
    struct event *register_timer;
    int64_t opened_ms;
    size_t counted; /* of its running transactions, in the counters */
    struct slv_session *prev, *next;
} session;

static void recount(session *s)
{
    size_t running = slv_filter_running(&s->filter);
    slv_series_add(s->all->counters->running, (int64_t)running - (int64_t)s->counted);
    s->counted = running;
}

static void session_free(session *s)
{
    slv_series_add(s->all->counters->peers, -1);
    DL_DELETE(s->all->list, s);
    slv_filter_clear(&s->filter);
    recount(s);
    slv_event_free(s->register_timer);
    free(s);
}

static void give_up(session *s, const slv_error *why)
{
    if (!s->filter.registered) {
        slv_series_add(s->all->counters->connect_failures, 1);
    }
    slv_filter_abort(&s->filter, why);
    slv_log_error("peer %s: %s%s%s", slv_grpc_remote(s->peer), why->message, *why->hint ? "; " : "",
                  why->hint);
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_guard_refusal(&text, SLV_CAUSE_CHAINCODE_UNAVAILABLE, why);
    slv_relay_finish(s->relay, &(slv_grpc_result){.code = SLV_GRPC_UNAVAILABLE,
                                                  .message = slv_writer_view(&text)});
    session_free(s);
}

static void to_peer(void *user, slv_view message)
{
    slv_relay_send(((session *)user)->relay, SLV_RELAY_CLIENT, message);
}

static void to_chaincode(void *user, slv_view message)
{
    slv_relay_send(((session *)user)->relay, SLV_RELAY_SERVER, message);
}

static void report(void *user, const slv_filter_report *made)
{
    slv_guard_counters_count(((session *)user)->all->counters, made, slv_clock_steady_ms());
}

static void on_peer_message(slv_relay *relay, slv_view message, void *user)
{
    (void)relay;
    session *s = user;
    slv_error err;
    bool was_registered = s->filter.registered;
    if (slv_filter_from_peer(&s->filter, message, slv_clock_unix_s(), slv_clock_steady_ms(),
                             &err) != SLV_OK) {
        give_up(s, &err);
        return;
    }
    if (s->filter.registered && !was_registered) {
        slv_packages_note_accepted(s->all->packages, slv_writer_view(&s->filter.package_id));
    }
    recount(s);
}

static void on_chaincode_message(slv_relay *relay, slv_view message, void *user)
{
    (void)relay;
    session *s = user;
    slv_error err;
    if (!s->filter.introduced) {
        slv_packages_refresh(s->all->packages);
        slv_timer_start(s->register_timer, OFFER_ID_MS);
    }
    if (slv_filter_from_chaincode(&s->filter, message, &err) != SLV_OK) {
        give_up(s, &err);
        return;
    }
    recount(s);
}

static void on_peer_half_closed(slv_relay *relay, void *user)
{
    slv_relay_finish(relay, NULL);
    session_free(user);
}

static void on_peer_closed(const slv_grpc_result *result, void *user)
{
    slv_log_info("a peer has left: %.*s", SLV_SHOW(result->message));
    session_free(user);
}

static void on_chaincode_ended(slv_relay *relay, const slv_grpc_result *result, void *user)
{
    (void)relay;
    session *s = user;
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
        if (slv_filter_offer_id(&s->filter, &why) == SLV_OK) {
            return;
        }
    } else if (s->filter.introduced) {
        slv_error_set(
            &why, SLV_E_TIMEOUT, SLV_HINT("`peer lifecycle chaincode queryinstalled` shows it"),
            "the peer does not accept the package id '%s'", slv_writer_text(&s->filter.package_id));
    } else {
        slv_error_set(&why, SLV_E_TIMEOUT, SLV_NO_HINT, "the chaincode does not register");
    }
    give_up(s, &why);
}

void slv_session_open(slv_sessions *all, slv_grpc_stream *peer)
{
    static const slv_relay_hooks hooks = {.request = on_peer_message,
                                          .response = on_chaincode_message,
                                          .half_closed = on_peer_half_closed,
                                          .server_ended = on_chaincode_ended,
                                          .closed = on_peer_closed};
    slv_error err;
    slv_relay *relay;
    session *s = malloc(sizeof *s);
    struct event *timer = evtimer_new(slv_loop_base(all->loop), on_register_timeout, s);
    if (!s || !timer || slv_relay_new(peer, &hooks, s, &relay, &err) != SLV_OK) {
        slv_log_error("peer %s: out of memory", slv_grpc_remote(peer));
        slv_grpc_cancel(peer);
        slv_event_free(timer);
        free(s);
        return;
    }
    *s = (session){.all = all,
                   .peer = peer,
                   .relay = relay,
                   .filter = {.policy = &all->policy,
                              .output = {to_peer, to_chaincode, report, s},
                              .package_ids = &all->packages->candidates},
                   .register_timer = timer,
                   .opened_ms = slv_clock_steady_ms()};
    DL_APPEND(all->list, s);
    slv_series_add(all->counters->peers, 1);
    slv_log_info("peer %s has connected", slv_grpc_remote(peer));
    slv_timer_start(timer, REGISTER_TIMEOUT_MS);
    if (slv_relay_connect(relay, all->upstream, &err) != SLV_OK) {
        give_up(s, &err);
    }
}

bool slv_sessions_are_busy(const slv_sessions *all)
{
    for (const session *s = all->list; s; s = s->next) {
        if (slv_filter_running(&s->filter) || slv_grpc_is_congested(s->peer)) {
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
