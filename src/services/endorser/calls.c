#include "services/endorser/calls.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/relay.h"

enum {
    QUIET_MS = 1000 /* between two lines of the log about one cause */
};

static const slv_refusal_kind refusal_kinds[SLV_ENDORSER_CAUSES] = {
    [SLV_ENDORSER_MALFORMED_PROPOSAL] = {"malformed_proposal", SLV_GRPC_INVALID_ARGUMENT,
                                         "send the proposal as a Fabric SDK makes it"},
    [SLV_ENDORSER_UNKNOWN_CHANNEL] = {"unknown_channel", SLV_GRPC_FAILED_PRECONDITION,
                                      "add the channel's trust file to the endorser's 'trust'"},
    [SLV_ENDORSER_LOCAL_ONLY] = {"local_only", SLV_GRPC_PERMISSION_DENIED,
                                 "send it from the peer's own machine"},
    [SLV_ENDORSER_BAD_RESPONSE] = {"bad_response", SLV_GRPC_FAILED_PRECONDITION,
                                   "check that the endorser's 'peer' is a Fabric peer"},
    [SLV_ENDORSER_NO_KEY] = {"no_key", SLV_GRPC_FAILED_PRECONDITION,
                             "enrol a key for the peer with `selvage enrol --role endorser`"},
    [SLV_ENDORSER_REVOKED_KEY] = {"revoked_key", SLV_GRPC_FAILED_PRECONDITION,
                                  "enrol a new key for the peer"},
    [SLV_ENDORSER_EXPIRED_KEY] = {"expired_key", SLV_GRPC_FAILED_PRECONDITION,
                                  "enrol the peer's key again"},
    [SLV_ENDORSER_SIGNER_REFUSED] = {"signer_refused", SLV_GRPC_FAILED_PRECONDITION,
                                     "check the endorser's token, and the key's settings"},
    [SLV_ENDORSER_SIGNER_UNAVAILABLE] = {"signer_unavailable", SLV_GRPC_UNAVAILABLE,
                                         "ask another peer, or this one once a signer is back"},
    [SLV_ENDORSER_PEER_UNAVAILABLE] = {"peer_unavailable", SLV_GRPC_UNAVAILABLE,
                                       "check the peer, and the endorser's 'peer'"},
    [SLV_ENDORSER_OVERLOADED] = {"overloaded", SLV_GRPC_UNAVAILABLE,
                                 "try again later, with fewer calls at once"},
    [SLV_ENDORSER_STOPPING] = {"stopping", SLV_GRPC_UNAVAILABLE, "ask another peer, or try again"},
};

typedef struct slv_endorser_call {
    slv_endorser_calls *calls;
    slv_grpc_stream *client;
    slv_relay *relay;
    slv_admitted_proposal proposal;

    bool has_response;
    int64_t response_ns;
    slv_writer response; /* while it waits for its seal */
    size_t waiting_bytes;
    slv_seal_subject subject;
    slv_seal_request request;
    struct slv_endorser_call *prev, *next;
} endorser_call;

static void call_free(endorser_call *call)
{
    DL_DELETE(call->calls->open, call);
    slv_series_add(call->calls->open_count, -1);
    call->calls->waiting_bytes -= call->waiting_bytes;
    slv_seal_request_clear(&call->request);
    slv_writer_clear(&call->response);
    slv_admitted_proposal_clear(&call->proposal);
    free(call);
}

static void finish(endorser_call *call, const slv_grpc_result *result)
{
    slv_relay_finish(call->relay, result);
    call_free(call);
}

