/* It keeps no state of its own: the signer says which keys exist, and the ledger which are
 * enrolled. */
#include "enrol/folder.h"

#include <utlist.h>

#include "base/log.h"
#include "base/progress.h"
#include "enrol/held_keys.h"
#include "enrol/posting.h"
#include "enrol/user_list.h"

typedef struct folder_run {
    slv_key_job *job;
    const slv_authority *authority; /* on any of the channels */
    const slv_folder_plan *plan;
    slv_folder_counts *counts;
    slv_user_list users;
    size_t taken;     /* names that the signer has given to something else */
    size_t existing;  /* keys that an earlier run made */
    bool interrupted; /* one of those has no enrolment on the signer */
} folder_run;

static void folder_run_clear(folder_run *in)
{
    slv_arena_clear(&in->users.arena);
}

/* Two organisations' CAs can give out the same subject. And whoever imported a key knows its
 * private half, so one is never given an identity for the sake of its name alone. */
static slv_status is_theirs(const slv_held_key *held, const char *msp_id, const slv_user *user,
                            bool *theirs, slv_error *err)
{
    bool enrolled = slv_held_key_is_enrolled(held, held->sealing_version);
    *theirs = held->role == SLV_ROLE_CLIENT && (enrolled || !held->imported);
    if (*theirs && enrolled) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        slv_enrolment enrolment;
        SLV_TRY(slv_held_key_enrolment(held, held->sealing_version, &record, &enrolment, err));
        *theirs = slv_view_is(enrolment.origin.msp_id, msp_id) &&
                  slv_names_equal(enrolment.cert_subject, user->subject);
    }
    return SLV_OK;
}

static slv_status look_up(folder_run *in, const slv_user *user, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    slv_status status =
        slv_signer_client_read_key(in->job->signer, user->key_name.text, &held, err);
    if (status == SLV_E_NOT_FOUND) {
        return SLV_OK;
    }
    SLV_TRY(status);
    bool theirs;
    SLV_TRY(is_theirs(&held, in->authority->msp_id, user, &theirs, err));
    if (!theirs) {
        slv_progress_end();
        slv_log_error(
            "%s: the signer's key %s is another identity's, imported, or not a client key",
            user->path, user->key_name.text);
        in->taken++;
    }
    in->existing++;
    for (const slv_job_channel *channel = in->job->channels; channel; channel = channel->next) {
        if (!slv_held_key_is_enrolled_on(&held, held.sealing_version,
                                         slv_key_job_genesis(channel))) {
            in->interrupted = true;
        }
    }
    return SLV_OK;
}

static slv_status draft(folder_run *in, const slv_user *user, slv_error *err)
{
    slv_signer_client *signer = in->job->signer;
    const char *name = user->key_name.text;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    slv_status status = slv_signer_client_read_key(signer, name, &held, err);
    if (status == SLV_E_NOT_FOUND) {
        SLV_TRY(slv_signer_client_create_key(signer, name, in->plan->algorithm,
                                             slv_role_name(SLV_ROLE_CLIENT), err));
        status = slv_signer_client_read_key(signer, name, &held, err);
    }
    SLV_TRY(status);
    if (slv_held_key_has_ended(&held, held.sealing_version)) {
        slv_progress_end();
        slv_log_warning("key %s is revoked, and stays so; `selvage rotate` would replace it", name);
        in->counts->revoked++;
        return SLV_OK;
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(&held, held.sealing_version, &key, err));
    const slv_enrolment enrolment = {.public_key = slv_key_public_der(key),
                                     .role = SLV_ROLE_CLIENT,
                                     .expires_s = in->plan->expires_s,
                                     .cert_subject = user->subject,
                                     .cert_issuer = user->issuer,
                                     .version = slv_key_job_version(in->job),
                                     .cert_attributes = user->attributes};
    for (slv_job_channel *channel = in->job->channels; channel; channel = channel->next) {
        SLV_TRY(slv_authority_draft_enrolment(&channel->authority, enrolment, name,
                                              &channel->records, err));
    }
    return SLV_OK;
}

