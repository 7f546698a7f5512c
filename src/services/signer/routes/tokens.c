/* The routes under /v1/tokens. */
#include "services/signer/routes/routes.h"

#include "base/clock.h"

static cJSON *token_json(const slv_token_info *token_info)
{
    SLV_AUTO(slv_json_freep)
    cJSON *described = slv_json_pack("{s:s, s:s}", "name", token_info->name.text, "creation_time",
                                     slv_time_text(token_info->created_s).text);
    return slv_json_merge(described, slv_json_copy(token_info->policy)) == 0 ? SLV_TAKE(described)
                                                                             : NULL;
}

slv_status slv_route_create_token(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(
        call, SLV_FIELDS("operations", "keys", "channels", "chaincodes", "functions"), err));
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_policy_check(call->body, err)));
    SLV_AUTO(slv_writer_clear) slv_writer token = {0};
    SLV_TRY(slv_token_generate(&token, err));

    /* The answer is made first: a token that is stored but never shown would only block its name.
     */
    slv_token_info token_info = {call->name, call->body, call->now_s};
    SLV_AUTO(slv_json_freep) cJSON *data = token_json(&token_info);
    if (slv_json_set(data, "token", slv_json_string(slv_writer_text(&token))) != 0) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_call_reply_data(call, SLV_TAKE(data), err));
    return slv_blame_if(
        call, SLV_TOKEN_EXISTS,
        slv_keystore_add_token(call->signer->store, &token_info, slv_writer_view(&token), err));
}

static slv_status list_token_info(void *tokens, const slv_token_info *token_info, slv_error *err)
{
    return slv_json_append(tokens, token_json(token_info)) == 0 ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_route_list_tokens(slv_call *call, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *tokens = cJSON_CreateArray();
    SLV_TRY(slv_keystore_each_token(call->signer->store, list_token_info, tokens, err));
    return slv_call_reply_data(call, slv_json_pack("{s:o}", "tokens", SLV_TAKE(tokens)), err);
}

slv_status slv_route_revoke_token(slv_call *call, slv_error *err)
{
    return slv_blame_if(call, SLV_TOKEN_NOT_FOUND,
                        slv_keystore_remove_token(call->signer->store, &call->name, err));
}
