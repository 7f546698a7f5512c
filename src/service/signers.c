#include "service/signers.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <utlist.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"

enum {
    TIMEOUT_MS = 5000,
    PROBE_EVERY_MS = 1000,
    /* Requests at the signers at once. The rest wait here, where each takes far less memory. */
    ASKING_MAX = 16,
};

slv_status slv_signers_config_set_mode(slv_signers_config *config, const char *name, slv_error *err)
{
    static const char *const modes[] = {"inline", "rollup", "auto"};
    for (size_t i = 0; i < SLV_COUNT(modes); i++) {
        if (strcasecmp(name, modes[i]) == 0) {
            config->mode = modes[i];
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("the modes are inline, rollup and auto"),
                    "unknown mode '%.80s'", name);
}

slv_status slv_signers_config_read(const slv_config_file *file, const slv_yaml *top,
                                   slv_signers_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "signers");
    if (items.count > SLV_SIGNERS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "'signers' may list up to %d signers",
                        SLV_SIGNERS_MAX);
    }
    config->count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        slv_signer_endpoint *signer = &config->all[i];
        SLV_TRY(slv_yaml_check_keys(
            items.node,
            SLV_YAML_KEYS("url", "token_file", "tls_ca", "tls_client_cert", "tls_client_key"),
            err));
        SLV_TRY(slv_yaml_require_text(items.node, "url", &signer->http.url, err));
        SLV_TRY(slv_config_require_path(file, items.node, "token_file", &signer->token_file, err));
        SLV_TRY(slv_config_get_client_tls(file, items.node, &signer->http.tls, err));
    }
    const char *mode = NULL;
    SLV_TRY(slv_yaml_get_text(top, "mode", &mode, err));
    if (mode) {
        SLV_TRY_AT(slv_signers_config_set_mode(config, mode, err), slv_yaml_find(top, "mode"), err);
    }
    return slv_config_get_timeout(top, "signer_timeout", &config->timeout_ms, err);
}

static void note_health(slv_pooled_signer *signer, const slv_error *outage)
{
    if (outage && !signer->is_down) {
        slv_log_error("%s", outage->message);
    } else if (!outage && signer->is_down) {
        slv_log_info("the signer at %s is back", signer->url);
    }
    signer->is_down = outage != NULL;
}

static void on_probed(const slv_error *failure, const cJSON *reply, void *user)
{
    (void)reply;
    note_health(user, failure);
}

static void on_probe_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_signers *signers = user;
    for (slv_pooled_signer *signer = signers->all; signer < signers->all + signers->count;
         signer++) {
        slv_error why;
        if (!signer->probe.http &&
            slv_signer_client_start(&signer->probe, (slv_signer_call){"GET", .prefix = "/readyz"},
                                    &why) != SLV_OK) {
            note_health(signer, &why);
        }
    }
    slv_timer_start(signers->probe_timer, PROBE_EVERY_MS);
}

static slv_fault fault_of(slv_refusal refusal)
{
    switch (refusal) {
    case SLV_KEY_REVOKED:
        return SLV_FAULT_REVOKED_KEY;
    case SLV_ENROLMENT_EXPIRED:
        return SLV_FAULT_EXPIRED_KEY;
    case SLV_WRONG_IDENTITY:
        return SLV_FAULT_WRONG_IDENTITY;
    default:
        return SLV_FAULT_NONE;
    }
}

static slv_status kind_of(slv_refusal refusal, slv_status status)
{
    if (refusal == SLV_NOT_ENROLLED) {
        return SLV_E_NOT_FOUND;
    }
    switch (status) {
    case SLV_E_NOT_FOUND:
        return SLV_E_NOT_FOUND;
    case SLV_E_UNAVAILABLE:
    case SLV_E_TIMEOUT:
    case SLV_E_IO:
    case SLV_E_MEMORY:
    case SLV_E_INTERNAL:
        return SLV_E_UNAVAILABLE;
    default:
        return SLV_E_DENIED;
    }
}

