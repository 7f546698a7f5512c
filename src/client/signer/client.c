#include "client/signer/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "client/signer/name.h"
#include "client/signer/refusal.h"
#include "client/signer/seals.h"
#include "net/ingress.h"

#define ANSWER_VALUES_MAX 2000000 /* the list of keys has ten for each */
#define DRAIN_MS          60000

struct slv_signer_client {
    slv_http_client *http;
};

slv_status slv_signer_client_new(const slv_http_client_config *config, slv_signer_client **client,
                                 slv_error *err)
{
    SLV_AUTO(slv_signer_client_freep) slv_signer_client *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY_IN(slv_http_client_new(config, &made->http, err), err, "cannot call the signer");
    *client = SLV_TAKE(made);
    return SLV_OK;
}

void slv_signer_client_free(slv_signer_client *client)
{
    if (client) {
        slv_http_client_free(client->http);
        free(client);
    }
}

static slv_status write_request(slv_signer_call call, slv_writer *path, slv_writer *body,
                                slv_error *err)
{
    slv_name name = {0};
    if (call.name) {
        SLV_TRY(slv_name_parse(slv_view_text(call.name), &name, err));
    }
    slv_write_format(path, "%s%s%s", call.prefix, name.text, call.suffix ? call.suffix : "");
    if (strcmp(call.method, "POST") == 0 || strcmp(call.method, "PUT") == 0) {
        slv_write_json(body, call.body, SLV_JSON_COMPACT);
    }
    SLV_TRY(slv_writer_check(path, err));
    return slv_writer_check(body, err);
}

static slv_status refusal_of(unsigned http_status, const cJSON *answer, slv_error *err)
{
    const char *cause = cJSON_GetStringValue(slv_json_at(slv_json_get(answer, "errors"), 0));
    const char *code = cJSON_GetStringValue(slv_json_get(answer, "code"));
    const char *hint = cJSON_GetStringValue(slv_json_get(answer, "hint"));
    if (!cause || !code) {
        return slv_fail(err, http_status == 413 ? SLV_E_LIMIT : SLV_E_UNAVAILABLE,
                        slv_ingress_hint(http_status, SLV_NOT_A_SIGNER_HINT),
                        "unexpected answer with HTTP status %u", http_status);
    }
    slv_status status = slv_never_ok(slv_refusal_status(code));
    return slv_fail(err, status, hint ? hint : SLV_NO_HINT, "%s", cause);
}

static slv_status read_answer(unsigned status, slv_view text, cJSON **reply, slv_refusal *refusal,
                              slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *answer = status == 204 ? cJSON_CreateObject() : NULL;
    if (!answer) {
        slv_status parsed = slv_json_parse(text, ANSWER_VALUES_MAX, &answer, err);
        SLV_TRY(parsed == SLV_E_FORMAT ? SLV_OK : parsed); /* refusal_of says more */
    }
    if (status / 100 != 2 || !cJSON_IsObject(answer)) {
        const char *code = cJSON_GetStringValue(slv_json_get(answer, "code"));
        if (refusal && code) {
            *refusal = slv_refusal_find(code);
        }
        return refusal_of(status, answer, err);
    }
    if (reply) {
        *reply = SLV_TAKE(answer);
    }
    return SLV_OK;
}

slv_status slv_signer_client_call(slv_signer_client *client, slv_signer_call call, cJSON **reply,
                                  slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_AUTO(slv_writer_clear) slv_writer body = {.secret = true};
    SLV_AUTO(slv_writer_clear) slv_writer text = {.secret = true};
    SLV_TRY(write_request(call, &path, &body, err));
    unsigned http_status = 0;
    slv_status status = slv_http_client_call(client->http, call.method, slv_writer_text(&path),
                                             slv_writer_view(&body), &http_status, &text, err);
    SLV_TRY_IN(status ? status : read_answer(http_status, slv_writer_view(&text), reply, NULL, err),
               err, "signer at %s", slv_http_client_url(client->http));
    return SLV_OK;
}

slv_status slv_signer_need_text(const cJSON *object, const char *field, slv_view *text,
                                slv_error *err)
{
    *text = slv_json_view(slv_json_get(object, field));
    if (!text->len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(SLV_NOT_A_SIGNER_HINT),
                        "the signer's answer has no '%s'", field);
    }
    return SLV_OK;
}