static void refuse(endorser_call *call, slv_endorser_cause cause, const slv_error *why)
{
    slv_endorser_calls *calls = call->calls;
    if (why->status == SLV_E_MEMORY) {
        cause = SLV_ENDORSER_OVERLOADED;
    }
    const slv_refusal_kind *kind = &refusal_kinds[cause];
    slv_series_add(slv_metric_series(calls->refusals, SLV_LABELS(slv_view_text(kind->code))), 1);
    int64_t now_ms = slv_clock_steady_ms();
    if (now_ms >= calls->quiet_until_ms[cause]) {
        calls->quiet_until_ms[cause] = now_ms + QUIET_MS;
        slv_log_warning("refused a proposal from %s (%s): %s", slv_grpc_remote(call->client),
                        kind->code, why->message);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_refusal(&text, calls->service->name, kind, why);
    finish(call, &(slv_grpc_result){kind->grpc, .message = slv_writer_view(&text)});
}

static void refuse_for(endorser_call *call, slv_endorser_cause cause, const char *reason)
{
    slv_error why;
    slv_error_set(&why, SLV_E_DENIED, SLV_NO_HINT, "%s", reason);
    refuse(call, cause, &why);
}

static void answer(endorser_call *call, const char *outcome, const slv_grpc_result *result)
{
    const slv_trust *trust = call->proposal.trust;
    const slv_view labels[] = {slv_view_text(trust ? trust->channel : ""), slv_view_text(outcome)};
    slv_series_add(slv_metric_series(call->calls->responses, labels), 1);
    slv_relay_send(call->relay, SLV_RELAY_CLIENT, slv_writer_view(&call->response));
    finish(call, result);
}

static slv_endorser_cause cause_of(const slv_seal_request *request, const slv_error *failure)
{
    if (request->fault == SLV_FAULT_REVOKED_KEY) {
        return SLV_ENDORSER_REVOKED_KEY;
    }
    if (request->fault == SLV_FAULT_EXPIRED_KEY) {
        return SLV_ENDORSER_EXPIRED_KEY;
    }
    switch (failure->status) {
    case SLV_E_NOT_FOUND:
        return SLV_ENDORSER_NO_KEY;
    case SLV_E_UNAVAILABLE:
        return SLV_ENDORSER_SIGNER_UNAVAILABLE;
    default:
        return SLV_ENDORSER_SIGNER_REFUSED;
    }
}

static void on_seal(const slv_error *failure, void *user)
{
    endorser_call *call = user;
    if (failure) {
        refuse(call, cause_of(&call->request, failure), failure);
        return;
    }
    slv_error why;
    slv_write_response_seal(&call->response, &call->proposal, slv_writer_view(&call->request.seal));
    if (slv_writer_check(&call->response, &why) != SLV_OK) {
        refuse(call, SLV_ENDORSER_OVERLOADED, &why);
        return;
    }
    slv_series_observe(call->calls->seal_seconds,
                       (double)(slv_clock_steady_ns() - call->response_ns) / 1e9);
    answer(call, "sealed", NULL);
}

static slv_status hold(endorser_call *call, slv_view response, slv_error *err)
{
    slv_endorser_calls *calls = call->calls;
    if (calls->waiting_bytes + response.len > SLV_ENDORSER_WAITING_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "%zu bytes of responses wait for their seals; the limit is %zu",
                        calls->waiting_bytes, SLV_ENDORSER_WAITING_MAX_BYTES);
    }
    call->waiting_bytes = response.len;
    calls->waiting_bytes += response.len;
    slv_write(&call->response, response);
    return slv_writer_check(&call->response, err);
}

/* It waits for the peer's status, which comes right behind it. Then the client gets both at once.
 */
static void on_response(slv_relay *relay, slv_view response, void *user)
{
    (void)relay;
    endorser_call *call = user;
    slv_error why;
    if (call->has_response) {
        refuse_for(call, SLV_ENDORSER_BAD_RESPONSE, "the peer answered twice");
    } else if (hold(call, response, &why) != SLV_OK) {
        refuse(call, SLV_ENDORSER_OVERLOADED, &why);
    } else {
        call->has_response = true;
    }
}

static void seal_if_due(endorser_call *call, const slv_grpc_result *result)
{
    slv_error why;
    bool is_due;
    call->response_ns = slv_clock_steady_ns();
    if (slv_endorser_find_subject(&call->proposal, slv_writer_view(&call->response), &is_due,
                                  &call->subject, &why) != SLV_OK) {
        refuse(call, SLV_ENDORSER_BAD_RESPONSE, &why);
    } else if (is_due) {
        call->request = (slv_seal_request){&call->subject, on_seal, .user = call};
        slv_seal_request_start(&call->request, call->calls->signers);
    } else {
        answer(call, "passed", result);
    }
}

static void on_further_request(slv_relay *relay, slv_view request, void *user)
{
    (void)relay, (void)request;
    refuse_for(user, SLV_ENDORSER_MALFORMED_PROPOSAL, "the call has more than one request");
}

