#include "services/proxy/call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

#include "base/secret.h"
#include "base/text.h"

#define TOKEN_HEADER "authorization"
#define TOKEN_SCHEME "Bearer "

enum {
    REQUEST_TIMEOUT_MS = 60000
};

/* "Gateway/Submit" */
static const char *name_of(const slv_proxy_method *method)
{
    return strchr(method->path, '.') + 1;
}

static void release(slv_proxy_call *call, slv_grpc_code code)
{
    slv_proxy *proxy = call->proxy;
    const slv_view labels[] = {slv_view_text(name_of(call->method)),
                               slv_view_text(slv_grpc_code_name(code))};
    slv_series_add(slv_metric_series(proxy->counters.calls, labels), 1);
    slv_series_add(proxy->counters.open_calls, -1);
    DL_DELETE(proxy->calls, call);
    slv_proxy_sealing_cancel(call->sealing);
    slv_event_free(call->request_timer);
    if (call->method->clear) {
        call->method->clear(call);
    }
    free(call);
}

void slv_proxy_call_finish(slv_proxy_call *call, const slv_grpc_result *result)
{
    slv_grpc_code code = result ? result->code : SLV_GRPC_OK;
    slv_relay_finish(call->relay, result);
    release(call, code);
}

void slv_proxy_call_note_refusal(slv_proxy_call *call, const slv_proxy_refusal *refusal,
                                 slv_writer *text)
{
    slv_proxy_count_refusal(&call->proxy->counters, refusal, name_of(call->method),
                            slv_grpc_remote(call->client));
    slv_write_proxy_refusal(text, refusal);
}

void slv_proxy_call_refuse(slv_proxy_call *call, const slv_proxy_refusal *refusal)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_proxy_call_note_refusal(call, refusal, &text);
    slv_proxy_call_finish(call, &(slv_grpc_result){slv_proxy_cause_describe(refusal->cause).grpc,
                                                   .message = slv_writer_view(&text)});
}

static slv_proxy_cause outage_of(const slv_proxy_call *call)
{
    return call->method->to_orderer ? SLV_PROXY_ORDERER_UNAVAILABLE : SLV_PROXY_PEER_UNAVAILABLE;
}

/* Another channel's profile may name another organisation's peers, which must not see this one's
 * transient data. Only what is for none of the proxy's channels goes to the first's. */
static const slv_peer_link *peer_for(const slv_proxy_call *call, slv_view request)
{
    const uint32_t *fields = call->method->channel_at;
    slv_view name = request;
    for (size_t i = 0; i < SLV_PROXY_CHANNEL_DEPTH_MAX && fields[i]; i++) {
        const slv_view message = name;
        if (SLV_PB_PARSE(message, "request", NULL, SLV_PB_BYTES(fields[i], "channel", &name)) !=
            SLV_OK) {
            name = SLV_EMPTY;
        }
    }
    slv_proxy_channel *channel;
    slv_proxy_refusal unknown;
    return slv_proxy_find_channel(call->proxy, name, &channel, &unknown) == SLV_OK
               ? channel->peer
               : call->proxy->channels->peer;
}

static slv_status find_link(const slv_proxy_call *call, slv_view request,
                            const slv_peer_link **link, slv_proxy_refusal *refusal)
{
    if (!call->method->to_orderer) {
        *link = call->listener->peer ? call->listener->peer : peer_for(call, request);
        return SLV_OK;
    }
    if (call->listener->orderer) {
        *link = call->listener->orderer;
        return SLV_OK;
    }
    slv_proxy_channel *channel;
    slv_envelope parsed;
    SLV_TRY(slv_proxy_blame(refusal, SLV_PROXY_MALFORMED_REQUEST,
                            slv_envelope_parse(request, &parsed, &refusal->why)));
    SLV_TRY(slv_proxy_find_channel(call->proxy, parsed.header.channel, &channel, refusal));
    return slv_proxy_blame(refusal, outage_of(call),
                           slv_proxy_channel_orderers(channel, link, &refusal->why));
}

