/* It keeps no state of its own: the signer says which keys exist, and the ledger which are
 * enrolled. */
#include "cli/enrol_folder.h"

#include <utlist.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/delivery.h"
#include "cli/docket_report.h"
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/roster.h"

typedef struct intake {
    const slv_desk *desk;
    slv_algorithm algorithm;
    int64_t expires_s;
    slv_roster roster;
    slv_docket docket;
    size_t taken;     /* names that the signer has given to something else */
    size_t existing;  /* keys that an earlier run made */
    bool interrupted; /* one of those has no enrolment on the signer */
    size_t revoked;
    size_t standing; /* keys that were enrolled before this run */
} intake;

static void intake_clear(intake *in)
{
    slv_docket_clear(&in->docket);
    slv_roster_clear(&in->roster);
}

/* Two organisations' CAs can give out the same subject. And whoever imported a key knows its
 * private half, so one is never given an identity for the sake of its name alone. */
static slv_status is_theirs(const slv_held_key *held, const char *msp_id, const slv_member *member,
                            bool *theirs, slv_error *err)
{
    bool enrolled = slv_held_key_is_enrolled(held, held->sealing_version);
    *theirs = held->role == SLV_ROLE_CLIENT && (enrolled || !held->imported);
    if (*theirs && enrolled) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        slv_enrolment enrolment;
        SLV_TRY(slv_held_key_enrolment(held, held->sealing_version, &record, &enrolment, err));
        *theirs = slv_view_is(enrolment.origin.msp_id, msp_id) &&
                  slv_view_equal(enrolment.cert_subject, member->subject);
    }
    return SLV_OK;
}

static slv_status look_up(intake *in, const slv_member *member, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    slv_status status =
        slv_signer_client_read_key(in->desk->signer, member->key_name.text, &held, err);
    if (status == SLV_E_NOT_FOUND) {
        return SLV_OK;
    }
    SLV_TRY(status);
    bool theirs;
    SLV_TRY(is_theirs(&held, in->desk->authority.msp_id, member, &theirs, err));
    if (!theirs) {
        slv_progress_end();
        slv_log_error(
            "%s: the signer's key %s is another identity's, imported, or not a client key",
            member->path, member->key_name.text);
        in->taken++;
    }
    in->existing++;
    in->interrupted |= !slv_held_key_is_enrolled(&held, held.sealing_version);
    return SLV_OK;
}

static slv_status draft(intake *in, const slv_member *member, slv_error *err)
{
    slv_signer_client *signer = in->desk->signer;
    const char *name = member->key_name.text;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    slv_status status = slv_signer_client_read_key(signer, name, &held, err);
    if (status == SLV_E_NOT_FOUND) {
        SLV_TRY(slv_signer_client_create_key(signer, name, in->algorithm,
                                             slv_role_name(SLV_ROLE_CLIENT), err));
        status = slv_signer_client_read_key(signer, name, &held, err);
    }
    SLV_TRY(status);
    if (slv_held_key_is_revoked(&held, held.sealing_version)) {
        slv_progress_end();
        slv_log_warning("key %s is revoked, and stays so; `selvage rotate` would replace it", name);
        in->revoked++;
        return SLV_OK;
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(&held, held.sealing_version, &key, err));
    const slv_enrolment enrolment = {.public_key = slv_key_public_der(key),
                                     .role = SLV_ROLE_CLIENT,
                                     .expires_s = in->expires_s,
                                     .cert_subject = member->subject,
                                     .cert_issuer = member->issuer};
    return slv_authority_draft_enrolment(&in->desk->authority, enrolment, name, &in->docket, err);
}

static slv_status for_each_member(intake *in, const char *doing,
                                  slv_status (*step)(intake *, const slv_member *, slv_error *),
                                  slv_error *err)
{
    size_t done = 0;
    for (const slv_member *member = in->roster.members; member; member = member->next) {
        SLV_TRY_IN(step(in, member, err), err, "%s", member->path);
        slv_progress(doing, ++done, in->roster.count);
    }
    return SLV_OK;
}

