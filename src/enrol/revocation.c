#include "enrol/revocation.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "enrol/held_keys.h"
#include "enrol/posting.h"

#define CHECK_MS  2000 /* how long the signer seals on while the ledger is asked about the key */
#define ANSWER_MS 500  /* for the peer to say that it has a transaction which is overdue */

typedef struct revoking {
    slv_key_job *job;
    const slv_revocation_plan *plan;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    slv_held_key held;       /* its `reply` is NULL unless the signer has described the key */
    slv_stopped_key stopped; /* likewise, unless the signer has stopped it */
    int64_t stopped_ms;
    bool drain_tried;
    uint64_t rollup_block;
    slv_revoked *report;
} revoking;

static void revoking_clear(revoking *r)
{
    slv_held_key_clear(&r->held);
    slv_stopped_key_clear(&r->stopped);
}

static bool is_root_of(const slv_trust *trust, slv_view msp_id, slv_view key_id)
{
    return slv_trust_find_root(trust, msp_id, key_id, 0) != NULL;
}

/* What the trust file and the signer show to be wrong, for when the ledger does not answer. */
static slv_status check_without_ledger(const revoking *r, const slv_job_channel *channel,
                                       slv_error *err)
{
    const slv_trust *trust = &channel->trust;
    const slv_record_origin *origin = &channel->records.items->draft.origin;
    bool by_root = is_root_of(trust, origin->msp_id, origin->signer_id);
    for (size_t i = 0; !by_root && i < trust->root_count; i++) {
        if (slv_view_equal(slv_key_id(trust->roots[i].key), origin->signer_id)) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT("check --authority and --msp-id"),
                            "the authority is a root of %s, not of %.*s", trust->roots[i].msp_id,
                            SLV_SHOW(origin->msp_id));
        }
    }
    if (!by_root && r->held.role == SLV_ROLE_ISSUER) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the root"),
                        "only a root can revoke an issuer");
    }
    if (!slv_held_key_is_enrolled(&r->held, r->held.sealing_version)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment enrolment;
    SLV_TRY(slv_held_key_enrolment(&r->held, r->held.sealing_version, &record, &enrolment, err));
    if (!slv_view_equal(enrolment.origin.msp_id, origin->msp_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("check --authority and --msp-id"),
                        "the key is enrolled in %.*s, not in %.*s",
                        SLV_SHOW(enrolment.origin.msp_id), SLV_SHOW(origin->msp_id));
    }
    return SLV_OK;
}

/* Reading a long ledger for the first time can take far longer than any call. */
static int64_t longest_check_ms(const slv_job_channel *channel)
{
    return slv_gateway_timeout_ms(channel->authority.gateway);
}

/* A view that is only behind a peer which answers may not have come to the issuer yet. */
static slv_status check_against_cache(const revoking *r, const slv_job_channel *channel,
                                      bool timed_out, slv_error *err)
{
    const slv_authority *authority = &channel->authority;
    slv_status status =
        slv_authority_check_against_cache(authority, &channel->records, r->job->issuer, err);
    uint64_t height;
    if (status != SLV_OK && timed_out &&
        slv_peer_ledger_find_height(authority->peer, 0, &height, NULL) == SLV_OK) {
        return slv_authority_check_against_cache(authority, &channel->records, true, err);
    }
    return status;
}

/* A stop is for good, so a command that is known to be wrong makes none. One that cannot be checked
 * does. Only the ledger can tell an issuer's key file from any other, so for one of those it gets
 * more time. */
static slv_status check_command(const revoking *r, const slv_job_channel *channel, slv_error *err)
{
    const slv_authority *authority = &channel->authority;
    const slv_record_origin *origin = &channel->records.items->draft.origin;
    SLV_TRY(slv_authority_check_offline(authority, &channel->records, err));
    if (r->plan->unchecked) {
        return check_without_ledger(r, channel, err);
    }
    bool known = r->job->issuer || is_root_of(&channel->trust, origin->msp_id, origin->signer_id);
    slv_role role;
    slv_status status = slv_authority_check_revocable(
        authority, &channel->records,
        known && r->job->signer ? CHECK_MS : longest_check_ms(channel), &role, err);
    if (status == SLV_OK || status == SLV_E_VERIFY) {
        return status;
    }
    SLV_TRY(check_without_ledger(r, channel, err));
    return check_against_cache(r, channel, status == SLV_E_TIMEOUT, err);
}

