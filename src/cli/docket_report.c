#include "cli/docket_report.h"

#include <assert.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/conclusion.h"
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
    if (slv_args_has(args, "json")) {
        slv_hex_string print;
        SLV_TRY(slv_docket_fingerprint(docket, &print, err));
        return slv_print_json(slv_json_pack("{s:b, s:o, s:I, s:s}", "ok", true, "request",
                                            slv_json_text(slv_view_text(path)), "records",
                                            (int64_t)docket->count, "fingerprint", print.text),
                              err);
    }
    SLV_TRY(slv_report_drafts(docket, err));
    slv_print_line("Wrote %s. Take it to the root, and run `selvage root sign` there.", path);
    return SLV_OK;
}

static cJSON *enrolment_json(const slv_desk_channel *channel, const slv_docket_item *item)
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
    return slv_json_pack("{s:s, s:s?, s:s, s:s, s:o, s:s, s:o, s:s, s:s, s:I}",
                     "channel", channel->trust.channel,
                     "key", item->key_name,
                     "key_id", id_of(item).text,
                     "algorithm", algorithm,
                     "msp_id", slv_json_text(enrolment->origin.msp_id),
                     "role", slv_role_name(enrolment->role),
                     "cert_subject",
                     subject.len ? slv_json_text(slv_writer_view(&subject)) : cJSON_CreateNull(),
                     "expires", slv_time_text(item->expires_s).text,
                     "tx_id", item->landing.tx_id,
                     "block", (int64_t)item->landing.block);
    /* clang-format on */
}

static const slv_docket_item *enrolled_on(const slv_desk_channel *channel)
{
    return channel->failure.status == SLV_OK ? channel->docket.items : NULL;
}

cJSON *slv_enrolments_json(const slv_desk *desk)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        for (const slv_docket_item *item = enrolled_on(channel); item; item = item->next) {
            list = slv_json_appended(list, enrolment_json(channel, item));
        }
    }
    return list;
}

static slv_status print_enrolled(const slv_desk *desk, slv_error *err)
{
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        for (const slv_docket_item *item = enrolled_on(channel); item; item = item->next) {
            const char *algorithm;
            SLV_TRY(algorithm_of(item, &algorithm, err));
            slv_print_line("Enrolled %s key %s in block %" PRIu64 "%s.", algorithm,
                           id_of(item).text, item->landing.block,
                           slv_on_channel(desk, channel).text);
            SLV_TRY(print_terms(item, err));
        }
    }
    return SLV_OK;
}

/* The list is always there, so that a script need not know how many it holds. The fields of the
 * first are also at the top if `single`. */
static cJSON *listing(const char *name, cJSON *list, bool single)
{
    SLV_AUTO(slv_json_freep) cJSON *result = slv_json_pack("{s:o}", name, list);
    bool failed =
        !result || (single && slv_json_merge(result, slv_json_copy(slv_json_at(list, 0))));
    return failed ? NULL : SLV_TAKE(result);
}

slv_status slv_report_enrolled(const slv_args *args, const slv_desk *desk, slv_error *err)
{
    cJSON *result = NULL;
    if (slv_args_has(args, "json")) {
        result = listing("keys", slv_enrolments_json(desk), desk->channels->docket.count == 1);
    } else {
        SLV_TRY(print_enrolled(desk, err));
    }
    return slv_conclude(args, desk, "the enrolment is still to do", NULL, result, err);
}

static const slv_docket_item *revoked_on(const slv_desk_channel *channel)
{
    const slv_docket_item *item = channel->docket.items;
    return item && item->landing.ordered ? item : NULL;
}

static cJSON *revoked_json(const slv_desk *desk, const slv_revoked *revoked)
{
    cJSON *list = cJSON_CreateArray();
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        const slv_docket_item *item = revoked_on(channel);
        if (item) {
            /* clang-format off */
            list = slv_json_appended(list, slv_json_pack("{s:s, s:s, s:o, s:I, s:s, s:I, s:b}",
                                     "channel", channel->trust.channel,
                                     "key_id", id_of(item).text,
                                     "msp_id", slv_json_text(item->draft.origin.msp_id),
                                     "from_block", (int64_t)item->from_block,
                                     "tx_id", item->landing.tx_id,
                                     "block", (int64_t)item->landing.block,
                                     "valid", item->landing.valid));
            /* clang-format on */
        }
    }
    SLV_AUTO(slv_json_freep) cJSON *result = listing("channels", list, true);
    cJSON *more = slv_json_pack("{s:b, s:b}", "checked", revoked->checked, "signer_told",
                                *revoked->stopped.text != 0);
    return slv_json_merge(result, more) ? NULL : SLV_TAKE(result);
}

static void print_revoked(const slv_desk *desk, const slv_revoked *revoked)
{
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        const slv_docket_item *item = revoked_on(channel);
        if (item) {
            slv_print_line(
                "%s key %s of %.*s%s from block %" PRIu64 "; the record is in block %" PRIu64 ".",
                revoked->checked ? "Revoked" : "Posted a revocation of", id_of(item).text,
                WHOLE(item->draft.origin.msp_id), slv_on_channel(desk, channel).text,
                item->from_block, item->landing.block);
        }
    }
    if (!revoked->checked) {
        slv_print_line("Its effect was not checked: see that `selvage audit` does not ignore it.");
    }
    if (*revoked->stopped.text) {
        slv_print_line("The signer no longer uses this version of %s.", revoked->stopped.text);
    }
}

slv_status slv_report_revoked(const slv_args *args, const slv_desk *desk,
                              const slv_revoked *revoked, slv_error *err)
{
    if (!*revoked->stopped.text && revoked->signer_trouble.status == SLV_OK) {
        slv_log_warning("%s: one that holds the key and has no peer goes on sealing, and each seal "
                        "is a finding; run this again with that signer's --signer and --token-file",
                        desk->signer
                            ? "no signer was told, as this one has no such key for this token"
                            : "no signer was told");
    }
    cJSON *result = NULL;
    if (slv_args_has(args, "json")) {
        result = revoked_json(desk, revoked);
    } else {
        print_revoked(desk, revoked);
    }
    return slv_conclude(args, desk, "the revocation is not finished", &revoked->signer_trouble,
                        result, err);
}
