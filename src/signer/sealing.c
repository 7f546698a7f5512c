#include "signer/sealing.h"

#include "base/clock.h"
#include "signer/log_call.h"
#include "signer/scope.h"
#include "signer/stored_enrolments.h"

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

static slv_status check_enrolment(slv_call *call, const slv_key_info *info,
                                  const slv_stored_enrolment *enrolment, const slv_creator *creator,
                                  slv_error *err)
{
    if (enrolment->revocation.len) {
        return slv_refuse(call, SLV_KEY_REVOKED, err, SLV_HINT("`selvage rotate` replaces it"),
                          "key '%s' is revoked", info->name.text);
    }
    if (!enrolment->record.len) {
        return call->signer->dev
                   ? SLV_OK
                   : slv_refuse(call, SLV_NOT_ENROLLED, err, SLV_HINT("run `selvage enrol`"),
                                "key '%s' is not enrolled to an identity", info->name.text);
    }
    if (call->now_s >= enrolment->fields.expires_s) {
        return slv_refuse(call, SLV_ENROLMENT_EXPIRED, err, SLV_HINT("run `selvage enrol` again"),
                          "the enrolment of key '%s' expired at %s", info->name.text,
                          slv_time_text(enrolment->fields.expires_s).text);
    }
    slv_status status = slv_enrolment_binds(&enrolment->fields, creator, err);
    return slv_blame(call, status == SLV_E_DENIED ? SLV_WRONG_IDENTITY : SLV_INVALID_PROPOSAL,
                     status);
}

static slv_status choose_mode(slv_call *call, const slv_key_info *info, const slv_header *header,
                              slv_view genesis, slv_seal_order *order, slv_error *err)
{
    if (order->setting == SLV_SETTING_INLINE || !call->signer->rollups) {
        return SLV_OK;
    }
    slv_seal_wish wish = {order->setting,
                          info,
                          header->channel,
                          {genesis, header->creator.msp_id, slv_key_id(order->how.key)}};
    slv_status status = slv_rollups_choose(call->signer->rollups, &wish, &order->choice, err);
    order->how.mode = order->choice.lane ? SLV_SEAL_ROLLUP : SLV_SEAL_INLINE;
    return slv_blame(call, SLV_INVALID_PROPOSAL, status);
}

slv_status slv_signer_seal(slv_call *call, const slv_key_info *info, const slv_proposed *proposed,
                           slv_seal_order *order, slv_writer *sealed, slv_error *err)
{
    const slv_header *header = &proposed->body.proposal.header;
    int64_t version = info->sealing_version;
    SLV_TRY(check_scope(call, &proposed->body.proposal, err));
    SLV_TRY(check_role(call, info, err));
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment enrolment = {0};
    SLV_TRY(slv_keystore_read_enrolment(call->signer->store, info, version, &enrolment, err));
    SLV_TRY(check_enrolment(call, info, &enrolment, &header->creator, err));
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_TRY(slv_key_cache_lease(call->signer->cache, info, version, &lease, err));
    order->how.key = lease.key;
    SLV_TRY(choose_mode(call, info, header, enrolment.fields.origin.genesis, order, err));
    SLV_TRY(slv_blame(call, SLV_INVALID_PROPOSAL,
                      slv_seal_apply(proposed, &order->how, sealed, order->digest, err)));
    return slv_call_log_seal(call, version, order->digest, proposed->tx_id, err);
}
