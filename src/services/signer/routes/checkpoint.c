/* POST /v1/checkpoint/{key}: a witness signs a checkpoint's statement, and nothing else. */
#include "services/signer/routes/routes.h"

#include "evidence/formats/statement.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/routes/log_call.h"

slv_status slv_route_checkpoint(slv_call *call, slv_error *err)
{
    slv_key_info witness;
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    slv_statement statement;
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("draft"), err));
    SLV_TRY(slv_call_find_key_in_role(call, SLV_ROLE_WITNESS, "sign a checkpoint", &witness, err));
    SLV_TRY(slv_call_require_base64(call, "draft", &draft, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_DRAFT,
                      slv_statement_parse_draft(slv_writer_view(&draft), &statement, err)));

    SLV_TRY(slv_call_check_hold(
        call, slv_ledgers_view(call->signer->ledgers, statement.origin.genesis), err));
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    const char *objection;
    SLV_TRY(slv_call_find_signer(call, &witness, &statement.origin, &standing, &objection, err));
    if (objection) {
        return slv_refuse(call, SLV_NOT_ISSUABLE, err,
                          SLV_HINT("a witness signs for the channels on which it is enrolled"),
                          "witness '%s' does not sign this checkpoint: %s", witness.name.text,
                          objection);
    }
    SLV_TRY(slv_call_check_standing(call, &witness, &standing, err));

    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_TRY(slv_key_cache_lease(call->signer->cache, &witness, standing.version, &lease, err));
    slv_status status = slv_statement_sign(&statement, lease.key, &record, err);
    SLV_TRY(status == SLV_E_LIMIT ? slv_blame(call, SLV_INVALID_DRAFT, status) : status);
    SLV_TRY(slv_call_log_signature(call, "checkpoint", standing.version, slv_writer_view(&record),
                                   err));
    return slv_call_reply(
        call, slv_json_pack("{s:o}", "record", slv_json_base64(slv_writer_view(&record))), err);
}
