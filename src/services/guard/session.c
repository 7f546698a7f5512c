#include "services/guard/session.h"

#include <stdlib.h>

#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "fabric/certificate.h"
#include "service/relay.h"

enum {
    QUIET_MS = 60000, /* between two lines about one caller and one code */
    CALLERS_MAX = 1024,
};

static slv_status add_unlabelled(slv_metrics *metrics, const slv_metric_spec *spec,
                                 slv_series **series, slv_error *err)
{
    slv_metric *metric;
    SLV_TRY(slv_metrics_add(metrics, spec, &metric, err));
    *series = slv_metric_series(metric, NULL);
    return SLV_OK;
}

slv_status slv_guard_counters_init(slv_guard_counters *counters, slv_metrics *metrics,
                                   slv_error *err)
{
    static const slv_metric_spec transactions = {SLV_COUNTER, "selvage_guard_transactions_total",
                                                 "Transactions that have ended.",
                                                 .labels = {"outcome"}};
    static const slv_metric_spec refusals = {
        SLV_COUNTER, "selvage_guard_refusals_total",
        "Transactions that were refused, or in observe mode would have been.",
        .labels = {"code", "msp_id", "subject"}, .series_max = CALLERS_MAX};
    static const slv_metric_spec peers = {SLV_GAUGE, "selvage_guard_peers",
                                          .help = "Peers that are connected."};
    static const slv_metric_spec running = {SLV_GAUGE, "selvage_guard_running",
                                            .help = "Transactions that the chaincode is running."};
    static const slv_metric_spec connect_failures = {
        SLV_COUNTER, "selvage_guard_connect_failures_total",
        .help = "Times that a peer dialled, and could not be joined to the chaincode."};
    SLV_TRY(slv_metrics_add(metrics, &transactions, &counters->transactions, err));
    SLV_TRY(slv_metrics_add(metrics, &refusals, &counters->refusals, err));
    SLV_TRY(add_unlabelled(metrics, &peers, &counters->peers, err));
    SLV_TRY(add_unlabelled(metrics, &running, &counters->running, err));
    return add_unlabelled(metrics, &connect_failures, &counters->connect_failures, err);
}

static const char *outcome_of(const slv_filter_report *report)
{
    if (report->refusal != SLV_CAUSE_NONE) {
        return report->failed ? "refused" : "would_refuse";
    }
    if (report->admission == SLV_ADMIT_SEALED) {
        return "sealed";
    }
    return report->admission == SLV_ADMIT_EXCUSED ? "excused" : "read_only";
}

/* With every place in use the line is dropped too: the counts still have it. */
static bool may_log(slv_guard_counters *counters, const slv_series *caller, int64_t steady_ms)
{
    size_t vacant = SLV_GUARD_RECENT_CALLERS;
    for (size_t i = 0; i < SLV_GUARD_RECENT_CALLERS; i++) {
        if (!counters->recent[i].caller || steady_ms - counters->recent[i].at_ms >= QUIET_MS) {
            vacant = i;
        } else if (counters->recent[i].caller == caller) {
            return false;
        }
    }
    if (vacant < SLV_GUARD_RECENT_CALLERS) {
        counters->recent[vacant].caller = caller;
        counters->recent[vacant].at_ms = steady_ms;
    }
    return vacant < SLV_GUARD_RECENT_CALLERS;
}

static void name_caller(slv_guard_counters *counters, const slv_filter_report *report,
                        int64_t steady_ms)
{
    slv_creator creator = {0};
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (slv_creator_parse(report->creator, &creator, NULL) == SLV_OK &&
        slv_certificate_parse(creator.certificate, &certificate, NULL) == SLV_OK) {
        slv_write_name(&subject, certificate.subject);
    }
    slv_series *caller = slv_metric_series(
        counters->refusals, SLV_LABELS(slv_view_text(slv_guard_cause_name(report->refusal)),
                                       creator.msp_id, slv_writer_view(&subject)));
    slv_series_add(caller, 1);
    if (may_log(counters, caller, steady_ms)) {
        slv_log_warning("%s '%.300s' of '%.*s': %.*s", report->failed ? "refused" : "would refuse",
                        slv_writer_text(&subject), SLV_SHOW(creator.msp_id),
                        (int)report->reason.len, (const char *)report->reason.data);
    }
}

static void count_transaction(slv_guard_counters *counters, const slv_filter_report *report,
                              int64_t steady_ms)
{
    slv_series_add(
        slv_metric_series(counters->transactions, SLV_LABELS(slv_view_text(outcome_of(report)))),
        1);
    if (report->refusal != SLV_CAUSE_NONE) {
        name_caller(counters, report, steady_ms);
    }
}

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
    count_transaction(((session *)user)->all->counters, made, slv_clock_steady_ms());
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
