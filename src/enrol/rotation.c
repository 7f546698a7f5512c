/* A rotation keeps no state of its own: the signer and the ledger say how far it has come.
 *
 *   add a version -> enrol it -> wait -> tell the signer, which switches -> wait
 *     -> post the roll-ups -> revoke the old
 *
 * Each step is taken on every channel before the next. A revocation on one channel stops a version
 * on all, so none is revoked while any channel still uses it.
 */
#include "enrol/rotation.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/progress.h"
#include "enrol/held_keys.h"
#include "enrol/posting.h"

#define TICK_MS 1000

typedef struct rotation {
    const slv_rotation_plan *plan;
    slv_key_job *job;
    slv_held_key held;
    int64_t target; /* the version that every channel is to use */
    bool resumed;   /* that version was there before this run */
    bool progressed;
} rotation;

static void rotation_clear(rotation *r)
{
    slv_held_key_clear(&r->held);
}

static void wait_for(const char *what, int64_t duration_ms)
{
    for (int64_t done_ms = 0; done_ms < duration_ms; done_ms += TICK_MS) {
        slv_progress(what, (size_t)(done_ms / TICK_MS), (size_t)(duration_ms / TICK_MS));
        slv_sleep_ms(duration_ms - done_ms < TICK_MS ? duration_ms - done_ms : TICK_MS);
    }
    slv_progress_end();
}

static int64_t version_on(const rotation *r, const slv_job_channel *channel)
{
    return slv_held_key_version_on(&r->held, slv_key_job_genesis(channel));
}

typedef slv_status step(rotation *r, slv_job_channel *channel, slv_error *err);

/* On each of the key's channels that has not failed yet. Gives how many took the step. */
static size_t take_step(rotation *r, step *take,
                        bool (*is_due)(const rotation *, const slv_job_channel *))
{
    size_t taken = 0;
    for (slv_job_channel *channel = r->job->channels; channel; channel = channel->next) {
        slv_error why;
        if (channel->failure.status != SLV_OK || !version_on(r, channel) || !is_due(r, channel)) {
            continue;
        }
        if (take(r, channel, &why) == SLV_OK) {
            taken++;
        } else {
            channel->failure = why;
        }
    }
    return taken;
}

static slv_status read_key(rotation *r, slv_error *err)
{
    const slv_held_key *held = &r->held;
    SLV_TRY(slv_signer_client_read_key(r->job->signer, r->plan->name, &r->held, err));
    if (!slv_role_seals(held->role) || !slv_held_key_is_enrolled(held, held->sealing_version)) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("`selvage signer rotate-key` only adds a version"),
                        "key %s is not an enrolled client or endorser key", r->plan->name);
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment enrolment;
    SLV_TRY(slv_held_key_enrolment(held, held->sealing_version, &record, &enrolment, err));
    bool found = false;
    for (slv_job_channel *channel = r->job->channels; channel; channel = channel->next) {
        channel->authority.msp_id = slv_trust_find_msp(&channel->trust, enrolment.origin.msp_id);
        if (version_on(r, channel) && !channel->authority.msp_id) {
            slv_error_set(&channel->failure, SLV_E_VERIFY, SLV_HINT("check --trust"),
                          "the trust file has no root of %.*s", SLV_SHOW(enrolment.origin.msp_id));
        }
        if (version_on(r, channel) && channel->authority.msp_id) {
            found = true;
        }
    }
    if (!found) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("check --trust"),
            "key %s is not enrolled on the trust file's channel, under one of its roots",
            r->plan->name);
    }
    return SLV_OK;
}

/* Whether the channel has switched away from this version, and its revocation is still to come. */
static bool is_retired(const rotation *r, int64_t version, slv_view genesis)
{
    const slv_held_key *held = &r->held;
    if (version >= slv_held_key_version_on(held, genesis)) {
        return false;
    }
    if (!slv_key_job_find_channel(r->job, genesis)) {
        return slv_held_key_counts_on(held, version, genesis);
    }
    return slv_held_key_is_enrolled_on(held, version, genesis) &&
           !slv_held_key_is_revoked_on(held, version, genesis);
}

static bool has_retired(const rotation *r, slv_view genesis)
{
    for (int64_t version = 1; version < r->held.sealing_version; version++) {
        if (is_retired(r, version, genesis)) {
            return true;
        }
    }
    return false;
}

/* A channel that has gone holds nothing up once its enrolment has run out, or has been stopped. */
static bool still_seals(const rotation *r, const slv_held_channel *channel)
{
    return !slv_held_key_has_ended(&r->held, channel->sealing_version) &&
           slv_held_key_counts_on(&r->held, channel->sealing_version,
                                  SLV_VIEW_OF(channel->genesis));
}

