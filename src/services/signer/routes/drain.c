/* POST /v1/drain, and /v1/drain/{key} */
#include "services/signer/routes/routes.h"

#include "services/signer/store/keys.h"

static slv_status after_drain(slv_call *call, slv_error *err)
{
    const slv_error *outcome = &call->wait.outcome;
    if (outcome->status != SLV_OK) {
        return slv_refuse(call, SLV_NOT_DRAINED, err, outcome->hint, "%s", outcome->message);
    }
    cJSON *data = slv_json_pack("{s:I, s:I}", "block", (int64_t)call->wait.block, "lost",
                                (int64_t)call->wait.lost);
    return slv_call_reply_data(call, data, err);
}

slv_status slv_route_drain(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS(NULL), err));
    if (*call->name.text) {
        slv_key_info info;
        SLV_TRY(slv_blame_if(call, SLV_KEY_NOT_FOUND,
                             slv_keystore_find_key(call->signer->store, &call->name, &info, err)));
    }
    if (!call->signer->rollups) {
        return after_drain(call, err);
    }
    call->wait.key = call->name;
    call->continuation = (slv_continuation){slv_rollups_drain, after_drain};
    return SLV_OK;
}