static slv_status check_command_anywhere(const revoking *r, slv_error *err)
{
    slv_error why;
    slv_status status = check_command(r, r->job->channels, err);
    for (const slv_job_channel *other = r->job->channels->next; other && status != SLV_OK;
         other = other->next) {
        status = check_command(r, other, &why) == SLV_OK ? SLV_OK : status;
    }
    return status;
}

/* A signer that is down must not keep a revocation off the ledger, so its failure is held back. */
static void stop_signer(revoking *r)
{
    slv_signer_client *signer = r->job->signer;
    slv_error why;
    slv_status status = slv_signer_client_stop(signer, SLV_VIEW_OF(r->key_id), &r->stopped, &why);
    r->stopped_ms = slv_clock_steady_ms();
    if (status != SLV_OK) {
        if (status != SLV_E_NOT_FOUND) {
            slv_log_warning("cannot stop the key, so seals in flight may become findings: %s",
                            why.message);
        }
        slv_stopped_key_clear(&r->stopped);
        return;
    }
    r->report->stopped = r->stopped.name;
    if (slv_signer_client_read_key(signer, r->stopped.name.text, &r->held, &why) != SLV_OK) {
        slv_error_prefix(&why, "cannot learn whether the key has other channels");
        r->report->signer_trouble = why;
    }
}

/* Whether its seals go into roll-ups unless a caller asks otherwise. */
static bool rolls_up(const slv_held_key *held)
{
    const cJSON *mode = slv_json_get(slv_json_get(held->reply, "data"), "seal_mode");
    return cJSON_IsString(mode) && !slv_view_is(slv_json_view(mode), "inline");
}

static void warn_of_backlog(const revoking *r)
{
    slv_log_warning("roll-up seals that still wait on any replica stay in its journal, unproven "
                    "until `selvage rotate --key %s` gives the key a new version",
                    r->stopped.name.text);
}

/* The key may have leaked, so roll-ups that cannot be posted do not hold its revocation up. */
static void drain(revoking *r)
{
    if (r->drain_tried || !r->stopped.reply || (r->held.role && !slv_role_seals(r->held.role))) {
        return;
    }
    r->drain_tried = true;
    slv_error why;
    if (slv_drain_key(r->job, r->stopped.name.text, &r->rollup_block, &why) != SLV_OK) {
        slv_log_warning("%s", why.message);
        if (!rolls_up(&r->held)) {
            warn_of_backlog(r);
        }
    }
}

static void sleep_until(int64_t due_ms)
{
    int64_t left_ms = due_ms - slv_clock_steady_ms();
    if (left_ms > 0) {
        slv_sleep_ms(left_ms);
    }
}

/* Waits for what the key sealed for this channel before it was stopped. The list has the newest
 * first, so once one is overdue, all that follow are too. */
static bool await_sealed(const revoking *r, const slv_job_channel *channel)
{
    const slv_authority *authority = &channel->authority;
    for (size_t i = 0; i < r->stopped.seal_count; i++) {
        slv_recent_seal seal = slv_stopped_key_seal(&r->stopped, i);
        if (strcmp(seal.channel, channel->trust.channel) != 0) {
            continue;
        }
        int64_t due_ms = r->stopped_ms + r->plan->grace_ms - seal.age_ms;
        int64_t left_ms = due_ms - slv_clock_steady_ms();
        if (slv_authority_bypasses_peer(authority) ||
            slv_gateway_await_ordered(authority->gateway, seal.tx_id,
                                      left_ms > ANSWER_MS ? left_ms : ANSWER_MS, NULL) != SLV_OK) {
            sleep_until(due_ms); /* the peer may have failed at once */
            return false;
        }
    }
    return true;
}

/* The first block that makes no honest seal a finding. It never guesses ahead, since on a quiet
 * channel each block to spare would keep a leaked key good for a long time. */
