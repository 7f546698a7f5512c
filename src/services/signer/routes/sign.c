/* POST /v1/transit/sign/{key} and /v1/transit/verify/{key} */
#include "services/signer/routes/routes.h"

#include <inttypes.h>

#include "services/signer/routes/log_call.h"
#include "services/signer/store/keys.h"
#include "services/signer/transit/batch.h"
#include "services/signer/transit/method.h"

#define INPUT_FIELDS "input", "signature_context", "context"

/* What the items of a request share. */
typedef struct transit_job {
    slv_call *call;
    slv_key_info key;
    slv_transit_method method;
    slv_writer context; /* for items without their own */
    int64_t version;    /* to sign with */
} transit_job;

static void job_clear(transit_job *j)
{
    slv_writer_clear(&j->context);
}

/* With a role, a signature over chosen bytes or a chosen mu could be a seal or an enrolment. */
static slv_status find_plain_key(slv_call *call, slv_key_info *key, slv_error *err)
{
    SLV_TRY(slv_blame_if(call, SLV_UNKNOWN_KEY,
                         slv_keystore_find_key(call->signer->store, &call->name, key, err)));
    if (key->role != SLV_NO_ROLE) {
        return slv_refuse(call, SLV_WRONG_ROLE, err,
                          SLV_HINT("`selvage signer create-key --role none` makes a key for this"),
                          "key '%s' has the role %s, and serves nothing else", key->name.text,
                          slv_key_role_name(key->role));
    }
    return SLV_OK;
}

/* Vault passes over a context that a key has no use for. Here the caller would go on believing that
 * it was signed. */
static slv_status read_context(const transit_job *j, slv_call *item, slv_writer *context,
                               slv_error *err)
{
    slv_view derivation = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(item, "context", &derivation, err));
    if (derivation.len) {
        return slv_refuse(item, SLV_INVALID_FIELD, err, SLV_HINT("use 'signature_context'"),
                          "'context' derives keys, which this signer does not do; FIPS 204's "
                          "context is 'signature_context'");
    }
    SLV_TRY(slv_call_get_base64(item, "signature_context", context, err));
    if (context->len > SLV_CONTEXT_MAX_BYTES) {
        return slv_refuse(item, SLV_INVALID_FIELD, err, SLV_HINT("move the rest into the input"),
                          "'signature_context' is %zu bytes; the limit is %d", context->len,
                          SLV_CONTEXT_MAX_BYTES);
    }
    if (context->len && j->method.input != SLV_INPUT_MESSAGE) {
        return slv_refuse(item, SLV_INVALID_FIELD, err, SLV_HINT("leave it out"),
                          "'signature_context' cannot be signed: %s",
                          j->method.input == SLV_INPUT_MU ? "mu already holds the context"
                                                          : "ECDSA has no context");
    }
    return SLV_OK;
}

static slv_status start(transit_job *j, slv_error *err)
{
    SLV_TRY(find_plain_key(j->call, &j->key, err));
    SLV_TRY(slv_transit_method_read(j->call, j->key.algorithm, &j->method, err));
    return read_context(j, j->call, &j->context, err);
}

/* One input, and the key for it. */
typedef struct task {
    slv_writer input;
    slv_writer own_context;
    slv_view context;
    slv_writer signature;
    slv_key_lease lease;
} task;

static void task_clear(task *t)
{
    slv_writer_clear(&t->input);
    slv_writer_clear(&t->own_context);
    slv_writer_clear(&t->signature);
    slv_key_lease_release(&t->lease);
}

static slv_status prepare(const transit_job *j, slv_call *item, int64_t version, task *t,
                          slv_error *err)
{
    if (version < 1 || version > j->key.latest_version) {
        return slv_refuse(item, SLV_UNKNOWN_VERSION, err, SLV_HINT("read the key for its versions"),
                          "key '%s' has no version %" PRId64 "; its latest is %" PRId64,
                          j->key.name.text, version, j->key.latest_version);
    }
    SLV_TRY(slv_call_get_base64(item, "input", &t->input, err));
    SLV_TRY(read_context(j, item, &t->own_context, err));
    bool own = cJSON_IsString(slv_json_get(item->body, "signature_context"));
    t->context = slv_writer_view(own ? &t->own_context : &j->context);
    return slv_key_cache_lease(j->call->signer->cache, &j->key, version, &t->lease, err);
}

