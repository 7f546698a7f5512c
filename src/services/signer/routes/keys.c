/* The routes under /v1/transit/keys. */
#include "services/signer/routes/routes.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "fabric/genesis.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/sealing/sealing.h"
#include "services/signer/store/keys.h"
#include "services/signer/transit/reply.h"

static slv_status find_key(slv_call *call, slv_key_info *info, slv_error *err)
{
    return slv_blame_if(call, SLV_KEY_NOT_FOUND,
                        slv_keystore_find_key(call->signer->store, &call->name, info, err));
}

static slv_status reply_with_key(slv_call *call, const slv_key_info *info, slv_error *err)
{
    cJSON *description = NULL;
    SLV_TRY(slv_key_describe(slv_call_sources(call), info, &description, err));
    return slv_transit_reply(call, description, err);
}

/* Vault's clients send these at their defaults. Switched on, each asks for what we do not do. */
static slv_status drop_vault_defaults(slv_call *call, slv_error *err)
{
    static const char *const fields[] = {"derived",
                                         "convergent_encryption",
                                         "exportable",
                                         "allow_plaintext_backup",
                                         "auto_rotate_period",
                                         "key_size"};
    for (size_t i = 0; i < SLV_COUNT(fields); i++) {
        const cJSON *value = slv_json_get(call->body, fields[i]);
        slv_view text = slv_json_view(value);
        if (value && !cJSON_IsFalse(value) && !cJSON_IsNull(value) && !slv_view_is(text, "false") &&
            !slv_view_is(text, "0") && !slv_view_is(text, "0s") &&
            !(slv_json_is_integer(value) && !slv_json_integer_value(value))) {
            return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("leave it out"),
                              "this signer does not offer '%s'", fields[i]);
        }
        cJSON_DeleteItemFromObjectCaseSensitive(call->body, fields[i]);
    }
    return SLV_OK;
}

/* Takes our names, and Transit's "ml-dsa" with a "parameter_set". */
static slv_status read_algorithm(slv_call *call, slv_algorithm *algorithm, slv_error *err)
{
    slv_view type = slv_view_text(slv_algorithm_name(SLV_ML_DSA_65));
    slv_view set = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(call, "type", &type, err));
    SLV_TRY(slv_call_get_text(call, "parameter_set", &set, err));
    if (!set.len && slv_view_is(type, "ml-dsa")) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give \"44\", \"65\" or \"87\""),
                          "the type ml-dsa needs a 'parameter_set'");
    }
    char name[64];
    (void)snprintf(name, sizeof(name), "%.*s%s%.*s", SLV_SHOW(type), set.len ? "-" : "",
                   SLV_SHOW(set));
    return slv_blame(call, SLV_INVALID_FIELD, slv_algorithm_parse(name, algorithm, err));
}

static slv_status read_purpose(slv_call *call, slv_key_info *info, slv_error *err)
{
    slv_view role = slv_view_text(slv_key_role_name(SLV_NO_ROLE));
    slv_view mode = slv_view_text(slv_seal_setting_name(SLV_SETTING_INLINE));
    SLV_TRY(slv_call_get_text(call, "role", &role, err));
    SLV_TRY(slv_call_get_text(call, "seal_mode", &mode, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_key_role_parse(role, &info->role, err)));
    SLV_TRY(
        slv_blame(call, SLV_INVALID_FIELD, slv_seal_setting_parse(mode, &info->seal_mode, err)));
    return slv_signer_check_setting(call, info->seal_mode, err);
}

/* As in Transit, creating a key again changes nothing and succeeds, so that a retry is safe. */
static slv_status accept_existing(slv_call *call, const slv_key_info *wanted, slv_error *err)
{
    slv_key_info info;
    bool mode_matters = slv_json_view(slv_json_get(call->body, "seal_mode")).len > 0;
    SLV_TRY(find_key(call, &info, err));
    if (info.algorithm != wanted->algorithm || info.role != wanted->role ||
        (mode_matters && info.seal_mode != wanted->seal_mode)) {
        return slv_refuse(call, SLV_KEY_EXISTS, err,
                          SLV_HINT("choose another name: a key is never replaced"),
                          "there is already a key named '%s', of type %s, role %s and mode %s",
                          info.name.text, slv_algorithm_name(info.algorithm),
                          slv_key_role_name(info.role), slv_seal_setting_name(info.seal_mode));
    }
    return reply_with_key(call, &info, err);
}

