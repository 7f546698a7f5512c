/* POST /v1/issue/{key} and /v1/checkpoint/{key}: an issuer signs enrolments and revocations, a
 * witness a checkpoint's statement, and neither anything else. */
#include "services/signer/routes/routes.h"

#include "base/encoding.h"
#include "client/signer/records.h"
#include "evidence/formats/statement.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/routes/log_call.h"

/* Gives the standing of the version that signs it. */
static slv_status check_draft(slv_call *call, const slv_key_info *issuer, const slv_draft *draft,
                              slv_key_standing *standing, slv_error *err)
{
    if (slv_draft_enrols(draft)) { /* a revocation must not wait for a peer */
        SLV_TRY(slv_call_check_hold(
            call, slv_ledgers_view(call->signer->ledgers, draft->origin.genesis), err));
    }
    const char *objection;
    SLV_TRY(slv_call_find_signer(call, issuer, &draft->origin, standing, &objection, err));
    if (!objection && draft->enrolment.role == SLV_ROLE_ISSUER) {
        objection = "only a root can enrol an issuer";
    }
    if (objection) {
        return slv_refuse(
            call, SLV_NOT_ISSUABLE, err,
            SLV_HINT("an issuer signs for its own organisation's clients, endorsers and witnesses"),
            "issuer '%s' does not sign this %s: %s", issuer->name.text, draft->type->name,
            objection);
    }
    if (!slv_draft_enrols(draft)) {
        /* An issuer's expiry does not end its power to revoke. */
        return standing->state == SLV_STANDING_EXPIRED
                   ? SLV_OK
                   : slv_call_check_standing(call, issuer, standing, err);
    }
    SLV_TRY(slv_call_check_standing(call, issuer, standing, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return slv_blame(call, SLV_INVALID_DRAFT,
                     slv_key_decode_public(draft->enrolment.public_key, &key, err));
}

/* Without `records`, it only checks. */
static slv_status issue(slv_call *call, const slv_key_info *by, const cJSON *given, cJSON *records,
                        slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_draft draft;
    SLV_TRY(
        slv_blame(call, SLV_INVALID_DRAFT, slv_base64_decode(slv_json_view(given), &bytes, err)));
    SLV_TRY(
        slv_blame(call, SLV_INVALID_DRAFT, slv_draft_parse(slv_writer_view(&bytes), &draft, err)));
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    SLV_TRY(check_draft(call, by, &draft, &standing, err));
    if (!records) {
        return SLV_OK;
    }
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_TRY(slv_key_cache_lease(call->signer->cache, by, standing.version, &lease, err));
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_status status = slv_draft_sign(&draft, lease.key, &record, err);
    SLV_TRY(status == SLV_E_LIMIT ? slv_blame(call, SLV_INVALID_DRAFT, status) : status);
    /* The log then holds the hash that the registry keeps the record under. */
    SLV_TRY(slv_call_log_signature(call, draft.type->name, standing.version,
                                   slv_writer_view(&record), err));
    return slv_json_append(records, slv_json_base64(slv_writer_view(&record))) == 0
               ? SLV_OK
               : slv_fail_memory(err);
}

static slv_status issue_each(slv_call *call, const slv_key_info *by, const cJSON *drafts,
                             cJSON *records, slv_error *err)
{
    for (size_t i = 0; i < slv_json_count(drafts); i++) {
        SLV_TRY_IN(issue(call, by, slv_json_at(drafts, i), records, err), err, "drafts[%zu]", i);
    }
    return SLV_OK;
}

slv_status slv_route_issue(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("drafts"), err));
    const cJSON *drafts = slv_json_get(call->body, "drafts");
    if (!slv_json_count(drafts) || slv_json_count(drafts) > SLV_ISSUE_BATCH_MAX) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("send each draft in base64"),
                          "'drafts' must be a list of 1 to %d strings", SLV_ISSUE_BATCH_MAX);
    }
    slv_key_info by;
    SLV_TRY(slv_call_find_key_in_role(call, SLV_ROLE_ISSUER, "issue", &by, err));
    /* One bad draft means that none is signed, or logged. */
    SLV_TRY(issue_each(call, &by, drafts, NULL, err));
    SLV_AUTO(slv_json_freep) cJSON *reply = slv_json_pack("{s:[]}", "records");
    if (!reply) {
        return slv_fail_memory(err);
    }
    SLV_TRY(issue_each(call, &by, drafts, slv_json_get(reply, "records"), err));
    return slv_call_reply(call, SLV_TAKE(reply), err);
}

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
