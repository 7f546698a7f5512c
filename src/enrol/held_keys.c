#include "enrol/held_keys.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/progress.h"

#define REVIEW_BATCH 1000 /* keys whose records are in memory at once */

bool slv_held_key_has_ended(const slv_held_key *held, int64_t version)
{
    return slv_held_key_is_revoked(held, version) || slv_held_key_is_stopped(held, version);
}

bool slv_held_key_counts_on(const slv_held_key *held, int64_t version, slv_view genesis)
{
    if (!slv_held_key_is_enrolled_on(held, version, genesis) ||
        slv_held_key_is_revoked_on(held, version, genesis)) {
        return false;
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment enrolment;
    return slv_held_key_enrolment_on(held, version, genesis, &record, &enrolment, NULL) != SLV_OK ||
           enrolment.expires_s > slv_clock_unix_s();
}

slv_status slv_held_key_find_version(const slv_held_key *held, slv_view key_id, int64_t *version,
                                     slv_error *err)
{
    for (*version = held->latest_version; *version > 0; --*version) {
        SLV_AUTO(slv_key_freep) slv_key *key = NULL;
        SLV_TRY(slv_held_key_public(held, *version, &key, err));
        if (slv_view_equal(slv_key_id(key), key_id)) {
            break;
        }
    }
    return SLV_OK;
}

slv_status slv_tell_enrolment(const slv_key_job *job, const slv_job_channel *channel,
                              const slv_record_item *item, slv_error *err)
{
    const slv_landed_enrolment landed = {item->record, channel->trust.channel, item->expires_s};
    return slv_signer_client_enrol(job->signer, item->key_name, &landed, err);
}

slv_status slv_visit_held_keys(slv_signer_client *signer, const char *doing,
                               slv_held_key_visitor *visit, void *context, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    const slv_signer_call list = {"GET", .prefix = "/v1/transit/keys"};
    SLV_TRY(slv_signer_client_call(signer, list, &reply, err));
    const cJSON *names = slv_json_get(slv_json_get(reply, "data"), "keys");
    size_t count = slv_json_count(names);
    const cJSON *item = slv_json_first(names);
    for (size_t i = 0; i < count; i++, item = item->next) {
        const char *name = cJSON_GetStringValue(item);
        if (name) {
            SLV_TRY(slv_signer_client_read_key(signer, name, &held, err));
            SLV_TRY(visit(context, name, &held, err));
        }
        slv_progress(doing, i + 1, count);
    }
    return SLV_OK;
}

/* A key without a good enrolment ends now. Unlike a stop, enrolling it again undoes that. */
static slv_status tell_issued(const slv_key_job *job, const slv_job_channel *channel,
                              slv_record_list *issued, slv_error *err)
{
    SLV_TRY(slv_authority_adopt_standing(&channel->authority, issued, err));
    for (slv_record_item *item = issued->items; item; item = item->next) {
        if (!slv_record_item_is_committed(item)) {
            if (item->expires_s <= slv_clock_unix_s()) {
                continue;
            }
            slv_progress_end();
            slv_log_warning("key %s has no good enrolment on %s, and is unusable there until it is "
                            "enrolled again",
                            item->key_name, channel->trust.channel);
            item->expires_s = slv_clock_unix_s();
        }
        SLV_TRY_IN(slv_tell_enrolment(job, channel, item, err), err, "key %s", item->key_name);
    }
    slv_record_list_clear(issued);
    return SLV_OK;
}

typedef struct review {
    const slv_key_job *job;
    const slv_job_channel *channel;
    slv_view issuer_id;
    slv_record_list *issued;
} review;

static slv_status add_if_issued(void *context, const char *name, const slv_held_key *held,
                                slv_error *err)
{
    const review *r = context;
    slv_view genesis = slv_key_job_genesis(r->channel);
    int64_t version = slv_held_key_version_on(held, genesis);
    if (!version || slv_held_key_has_ended(held, version)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment enrolment;
    SLV_TRY(slv_held_key_enrolment_on(held, version, genesis, &record, &enrolment, err));
    if (!slv_view_equal(enrolment.origin.signer_id, r->issuer_id)) {
        return SLV_OK;
    }
    SLV_TRY(slv_record_list_add_signed(r->issued, slv_writer_view(&record), name, err));
    return r->issued->count == REVIEW_BATCH ? tell_issued(r->job, r->channel, r->issued, err)
                                            : SLV_OK;
}

slv_status slv_tell_issued_keys(const slv_key_job *job, const slv_job_channel *channel,
                                slv_view issuer_id, slv_error *err)
{
    SLV_AUTO(slv_record_list_clear) slv_record_list issued = {0};
    review r = {job, channel, issuer_id, &issued};
    SLV_TRY(slv_visit_held_keys(job->signer, "Updating the issuer's keys", add_if_issued, &r, err));
    return issued.count ? tell_issued(job, channel, &issued, err) : SLV_OK;
}

slv_status slv_drain_key(const slv_key_job *job, const char *name, uint64_t *block, slv_error *err)
{
    SLV_TRY_IN(slv_signer_client_drain(job->signer, name, block, err), err,
               "cannot post the roll-ups of key %s", name);
    return SLV_OK;
}

slv_status slv_held_key_check_name(const slv_key_job *job, const slv_record_item *item,
                                   slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_signer_client_read_key(job->signer, item->key_name, &held, err));
    for (int64_t version = held.latest_version; version > 0; version--) {
        SLV_AUTO(slv_key_freep) slv_key *key = NULL;
        SLV_TRY(slv_held_key_public(&held, version, &key, err));
        if (slv_view_equal(slv_key_public_der(key), item->draft.enrolment.public_key) &&
            held.role == item->draft.enrolment.role) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("use the signer that the request was prepared with"),
                    "key %s on the signer is not key %s of the request", item->key_name,
                    slv_hex(SLV_VIEW_OF(item->draft.key_id)).text);
}