/* What the peer said passes as it is. That it could not be reached is the endorser's own news. */
static void on_peer_ended(slv_relay *relay, const slv_grpc_result *result, void *user)
{
    (void)relay;
    endorser_call *call = user;
    slv_error why;
    if (result->code == SLV_GRPC_OK && call->has_response) {
        seal_if_due(call, result);
    } else if (slv_relay_is_outage(result, &why)) {
        refuse(call, SLV_ENDORSER_PEER_UNAVAILABLE, &why);
    } else {
        finish(call, result);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    call_free(user);
}

static bool is_from_loopback(const slv_grpc_stream *client)
{
    slv_address remote;
    return slv_address_parse(slv_grpc_remote(client), &remote, NULL) == SLV_OK &&
           slv_address_is_loopback(&remote);
}

static slv_status relay_proposal(endorser_call *call, slv_view request, slv_endorser_cause *cause,
                                 slv_error *err)
{
    const slv_endorser_calls *calls = call->calls;
    if (calls->service->stopping) {
        *cause = SLV_ENDORSER_STOPPING;
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the endorser is stopping");
    }
    SLV_TRY(slv_endorser_admit(calls->channels, request, is_from_loopback(call->client),
                               &call->proposal, cause, err));
    *cause = SLV_ENDORSER_PEER_UNAVAILABLE;
    SLV_TRY(slv_relay_connect(call->relay, calls->peer, err));
    slv_relay_send(call->relay, SLV_RELAY_SERVER, request);
    return SLV_OK;
}

void slv_endorser_calls_take(slv_grpc_stream *client, slv_view request, void *user)
{
    static const slv_relay_hooks hooks = {.request = on_further_request,
                                          .response = on_response,
                                          .server_ended = on_peer_ended,
                                          .closed = on_closed};
    endorser_call *call = calloc(1, sizeof *call);
    if (!call || slv_relay_new(client, &hooks, call, &call->relay, NULL) != SLV_OK) {
        free(call);
        slv_grpc_finish(client, &(slv_grpc_result){SLV_GRPC_UNAVAILABLE,
                                                   .message = SLV_LITERAL("out of memory")});
        return;
    }
    slv_relay_defer_headers(call->relay);
    call->calls = user;
    call->client = client;
    DL_APPEND(call->calls->open, call);
    slv_series_add(call->calls->open_count, 1);
    slv_endorser_cause cause;
    slv_error why;
    if (relay_proposal(call, request, &cause, &why) != SLV_OK) {
        refuse(call, cause, &why);
    }
}

void slv_endorser_calls_abort(slv_endorser_calls *calls)
{
    for (endorser_call *call = calls->open, *next; call; call = next) {
        next = call->next;
        refuse_for(call, SLV_ENDORSER_STOPPING, "the endorser is stopping");
    }
}

slv_status slv_endorser_calls_init(slv_endorser_calls *calls, slv_error *err)
{
    static const slv_metric_spec responses = {
        SLV_COUNTER, "selvage_endorser_responses_total",
        "The peer's responses that were sent on: sealed, or passed as they were.",
        .labels = {"channel", "outcome"}, .series_max = 1024};
    static const slv_metric_spec refusals = {SLV_COUNTER, "selvage_endorser_refusals_total",
                                             "The endorser's own refusals.", .labels = {"code"}};
    static const slv_metric_spec open_calls = {SLV_GAUGE, "selvage_endorser_open_calls",
                                               .help = "Proposals under way."};
    static const slv_metric_spec seal_seconds = {
        SLV_HISTOGRAM, "selvage_endorser_seal_seconds",
        "From the peer's response until it is sealed.",
        .bounds = {0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10}};
    slv_metrics *metrics = calls->service->metrics;
    slv_metric *open;
    slv_metric *seconds;
    SLV_TRY(slv_metrics_add(metrics, &responses, &calls->responses, err));
    SLV_TRY(slv_metrics_add(metrics, &refusals, &calls->refusals, err));
    SLV_TRY(slv_metrics_add(metrics, &open_calls, &open, err));
    SLV_TRY(slv_metrics_add(metrics, &seal_seconds, &seconds, err));
    calls->open_count = slv_metric_series(open, NULL);
    calls->seal_seconds = slv_metric_series(seconds, NULL);
    return SLV_OK;
}
