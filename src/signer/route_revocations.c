/* POST /v1/revocations. It goes by the key's id, as whoever revokes may not know its name here. */
#include "signer/routes.h"

#include "signer/call_key.h"

slv_status slv_route_store_revocation(slv_call *call, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("record"), err));
    SLV_TRY(slv_call_require_base64(call, "record", &bytes, err));
    slv_view record = slv_writer_view(&bytes);
    slv_draft draft;
    SLV_TRY(slv_blame(call, SLV_INVALID_REVOCATION, slv_draft_of_record(record, &draft, err)));
    if (slv_draft_enrols(&draft)) {
        return slv_refuse(call, SLV_INVALID_REVOCATION, err,
                          SLV_HINT("send the whole signed record that `selvage revoke` makes"),
                          "the record is an enrolment, not a revocation");
    }
    slv_key_info info;
    int64_t version;
    SLV_TRY(slv_call_find_key_by_id(call, SLV_VIEW_OF(draft.key_id), &info, &version, err));
    SLV_TRY(slv_blame_if(
        call, SLV_ENROLMENT_MISMATCH,
        slv_keystore_set_revocation(call->signer->store, &info, version, &draft, record, err)));
    return slv_call_reply(call, slv_json_pack("{s:s}", "name", info.name.text), err);
}
