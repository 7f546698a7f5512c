/* POST /v1/issue/{key}: an issuer signs enrolments and revocations, and nothing else. */
#include "signer/routes.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "signer/client_records.h"
#include "signer/log_call.h"
#include "signer/stored_enrolments.h"
#include "signer/stored_keys.h"

typedef struct issuer {
    slv_key_info info;
    slv_stored_enrolment enrolment;
    slv_key_lease lease;
} issuer;

static void issuer_clear(issuer *by)
{
    slv_key_lease_release(&by->lease);
    slv_stored_enrolment_clear(&by->enrolment);
}

static slv_status open_issuer(slv_call *call, issuer *by, slv_error *err)
{
    slv_keystore *store = call->signer->store;
    const slv_key_info *info = &by->info;
    SLV_TRY(slv_blame_if(call, SLV_KEY_NOT_FOUND,
                         slv_keystore_find_key(store, &call->name, &by->info, err)));
    if (info->role != SLV_ROLE_ISSUER) {
        return slv_refuse(call, SLV_WRONG_ROLE, err, SLV_HINT("use a key of the role issuer"),
                          "key '%s' has the role %s, and cannot issue", info->name.text,
                          slv_key_role_name(info->role));
    }
    SLV_TRY(slv_keystore_read_enrolment(store, info, info->sealing_version, &by->enrolment, err));
    if (by->enrolment.revocation.len) {
        return slv_refuse(call, SLV_KEY_REVOKED, err, SLV_HINT("have the root enrol a new issuer"),
                          "issuer '%s' is revoked", info->name.text);
    }
    if (!by->enrolment.record.len) {
        return slv_refuse(call, SLV_NOT_ENROLLED, err,
                          SLV_HINT("have the root enrol it, with `selvage enrol --key`"),
                          "issuer '%s' is not enrolled", info->name.text);
    }
    return slv_key_cache_lease(call->signer->cache, info, info->sealing_version, &by->lease, err);
}

static const char *objection_to(const slv_draft *draft, const issuer *by)
{
    const slv_record_origin *home = &by->enrolment.fields.origin;
    if (!slv_view_equal(draft->origin.genesis, home->genesis)) {
        return "it is for another channel";
    }
    if (!slv_view_equal(draft->origin.msp_id, home->msp_id)) {
        return "it is for another organisation";
    }
    if (!slv_view_equal(draft->origin.signer_id, slv_key_id(by->lease.key))) {
        return "it names another key as its signer";
    }
    return draft->enrolment.role == SLV_ROLE_ISSUER ? "only a root can enrol an issuer" : NULL;
}

static slv_status check_draft(slv_call *call, const issuer *by, const slv_draft *draft,
                              slv_error *err)
{
    const char *objection = objection_to(draft, by);
    if (objection) {
        return slv_refuse(
            call, SLV_NOT_ISSUABLE, err,
            SLV_HINT("an issuer signs for its own organisation's clients and witnesses"),
            "issuer '%s' does not sign this %s: %s", by->info.name.text, draft->type->name,
            objection);
    }
    if (!slv_draft_enrols(draft)) {
        return SLV_OK; /* an issuer's expiry does not end its power to revoke */
    }
    int64_t expires_s = by->enrolment.fields.expires_s;
    if (call->now_s >= expires_s) {
        return slv_refuse(
            call, SLV_ENROLMENT_EXPIRED, err, SLV_HINT("have the root enrol the issuer again"),
            "issuer '%s' expired at %s", by->info.name.text, slv_time_text(expires_s).text);
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return slv_blame(call, SLV_INVALID_DRAFT,
                     slv_key_decode_public(draft->enrolment.public_key, &key, err));
}

/* Without `records`, it only checks. */
static slv_status issue(slv_call *call, const issuer *by, const json_t *given, json_t *records,
                        slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_draft draft;
    SLV_TRY(
        slv_blame(call, SLV_INVALID_DRAFT, slv_base64_decode(slv_json_view(given), &bytes, err)));
    SLV_TRY(
        slv_blame(call, SLV_INVALID_DRAFT, slv_draft_parse(slv_writer_view(&bytes), &draft, err)));
    if (!records) {
        return check_draft(call, by, &draft, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_status status = slv_draft_sign(&draft, by->lease.key, &record, err);
    SLV_TRY(status == SLV_E_LIMIT ? slv_blame(call, SLV_INVALID_DRAFT, status) : status);
    /* The log then holds the hash that the registry keeps the record under. */
    SLV_TRY(slv_call_log_signature(call, draft.type->name, by->info.sealing_version,
                                   slv_writer_view(&record), err));
    return json_array_append_new(records, slv_json_base64(slv_writer_view(&record))) == 0
               ? SLV_OK
               : slv_fail_memory(err);
}

static slv_status issue_each(slv_call *call, const issuer *by, const json_t *drafts,
                             json_t *records, slv_error *err)
{
    for (size_t i = 0; i < json_array_size(drafts); i++) {
        SLV_TRY_IN(issue(call, by, json_array_get(drafts, i), records, err), err, "drafts[%zu]", i);
    }
    return SLV_OK;
}

slv_status slv_route_issue(slv_call *call, slv_error *err)
{
    SLV_TRY(slv_call_check_fields(call, SLV_FIELDS("drafts"), err));
    const json_t *drafts = json_object_get(call->body, "drafts");
    if (!json_array_size(drafts) || json_array_size(drafts) > SLV_ISSUE_BATCH_MAX) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("send each draft in base64"),
                          "'drafts' must be a list of 1 to %d strings", SLV_ISSUE_BATCH_MAX);
    }
    SLV_AUTO(issuer_clear) issuer by = {0};
    SLV_TRY(open_issuer(call, &by, err));
    /* One bad draft means that none is signed, or logged. */
    SLV_TRY(issue_each(call, &by, drafts, NULL, err));
    json_auto_t *reply = json_pack("{s:[]}", "records");
    if (!reply) {
        return slv_fail_memory(err);
    }
    SLV_TRY(issue_each(call, &by, drafts, json_object_get(reply, "records"), err));
    return slv_call_reply(call, SLV_TAKE(reply), err);
}