/* Returns whether another signer may be asked. One that refuses has spoken for the key: a replica
 * that has not heard of a revocation yet must not overrule it. "No key" needs every signer's word.
 */
static bool note_failure(slv_seal_request *request, const slv_error *failure)
{
    slv_fault fault = fault_of(request->pending.refusal);
    slv_status kind = fault ? SLV_E_DENIED : kind_of(request->pending.refusal, failure->status);
    if (kind == SLV_E_UNAVAILABLE) {
        note_health(request->asked, failure);
    }
    if (kind != SLV_E_NOT_FOUND || request->failure.status == SLV_OK) {
        request->failure = *failure;
        request->failure.status = kind;
        request->fault = fault;
    }
    return kind != SLV_E_DENIED;
}

static slv_seal_request **queue_of(const slv_seal_request *request)
{
    return request->is_newcomer ? &request->signers->newcomers : &request->signers->queue;
}

static slv_seal_request *next_in_turn(const slv_signers *signers)
{
    return signers->is_newcomers_turn ? SLV_OR(signers->newcomers, signers->queue)
                                      : SLV_OR(signers->queue, signers->newcomers);
}

static void leave(slv_seal_request *request)
{
    slv_signers *signers = request->signers;
    if (request->stage == SLV_SEAL_QUEUED) {
        DL_DELETE(*queue_of(request), request);
    } else if (request->stage == SLV_SEAL_ASKED) {
        signers->asking--;
        if (next_in_turn(signers)) {
            slv_event_raise(signers->turn);
        }
    }
    request->stage = SLV_SEAL_IDLE;
}

static void refuse(slv_seal_request *request)
{
    const slv_error failure = request->failure;
    leave(request);
    request->done(&failure, request->user);
}

static slv_pooled_signer *next_signer(const slv_seal_request *request)
{
    slv_pooled_signer *first_down = NULL;
    for (size_t i = 0; i < request->signers->count; i++) {
        slv_pooled_signer *signer = &request->signers->all[i];
        if (!request->tried[i] && !signer->is_down) {
            return signer;
        }
        if (!request->tried[i] && !first_down) {
            first_down = signer;
        }
    }
    return first_down;
}

static void on_answer(const slv_error *failure, const cJSON *reply, void *user);

static void ask_next(slv_seal_request *request)
{
    while ((request->asked = next_signer(request))) {
        request->tried[request->asked - request->signers->all] = true;
        request->pending = (slv_signer_pending){request->asked->client, on_answer, .user = request};
        slv_error why;
        if (slv_signer_client_start_seal_subject(&request->pending, NULL, request->subject,
                                                 request->signers->mode, &request->seal,
                                                 &why) == SLV_OK) {
            return;
        }
        if (!note_failure(request, &why)) {
            break;
        }
    }
    refuse(request);
}

static slv_status read_key(slv_seal_request *request, const cJSON *reply, slv_error *err)
{
    const char *name = cJSON_GetStringValue(slv_json_get(reply, "algorithm"));
    request->enrolment_version = slv_json_integer_value(slv_json_get(reply, "enrolment_version"));
    SLV_TRY_IN(slv_algorithm_parse(name ? name : "", &request->algorithm, err), err,
               "the signer's answer");
    return SLV_OK;
}

static void on_answer(const slv_error *failure, const cJSON *reply, void *user)
{
    slv_seal_request *request = user;
    slv_error unread;
    if (!failure && read_key(request, reply, &unread) != SLV_OK) {
        failure = &unread;
    }
    if (!failure) {
        leave(request);
        request->done(NULL, request->user);
    } else if (note_failure(request, failure)) {
        ask_next(request);
    } else {
        refuse(request);
    }
}

static void begin(slv_seal_request *request)
{
    request->stage = SLV_SEAL_ASKED;
    request->signers->asking++;
    ask_next(request);
}