slv_status slv_signer_client_create_key(slv_signer_client *client, const char *name,
                                        slv_algorithm algorithm, const char *role, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:s, s:o}", "type", slv_algorithm_name(algorithm), "role",
                                role ? slv_json_text(slv_view_text(role)) : cJSON_CreateNull());
    slv_signer_call call = {"POST", "/v1/transit/keys/", name, .body = body};
    return slv_signer_client_call(client, call, NULL, err);
}

const cJSON *slv_signer_latest_version(const cJSON *key)
{
    char number[24];
    (void)snprintf(number, sizeof(number), "%" PRId64,
                   slv_json_integer_value(slv_json_get(key, "latest_version")));
    return slv_json_get(slv_json_get(key, "keys"), number);
}

slv_status slv_signer_client_public_key(slv_signer_client *client, const char *name, slv_key **key,
                                        slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    slv_signer_call call = {"GET", "/v1/transit/keys/", .name = name};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));

    const cJSON *latest = slv_signer_latest_version(slv_json_get(reply, "data"));
    slv_view pem;
    SLV_TRY(slv_signer_need_text(latest, "public_key", &pem, err));
    SLV_TRY_IN(slv_key_decode(pem, SLV_EMPTY, key, err), err, "the signer's key %s", name);
    return SLV_OK;
}

slv_status slv_signer_client_sign(slv_signer_client *client, const char *name, slv_view message,
                                  slv_writer *signature, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o}", "input", slv_json_base64(message));
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    slv_signer_call call = {"POST", "/v1/transit/sign/", name, .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    slv_view text; /* vault:vN:BASE64 */
    SLV_TRY(slv_signer_need_text(slv_json_get(reply, "data"), "signature", &text, err));
    const uint8_t *colon = memrchr(text.data, ':', text.len);
    slv_write(signature, slv_view_skip(text, colon ? (size_t)(colon + 1 - text.data) : 0));
    return slv_writer_check(signature, err);
}

static void on_answer(const slv_error *failure, unsigned http_status, slv_view text, void *user)
{
    slv_signer_pending *pending = user;
    pending->http = NULL;
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    slv_error why = failure ? *failure : (slv_error){0};
    slv_status status =
        failure ? failure->status : read_answer(http_status, text, &reply, &pending->refusal, &why);
    if (status != SLV_OK) {
        slv_error_prefix(&why, "signer at %s", slv_http_client_url(pending->client->http));
    } else if (pending->asked.out) {
        status = slv_asked_seal_read(&pending->asked, reply, &why);
    }
    pending->done(status == SLV_OK ? NULL : &why, status == SLV_OK ? reply : NULL, pending->user);
}

slv_status slv_signer_client_start(slv_signer_pending *pending, slv_signer_call call,
                                   slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_AUTO(slv_writer_clear) slv_writer body = {.secret = true};
    SLV_TRY(write_request(call, &path, &body, err));
    pending->asked.out = NULL;
    pending->refusal = SLV_NOT_REFUSED;
    return slv_http_client_start(pending->client->http, call.method, slv_writer_text(&path),
                                 slv_writer_view(&body), on_answer, pending, &pending->http, err);
}

void slv_signer_client_cancel(slv_signer_pending *pending)
{
    slv_http_client_cancel(SLV_TAKE(pending->http));
}

/* The signer waits for some seconds at a time, so that no proxy's patience runs out. */
slv_status slv_signer_client_drain_and_count(slv_signer_client *client, const char *name,
                                             slv_drained *drained, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *body = cJSON_CreateObject();
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    slv_signer_call call = {"POST", name ? "/v1/drain/" : "/v1/drain", name, .body = body};
    int64_t deadline_ms = slv_clock_steady_ms() + DRAIN_MS;
    slv_status status;
    do {
        status = slv_signer_client_call(client, call, &reply, err);
    } while (status == SLV_E_TIMEOUT && slv_clock_steady_ms() < deadline_ms);
    const cJSON *data = slv_json_get(reply, "data");
    drained->block = (uint64_t)slv_json_integer_value(slv_json_get(data, "block"));
    drained->lost = (uint64_t)slv_json_integer_value(slv_json_get(data, "lost"));
    return status;
}

slv_status slv_signer_client_drain(slv_signer_client *client, const char *name, uint64_t *block,
                                   slv_error *err)
{
    slv_drained drained = {0};
    slv_status status = slv_signer_client_drain_and_count(client, name, &drained, err);
    if (drained.lost) {
        slv_log_warning("seals that are lost, and stay unproven: %" PRIu64, drained.lost);
    }
    *block = drained.block;
    return status;
}