static slv_status for_each_user(folder_run *in, const char *doing,
                                slv_status (*step)(folder_run *, const slv_user *, slv_error *),
                                slv_error *err)
{
    size_t done = 0;
    for (const slv_user *user = in->users.items; user; user = user->next) {
        SLV_TRY_IN(step(in, user, err), err, "%s", user->path);
        slv_progress(doing, ++done, in->users.count);
    }
    return SLV_OK;
}

/* One warning for each CA says as much as one for each of its users. */
static void warn_of_other_cas(const folder_run *in)
{
    for (const slv_user *user = in->users.items; user; user = user->next) {
        const slv_user *first = in->users.items;
        while (first != user && !slv_names_equal(first->issuer, user->issuer)) {
            first = first->next;
        }
        if (first == user) {
            slv_authority_warn_if_misplaced(in->authority, user->subject, user->issuer);
        }
    }
}

static slv_status reach_any_channel(const slv_key_job *job, slv_error *err)
{
    slv_status status = SLV_OK;
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        uint64_t height;
        status = slv_authority_height(&channel->authority, &height, err);
        if (status == SLV_OK) {
            break;
        }
    }
    return status;
}

/* All that can be found wrong without a signature, before the first key is made. */
static slv_status check_folder(folder_run *in, slv_error *err)
{
    SLV_TRY(reach_any_channel(in->job, err));
    SLV_TRY(slv_user_list_read(in->plan->folder, in->plan->prefix,
                               slv_key_job_version(in->job) >= 2, &in->users, err));
    in->counts->passed_over = in->users.passed_over;
    warn_of_other_cas(in);
    SLV_TRY(for_each_user(in, "Looking for keys", look_up, err));
    if (in->taken) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("give these keys other names, with --prefix"),
                        "nothing was enrolled: %zu name%s taken on the signer", in->taken,
                        in->taken == 1 ? " is" : "s are");
    }
    return SLV_OK;
}

static slv_status find_standing(const folder_run *in, slv_job_channel *channel, slv_error *err)
{
    if (!in->existing || !channel->records.count || in->plan->renew) {
        return SLV_OK;
    }
    /* The last batch of an interrupted run may still be on its way. */
    SLV_TRY(in->interrupted ? slv_authority_catch_up(&channel->authority, &(uint64_t){0}, err)
                            : SLV_OK);
    return slv_authority_adopt_standing(&channel->authority, &channel->records, err);
}

/* The root need not see what is done, and the signer can be told of that now. */
static slv_status drop_standing(folder_run *in, slv_job_channel *channel, slv_error *err)
{
    slv_record_list *list = &channel->records;
    for (slv_record_item *item = list->items, *next; item; item = next) {
        next = item->next;
        if (slv_record_item_is_committed(item)) {
            SLV_TRY(slv_tell_enrolment(in->job, channel, item, err));
            DL_DELETE(list->items, item);
            list->count--;
            list->committed--;
            in->counts->standing++;
        }
    }
    return SLV_OK;
}

static slv_status enrol_on(void *context, slv_job_channel *channel, slv_error *err)
{
    folder_run *in = context;
    SLV_TRY(find_standing(in, channel, err));
    SLV_AUTO(slv_table_clear) slv_table stored = {0};
    SLV_TRY(slv_authority_find_unstored(&channel->authority, &channel->records, &stored, err));
    size_t standing = channel->records.committed;
    SLV_TRY(slv_post_enrolments(in->job, channel, err));
    in->counts->standing += standing;
    in->counts->enrolled += channel->records.count - standing;
    return SLV_OK;
}

slv_status slv_enrol_folder(slv_key_job *job, const slv_folder_plan *plan,
                            slv_folder_counts *counts, slv_error *err)
{
    SLV_AUTO(folder_run_clear)
    folder_run in = {
        .job = job, .authority = &job->channels->authority, .plan = plan, .counts = counts};
    SLV_TRY(check_folder(&in, err));
    SLV_TRY(for_each_user(&in, "Making keys", draft, err));
    if (job->request_path) {
        SLV_TRY(find_standing(&in, job->channels, err));
        SLV_TRY(drop_standing(&in, job->channels, err));
        return job->channels->records.count ? slv_write_root_request(job, err) : SLV_OK;
    }
    return slv_key_job_on_each_channel(job, enrol_on, &in, err);
}