/* One warning for each CA says as much as one for each of its users. */
static void warn_of_other_cas(const intake *in)
{
    for (const slv_member *member = in->roster.members; member; member = member->next) {
        const slv_member *first = in->roster.members;
        while (first != member && !slv_view_equal(first->issuer, member->issuer)) {
            first = first->next;
        }
        if (first == member) {
            slv_authority_warn_if_misplaced(&in->desk->authority, member->subject, member->issuer);
        }
    }
}

/* All that can be found wrong without a signature, before the first key is made. */
static slv_status vet(const slv_args *args, intake *in, slv_error *err)
{
    const char *prefix = SLV_OR(slv_args_value(args, "prefix"), "");
    if (*prefix) {
        slv_name name;
        SLV_TRY(slv_args_blame("prefix", slv_name_parse(slv_view_text(prefix), &name, err), err));
    }
    SLV_TRY(slv_args_algorithm(args, &in->algorithm, err));
    SLV_TRY(slv_authority_check_drafts(&in->desk->authority, &in->docket, err));
    SLV_TRY(slv_roster_read(slv_args_value(args, "certs"), prefix, &in->roster, err));
    warn_of_other_cas(in);
    SLV_TRY(for_each_member(in, "Looking for keys", look_up, err));
    if (in->taken) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("give these keys other names, with --prefix"),
                        "nothing was enrolled: %zu name%s taken on the signer", in->taken,
                        in->taken == 1 ? " is" : "s are");
    }
    return SLV_OK;
}

static slv_status find_standing(intake *in, slv_error *err)
{
    const slv_authority *authority = &in->desk->authority;
    /* The last batch of an interrupted run may still be on its way. */
    SLV_TRY(in->interrupted ? slv_authority_catch_up(authority, err) : SLV_OK);
    SLV_TRY(slv_authority_adopt_standing(authority, &in->docket, err));
    in->standing = in->docket.landed;
    return SLV_OK;
}

/* The root need not see what is done, and the signer can be told of that now. */
static slv_status drop_standing(intake *in, slv_error *err)
{
    slv_docket *docket = &in->docket;
    for (slv_docket_item *item = docket->items, *next; item; item = next) {
        next = item->next;
        if (slv_docket_item_landed(item)) {
            SLV_TRY(slv_signer_client_store_enrolment(in->desk->signer, item->key_name,
                                                      item->record, err));
            DL_DELETE(docket->items, item);
            docket->count--;
            docket->landed--;
        }
    }
    return SLV_OK;
}

static slv_status report(const slv_args *args, const intake *in, slv_error *err)
{
    size_t enrolled = in->roster.count - in->revoked - in->standing;
    if (slv_args_has(args, "json")) {
        /* clang-format off */
        return slv_print_json(json_pack("{s:b, s:I, s:I, s:I, s:I, s:o}",
                                        "ok", true,
                                        "enrolled", (json_int_t)enrolled,
                                        "already_enrolled", (json_int_t)in->standing,
                                        "revoked", (json_int_t)in->revoked,
                                        "files_passed_over", (json_int_t)in->roster.passed_over,
                                        "keys", slv_enrolments_json(&in->docket)), err);
        /* clang-format on */
    }
    slv_print_line("Enrolled %zu key%s of %s.", enrolled, slv_plural(enrolled),
                   in->desk->authority.msp_id);
    slv_print_line("  already enrolled   %zu", in->standing);
    slv_print_line("  revoked            %zu", in->revoked);
    slv_print_line("  files passed over  %zu", in->roster.passed_over);
    return SLV_OK;
}

slv_status slv_enrol_folder(const slv_args *args, const slv_desk *desk, int64_t expires_s,
                            slv_error *err)
{
    SLV_AUTO(intake_clear) intake in = {.desk = desk, .expires_s = expires_s};
    SLV_TRY(vet(args, &in, err));
    SLV_TRY(for_each_member(&in, "Making keys", draft, err));
    if (in.existing && in.docket.count && !slv_args_has(args, "renew")) {
        SLV_TRY(find_standing(&in, err));
    }
    if (desk->request_path) {
        SLV_TRY(drop_standing(&in, err));
        return in.docket.count ? slv_deliver_and_report(args, desk, &in.docket, err)
                               : report(args, &in, err);
    }
    SLV_TRY(slv_deliver_enrolments(desk, &in.docket, err));
    return report(args, &in, err);
}