/* Behind signers that hang, a long queue would otherwise take minutes to fail. */
static void on_turn(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_signers *signers = user;
    const int64_t patience_ms = signers->timeout_ms * (int64_t)(signers->count + 1);
    while (next_in_turn(signers) && signers->asking < ASKING_MAX) {
        slv_seal_request *request = next_in_turn(signers);
        signers->is_newcomers_turn = !request->is_newcomer;
        leave(request);
        if (slv_clock_steady_ms() - request->queued_ms < patience_ms) {
            begin(request);
        } else {
            slv_error_set(&request->failure, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                          "no signer was free within %" PRId64 " ms", patience_ms);
            refuse(request);
        }
    }
}

void slv_seal_request_start(slv_seal_request *request, slv_signers *signers)
{
    request->signers = signers;
    if (!next_in_turn(signers) && signers->asking < ASKING_MAX) {
        begin(request);
    } else {
        request->stage = SLV_SEAL_QUEUED;
        request->queued_ms = slv_clock_steady_ms();
        DL_APPEND(*queue_of(request), request);
    }
}

void slv_seal_request_clear(slv_seal_request *request)
{
    slv_signer_client_cancel(&request->pending);
    leave(request);
    slv_writer_clear(&request->seal);
}

static slv_status add_signer(slv_signers *signers, const slv_signer_endpoint *config,
                             slv_loop *loop, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer token = {.secret = true};
    slv_http_client_config http = config->http;
    http.loop = loop;
    http.timeout_ms = signers->timeout_ms;
    if (config->token_file) {
        SLV_TRY(slv_file_read_secret_line(config->token_file, &token, err));
        http.token = slv_writer_view(&token);
    }
    slv_pooled_signer *signer = &signers->all[signers->count];
    SLV_TRY(slv_signer_client_new(&http, &signer->client, err));
    signer->url = http.url;
    signer->probe = (slv_signer_pending){signer->client, on_probed, .user = signer};
    signers->count++;
    return SLV_OK;
}

slv_status slv_signers_init(slv_signers *signers, const slv_signers_config *config,
                            const slv_service *service, slv_error *err)
{
    (void)snprintf(signers->metric_name, sizeof signers->metric_name, "selvage_%s_signer_up",
                   service->name);
    const slv_metric_spec is_up = {SLV_GAUGE, signers->metric_name,
                                   "1 while the signer answers, and says that it is ready.",
                                   .labels = {"signer"}};
    SLV_TRY(slv_metrics_add(service->metrics, &is_up, &signers->metric, err));
    slv_loop *loop = service->loop;
    signers->mode = config->mode;
    signers->timeout_ms = SLV_OR(config->timeout_ms, TIMEOUT_MS);
    for (size_t i = 0; i < config->count; i++) {
        SLV_TRY(add_signer(signers, &config->all[i], loop, err));
    }
    signers->probe_timer = evtimer_new(slv_loop_base(loop), on_probe_timer, signers);
    signers->turn = event_new(slv_loop_base(loop), -1, 0, on_turn, signers);
    if (!signers->probe_timer || !signers->turn) {
        return slv_fail_memory(err);
    }
    slv_timer_start(signers->probe_timer, 0);
    return SLV_OK;
}

void slv_signers_clear(slv_signers *signers)
{
    for (size_t i = 0; i < signers->count; i++) {
        slv_signer_client_cancel(&signers->all[i].probe);
        slv_signer_client_free(signers->all[i].client);
    }
    slv_event_free(signers->probe_timer);
    slv_event_free(signers->turn);
}

slv_status slv_signers_check_ready(const slv_signers *signers, slv_error *err)
{
    for (size_t i = 0; i < signers->count; i++) {
        if (!signers->all[i].is_down) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the log says why"), "no signer is ready");
}

void slv_signers_collect(const slv_signers *signers)
{
    for (size_t i = 0; i < signers->count; i++) {
        const slv_pooled_signer *signer = &signers->all[i];
        slv_series_set(slv_metric_series(signers->metric, SLV_LABELS(slv_view_text(signer->url))),
                       !signer->is_down);
    }
}
