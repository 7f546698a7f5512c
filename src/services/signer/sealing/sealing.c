#include "services/signer/sealing/sealing.h"

#include "base/clock.h"
#include "services/signer/policy/scope.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/routes/log_call.h"
#include "services/signer/sealing/key_choice.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/states.h"

slv_status slv_signer_check_setting(slv_call *call, slv_seal_setting setting, slv_error *err)
{
    if (setting == SLV_SETTING_ROLLUP && !call->signer->rollups) {
        return slv_refuse(call, SLV_UNSUPPORTED_MODE, err,
                          SLV_HINT("use the mode inline, or start the signer with --rollup-trust"),
                          "this signer posts no roll-ups, so a rollup seal would stay unproven");
    }
    return SLV_OK;
}

void slv_made_seal_clear(slv_made_seal *made)
{
    slv_writer_clear(&made->bytes);
}

typedef struct sealer {
    slv_key_info info;
    slv_key_standing standing;
    slv_view channel;          /* its name; empty if that is not known */
    slv_key_channels channels; /* what that may borrow from */
    slv_key_lease lease;
} sealer;

static void sealer_clear(sealer *by)
{
    slv_key_lease_release(&by->lease);
    slv_key_channels_clear(&by->channels);
    slv_key_standing_clear(&by->standing);
}

static slv_status blame_scope(slv_call *call, slv_status status)
{
    return slv_blame(call, status == SLV_E_DENIED ? SLV_OUT_OF_SCOPE : SLV_INVALID_PROPOSAL,
                     status);
}

/* An endorser's or an administrator's seal covers no channel's name that the signer is shown. */
static slv_status name_channel(slv_call *call, slv_view genesis, sealer *by, slv_error *err)
{
    const slv_key_view *view = slv_ledgers_view(call->signer->ledgers, genesis);
    if (view) {
        by->channel = slv_view_text(slv_key_view_trust(view)->channel);
        return SLV_OK;
    }
    SLV_TRY(slv_keystore_read_channels(call->signer->store, &by->info.name, &by->channels, err));
    const slv_key_channel *told = slv_key_channels_find(&by->channels, genesis);
    by->channel = told ? told->name : SLV_EMPTY;
    return SLV_OK;
}

static slv_status find_sealer(slv_call *call, const slv_seal_job *job, sealer *by, slv_error *err)
{
    const cJSON *policy = call->token_info.policy;
    const slv_seal_subject *subject = &job->subject;
    bool named = *call->name.text;
    if (named) {
        SLV_TRY(
            slv_blame_if(call, SLV_KEY_NOT_FOUND,
                         slv_keystore_find_key(call->signer->store, &call->name, &by->info, err)));
    }
    if (subject->kind == SLV_REQUEST_SEAL) {
        SLV_TRY(blame_scope(call, slv_scope_admit(policy, &job->proposed.body.proposal, err)));
    } else if (subject->kind == SLV_TRANSACTION_SEAL) {
        SLV_TRY(blame_scope(call, slv_scope_admit_transaction(policy, &job->header, subject, err)));
    }
    SLV_TRY(named ? slv_choose_version(call, &by->info, job, &by->standing, err)
                  : slv_choose_key(call, job, &by->info, &by->standing, err));
    by->channel = job->header.channel;
    if (subject->kind == SLV_ENDORSEMENT_SEAL) {
        SLV_TRY(name_channel(call, subject->genesis, by, err));
        SLV_TRY(blame_scope(call, slv_scope_admit_endorsement(policy, by->channel, err)));
    } else if (subject->kind == SLV_CONFIGURATION_SEAL) {
        SLV_TRY(name_channel(call, subject->genesis, by, err));
        SLV_TRY(blame_scope(call, slv_scope_admit_configuration(policy, by->channel, err)));
    }
    return slv_key_cache_lease(call->signer->cache, &by->info, by->standing.version, &by->lease,
                               err);
}

static slv_status choose_mode(slv_call *call, const slv_seal_job *job, const sealer *by,
                              slv_seal_choice *choice, slv_error *err)
{
    slv_seal_setting setting = job->has_setting ? job->setting : by->info.seal_mode;
    SLV_TRY(slv_signer_check_setting(call, setting, err));
    if (setting == SLV_SETTING_INLINE || !call->signer->rollups) {
        return SLV_OK;
    }
    const slv_enrolment *enrolment = &by->standing.enrolment.fields;
    slv_view genesis = job->subject.genesis.len ? job->subject.genesis : enrolment->origin.genesis;
    slv_key_info on_channel = by->info;
    on_channel.sealing_version = by->standing.version;
    slv_mode_request request = {setting,
                                &on_channel,
                                by->channel,
                                {genesis, job->holder.msp_id, slv_key_id(by->lease.key)},
                                enrolment->cert_issuer};
    return slv_blame(call, SLV_INVALID_PROPOSAL,
                     slv_rollups_choose(call->signer->rollups, &request, choice, err));
}

/* A stop that came while it signed has not listed this seal, so the seal must not leave. */
static slv_status note_seal(slv_call *call, const slv_header *header, sealer *by, slv_error *err)
{
    slv_key_standing *standing = &by->standing;
    slv_recent_seals_add(call->signer->recent, SLV_VIEW_OF(standing->key_id), header->channel,
                         header->tx_id, slv_clock_unix_ns() / 1000000);
    slv_version_state state;
    SLV_TRY(slv_keystore_read_state(call->signer->store, &by->info.name, standing->version, &state,
                                    err));
    if (slv_version_has_ended(state)) {
        standing->state = state.revoked ? SLV_STANDING_REVOKED : SLV_STANDING_STOPPED;
        return slv_call_check_standing(call, &by->info, standing, err);
    }
    return SLV_OK;
}

slv_status slv_signer_seal(slv_call *call, const slv_seal_job *job, slv_made_seal *made,
                           slv_error *err)
{
    SLV_AUTO(sealer_clear) sealer by = {0};
    SLV_TRY(find_sealer(call, job, &by, err));
    SLV_TRY(choose_mode(call, job, &by, &made->choice, err));
    slv_sealing how = job->how;
    how.key = by.lease.key;
    made->algorithm = slv_key_algorithm(how.key);
    made->enrolment_version = by.standing.enrolment.fields.version;
    how.mode = made->choice.lane ? SLV_SEAL_ROLLUP : how.mode;
    slv_seal_kind kind = job->subject.kind;
    SLV_TRY(slv_blame(
        call, SLV_INVALID_PROPOSAL,
        kind == SLV_REQUEST_SEAL
            ? slv_seal_apply(&job->proposed, &how, &made->bytes, made->digest, err)
            : slv_envelope_seal_make(&job->subject, &how, &made->bytes, made->digest, err)));
    SLV_TRY(note_seal(call, &job->header, &by, err));
    return slv_call_log_seal(call, kind, by.standing.version, made->digest, job->header.tx_id, err);
}