static slv_status sign_task(const transit_job *j, slv_call *item, task *t, slv_error *err)
{
    static const char *const events[] = {
        [SLV_INPUT_MESSAGE] = "sign",
        [SLV_INPUT_MU] = "sign-mu",
        [SLV_INPUT_TO_HASH] = "sign",
        [SLV_INPUT_DIGEST] = "sign-prehashed",
    };
    slv_view input = slv_writer_view(&t->input);
    SLV_TRY(slv_blame(
        item, SLV_INVALID_FIELD,
        slv_transit_sign(&j->method, t->lease.key, input, t->context, &t->signature, err)));
    return slv_call_log_signature(j->call, events[j->method.input], j->version, input, err);
}

static slv_status sign_item(void *context, slv_call *item, cJSON **result, slv_error *err)
{
    const transit_job *j = context;
    /* As in Vault: an item must have an input, and a whole request without one signs no bytes. */
    if (item != j->call && !slv_json_get(item->body, "input")) {
        return slv_refuse(item, SLV_INVALID_FIELD, err, SLV_NO_HINT, "'input' is missing");
    }
    SLV_AUTO(task_clear) task t = {0};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(prepare(j, item, j->version, &t, err));
    SLV_TRY(sign_task(j, item, &t, err));
    SLV_TRY(slv_transit_signature_write(j->method.form, j->version, slv_writer_view(&t.signature),
                                        &text, err));
    *result = slv_json_pack("{s:o, s:I}", "signature", cJSON_CreateString(slv_writer_text(&text)),
                            "key_version", (int64_t)j->version);
    return *result ? SLV_OK : slv_fail_memory(err);
}

static cJSON *not_signed(void)
{
    return slv_json_pack("{s:i}", "key_version", 0);
}

slv_status slv_route_sign(slv_call *call, slv_error *err)
{
    SLV_AUTO(job_clear) transit_job j = {.call = call};
    SLV_TRY(slv_call_check_fields(
        call, SLV_FIELDS(INPUT_FIELDS, "key_version", "batch_input", SLV_METHOD_FIELDS), err));
    SLV_TRY(start(&j, err));
    SLV_TRY(slv_call_get_count(call, "key_version", &j.version, err));
    j.version = j.version ? j.version : j.key.latest_version;
    slv_batch_kind kind = {sign_item, SLV_FIELDS(INPUT_FIELDS, "reference"), NULL, not_signed};
    return slv_transit_run(call, &kind, &j, err);
}

static slv_status read_signature(const transit_job *j, slv_call *item, int64_t *version, task *t,
                                 slv_error *err)
{
    slv_view text;
    SLV_TRY(slv_call_require_text(item, "signature", &text, err));
    slv_status status =
        slv_blame(item, SLV_INVALID_SIGNATURE,
                  slv_transit_signature_parse(j->method.form, text, version, &t->signature, err));
    if (status != SLV_OK) {
        slv_error_prefix(err, "'signature'");
        slv_error_hint(err, "send it as it was given, with the same 'marshaling_algorithm'");
    }
    return status;
}

static slv_status verify_item(void *context, slv_call *item, cJSON **result, slv_error *err)
{
    const transit_job *j = context;
    SLV_AUTO(task_clear) task t = {0};
    int64_t version = 0;
    SLV_TRY(read_signature(j, item, &version, &t, err));
    SLV_TRY(prepare(j, item, version, &t, err));
    slv_status verdict = slv_transit_verify(&j->method, t.lease.key, slv_writer_view(&t.input),
                                            t.context, slv_writer_view(&t.signature), err);
    if (verdict != SLV_OK && verdict != SLV_E_VERIFY) {
        return slv_blame(item, SLV_INVALID_FIELD, verdict);
    }
    *result = slv_json_pack("{s:b}", "valid", verdict == SLV_OK);
    return *result ? SLV_OK : slv_fail_memory(err);
}

static cJSON *not_valid(void)
{
    return slv_json_pack("{s:b}", "valid", false);
}

slv_status slv_route_verify(slv_call *call, slv_error *err)
{
    SLV_AUTO(job_clear) transit_job j = {.call = call};
    if (slv_view_is(slv_json_view(slv_json_get(call->body, "name")), call->name.text)) {
        cJSON_DeleteItemFromObjectCaseSensitive(call->body, "name"); /* hvac repeats the path's */
    }
    SLV_TRY(slv_call_check_fields(
        call, SLV_FIELDS(INPUT_FIELDS, "signature", "batch_input", SLV_METHOD_FIELDS), err));
    SLV_TRY(start(&j, err));
    slv_batch_kind kind = {verify_item, SLV_FIELDS(INPUT_FIELDS, "signature", "reference"),
                           "signature", not_valid};
    return slv_transit_run(call, &kind, &j, err);
}
