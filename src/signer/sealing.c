#include "signer/sealing.h"

#include "base/clock.h"
#include "signer/log_call.h"
#include "signer/scope.h"
#include "signer/seal_version.h"
#include "signer/stored_states.h"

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
    slv_status status = slv_scope_admit(call->grant.policy, proposal, err);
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
    slv_seal_wish wish = {
        order->setting,
        info,
        header->channel,
        {enrolment->origin.genesis, header->creator.msp_id, slv_key_id(order->how.key)},
        enrolment->cert_issuer};
    slv_status status = slv_rollups_choose(call->signer->rollups, &wish, &order->choice, err);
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
    SLV_TRY(slv_signer_choose_version(call, info, header, &standing, err));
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