slv_status slv_route_create_key(slv_call *call, slv_error *err)
{
    slv_key_info info = {.name = call->name};
    SLV_TRY(drop_vault_defaults(call, err));
    SLV_TRY(
        slv_call_check_fields(call, SLV_FIELDS("type", "parameter_set", "role", "seal_mode"), err));
    SLV_TRY(read_algorithm(call, &info.algorithm, err));
    SLV_TRY(read_purpose(call, &info, err));

    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(info.algorithm, &key, err));
    slv_status status = slv_keystore_add_key(call->signer->store, &info, key, err);
    if (status == SLV_E_EXISTS) {
        return accept_existing(call, &info, err);
    }
    SLV_TRY(status);
    return reply_with_key(call, &info, err);
}

static slv_status read_private_key(slv_call *call, slv_key **key, slv_error *err)
{
    slv_view pem;
    SLV_TRY(slv_call_require_text(call, "private_key", &pem, err));
    SLV_TRY_IN(slv_blame(call, SLV_INVALID_KEY, slv_key_decode(pem, SLV_EMPTY, key, err)), err,
               "'private_key'");
    if (!slv_key_is_private(*key)) {
        return slv_refuse(call, SLV_INVALID_KEY, err, SLV_HINT("send the private key, as PEM"),
                          "'private_key' holds a public key");
    }
    return SLV_OK;
}

slv_status slv_route_import_key(slv_call *call, slv_error *err)
{
    slv_key_info info = {.name = call->name, .imported = true};
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("private_key", "role", "seal_mode"), err));
    SLV_TRY(read_purpose(call, &info, err));
    SLV_TRY(read_private_key(call, &key, err));
    SLV_TRY(slv_blame_if(call, SLV_KEY_EXISTS,
                         slv_keystore_add_key(call->signer->store, &info, key, err)));
    return reply_with_key(call, &info, err);
}

slv_status slv_route_rotate_key(slv_call *call, slv_error *err)
{
    slv_key_info info;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS(NULL), err));
    slv_status status = slv_keystore_rotate_key(call->signer->store, &call->name, &info, err);
    SLV_TRY(slv_blame_if(call, status == SLV_E_LIMIT ? SLV_TOO_MANY_VERSIONS : SLV_UNKNOWN_KEY,
                         status));
    return reply_with_key(call, &info, err);
}

slv_status slv_route_configure_key(slv_call *call, slv_error *err)
{
    slv_view name;
    slv_seal_setting mode;
    slv_key_info info;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("seal_mode"), err));
    SLV_TRY(slv_call_require_text(call, "seal_mode", &name, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_seal_setting_parse(name, &mode, err)));
    SLV_TRY(slv_signer_check_setting(call, mode, err));
    SLV_TRY(slv_blame_if(
        call, SLV_KEY_NOT_FOUND,
        slv_keystore_set_seal_mode(call->signer->store, &call->name, mode, &info, err)));
    return reply_with_key(call, &info, err);
}

slv_status slv_route_read_key(slv_call *call, slv_error *err)
{
    slv_key_info info;
    SLV_TRY(find_key(call, &info, err));
    return reply_with_key(call, &info, err);
}

/* One page of the list, as OpenBao has them. */
typedef struct key_page {
    const slv_call *call;
    const char *after; /* need not be a key's name */
    uint64_t room;
} key_page;

static slv_status read_page(slv_call *call, key_page *page, slv_error *err)
{
    const char *after = slv_http_find(call->request->query, "after");
    slv_view limit = slv_view_text(slv_http_find(call->request->query, "limit"));
    bool negative = slv_view_starts_with(limit, SLV_LITERAL("-"));
    uint64_t count = 0;
    if (limit.len && slv_u64_parse(slv_view_skip(limit, negative), &count, NULL) != SLV_OK) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("leave it out to list all keys"),
                          "'limit' must be a whole number");
    }
    *page = (key_page){call, SLV_OR(after, ""), count && !negative ? count : UINT64_MAX};
    return SLV_OK;
}

