/* Finds a request's route, decides whether its token may take it, and words the outcome. */
#include "services/signer/signer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "services/signer/routes/routes.h"
#include "services/signer/transit/reply.h"

/* Vault takes POST and PUT alike, and spells LIST as a method or as GET with ?list=true. Here a
 * path either lists or reads, so plain GET does for both. */
typedef enum verb {
    READ,
    LIST,
    WRITE,
    DELETE,
} verb;

static const char *const methods_of[][3] = {
    [READ] = {"GET", "HEAD"},
    [LIST] = {"GET", "LIST"},
    [WRITE] = {"POST", "PUT"},
    [DELETE] = {"DELETE"},
};

typedef struct route {
    verb verb;
    const char *pattern;
    slv_route_handler *handle;
    slv_operation operation;
} route;

static const route routes[] = {
    {WRITE, "/v1/seal/{}", slv_route_seal, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-transaction", slv_route_seal_transaction, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-transaction/{}", slv_route_seal_transaction, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-configuration", slv_route_seal_configuration, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-configuration/{}", slv_route_seal_configuration, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-endorsement", slv_route_seal_endorsement, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/seal-endorsement/{}", slv_route_seal_endorsement, .operation = SLV_OP_SEAL},
    {WRITE, "/v1/drain", slv_route_drain, .operation = SLV_OP_ADMIN},
    {WRITE, "/v1/drain/{}", slv_route_drain, .operation = SLV_OP_ROTATE},
    {WRITE, "/v1/transit/sign/{}", slv_route_sign, .operation = SLV_OP_SIGN},
    {WRITE, "/v1/transit/sign/{}/{}", slv_route_sign, .operation = SLV_OP_SIGN},
    {WRITE, "/v1/transit/verify/{}", slv_route_verify, .operation = SLV_OP_VERIFY},
    {WRITE, "/v1/transit/verify/{}/{}", slv_route_verify, .operation = SLV_OP_VERIFY},
    {LIST, "/v1/transit/keys", slv_route_list_keys, .operation = SLV_OP_READ},
    {READ, "/v1/transit/keys/{}", slv_route_read_key, .operation = SLV_OP_READ},
    {WRITE, "/v1/transit/keys/{}", slv_route_create_key, .operation = SLV_OP_CREATE},
    {WRITE, "/v1/transit/keys/{}/rotate", slv_route_rotate_key, .operation = SLV_OP_ROTATE},
    {WRITE, "/v1/transit/keys/{}/config", slv_route_configure_key, .operation = SLV_OP_CREATE},
    {WRITE, "/v1/transit/keys/{}/import", slv_route_import_key, .operation = SLV_OP_IMPORT},
    {WRITE, "/v1/transit/keys/{}/enrolment", slv_route_store_enrolment, .operation = SLV_OP_ENROL},
    {WRITE, "/v1/stop", slv_route_stop, .operation = SLV_OP_ENROL},
    {WRITE, "/v1/revocations", slv_route_store_revocation, .operation = SLV_OP_ENROL},
    {WRITE, "/v1/issue/{}", slv_route_issue, .operation = SLV_OP_ISSUE},
    {WRITE, "/v1/checkpoint/{}", slv_route_checkpoint, .operation = SLV_OP_CHECKPOINT},
    {LIST, "/v1/tokens", slv_route_list_tokens, .operation = SLV_OP_ADMIN},
    {WRITE, "/v1/tokens/{}", slv_route_create_token, .operation = SLV_OP_ADMIN},
    {DELETE, "/v1/tokens/{}", slv_route_revoke_token, .operation = SLV_OP_ADMIN},
};

typedef struct dispatch {
    const slv_http_request *request;
    slv_http_response *response;
    int64_t started_ns;
    const route *route;
    slv_view segments[2];
    slv_call call;
} dispatch;

static void dispatch_clear(dispatch *d)
{
    slv_call_clear(&d->call);
}

static slv_status find_route(dispatch *d, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer others = {0};
    for (const route *r = routes; r < routes + SLV_COUNT(routes); r++) {
        if (!slv_http_path_matches(r->pattern, d->request->path, d->segments)) {
            continue;
        }
        for (const char *const *method = methods_of[r->verb]; *method; method++) {
            if (strcmp(*method, d->request->method) == 0) {
                d->route = r;
                return SLV_OK;
            }
            slv_write_format(&others, "%s%s", others.len ? ", " : "", *method);
        }
    }
    if (!others.len) {
        return slv_refuse(&d->call, SLV_UNKNOWN_ROUTE, err,
                          SLV_HINT("routes start with /v1/seal, /v1/transit or /v1/tokens"),
                          "nothing is served at %.200s", d->request->path);
    }
    (void)snprintf(d->response->allow, sizeof(d->response->allow), "%s", slv_writer_text(&others));
    return slv_refuse(&d->call, SLV_METHOD_NOT_ALLOWED, err, SLV_HINT("use one of those methods"),
                      "this path takes %s, not %.20s", d->response->allow, d->request->method);
}

static slv_status authenticate(const slv_http_request *request, slv_call *call, slv_error *err)
{
    slv_view token = slv_text_trim(slv_view_text(slv_http_find(request->headers, "X-Vault-Token")));
    token = token.len ? token : slv_http_bearer_token(request);
    if (!token.len) {
        return slv_refuse(call, SLV_MISSING_TOKEN, err,
                          SLV_HINT("send the header \"Authorization: Bearer TOKEN\""),
                          "the request has no token");
    }
    return slv_blame_if(
        call, SLV_INVALID_TOKEN,
        slv_keystore_find_token(call->signer->store, token, &call->token_info, err));
}

