/* POST /v1/seal/{key} */
#include "signer/routes.h"

#include "signer/sealing.h"
#include "signer/stored_keys.h"

static slv_status check_mode(slv_call *call, const slv_key_info *info, slv_error *err)
{
    slv_view name = slv_view_text(slv_seal_setting_name(info->seal_mode));
    slv_seal_setting setting;
    SLV_TRY(slv_call_get_text(call, "mode", &name, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_FIELD, slv_seal_setting_parse(name, &setting, err)));
    return slv_signer_check_setting(call, setting, err);
}

slv_status slv_route_seal(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("proposal", "mode"), err));
    slv_key_info info;
    SLV_TRY(slv_blame_if(call, SLV_KEY_NOT_FOUND,
                         slv_keystore_find_key(call->signer->store, &call->name, &info, err)));
    SLV_TRY(check_mode(call, &info, err));
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proposed proposed;
    SLV_TRY(slv_call_require_base64(call, "proposal", &bytes, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_PROPOSAL,
                      slv_proposed_parse(slv_writer_view(&bytes), &proposed, err)));

    /* Always hedged, with a fresh salt: no caller gets to choose either. */
    slv_sealing how = {.mode = SLV_SEAL_INLINE, .signing = SLV_HEDGED};
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_TRY(slv_signer_seal(call, &info, &proposed, how, &sealed, err));
    json_t *reply = json_pack("{s:o, s:o}", "proposal", slv_json_base64(slv_writer_view(&sealed)),
                              "tx_id", slv_json_text(proposed.tx_id));
    return slv_call_reply(call, reply, err);
}
