#include "enrol/job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/progress.h"

#define LOOK_UP_MS 2000 /* the signer seals on meanwhile */

void slv_key_job_clear(slv_key_job *job)
{
    slv_progress_end();
    for (slv_job_channel *channel = job->channels, *next; channel; channel = next) {
        next = channel->next;
        slv_record_list_clear(&channel->records);
        slv_key_free(channel->issuer_key);
        slv_authority_clear(&channel->authority);
        slv_trust_clear(&channel->trust);
        free(channel);
    }
    cJSON_Delete(job->left_out);
    slv_key_free(job->authority_key);
    slv_signer_client_free(job->signer);
    slv_connection_clear(&job->connection);
}

slv_job_channel *slv_key_job_find_channel(const slv_key_job *job, slv_view genesis)
{
    slv_job_channel *channel = job->channels;
    while (channel && !slv_view_equal(slv_key_job_genesis(channel), genesis)) {
        channel = channel->next;
    }
    return channel;
}

uint64_t slv_key_job_version(const slv_key_job *job)
{
    uint64_t version = 1;
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        version = channel->trust.version > version ? channel->trust.version : version;
    }
    return version;
}

slv_status slv_key_job_leave_out(slv_key_job *job, const slv_held_channel *channel, slv_error *err)
{
    slv_hex_string genesis = slv_hex(SLV_VIEW_OF(channel->genesis));
    job->left_out = SLV_OR(job->left_out, cJSON_CreateObject());
    cJSON *name = channel->name ? slv_json_string(channel->name) : cJSON_CreateNull();
    return slv_json_set(job->left_out, genesis.text, name) ? slv_fail_memory(err) : SLV_OK;
}

slv_status slv_key_job_read_issuer(slv_key_job *job, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_signer_client_read_key(job->signer, job->issuer, &held, err));
    if (held.role != SLV_ROLE_ISSUER) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("make one with `selvage signer create-key --role issuer`"),
                        "key %s on the signer is not an issuer", job->issuer);
    }
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        int64_t version = slv_held_key_version_on(&held, slv_key_job_genesis(channel));
        SLV_TRY(slv_held_key_public(&held, SLV_OR(version, held.sealing_version),
                                    &channel->issuer_key, err));
    }
    return SLV_OK;
}

/* A revocation on one channel stops a version on all, yet it is still to be revoked on the rest. */
static bool is_unrevoked(const slv_key_job *job, const slv_held_key *held, int64_t version)
{
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        slv_view genesis = slv_key_job_genesis(channel);
        if (slv_held_key_is_enrolled_on(held, version, genesis) &&
            !slv_held_key_is_revoked_on(held, version, genesis)) {
            return true;
        }
    }
    return !slv_held_key_is_revoked(held, version);
}

/* A rotation enrols a version on the ledger before it tells the signer. */
static slv_status was_enrolled(const slv_key_job *job, const slv_held_key *held, int64_t version,
                               bool *enrolled, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_held_key_public(held, version, &key, err));
    *enrolled = slv_held_key_is_enrolled(held, version);
    for (const slv_job_channel *at = job->channels; at && !*enrolled; at = at->next) {
        slv_error why;
        if (slv_authority_knows_key(&at->authority, slv_key_id(key), LOOK_UP_MS, enrolled, &why) !=
            SLV_OK) {
            slv_log_warning("version %" PRId64
                            " is passed over, though it may be enrolled on %s: %s",
                            version, at->trust.channel, why.message);
        }
    }
    return SLV_OK;
}

slv_status slv_key_job_only_version(const slv_key_job *job, const slv_held_key *held,
                                    bool to_revoke, uint64_t *version, slv_error *err)
{
    size_t live = 0;
    *version = (uint64_t)held->latest_version;
    for (int64_t number = 1; number <= held->latest_version; number++) {
        bool counts = is_unrevoked(job, held, number);
        if (counts && to_revoke && number != held->sealing_version) {
            SLV_TRY(was_enrolled(job, held, number, &counts, err));
        }
        if (counts) {
            *version = (uint64_t)number;
            live++;
        }
    }
    if (live > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pick one with --key-version"),
                        "the key has %zu versions that are not revoked; %" PRId64
                        " is in use, and %" PRId64 " is the latest",
                        live, held->sealing_version, held->latest_version);
    }
    return SLV_OK;
}

/* Moves `next` past the items that it has had signed. */
static slv_status issue_batch(const slv_key_job *job, slv_record_list *list, slv_record_item **next,
                              slv_error *err)
{
    slv_record_item *batch[SLV_ISSUE_BATCH_MAX];
    slv_view drafts[SLV_ISSUE_BATCH_MAX];
    size_t count = 0;
    for (; *next && count < SLV_ISSUE_BATCH_MAX; *next = (*next)->next) {
        if (!(*next)->record.len) {
            batch[count] = *next;
            drafts[count++] = (*next)->draft.bytes;
        }
    }
    if (!count) {
        return SLV_OK;
    }
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_view records[SLV_ISSUE_BATCH_MAX];
    SLV_TRY(slv_signer_client_issue(job->signer, job->issuer, drafts, count, &arena, records, err));
    for (size_t i = 0; i < count; i++) {
        SLV_TRY_IN(slv_record_list_attach(list, batch[i], records[i], err), err,
                   "the issuer's answer");
    }
    return SLV_OK;
}

slv_status slv_key_job_sign(const slv_key_job *job, slv_job_channel *channel, slv_error *err)
{
    slv_record_list *list = &channel->records;
    if (!job->issuer) {
        return slv_record_list_sign(list, job->authority_key, err);
    }
    for (slv_record_item *next = list->items; next;) {
        SLV_TRY(issue_batch(job, list, &next, err));
    }
    return SLV_OK;
}

slv_status slv_key_job_failure(const slv_key_job *job, slv_error *err)
{
    slv_status status = SLV_OK;
    for (const slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        slv_error why = channel->failure;
        if (why.status != SLV_OK && job->channel_count > 1) {
            slv_error_prefix(&why, "channel %s", channel->trust.channel);
        }
        if (why.status != SLV_OK && status != SLV_OK) {
            slv_log_error("%s", why.message);
        } else if (why.status != SLV_OK) {
            status = slv_fail(err, why.status, why.hint, "%s", why.message);
        }
    }
    return status;
}

slv_status slv_key_job_on_each_channel(slv_key_job *job, slv_channel_work *work, void *context,
                                       slv_error *err)
{
    bool any_done = false;
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        slv_error why;
        if (work(context, channel, &why) == SLV_OK) {
            any_done = true;
        } else {
            channel->failure = why;
        }
    }
    return any_done ? SLV_OK : slv_key_job_failure(job, err);
}
