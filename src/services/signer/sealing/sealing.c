#include "services/signer/sealing/sealing.h"

#include "base/clock.h"
#include "services/signer/policy/scope.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/routes/log_call.h"
#include "services/signer/store/states.h"

static slv_status check_use(slv_call *call, const slv_key_info *info,
                            const slv_key_standing *standing, const slv_creator *creator,
                            slv_error *err)
{
    if (standing->state == SLV_STANDING_NOT_ENROLLED && call->signer->dev) {
        return SLV_OK;
    }
    SLV_TRY(slv_call_check_standing(call, info, standing, err));
    slv_status status = slv_enrolment_binds(&standing->enrolment.fields, creator, err);
    return slv_blame(call, status == SLV_E_DENIED ? SLV_WRONG_IDENTITY : SLV_INVALID_PROPOSAL,
                     status);
}

/* Does nothing, and gives false, if no channel has that name. */
static bool keep_named(slv_key_channels *channels, slv_view name)
{
    size_t kept = 0;
    for (size_t i = 0; i < channels->count; i++) {
        if (slv_view_equal(channels->at[i].name, name)) {
            channels->at[kept++] = channels->at[i];
        }
    }
    channels->count = kept ? kept : channels->count;
    return kept > 0;
}

/* Where a proposal may be for any of several channels, a rotation must not switch until it has
 * reached them all. So the oldest of their versions serves, while it is good for every one. */
static slv_status find_shared_version(slv_keystore *store, const slv_key_info *info,
                                      const slv_key_channels *channels, int64_t *version,
                                      slv_error *err)
{
    int64_t oldest = INT64_MAX;
    *version = 0;
    for (size_t i = 0; i < channels->count; i++) {
        oldest = channels->at[i].version < oldest ? channels->at[i].version : oldest;
        *version = channels->at[i].version > *version ? channels->at[i].version : *version;
    }
    if (oldest == *version) {
        return SLV_OK;
    }
    slv_version_state state;
    SLV_TRY(slv_keystore_read_state(store, &info->name, oldest, &state, err));
    bool serves = !slv_version_has_ended(state);
    for (size_t i = 0; serves && i < channels->count; i++) {
        SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment stored = {0};
        SLV_TRY(slv_keystore_read_enrolment(store, &info->name, oldest, channels->at[i].genesis,
                                            &stored, err));
        serves = stored.record.len > 0;
    }
    *version = serves ? oldest : *version;
    return SLV_OK;
}

/* The first enrolment that allows the seal will do. Failing that, the refusal is the first one's.
 */
static slv_status try_each(slv_call *call, const slv_key_info *info,
                           const slv_key_channels *channels, const slv_creator *creator,
                           slv_key_standing *standing, slv_error *err)
{
    int64_t version;
    SLV_TRY(find_shared_version(call->signer->store, info, channels, &version, err));
    slv_status first_status = SLV_OK;
    slv_refusal first_refusal = SLV_NOT_REFUSED;
    for (size_t i = 0; i < channels->count; i++) {
        if (channels->at[i].version < version) {
            continue;
        }
        call->refusal = SLV_NOT_REFUSED;
        SLV_TRY(slv_key_standing_read(slv_call_sources(call), info, version,
                                      channels->at[i].genesis, call->now_s, standing, err));
        slv_status status =
            check_use(call, info, standing, creator, first_status == SLV_OK ? err : NULL);
        if (status == SLV_OK) {
            return SLV_OK;
        }
        if (first_status == SLV_OK) {
            first_status = status;
            first_refusal = call->refusal;
        }
    }
    call->refusal = first_refusal;
    return first_status;
}

/* Gives the standing of a version that may seal for this creator on this channel, or refuses. */
static slv_status choose_version(slv_call *call, const slv_key_info *info, const slv_header *header,
                                 slv_key_standing *standing, slv_error *err)
{
    slv_ledgers *ledgers = call->signer->ledgers;
    const slv_key_view *view = slv_ledgers_view_named(ledgers, header->channel);
    SLV_TRY(slv_call_check_hold(call, view, err));
    if (view) {
        bool knows_all = slv_ledgers_caught_up(ledgers, view);
        SLV_TRY(slv_key_standing_find(slv_call_sources(call), info,
                                      SLV_VIEW_OF(slv_key_view_trust(view)->genesis), call->now_s,
                                      standing, err));
        if (standing->state == SLV_STANDING_NOT_ENROLLED && knows_all && !call->signer->dev) {
            return slv_refuse(call, SLV_NOT_ENROLLED, err,
                              SLV_HINT("run `selvage enrol` with that channel's trust file"),
                              "key '%s' is not enrolled on %.*s", info->name.text,
                              SLV_SHOW(header->channel));
        }
        if (knows_all || standing->enrolment.record.len || standing->revoked_here) {
            return check_use(call, info, standing, &header->creator, err);
        }
    }
    /* Without its ledger, the signer cannot rule out an enrolment that it was not told of. */
    SLV_AUTO(slv_key_channels_clear) slv_key_channels channels = {0};
    SLV_TRY(slv_keystore_read_channels(call->signer->store, &info->name, &channels, err));
    if (!channels.count) {
        SLV_TRY(slv_key_standing_read(slv_call_sources(call), info, info->sealing_version,
                                      SLV_EMPTY, call->now_s, standing, err));
        return check_use(call, info, standing, &header->creator, err);
    }
    /* Those of that name; or else those whose name is not known; or else all. */
    if (!keep_named(&channels, header->channel)) {
        (void)keep_named(&channels, SLV_EMPTY);
    }
    return try_each(call, info, &channels, &header->creator, standing, err);
}