/* Comes before any look at the keys, so that a token cannot learn which other keys there are. */
static slv_status authorise(slv_call *call, slv_operation operation, slv_error *err)
{
    const char *key = *call->name.text && operation != SLV_OP_ADMIN ? call->name.text : NULL;
    if (slv_policy_allows(call->token_info.policy, operation, key)) {
        return SLV_OK;
    }
    return slv_refuse(call, SLV_PERMISSION_DENIED, err,
                      SLV_HINT("`selvage signer create-token` makes a token that has it"),
                      "token '%s' does not have the operation '%s'%s%s", call->token_info.name.text,
                      slv_operation_name(operation), key ? " on key " : "", key ? key : "");
}

static slv_status let_in(dispatch *d, slv_error *err)
{
    slv_call *call = &d->call;
    SLV_TRY(find_route(d, err));
    SLV_TRY(authenticate(d->request, call, err));
    call->request = d->request;
    call->qualifier = d->segments[1];
    if (d->segments[0].len) {
        SLV_TRY(
            slv_blame(call, SLV_INVALID_NAME, slv_name_parse(d->segments[0], &call->name, err)));
    }
    return authorise(call, d->route->operation, err);
}

static slv_status run(dispatch *d, slv_error *err)
{
    SLV_TRY(let_in(d, err));
    if (d->route->verb == WRITE) {
        SLV_TRY(slv_call_parse_body(&d->call, d->request->body, err));
    }
    return d->route->handle(&d->call, err);
}

/* Holds only our own words and names that passed their check: nothing else that a caller sent. */
static void record_outcome(const dispatch *d, const char *outcome)
{
    const char *name = d->call.name.text;
    const char *token = d->call.token_info.name.text;
    const char *pattern = d->route ? d->route->pattern : "-";
    if (d->call.signer->telemetry) {
        slv_telemetry_request(d->call.signer->telemetry, pattern, outcome,
                              slv_clock_steady_ns() - d->started_ns);
    }
    slv_log_info("%u %s: %s %s name=%s token=%s", d->response->status, outcome,
                 d->route ? d->request->method : "-", pattern, *name ? name : "-",
                 *token ? token : "-");
}

static void respond_refused(dispatch *d, slv_status status, const slv_error *err)
{
    slv_refusal refusal = d->call.refusal;
    if (refusal == SLV_NOT_REFUSED) {
        bool internal = status == SLV_E_MEMORY || status == SLV_E_INTERNAL;
        refusal = internal ? SLV_INTERNAL_ERROR : SLV_KEYSTORE_UNAVAILABLE;
        slv_log_error("%s", err->message);
    }
    slv_refusal_info info = slv_refusal_describe(refusal);
    if (!slv_transit_respond_absent(d->request, refusal, err, d->response)) {
        slv_http_respond_error(d->response, info.http_status, info.code, err);
    }
    record_outcome(d, info.code);
}

static void respond(dispatch *d, slv_status status, const slv_error *err)
{
    if (status != SLV_OK) {
        respond_refused(d, status, err);
        return;
    }
    d->response->status = 204;
    if (d->call.reply) {
        slv_http_respond_json(d->response, 200, d->call.reply);
    }
    record_outcome(d, "ok");
}

/* A call with a continuation, which outlives the handler. */
typedef struct held_call {
    slv_http_deferral deferral; /* first, so that the one is the other */
    dispatch d;
} held_call;

static void wake_held(void *context)
{
    slv_http_deferral *deferral = context;
    deferral->wake(deferral);
}

static void begin_held(slv_http_deferral *deferral)
{
    slv_call *call = &((held_call *)deferral)->d.call;
    call->wait.done = wake_held;
    call->wait.context = deferral;
    call->continuation.begin(call->signer->rollups, &call->wait);
}

static void finish_held(slv_http_deferral *deferral, const slv_http_request *request,
                        slv_http_response *response)
{
    dispatch *d = &((held_call *)deferral)->d;
    d->request = d->call.request = request;
    d->response = response;
    slv_error err = {0};
    respond(d, d->call.continuation.finish(&d->call, &err), &err);
}

static void release_held(slv_http_deferral *deferral)
{
    dispatch_clear(&((held_call *)deferral)->d);
    free(deferral);
}

/* Takes over what `d` owns. */
static slv_status hold(dispatch *d, slv_error *err)
{
    held_call *held = malloc(sizeof(*held));
    if (!held) {
        return slv_fail_memory(err);
    }
    *held = (held_call){{begin_held, finish_held, .release = release_held}, *d};
    d->call = (slv_call){0};
    d->response->deferral = &held->deferral;
    return SLV_OK;
}

void slv_signer_handle(const slv_signer *signer, const slv_http_request *request,
                       slv_http_response *response)
{
    SLV_AUTO(dispatch_clear)
    dispatch d = {request, response, slv_clock_steady_ns(), .call.signer = signer};
    d.call.now_s = slv_clock_unix_s();
    slv_error err = {0};
    slv_keystore_begin_request(signer->store);
    slv_status status = run(&d, &err);
    slv_keystore_end_request();
    if (status == SLV_OK && d.call.continuation.begin) {
        status = hold(&d, &err);
    }
    if (!response->deferral) {
        respond(&d, status, &err);
    }
}

bool slv_signer_admit(const slv_signer *signer, const slv_http_request *request,
                      slv_http_response *response)
{
    SLV_AUTO(dispatch_clear)
    dispatch d = {request, response, slv_clock_steady_ns(), .call.signer = signer};
    slv_error err = {0};
    slv_status status = let_in(&d, &err);
    if (status == SLV_OK && d.route->verb != WRITE) {
        status = slv_refuse(&d.call, SLV_BODY_TOO_LARGE, &err, SLV_HINT("send none"),
                            "this route takes no body");
    }
    if (status != SLV_OK) {
        respond_refused(&d, status, &err);
    }
    return status == SLV_OK;
}
