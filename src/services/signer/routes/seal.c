/* POST /v1/seal/{key} */
#include "services/signer/routes/routes.h"

#include "services/signer/sealing/sealing.h"
#include "services/signer/store/keys.h"

static slv_status read_setting(slv_call *call, const slv_key_info *info, slv_seal_setting *setting,
                               slv_error *err)
{
    slv_view name = slv_view_text(slv_seal_setting_name(info->seal_mode));
    SLV_TRY(slv_call_get_text(call, "mode", &name, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_seal_setting_parse(name, setting, err)));
    return slv_signer_check_setting(call, *setting, err);
}

/* With a `fallback` the seal is inline, whatever was asked for. */
static slv_status seal(slv_call *call, slv_fallback fallback, slv_error *err)
{
    slv_key_info info;
    /* Always hedged, with a fresh salt: no caller gets to choose either. */
    slv_seal_order order = {.how = {.mode = SLV_SEAL_INLINE, .signing = SLV_HEDGED}};
    SLV_TRY(slv_blame_if(call, SLV_KEY_NOT_FOUND,
                         slv_keystore_find_key(call->signer->store, &call->name, &info, err)));
    SLV_TRY(fallback ? SLV_OK : read_setting(call, &info, &order.setting, err));
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proposed proposed;
    SLV_TRY(slv_call_require_base64(call, "proposal", &bytes, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_PROPOSAL,
                      slv_proposed_parse(slv_writer_view(&bytes), &proposed, err)));

    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_TRY(slv_signer_seal(call, &info, &proposed, &order, &sealed, err));
    call->wait.lane = order.choice.lane;
    memcpy(call->wait.digest, order.digest, sizeof(order.digest));
    cJSON *reply = slv_json_pack(
        "{s:o, s:o, s:s, s:s*}", "proposal", slv_json_base64(slv_writer_view(&sealed)), "tx_id",
        slv_json_text(proposed.tx_id), "mode", slv_seal_mode_name(order.how.mode), "fallback",
        slv_fallback_name(SLV_OR(fallback, order.choice.fallback)));
    return slv_call_reply(call, reply, err);
}

static slv_status after_digest_stored(slv_call *call, slv_error *err)
{
    if (call->wait.outcome.status == SLV_OK) {
        return SLV_OK;
    }
    cJSON_Delete(SLV_TAKE(call->reply));
    return seal(call, SLV_FALLBACK_JOURNAL_UNAVAILABLE, err);
}

slv_status slv_route_seal(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("proposal", "mode"), err));
    SLV_TRY(seal(call, SLV_NO_FALLBACK, err));
    if (call->wait.lane) {
        call->continuation = (slv_continuation){slv_rollups_add_digest, after_digest_stored};
    }
    return SLV_OK;
}