static slv_status find_first_block(const revoking *r, const slv_job_channel *channel,
                                   uint64_t *block, slv_error *err)
{
    const slv_authority *authority = &channel->authority;
    SLV_TRY(slv_authority_height(authority, block, err)); /* no wait if nothing can be posted */
    bool all_seen = await_sealed(r, channel);
    if (r->stopped.reply && r->stopped.unlisted_age_ms < r->plan->grace_ms) {
        sleep_until(r->stopped_ms + r->plan->grace_ms - r->stopped.unlisted_age_ms);
        all_seen = false;
    }
    SLV_TRY(slv_authority_height(authority, block, err));
    if (all_seen && !slv_authority_bypasses_peer(authority) && r->rollup_block < *block) {
        return SLV_OK;
    }
    /* The rest may be with the orderers, or in blocks that this node does not have yet. */
    return slv_authority_catch_up(authority, block, err);
}

/* Roll-ups are posted first, unless the revocation reaches back and would void them anyway. */
static slv_status settle_block(revoking *r, slv_job_channel *channel, slv_error *err)
{
    slv_revocation revocation = channel->records.items->draft.revocation;
    uint64_t height;
    SLV_TRY(slv_authority_height(&channel->authority, &height, err));
    if (r->plan->find_first_block || revocation.from_block > height) {
        drain(r);
    }
    if (!r->plan->find_first_block) {
        return SLV_OK;
    }
    SLV_TRY(find_first_block(r, channel, &revocation.from_block, err));
    SLV_AUTO(slv_record_list_clear) slv_record_list placeholder = channel->records;
    channel->records = (slv_record_list){0};
    return slv_authority_draft_revocation(&channel->authority, revocation, &channel->records, err);
}

static void tell_signer(revoking *r, const slv_job_channel *channel, slv_role role)
{
    slv_error why;
    slv_name name;
    slv_status status = slv_signer_client_store_revocation(
        r->job->signer, channel->records.items->record, &name, &why);
    if (status == SLV_OK) {
        r->report->stopped = name;
    } else if (status != SLV_E_NOT_FOUND) {
        slv_error_prefix(&why,
                         "the key is revoked on the ledger, but the signer was not told%s; "
                         "run this again",
                         r->stopped.reply ? "" : " and may go on sealing");
        r->report->signer_trouble = why;
        return;
    }
    if (role == SLV_ROLE_ISSUER &&
        slv_tell_issued_keys(r->job, channel, SLV_VIEW_OF(r->key_id), &why) != SLV_OK) {
        slv_error_prefix(&why, "the issuer is revoked, but the signer was not told which of its "
                               "keys are void; run this again");
        r->report->signer_trouble = why;
    }
}

/* A ledger that cannot be read is no reason to hold a revocation back. */
static slv_status check_if_possible(revoking *r, const slv_job_channel *channel, bool *checked,
                                    slv_role *role, slv_error *err)
{
    slv_status status = slv_authority_check_revocable(&channel->authority, &channel->records,
                                                      longest_check_ms(channel), role, err);
    *checked = status == SLV_OK;
    if (status == SLV_OK || status == SLV_E_VERIFY) {
        return status;
    }
    slv_log_warning("cannot check the revocation on %s: %s", channel->trust.channel, err->message);
    *role = r->held.role;
    return SLV_OK;
}

static bool signer_has_enrolment(const revoking *r, const slv_job_channel *channel)
{
    int64_t version;
    return r->held.reply &&
           slv_held_key_find_version(&r->held, SLV_VIEW_OF(r->key_id), &version, NULL) == SLV_OK &&
           slv_held_key_is_enrolled_on(&r->held, version, slv_key_job_genesis(channel));
}

