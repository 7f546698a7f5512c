#include "enrol/posting.h"

#include "base/progress.h"
#include "enrol/held_keys.h"
#include "enrol/record_list.h"

static slv_status sign_and_check(const slv_key_job *job, slv_job_channel *channel, slv_error *err)
{
    SLV_TRY(slv_key_job_sign(job, channel, err));
    return slv_authority_check_records(&channel->authority, &channel->records, err);
}

slv_status slv_post_records(const slv_key_job *job, slv_job_channel *channel, slv_error *err)
{
    SLV_TRY(sign_and_check(job, channel, err));
    while (channel->records.committed < channel->records.count) {
        SLV_TRY(slv_authority_post_batch(&channel->authority, &channel->records, err));
    }
    return SLV_OK;
}

/* The ledger keeps each organisation's keys apart, so it would not object. But the signer would
 * switch, and the tokens of one organisation would seal as a user of the other. */
static slv_status check_same_msp(const slv_held_key *held, const slv_record_item *item,
                                 slv_error *err)
{
    if (!slv_held_key_is_enrolled(held, held->sealing_version)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment current;
    SLV_TRY(slv_held_key_enrolment(held, held->sealing_version, &record, &current, err));
    if (!slv_view_equal(current.origin.msp_id, item->draft.origin.msp_id)) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("make a key under another name"),
                        "key %s on the signer is enrolled in %.*s", item->key_name,
                        SLV_SHOW(current.origin.msp_id));
    }
    return SLV_OK;
}

/* Adding a channel concerns no other, and nor does posting the signer's own record again. */
static slv_status is_renewal(const slv_held_key *held, const slv_record_item *item, bool *renews,
                             slv_error *err)
{
    slv_view genesis = item->draft.origin.genesis;
    int64_t version = slv_held_key_version_on(held, genesis);
    *renews = version && !slv_record_item_is_committed(item);
    if (*renews) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        slv_enrolment current;
        SLV_TRY(slv_held_key_enrolment_on(held, version, genesis, &record, &current, err));
        *renews = !slv_view_equal(slv_writer_view(&record), item->record);
    }
    return SLV_OK;
}

static slv_status leave_out_if_behind(slv_key_job *job, const slv_held_key *held, int64_t version,
                                      const slv_held_channel *other, const slv_enrolment *renewed,
                                      slv_error *err)
{
    slv_view genesis = SLV_VIEW_OF(other->genesis);
    if (slv_key_job_find_channel(job, genesis)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment there;
    SLV_TRY(slv_held_key_enrolment_on(held, other->sealing_version, genesis, &record, &there, err));
    bool behind = other->sealing_version < version || there.expires_s < renewed->expires_s ||
                  !slv_enrolments_share_identity(&there, renewed);
    return behind ? slv_key_job_leave_out(job, other, err) : SLV_OK;
}

static slv_status check_with_signer(slv_key_job *job, const slv_record_item *item, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    int64_t version;
    SLV_TRY(slv_signer_client_read_key(job->signer, item->key_name, &held, err));
    SLV_TRY(check_same_msp(&held, item, err));
    SLV_TRY(slv_held_key_find_version(&held, SLV_VIEW_OF(item->draft.key_id), &version, err));
    if (slv_held_key_has_ended(&held, version)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("replace it, with `selvage rotate`"),
                        "key %s is revoked on the signer", item->key_name);
    }
    bool renews;
    SLV_TRY(is_renewal(&held, item, &renews, err));
    for (size_t i = 0; renews && i < slv_held_key_channel_count(&held); i++) {
        slv_held_channel other;
        SLV_TRY(slv_held_key_channel(&held, i, &other, err));
        SLV_TRY(leave_out_if_behind(job, &held, version, &other, &item->draft.enrolment, err));
    }
    return SLV_OK;
}

static slv_status tell_signer(const slv_key_job *job, const slv_job_channel *channel,
                              const slv_record_item *item, slv_error *err)
{
    if (item->key_name) {
        SLV_TRY_IN(slv_tell_enrolment(job, channel, item, err), err,
                   "key %s is on the ledger, but the signer was not told; run this again",
                   item->key_name);
    }
    if (item->renews_issuer && job->signer) {
        SLV_TRY_IN(slv_tell_issued_keys(job, channel, SLV_VIEW_OF(item->draft.key_id), err), err,
                   "the issuer is renewed, but the signer was not told how long its keys last now; "
                   "run this again");
    }
    return SLV_OK;
}

slv_status slv_post_enrolments(slv_key_job *job, slv_job_channel *channel, slv_error *err)
{
    slv_record_list *list = &channel->records;
    SLV_TRY_IN(sign_and_check(job, channel, err), err, "cannot enrol");
    for (const slv_record_item *item = list->items; item; item = item->next) {
        SLV_TRY_IN(item->key_name ? check_with_signer(job, item, err) : SLV_OK, err,
                   "cannot enrol");
    }
    size_t done = 0;
    for (const slv_record_item *item = list->items; item; item = item->next) {
        slv_progress("Enrolling", done++, list->count);
        /* The ledger comes first: a seal made before its key is there could never be verified. */
        if (!slv_record_item_is_committed(item)) {
            SLV_TRY_IN(slv_authority_post_batch(&channel->authority, list, err), err,
                       "cannot enrol");
        }
        SLV_TRY(tell_signer(job, channel, item, err));
    }
    slv_progress_end();
    return SLV_OK;
}

slv_status slv_write_root_request(const slv_key_job *job, slv_error *err)
{
    const slv_job_channel *channel = job->channels;
    SLV_TRY(slv_authority_height(&channel->authority, &(uint64_t){0},
                                 err)); /* is it of that channel? */
    SLV_TRY(slv_authority_check_offline(&channel->authority, &channel->records, err));
    return slv_request_file_create(job->request_path, &channel->records, err);
}

static slv_status post_on(void *job, slv_job_channel *channel, slv_error *err)
{
    return slv_post_enrolments(job, channel, err);
}

slv_status slv_enrol_listed(slv_key_job *job, slv_error *err)
{
    if (job->request_path) {
        return slv_write_root_request(job, err);
    }
    return slv_key_job_on_each_channel(job, post_on, job, err);
}