static slv_status is_under_way(const rotation *r, bool *under_way, slv_error *err)
{
    *under_way = false;
    for (size_t i = 0; i < slv_held_key_channel_count(&r->held); i++) {
        slv_held_channel channel;
        SLV_TRY(slv_held_key_channel(&r->held, i, &channel, err));
        slv_view genesis = SLV_VIEW_OF(channel.genesis);
        bool behind = channel.sealing_version < r->held.sealing_version &&
                      (slv_key_job_find_channel(r->job, genesis) || still_seals(r, &channel));
        if (behind || has_retired(r, genesis)) {
            *under_way = true;
        }
    }
    return SLV_OK;
}

static slv_status choose_target(rotation *r, slv_error *err)
{
    const slv_held_key *held = &r->held;
    bool under_way;
    SLV_TRY(is_under_way(r, &under_way, err));
    r->resumed = true;
    if (held->latest_version > held->sealing_version &&
        !slv_held_key_has_ended(held, held->latest_version)) {
        r->target = held->latest_version;
    } else if (under_way && !slv_held_key_has_ended(held, held->sealing_version)) {
        r->target = held->sealing_version;
    } else {
        r->target = held->latest_version + 1;
        r->resumed = false;
    }
    return SLV_OK;
}

static bool is_behind(const rotation *r, const slv_job_channel *channel)
{
    return version_on(r, channel) < r->target;
}

/* `old` says whose key it is. The signer takes its records on trust, and the authority is about to
 * sign what this one says, so it comes from the ledger. */
static slv_status read_old(const rotation *r, const slv_job_channel *channel, slv_writer *record,
                           slv_enrolment *old, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer told = {0};
    slv_record frame;
    SLV_TRY(slv_held_key_enrolment_on(&r->held, version_on(r, channel),
                                      slv_key_job_genesis(channel), &told, old, err));
    SLV_TRY_IN(
        slv_authority_check_vouched(&channel->authority, slv_writer_view(&told), record, err), err,
        "cannot enrol the new version");
    SLV_TRY(slv_record_parse(slv_writer_view(record), &frame, err));
    SLV_TRY(slv_enrolment_parse(&frame, old, err));
    if (old->version > channel->trust.version) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("use the channel's trust file of version 2"),
                        "key %s has an enrolment of version 2, and its next would get version 1",
                        r->plan->name);
    }
    return SLV_OK;
}

static slv_status check_holder(rotation *r, slv_job_channel *channel, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment old;
    SLV_TRY(read_old(r, channel, &record, &old, err));
    SLV_TRY_IN(r->resumed ? SLV_OK : slv_authority_check_in_force(&channel->authority, err), err,
               "cannot enrol the new version");
    return SLV_OK;
}

static slv_status enrol_successor(rotation *r, slv_job_channel *channel, slv_error *err)
{
    const slv_authority *authority = &channel->authority;
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    slv_enrolment enrolment;
    SLV_TRY(read_old(r, channel, &record, &enrolment, err));
    SLV_TRY(slv_held_key_public(&r->held, r->target, &key, err));
    enrolment.public_key = slv_key_public_der(key);
    enrolment.expires_s = r->plan->expires_s;
    SLV_TRY(
        slv_authority_draft_enrolment(authority, enrolment, r->plan->name, &channel->records, err));
    if (r->resumed) {
        SLV_TRY(slv_authority_catch_up(authority, &(uint64_t){0}, err));
        SLV_TRY(slv_authority_adopt_standing(authority, &channel->records, err));
        SLV_AUTO(slv_table_clear) slv_table stored = {0};
        SLV_TRY(slv_authority_find_unstored(authority, &channel->records, &stored, err));
    }
    SLV_TRY_IN(slv_post_records(r->job, channel, err), err, "cannot enrol the new version");
    if (enrolment.version < channel->trust.version) {
        slv_log_warning("key %s keeps an enrolment of version 1 on %s, as no record says which "
                        "attributes it has; `selvage upgrade-keys` takes them from its certificate",
                        r->plan->name, channel->trust.channel);
    }
    return SLV_OK;
}

static slv_status tell_successor(rotation *r, slv_job_channel *channel, slv_error *err)
{
    return slv_tell_enrolment(r->job, channel, channel->records.items, err);
}

static slv_status switch_over(rotation *r, slv_error *err)
{
    if (!take_step(r, check_holder, is_behind)) {
        return SLV_OK;
    }
    if (!r->resumed) {
        SLV_TRY(slv_signer_client_add_version(r->job->signer, r->plan->name, &r->held, err));
        r->target = r->held.latest_version;
    }
    if (take_step(r, enrol_successor, is_behind)) {
        wait_for("Seconds for readers to learn the new version", r->plan->announce_ms);
        r->progressed = take_step(r, tell_successor, is_behind) > 0;
    }
    for (slv_job_channel *channel = r->job->channels; channel; channel = channel->next) {
        slv_record_list_clear(&channel->records);
    }
    return slv_signer_client_read_key(r->job->signer, r->plan->name, &r->held, err);
}