slv_status slv_proxy_call_connect(slv_proxy_call *call, slv_view request,
                                  slv_proxy_refusal *refusal)
{
    if (call->link) {
        return SLV_OK;
    }
    const slv_peer_link *link;
    SLV_TRY(find_link(call, request, &link, refusal));
    slv_grpc_head head = slv_grpc_head_of(call->client);
    SLV_AUTO(slv_writer_clear) slv_writer metadata = {0};
    for (slv_view name, value; slv_grpc_metadata_next(&head.metadata, &name, &value);) {
        if (!call->listener->token.len ||
            !slv_view_is(name, TOKEN_HEADER)) { /* the token stays here */
            slv_write_grpc_metadata(&metadata, name, value);
        }
    }
    SLV_TRY(
        slv_proxy_blame(refusal, SLV_PROXY_OVERLOADED, slv_writer_check(&metadata, &refusal->why)));
    head.metadata = slv_writer_view(&metadata);
    head.repeatable = call->method->repeatable;
    SLV_TRY(
        slv_proxy_blame(refusal, outage_of(call),
                        slv_relay_connect_with(call->relay, link->channel, &head, &refusal->why)));
    call->link = link;
    return SLV_OK;
}

bool slv_proxy_call_forward(slv_proxy_call *call, slv_view message)
{
    slv_proxy_refusal refusal;
    if (slv_proxy_call_connect(call, message, &refusal) != SLV_OK) {
        slv_proxy_call_refuse(call, &refusal);
        return false;
    }
    slv_relay_send(call->relay, SLV_RELAY_SERVER, message);
    slv_relay_half_close(call->relay); /* now, so that both leave in one packet */
    return true;
}

static void refuse_malformed(slv_proxy_call *call, const char *reason)
{
    slv_proxy_refusal refusal;
    (void)slv_proxy_fail(&refusal, SLV_PROXY_MALFORMED_REQUEST, SLV_NO_HINT, "%s", reason);
    slv_proxy_call_refuse(call, &refusal);
}

static void on_request(slv_relay *relay, slv_view message, void *user)
{
    (void)relay;
    slv_proxy_call *call = user;
    slv_event_free(SLV_TAKE(call->request_timer));
    if (++call->requests > 1 && !call->method->many_requests) {
        refuse_malformed(call, "the call has more than one request");
    } else if (call->method->request) {
        call->method->request(call, message);
    } else {
        slv_proxy_call_forward(call, message);
    }
}

static void on_response(slv_relay *relay, slv_view message, void *user)
{
    slv_proxy_call *call = user;
    if (call->method->response) {
        call->method->response(call, message);
    } else {
        slv_relay_send(relay, SLV_RELAY_CLIENT, message);
    }
}

static void on_half_closed(slv_relay *relay, void *user)
{
    slv_proxy_call *call = user;
    if (call->method->many_requests && call->requests) {
        slv_relay_half_close(relay);
    } else if (call->method->many_requests) {
        slv_proxy_call_finish(call, NULL);
    } else if (!call->requests) {
        refuse_malformed(call, "the call has no request");
    }
}