static slv_status revoke_on(revoking *r, slv_job_channel *channel, slv_error *err)
{
    const slv_authority *authority = &channel->authority;
    uint64_t height;
    SLV_TRY(slv_authority_check_offline(authority, &channel->records, err));
    SLV_TRY(slv_authority_height(authority, &height, err));
    bool checked = false;
    slv_role role = r->held.role;
    slv_status status = r->plan->unchecked || slv_authority_bypasses_peer(authority)
                            ? SLV_OK
                            : check_if_possible(r, channel, &checked, &role, err);
    if (status != SLV_OK && !role && signer_has_enrolment(r, channel)) {
        slv_error_prefix(err, "the signer has the key's enrolment there, but by this trust file");
        slv_error_hint(err, "check the trust file's registry and roots");
        return status;
    }
    if (status != SLV_OK && !role && r->job->channel_count > 1) {
        slv_log_warning("there is nothing to revoke on %s: %s", channel->trust.channel,
                        err->message);
        return SLV_OK;
    }
    SLV_TRY(status);
    SLV_TRY(settle_block(r, channel, err));
    SLV_TRY(slv_key_job_sign(r->job, channel, err));
    SLV_TRY(checked ? slv_authority_check_records(authority, &channel->records, err) : SLV_OK);
    status = slv_authority_post_revocation(authority, &channel->records, err);
    if (channel->records.items->commit.ordered) {
        if (!checked) {
            r->report->checked = false;
        }
        if (r->job->signer) {
            tell_signer(r, channel, role);
        }
    }
    return status;
}

static slv_status note_other_channels(const revoking *r, slv_error *err)
{
    for (size_t i = 0; i < slv_held_key_channel_count(&r->held); i++) {
        slv_held_channel other;
        SLV_TRY(slv_held_key_channel(&r->held, i, &other, err));
        slv_view genesis = SLV_VIEW_OF(other.genesis);
        if (!slv_key_job_find_channel(r->job, genesis) &&
            slv_held_key_counts_on(&r->held, r->stopped.version, genesis)) {
            SLV_TRY(slv_key_job_leave_out(r->job, &other, err));
        }
    }
    return SLV_OK;
}

static slv_status fail_unposted(const revoking *r, slv_error *err)
{
    slv_status status = slv_key_job_failure(r->job, err);
    if (status == SLV_OK) {
        status = slv_fail(err, SLV_E_VERIFY, SLV_HINT("check the id, the MSP and --trust"),
                          "the key is enrolled on none of these channels");
    }
    slv_error_prefix(err, "%s",
                     r->stopped.reply
                         ? "the signer has stopped using the key, but the ledger may not have the "
                           "revocation; run this again"
                         : "cannot revoke");
    return status;
}

static slv_status prepare(revoking *r, slv_error *err)
{
    slv_job_channel *channel = r->job->channels;
    slv_log_warning("%s",
                    r->stopped.reply
                        ? "the signer has stopped using the key, for good"
                        : "no signer was stopped, so stop using the key now: once this is "
                          "submitted, each of its seals from the first block on is a finding");
    SLV_TRY(settle_block(r, channel, err));
    return slv_write_root_request(r->job, err);
}

slv_status slv_revoke(slv_key_job *job, const slv_revocation_plan *plan, slv_revoked *revoked,
                      slv_error *err)
{
    *revoked = (slv_revoked){.checked = true};
    SLV_AUTO(revoking_clear) revoking r = {.job = job, .plan = plan, .report = revoked};
    memcpy(r.key_id, job->channels->records.items->draft.key_id, sizeof r.key_id);
    SLV_TRY(job->request_path ? slv_file_try_create(job->request_path, err) : SLV_OK);
    SLV_TRY(plan->key_name ? slv_signer_client_read_key(job->signer, plan->key_name, &r.held, err)
                           : SLV_OK);
    SLV_TRY_IN(check_command_anywhere(&r, err), err, "cannot revoke");
    if (job->signer) {
        stop_signer(&r);
    }
    if (r.stopped.reply && rolls_up(&r.held)) {
        warn_of_backlog(&r);
    }
    if (job->request_path) {
        return prepare(&r, err);
    }
    bool any_ordered = false;
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        slv_error why;
        if (revoke_on(&r, channel, &why) != SLV_OK) {
            channel->failure = why;
        }
        if (channel->records.items && channel->records.items->commit.ordered) {
            any_ordered = true;
        }
    }
    SLV_TRY(note_other_channels(&r, err));
    return any_ordered ? SLV_OK : fail_unposted(&r, err);
}
