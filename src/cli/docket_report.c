#include "cli/docket_report.h"

#include <assert.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"
#include "fabric/name.h"

#define WHOLE(view) (int)(view).len, (const char *)(view).data

static slv_hex_string id_of(const slv_docket_item *item)
{
    return slv_hex(SLV_VIEW_OF(item->draft.key_id));
}

static slv_status algorithm_of(const slv_docket_item *item, const char **name, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY_IN(slv_key_decode_public(item->draft.enrolment.public_key, &key, err), err, "key %s",
               id_of(item).text);
    *name = slv_algorithm_name(slv_key_algorithm(key));
    return SLV_OK;
}

static slv_status print_name(const char *label, slv_view der, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    if (der.len) {
        slv_write_name(&text, der);
        slv_print_line("  %-8s %s", label, slv_writer_text(&text));
    }
    return slv_writer_check(&text, err);
}

static slv_status print_terms(const slv_docket_item *item, slv_error *err)
{
    const slv_enrolment *enrolment = &item->draft.enrolment;
    slv_print_line("  role     %s of %.*s", slv_role_name(enrolment->role),
                   WHOLE(enrolment->origin.msp_id));
    SLV_TRY(print_name("subject", enrolment->cert_subject, err));
    SLV_TRY(print_name("its CA", enrolment->cert_issuer, err));
    slv_print_line("  expires  %s%s", slv_time_text(item->expires_s).text,
                   item->expires_s < enrolment->expires_s ? ", with its issuer" : "");
    return SLV_OK;
}

static slv_status print_draft(const slv_docket_item *item, slv_error *err)
{
    if (!slv_draft_enrols(&item->draft)) {
        const slv_revocation *revocation = &item->draft.revocation;
        slv_print_line("Revoke key %s of %.*s for good, from block %" PRIu64 ".", id_of(item).text,
                       WHOLE(revocation->origin.msp_id), revocation->from_block);
        if (revocation->reason.len) {
            SLV_AUTO(slv_writer_clear) slv_writer reason = {0};
            slv_write_escaped(&reason, revocation->reason); /* printf would stop at a NUL */
            slv_print_line("  reason   %s", slv_writer_text(&reason));
            SLV_TRY(slv_writer_check(&reason, err));
        }
        return SLV_OK;
    }
    const char *algorithm;
    SLV_TRY(algorithm_of(item, &algorithm, err));
    slv_print_line("Enrol %s key %s.", algorithm, id_of(item).text);
    SLV_TRY(print_terms(item, err));
    if (item->draft.enrolment.role == SLV_ROLE_ISSUER) {
        slv_print_line(
            "  An issuer can enrol and revoke any client or witness of its organisation.");
    }
    return SLV_OK;
}

slv_status slv_report_drafts(const slv_docket *docket, slv_error *err)
{
    assert(docket->items);
    size_t issuers = 0;
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        SLV_TRY(print_draft(item, err));
        issuers += item->draft.enrolment.role == SLV_ROLE_ISSUER;
    }
    const slv_record_origin *origin = &docket->items->draft.origin;
    slv_hex_string print;
    SLV_TRY(slv_docket_fingerprint(docket, &print, err));
    /* The count is there so that an issuer cannot hide among thousands of clients. */
    slv_print_line("In all: %zu record%s, with %zu new issuer%s, for key %s to sign.",
                   docket->count, slv_plural(docket->count), issuers, slv_plural(issuers),
                   slv_hex(origin->signer_id).text);
    slv_print_line("  channel      genesis %s", slv_hex(origin->genesis).text);
    slv_print_line("  fingerprint  %s", print.text);
    return SLV_OK;
}

slv_status slv_report_prepared(const slv_args *args, const char *path, const slv_docket *docket,
                               slv_error *err)
{
    if (!slv_draft_enrols(&docket->items->draft)) {
        slv_log_warning("stop using the key now: once this is submitted, each of its seals from "
                        "block %" PRIu64 " on is a finding",
                        docket->items->from_block);
    }
    if (slv_args_has(args, "json")) {
        slv_hex_string print;
        SLV_TRY(slv_docket_fingerprint(docket, &print, err));
        return slv_print_json(json_pack("{s:b, s:o, s:I, s:s}", "ok", true, "request",
                                        slv_json_text(slv_view_text(path)), "records",
                                        (json_int_t)docket->count, "fingerprint", print.text),
                              err);
    }
    SLV_TRY(slv_report_drafts(docket, err));
    slv_print_line("Wrote %s. Take it to the root, and run `selvage root sign` there.", path);
    return SLV_OK;
}