/* An entry that cannot be read may be of a channel that uses the version. */
static bool is_in_use(const rotation *r, int64_t version)
{
    for (size_t i = 0; i < slv_held_key_channel_count(&r->held); i++) {
        slv_held_channel channel;
        if (slv_held_key_channel(&r->held, i, &channel, NULL) != SLV_OK ||
            (channel.sealing_version == version && still_seals(r, &channel))) {
            return true;
        }
    }
    return false;
}

static bool can_revoke(const rotation *r, const slv_job_channel *channel, int64_t version)
{
    return is_retired(r, version, slv_key_job_genesis(channel)) && !is_in_use(r, version);
}

static bool has_revocable(const rotation *r, const slv_job_channel *channel)
{
    for (int64_t version = 1; version < r->held.sealing_version; version++) {
        if (can_revoke(r, channel, version)) {
            return true;
        }
    }
    return false;
}

static slv_status draft_revocations(rotation *r, slv_job_channel *channel, slv_error *err)
{
    slv_revocation revocation = {.reason = SLV_LITERAL("rotated")};
    SLV_TRY(slv_authority_catch_up(&channel->authority, &(uint64_t){0}, err));
    SLV_TRY(slv_authority_height(&channel->authority, &revocation.from_block, err));
    for (int64_t version = 1; version < r->held.sealing_version; version++) {
        if (can_revoke(r, channel, version)) {
            SLV_AUTO(slv_key_freep) slv_key *key = NULL;
            SLV_TRY(slv_held_key_public(&r->held, version, &key, err));
            revocation.key_id = slv_key_id(key);
            SLV_TRY(slv_authority_draft_revocation(&channel->authority, revocation,
                                                   &channel->records, err));
        }
    }
    return SLV_OK;
}

/* Here the ledger comes first: the signer's "revoked" is what marks the rotation as finished. */
static slv_status post_revocations(rotation *r, slv_job_channel *channel, slv_error *err)
{
    SLV_TRY(draft_revocations(r, channel, err));
    SLV_TRY(slv_post_records(r->job, channel, err));
    for (const slv_record_item *item = channel->records.items; item; item = item->next) {
        slv_name name;
        SLV_TRY(slv_signer_client_store_revocation(r->job->signer, item->record, &name, err));
    }
    return SLV_OK;
}

static slv_status revoke_retired(rotation *r, slv_job_channel *channel, slv_error *err)
{
    SLV_TRY_IN(post_revocations(r, channel, err), err,
               "the new version is in use, but the old is not revoked yet; run this again");
    return SLV_OK;
}

/* The new version can prove the old one's seals, so roll-ups that wait hold nothing up. */
static void drain(const rotation *r)
{
    uint64_t block;
    slv_error why;
    if (slv_drain_key(r->job, r->plan->name, &block, &why) != SLV_OK) {
        slv_log_warning("%s", why.message);
        slv_log_warning("seals that wait on any replica are proven by the new version, once that "
                        "replica runs with it in its keystore; check with `selvage signer drain "
                        "%s` on each",
                        r->plan->name);
    }
}

static void retire(rotation *r)
{
    bool due = false;
    for (const slv_job_channel *channel = r->job->channels; channel; channel = channel->next) {
        if (channel->failure.status == SLV_OK && has_revocable(r, channel)) {
            due = true;
        }
    }
    if (due) {
        wait_for("Seconds for transactions in flight", r->plan->drain_ms);
    }
    if (due || r->progressed) {
        drain(r);
    }
    if (take_step(r, revoke_retired, has_revocable) > 0) {
        r->progressed = true;
    }
}

static slv_status note_other_channels(rotation *r, slv_error *err)
{
    for (size_t i = 0; i < slv_held_key_channel_count(&r->held); i++) {
        slv_held_channel other;
        SLV_TRY(slv_held_key_channel(&r->held, i, &other, err));
        slv_view genesis = SLV_VIEW_OF(other.genesis);
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        slv_enrolment in_use;
        SLV_TRY(slv_held_key_enrolment_on(&r->held, other.sealing_version, genesis, &record,
                                          &in_use, err));
        bool behind = other.sealing_version < r->target && in_use.expires_s > slv_clock_unix_s();
        if (!slv_key_job_find_channel(r->job, genesis) && (behind || has_retired(r, genesis))) {
            SLV_TRY(slv_key_job_leave_out(r->job, &other, err));
        }
    }
    return SLV_OK;
}

slv_status slv_rotate(slv_key_job *job, const slv_rotation_plan *plan, slv_held_key *rotated,
                      slv_error *err)
{
    SLV_AUTO(rotation_clear) rotation r = {.plan = plan, .job = job};
    SLV_TRY(read_key(&r, err));
    SLV_TRY(choose_target(&r, err));
    SLV_TRY(switch_over(&r, err));
    retire(&r);
    SLV_TRY(r.progressed ? SLV_OK : slv_key_job_failure(job, err));
    SLV_TRY(note_other_channels(&r, err));
    *rotated = r.held;
    r.held = (slv_held_key){0};
    return SLV_OK;
}