slv_status slv_signer_check_setting(slv_call *call, slv_seal_setting setting, slv_error *err)
{
    if (setting == SLV_SETTING_ROLLUP && !call->signer->rollups) {
        return slv_refuse(call, SLV_UNSUPPORTED_MODE, err,
                          SLV_HINT("use the mode inline, or start the signer with --rollup-trust"),
                          "this signer posts no roll-ups, so a rollup seal would stay unproven");
    }
    return SLV_OK;
}

static slv_status check_scope(slv_call *call, const slv_proposal *proposal, slv_error *err)
{
    slv_status status = slv_scope_admit(call->token_info.policy, proposal, err);
    return slv_blame(call, status == SLV_E_DENIED ? SLV_OUT_OF_SCOPE : SLV_INVALID_PROPOSAL,
                     status);
}

static slv_status check_role(slv_call *call, const slv_key_info *info, slv_error *err)
{
    if (info->role == SLV_ROLE_CLIENT || (info->role == SLV_NO_ROLE && call->signer->dev)) {
        return SLV_OK;
    }
    return slv_refuse(call, SLV_WRONG_ROLE, err, SLV_HINT("seal with a key of the role client"),
                      "key '%s' has the role %s, and cannot seal", info->name.text,
                      slv_key_role_name(info->role));
}

static slv_status choose_mode(slv_call *call, const slv_key_info *info, const slv_header *header,
                              const slv_enrolment *enrolment, slv_seal_order *order, slv_error *err)
{
    if (order->setting == SLV_SETTING_INLINE || !call->signer->rollups) {
        return SLV_OK;
    }
    slv_mode_request request = {
        order->setting,
        info,
        header->channel,
        {enrolment->origin.genesis, header->creator.msp_id, slv_key_id(order->how.key)},
        enrolment->cert_issuer};
    slv_status status = slv_rollups_choose(call->signer->rollups, &request, &order->choice, err);
    order->how.mode = order->choice.lane ? SLV_SEAL_ROLLUP : SLV_SEAL_INLINE;
    return slv_blame(call, SLV_INVALID_PROPOSAL, status);
}

/* A stop that came while it signed has not listed this seal, so the seal must not leave. */
static slv_status note_seal(slv_call *call, const slv_key_info *info, slv_key_standing *standing,
                            const slv_proposed *proposed, slv_error *err)
{
    slv_recent_seals_add(call->signer->recent, SLV_VIEW_OF(standing->key_id),
                         proposed->body.proposal.header.channel, proposed->tx_id,
                         slv_clock_unix_ns() / 1000000);
    slv_version_state state;
    SLV_TRY(
        slv_keystore_read_state(call->signer->store, &info->name, standing->version, &state, err));
    if (slv_version_has_ended(state)) {
        standing->state = state.revoked ? SLV_STANDING_REVOKED : SLV_STANDING_STOPPED;
        return slv_call_check_standing(call, info, standing, err);
    }
    return SLV_OK;
}

slv_status slv_signer_seal(slv_call *call, const slv_key_info *info, const slv_proposed *proposed,
                           slv_seal_order *order, slv_writer *sealed, slv_error *err)
{
    const slv_header *header = &proposed->body.proposal.header;
    SLV_TRY(check_scope(call, &proposed->body.proposal, err));
    SLV_TRY(check_role(call, info, err));
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    SLV_TRY(choose_version(call, info, header, &standing, err));
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_TRY(slv_key_cache_lease(call->signer->cache, info, standing.version, &lease, err));
    order->how.key = lease.key;
    slv_key_info on_channel = *info;
    on_channel.sealing_version = standing.version;
    SLV_TRY(choose_mode(call, &on_channel, header, &standing.enrolment.fields, order, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_PROPOSAL,
                      slv_seal_apply(proposed, &order->how, sealed, order->digest, err)));
    SLV_TRY(note_seal(call, info, &standing, proposed, err));
    return slv_call_log_seal(call, standing.version, order->digest, proposed->tx_id, err);
}