static json_t *enrolment_json(const slv_docket_item *item)
{
    const slv_enrolment *enrolment = &item->draft.enrolment;
    const char *algorithm;
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    if (enrolment->cert_subject.len) {
        slv_write_name(&subject, enrolment->cert_subject);
    }
    if (subject.failed || algorithm_of(item, &algorithm, NULL) != SLV_OK) {
        return NULL;
    }
    /* clang-format off */
    return json_pack("{s:s?, s:s, s:s, s:o, s:s, s:o, s:s, s:s, s:I}",
                     "key", item->key_name,
                     "key_id", id_of(item).text,
                     "algorithm", algorithm,
                     "msp_id", slv_json_text(enrolment->origin.msp_id),
                     "role", slv_role_name(enrolment->role),
                     "cert_subject",
                     subject.len ? slv_json_text(slv_writer_view(&subject)) : json_null(),
                     "expires", slv_time_text(item->expires_s).text,
                     "tx_id", item->landing.tx_id,
                     "block", (json_int_t)item->landing.block);
    /* clang-format on */
}

json_t *slv_enrolments_json(const slv_docket *docket)
{
    json_auto_t *list = json_array();
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        if (json_array_append_new(list, enrolment_json(item)) != 0) {
            return NULL;
        }
    }
    return SLV_TAKE(list);
}

slv_status slv_report_enrolled(const slv_args *args, const slv_docket *docket, slv_error *err)
{
    if (slv_args_has(args, "json")) {
        /* `keys` is always there, so that a script need not know how many a request held. */
        json_auto_t *result =
            json_pack("{s:b, s:o}", "ok", true, "keys", slv_enrolments_json(docket));
        bool failed =
            docket->count == 1 && json_object_update_new(result, enrolment_json(docket->items));
        return slv_print_json(failed ? NULL : SLV_TAKE(result), err);
    }
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        const char *algorithm;
        SLV_TRY(algorithm_of(item, &algorithm, err));
        slv_print_line("Enrolled %s key %s in block %" PRIu64 ".", algorithm, id_of(item).text,
                       item->landing.block);
        SLV_TRY(print_terms(item, err));
    }
    return SLV_OK;
}

slv_status slv_report_revoked(const slv_args *args, const slv_revoked *revoked, slv_error *err)
{
    const slv_docket_item *item = revoked->item;
    slv_view msp_id = item->draft.origin.msp_id;
    bool told = *revoked->stopped.text;
    if (!told) {
        slv_log_warning("%s: one that holds the key goes on sealing, and each seal is a finding; "
                        "run this again with that signer's --signer and --token-file",
                        revoked->has_signer
                            ? "no signer was told, as this one has no such key for this token"
                            : "no signer was told");
    }
    if (slv_args_has(args, "json")) {
        /* clang-format off */
        return slv_print_json(json_pack("{s:b, s:b, s:b, s:s, s:o, s:I, s:s, s:I}",
                                        "ok", true,
                                        "checked", revoked->checked,
                                        "signer_told", told,
                                        "key_id", id_of(item).text,
                                        "msp_id", slv_json_text(msp_id),
                                        "from_block", (json_int_t)item->from_block,
                                        "tx_id", item->landing.tx_id,
                                        "block", (json_int_t)item->landing.block), err);
        /* clang-format on */
    }
    slv_print_line("%s key %s of %.*s from block %" PRIu64 "; the record is in block %" PRIu64 ".",
                   revoked->checked ? "Revoked" : "Posted a revocation of", id_of(item).text,
                   WHOLE(msp_id), item->from_block, item->landing.block);
    if (!revoked->checked) {
        slv_print_line("Its effect was not checked: see that `selvage audit` does not ignore it.");
    }
    if (told) {
        slv_print_line("The signer no longer uses this version of %s.", revoked->stopped.text);
    }
    return SLV_OK;
}
