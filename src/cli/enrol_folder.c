/* It keeps no state of its own: the signer says which keys exist, and the ledger which are
 * enrolled. */
#include "cli/enrol_folder.h"

#include <utlist.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/conclusion.h"
#include "cli/delivery.h"
#include "cli/docket_report.h"
#include "cli/held_keys.h"
#include "cli/key_options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/roster.h"

typedef struct intake {
    slv_desk *desk;
    const slv_authority *authority; /* on any of the channels */
    slv_algorithm algorithm;
    int64_t expires_s;
    slv_roster roster;
    size_t taken;     /* names that the signer has given to something else */
    size_t existing;  /* keys that an earlier run made */
    bool interrupted; /* one of those has no enrolment on the signer */
    size_t revoked;
    size_t enrolled; /* these two count a key once for each channel */
    size_t standing; /* enrolled before this run */
} intake;

static void intake_clear(intake *in)
{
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
                  slv_names_equal(enrolment.cert_subject, member->subject);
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
    SLV_TRY(is_theirs(&held, in->authority->msp_id, member, &theirs, err));
    if (!theirs) {
        slv_progress_end();
        slv_log_error(
            "%s: the signer's key %s is another identity's, imported, or not a client key",
            member->path, member->key_name.text);
        in->taken++;
    }
    in->existing++;
    for (const slv_desk_channel *channel = in->desk->channels; channel; channel = channel->next) {
        in->interrupted |=
            !slv_held_key_is_enrolled_on(&held, held.sealing_version, slv_desk_genesis(channel));
    }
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
    if (slv_held_key_has_ended(&held, held.sealing_version)) {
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
    for (slv_desk_channel *channel = in->desk->channels; channel; channel = channel->next) {
        SLV_TRY(slv_authority_draft_enrolment(&channel->authority, enrolment, name,
                                              &channel->docket, err));
    }
    return SLV_OK;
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
        while (first != member && !slv_names_equal(first->issuer, member->issuer)) {
            first = first->next;
        }
        if (first == member) {
            slv_authority_warn_if_misplaced(in->authority, member->subject, member->issuer);
        }
    }
}

static slv_status reach_any_channel(const slv_desk *desk, slv_error *err)
{
    slv_status status = SLV_OK;
    for (const slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        uint64_t height;
        status = slv_authority_height(&channel->authority, &height, err);
        if (status == SLV_OK) {
            break;
        }
    }
    return status;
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
    SLV_TRY(reach_any_channel(in->desk, err));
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

static slv_status find_standing(const slv_args *args, const intake *in, slv_desk_channel *channel,
                                slv_error *err)
{
    if (!in->existing || !channel->docket.count || slv_args_has(args, "renew")) {
        return SLV_OK;
    }
    /* The last batch of an interrupted run may still be on its way. */
    SLV_TRY(in->interrupted ? slv_authority_catch_up(&channel->authority, &(uint64_t){0}, err)
                            : SLV_OK);
    return slv_authority_adopt_standing(&channel->authority, &channel->docket, err);
}

/* The root need not see what is done, and the signer can be told of that now. */
static slv_status drop_standing(intake *in, slv_desk_channel *channel, slv_error *err)
{
    slv_docket *docket = &channel->docket;
    for (slv_docket_item *item = docket->items, *next; item; item = next) {
        next = item->next;
        if (slv_docket_item_landed(item)) {
            SLV_TRY(slv_tell_enrolment(in->desk, channel, item, err));
            DL_DELETE(docket->items, item);
            docket->count--;
            docket->landed--;
            in->standing++;
        }
    }
    return SLV_OK;
}

static slv_status report(const slv_args *args, const intake *in, slv_error *err)
{
    cJSON *result = NULL;
    if (slv_args_has(args, "json")) {
        /* clang-format off */
        result = slv_json_pack("{s:I, s:I, s:I, s:I, s:o}",
                           "enrolled", (int64_t)in->enrolled,
                           "already_enrolled", (int64_t)in->standing,
                           "revoked", (int64_t)in->revoked,
                           "files_passed_over", (int64_t)in->roster.passed_over,
                           "keys", slv_enrolments_json(in->desk));
        /* clang-format on */
    } else {
        slv_print_line("Enrolled %zu key%s of %s%s.", in->enrolled, slv_plural(in->enrolled),
                       in->authority->msp_id,
                       in->desk->channel_count > 1 ? ", counting each channel" : "");
        slv_print_line("  already enrolled   %zu", in->standing);
        slv_print_line("  revoked            %zu", in->revoked);
        slv_print_line("  files passed over  %zu", in->roster.passed_over);
    }
    return slv_conclude(args, in->desk, "the enrolments are still to do", NULL, result, err);
}

static slv_status enrol_on(const slv_args *args, intake *in, slv_desk_channel *channel,
                           slv_error *err)
{
    SLV_TRY(find_standing(args, in, channel, err));
    size_t standing = channel->docket.landed;
    SLV_TRY(slv_deliver_enrolments(in->desk, channel, err));
    in->standing += standing;
    in->enrolled += channel->docket.count - standing;
    return SLV_OK;
}

slv_status slv_enrol_folder(const slv_args *args, slv_desk *desk, int64_t expires_s, slv_error *err)
{
    SLV_AUTO(intake_clear)
    intake in = {.desk = desk, .authority = &desk->channels->authority, .expires_s = expires_s};
    SLV_TRY(vet(args, &in, err));
    SLV_TRY(for_each_member(&in, "Making keys", draft, err));
    if (desk->request_path) {
        SLV_TRY(find_standing(args, &in, desk->channels, err));
        SLV_TRY(drop_standing(&in, desk->channels, err));
        return desk->channels->docket.count ? slv_prepare_and_report(args, desk, err)
                                            : report(args, &in, err);
    }
    bool any_done = false;
    for (slv_desk_channel *channel = desk->channels; channel; channel = channel->next) {
        slv_error why;
        if (enrol_on(args, &in, channel, &why) == SLV_OK) {
            any_done = true;
        } else {
            channel->failure = why;
        }
    }
    return any_done ? report(args, &in, err) : slv_conclude_failed(desk, err);
}