/* What a node said passes as it is. That it could not be reached is the proxy's own news. */
static void on_server_ended(slv_relay *relay, const slv_grpc_result *result, void *user)
{
    (void)relay;
    slv_proxy_call *call = user;
    slv_proxy_refusal refusal = {.cause = outage_of(call)};
    if (slv_relay_is_outage(result, &refusal.why)) {
        slv_proxy_call_refuse(call, &refusal);
    } else if (call->method->node_ended) {
        call->method->node_ended(call, result);
    } else {
        slv_proxy_call_finish(call, result);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    release(user, result->code);
}

static int64_t request_timeout_ms(const slv_proxy *proxy)
{
    return SLV_OR(proxy->config->request_timeout_ms, REQUEST_TIMEOUT_MS);
}

static void on_request_late(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_proxy_call *call = user;
    slv_proxy_refusal refusal;
    (void)slv_proxy_fail(&refusal, SLV_PROXY_SLOW_REQUEST, SLV_NO_HINT,
                         "the request did not arrive within %" PRId64 " ms",
                         request_timeout_ms(call->proxy));
    slv_proxy_call_refuse(call, &refusal);
}

static bool brings_token(const slv_proxy_call *call)
{
    const size_t scheme_len = strlen(TOKEN_SCHEME);
    slv_view rest = slv_grpc_head_of(call->client).metadata;
    for (slv_view name, value; slv_grpc_metadata_next(&rest, &name, &value);) {
        if (slv_view_is(name, TOKEN_HEADER)) {
            return slv_text_is_word(slv_view_head(value, scheme_len), TOKEN_SCHEME) &&
                   slv_secret_equal(slv_view_skip(value, scheme_len),
                                    slv_writer_view(&call->listener->token));
        }
    }
    return false;
}

static slv_status admit(slv_proxy_call *call, slv_proxy_refusal *refusal)
{
    slv_proxy *proxy = call->proxy;
    if (call->listener->config->token_file && !brings_token(call)) {
        return slv_proxy_fail(refusal, SLV_PROXY_BAD_TOKEN, SLV_NO_HINT,
                              "the call does not bring this listener's token");
    }
    if (proxy->service.stopping && !call->method->goes_on) {
        return slv_proxy_fail(refusal, SLV_PROXY_STOPPING, SLV_NO_HINT, "the proxy is stopping");
    }
    if (!call->method->many_requests) { /* a stream may be opened long before it is needed */
        call->request_timer =
            evtimer_new(slv_loop_base(proxy->service.loop), on_request_late, call);
        if (!call->request_timer) {
            return slv_proxy_fail(refusal, SLV_PROXY_OVERLOADED, SLV_NO_HINT, "out of memory");
        }
        slv_timer_start(call->request_timer, request_timeout_ms(proxy));
    }
    return SLV_OK;
}

void slv_proxy_call_open(slv_grpc_stream *client, const slv_proxy_listener *listener,
                         const slv_proxy_method *method)
{
    static const slv_relay_hooks hooks = {on_request, on_response, on_half_closed, on_server_ended,
                                          on_closed};
    slv_proxy_call *call = calloc(1, sizeof *call + method->state_bytes);
    if (!call || slv_relay_new(client, &hooks, call, &call->relay, NULL) != SLV_OK) {
        free(call);
        slv_grpc_finish(client, &(slv_grpc_result){SLV_GRPC_UNAVAILABLE,
                                                   .message = SLV_LITERAL("out of memory")});
        return;
    }
    call->method = method;
    call->proxy = listener->proxy;
    call->listener = listener;
    call->client = client;
    DL_APPEND(call->proxy->calls, call);
    slv_series_add(call->proxy->counters.open_calls, 1);
    slv_proxy_refusal refusal;
    if (admit(call, &refusal) != SLV_OK) {
        slv_proxy_call_refuse(call, &refusal);
    }
}

bool slv_proxy_calls_are_busy(const slv_proxy *proxy)
{
    for (slv_proxy_call *call = proxy->calls; call; call = call->next) {
        const slv_proxy_method *method = call->method;
        if (!method->lasts && !(method->is_idle && method->is_idle(call))) {
            return true;
        }
    }
    return false;
}

void slv_proxy_calls_abort(slv_proxy *proxy)
{
    slv_proxy_refusal refusal;
    (void)slv_proxy_fail(&refusal, SLV_PROXY_STOPPING, SLV_NO_HINT, "the proxy is stopping");
    for (slv_proxy_call *call = proxy->calls, *next; call; call = next) {
        next = call->next;
        slv_proxy_call_refuse(call, &refusal);
    }
}
