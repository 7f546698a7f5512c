/* POST /v1/stop and /v1/revocations. They go by the key's id, as whoever revokes may not know its
 * name here. */
#include "services/signer/routes/routes.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/store/states.h"

static slv_status read_key_id(slv_call *call, slv_writer *key_id, slv_error *err)
{
    slv_view text;
    SLV_TRY(slv_call_require_text(call, "key_id", &text, err));
    if (text.len != (size_t)2 * SLV_KEY_ID_BYTES) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("the key's description has it"),
                          "'key_id' must be %d hex digits", 2 * SLV_KEY_ID_BYTES);
    }
    SLV_TRY_IN(slv_blame(call, SLV_INVALID_FIELD, slv_hex_decode(text, key_id, err)), err,
               "'key_id'");
    return SLV_OK;
}

/* A version signs no more, though its revocation is still to be made. */
slv_status slv_route_stop(slv_call *call, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key_id = {0};
    slv_key_info info;
    int64_t version;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("key_id"), err));
    SLV_TRY(read_key_id(call, &key_id, err));
    SLV_TRY(slv_call_find_key_by_id(call, slv_writer_view(&key_id), &info, &version, err));
    if (info.role == SLV_NO_ROLE) {
        return slv_refuse(call, SLV_WRONG_ROLE, err, SLV_HINT("revoke the tokens that may use it"),
                          "key '%s' has no role, and cannot be stopped", info.name.text);
    }
    SLV_TRY(slv_keystore_stop_version(call->signer->store, &info.name, version, call->now_s, err));

    SLV_AUTO(slv_json_freep) cJSON *seals = cJSON_CreateArray();
    int64_t unlisted_age_ms;
    SLV_TRY(slv_recent_seals_list(call->signer->recent, slv_writer_view(&key_id),
                                  slv_clock_unix_ns() / 1000000, seals, &unlisted_age_ms, err));
    cJSON *unlisted =
        unlisted_age_ms == INT64_MAX ? cJSON_CreateNull() : slv_json_integer(unlisted_age_ms);
    return slv_call_reply(call,
                          slv_json_pack("{s:s, s:I, s:O, s:o}", "name", info.name.text, "version",
                                        (int64_t)version, "recent_seals", seals, "unlisted_age_ms",
                                        unlisted),
                          err);
}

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