static slv_status list_if_readable(void *context, const slv_key_info *info, slv_error *err)
{
    key_page *page = context;
    const slv_call *call = page->call;
    const char *name = info->name.text;
    if (!page->room || strcmp(name, page->after) <= 0 ||
        !slv_policy_allows(call->token_info.policy, SLV_OP_READ, name)) {
        return SLV_OK;
    }
    page->room--;
    const cJSON *data = slv_json_get(call->reply, "data");
    SLV_AUTO(slv_json_freep) cJSON *summary = NULL;
    SLV_TRY(slv_key_summarise(slv_call_sources(call), info, &summary, err));
    /* Names are distinct, and slv_json_set would compare each with all before it. */
    if (slv_json_append(slv_json_get(data, "keys"), slv_json_string(name)) != 0 ||
        !cJSON_AddItemToObject(slv_json_get(data, "key_info"), name, summary)) {
        return slv_fail_memory(err);
    }
    summary = NULL;
    return SLV_OK;
}

static bool lists_as_vault_does(const slv_http_request *request)
{
    return strcmp(request->method, "LIST") == 0 || slv_http_find(request->query, "list");
}

slv_status slv_route_list_keys(slv_call *call, slv_error *err)
{
    key_page page = {0};
    SLV_TRY(read_page(call, &page, err));
    SLV_TRY(slv_transit_reply(call, slv_json_pack("{s:[], s:{}}", "keys", "key_info"), err));
    SLV_TRY(slv_keystore_each_key(call->signer->store, list_if_readable, &page, err));
    const cJSON *names = slv_json_get(slv_json_get(call->reply, "data"), "keys");
    if (!slv_json_count(names) && lists_as_vault_does(call->request)) {
        return slv_refuse(
            call, SLV_KEY_NOT_FOUND, err, SLV_HINT("`selvage signer create-key` makes one"),
            "there is no %skey that this token may read", *page.after ? "further " : "");
    }
    return SLV_OK;
}

/* What an enrolment's record does not say. */
static slv_status read_landing(slv_call *call, slv_view *channel, int64_t *valid_until_s,
                               slv_error *err)
{
    slv_view until = SLV_EMPTY;
    SLV_TRY(slv_call_get_text(call, "channel", channel, err));
    SLV_TRY(slv_call_get_text(call, "valid_until", &until, err));
    if (channel->len > SLV_CHANNEL_NAME_MAX_CHARS) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give the name in the trust file"),
                          "'channel' is longer than %d characters", SLV_CHANNEL_NAME_MAX_CHARS);
    }
    if (until.len) {
        SLV_TRY_IN(slv_blame(call, SLV_INVALID_FIELD,
                             slv_time_parse((const char *)until.data, valid_until_s, err)),
                   err, "'valid_until'");
        *valid_until_s = *valid_until_s > 0 ? *valid_until_s : 1; /* 0 stands for "not told" */
    }
    return SLV_OK;
}

slv_status slv_route_store_enrolment(slv_call *call, slv_error *err)
{
    slv_key_info info;
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment enrolment = {0};
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("record", "channel", "valid_until"), err));
    slv_view channel = SLV_EMPTY;
    SLV_TRY(read_landing(call, &channel, &enrolment.valid_until_s, err));
    SLV_TRY(find_key(call, &info, err));
    SLV_TRY(slv_call_require_base64(call, "record", &enrolment.record, err));
    slv_status status = slv_stored_enrolment_parse(&enrolment, err);
    if (status != SLV_OK) {
        slv_error_hint(err, "send the whole signed record that `selvage enrol` makes");
        return slv_blame(call, SLV_INVALID_ENROLMENT, status);
    }
    status = slv_keystore_set_enrolment(call->signer->store, &info, &enrolment, channel, err);
    if (status == SLV_E_LIMIT) {
        return slv_blame(call, SLV_TOO_MANY_CHANNELS, status);
    }
    SLV_TRY(slv_blame_if(call, status == SLV_E_DENIED ? SLV_KEY_REVOKED : SLV_ENROLMENT_MISMATCH,
                         status));
    return reply_with_key(call, &info, err);
}
