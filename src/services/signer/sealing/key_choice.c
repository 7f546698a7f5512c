#include "services/signer/sealing/key_choice.h"

#include "base/encoding.h"
#include "fabric/name.h"
#include "services/signer/routes/call_key.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/states.h"

static slv_role role_for(const slv_seal_job *job)
{
    return job->subject.kind == SLV_ENDORSEMENT_SEAL ? SLV_ROLE_ENDORSER : SLV_ROLE_CLIENT;
}

static slv_status check_role(slv_call *call, const slv_key_info *info, const slv_seal_job *job,
                             slv_error *err)
{
    if (info->role == role_for(job) || (info->role == SLV_NO_ROLE && call->signer->dev)) {
        return SLV_OK;
    }
    bool endorses = role_for(job) == SLV_ROLE_ENDORSER;
    return slv_refuse(call, SLV_WRONG_ROLE, err,
                      endorses ? "seal with a key of the role endorser"
                               : "seal with a key of the role client",
                      "key '%s' has the role %s, and cannot seal%s", info->name.text,
                      slv_key_role_name(info->role), endorses ? " an endorsement" : "");
}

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

static slv_status choose_by_channel_name(slv_call *call, const slv_key_info *info,
                                         const slv_seal_job *job, slv_key_standing *standing,
                                         slv_error *err)
{
    slv_ledgers *ledgers = call->signer->ledgers;
    const slv_key_view *view = slv_ledgers_view_named(ledgers, job->header.channel);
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
                              SLV_SHOW(job->header.channel));
        }
        if (knows_all || standing->enrolment.record.len || standing->revoked_here) {
            return check_use(call, info, standing, &job->holder, err);
        }
    }
    /* Without its ledger, the signer cannot rule out an enrolment that it was not told of. */
    SLV_AUTO(slv_key_channels_clear) slv_key_channels channels = {0};
    SLV_TRY(slv_keystore_read_channels(call->signer->store, &info->name, &channels, err));
    if (!channels.count) {
        SLV_TRY(slv_key_standing_read(slv_call_sources(call), info, info->sealing_version,
                                      SLV_EMPTY, call->now_s, standing, err));
        return check_use(call, info, standing, &job->holder, err);
    }
    /* Those of that name; or else those whose name is not known; or else all. */
    if (!keep_named(&channels, job->header.channel)) {
        (void)keep_named(&channels, SLV_EMPTY);
    }
    return try_each(call, info, &channels, &job->holder, standing, err);
}

static slv_status choose_by_genesis(slv_call *call, const slv_key_info *info,
                                    const slv_seal_job *job, slv_key_standing *standing,
                                    slv_error *err)
{
    SLV_TRY(slv_key_standing_find(slv_call_sources(call), info, job->subject.genesis, call->now_s,
                                  standing, err));
    if (standing->state == SLV_STANDING_NOT_ENROLLED && !call->signer->dev) {
        return slv_refuse(call, SLV_NOT_ENROLLED, err,
                          SLV_HINT("run `selvage enrol` with that channel's trust file"),
                          "key '%s' is not enrolled on the channel with the genesis hash %s",
                          info->name.text, slv_hex(job->subject.genesis).text);
    }
    return check_use(call, info, standing, &job->holder, err);
}

slv_status slv_choose_version(slv_call *call, const slv_key_info *info, const slv_seal_job *job,
                              slv_key_standing *standing, slv_error *err)
{
    SLV_TRY(check_role(call, info, job, err));
    if (job->subject.kind == SLV_REQUEST_SEAL) {
        return choose_by_channel_name(call, info, job, standing, err);
    }
    SLV_TRY(slv_call_check_hold(call, slv_ledgers_view(call->signer->ledgers, job->subject.genesis),
                                err));
    return choose_by_genesis(call, info, job, standing, err);
}

/* A look through the keys that an index has for one identity. */
typedef struct search {
    slv_call *call;
    const slv_seal_job *job;
    slv_enrolment wanted; /* the holder, in the role and the version that are being tried */
    slv_key_info *info;
    slv_key_standing *standing;
    bool found;
    slv_refusal refusal; /* that of the first key which is the holder's and may not seal */
    slv_error why;
} search;

/* An index only suggests a key. Whether it may seal is decided as for one that was named. */
static slv_status try_key(search *s, slv_error *err)
{
    slv_call *call = s->call;
    if (s->info->role != s->wanted.role ||
        !slv_policy_allows(call->token_info.policy, SLV_OP_SEAL, s->info->name.text)) {
        return SLV_OK;
    }
    slv_error why = {0};
    slv_status status = choose_by_genesis(call, s->info, s->job, s->standing, &why);
    slv_refusal refusal = call->refusal;
    call->refusal = SLV_NOT_REFUSED;
    if (status != SLV_OK && refusal == SLV_NOT_REFUSED) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    slv_enrolment names = s->wanted;
    names.version = 1; /* other attributes are a refusal that is worth telling */
    const slv_stored_enrolment *enrolment = &s->standing->enrolment;
    if (!enrolment->record.len || !slv_enrolments_share_identity(&enrolment->fields, &names)) {
        return SLV_OK;
    }
    s->found = status == SLV_OK && enrolment->fields.version >= s->wanted.version;
    if (status != SLV_OK && s->refusal == SLV_NOT_REFUSED) {
        s->refusal = refusal;
        s->why = why;
    }
    return SLV_OK;
}

static slv_status try_told_keys(search *s, slv_holder_cursor cursor, slv_error *err)
{
    slv_keystore *store = s->call->signer->store;
    while (!s->found) {
        slv_name name;
        SLV_TRY(slv_keystore_next_of_holder(store, s->job->subject.genesis, &cursor, &name, err));
        if (!cursor.position) {
            break;
        }
        SLV_TRY(slv_keystore_find_key(store, &name, s->info, err));
        SLV_TRY(try_key(s, err));
    }
    return SLV_OK;
}

static slv_status try_ledger_keys(search *s, slv_key_view *view, slv_holder_cursor cursor,
                                  slv_error *err)
{
    while (view && !s->found) {
        uint8_t key_id[SLV_KEY_ID_BYTES];
        SLV_TRY(slv_key_view_next_of_holder(view, &cursor, key_id, err));
        if (!cursor.position) {
            break;
        }
        int64_t version;
        slv_status status = slv_keystore_find_key_by_id(s->call->signer->store, SLV_VIEW_OF(key_id),
                                                        s->info, &version, err);
        if (status != SLV_E_NOT_FOUND) {
            SLV_TRY(status);
            SLV_TRY(try_key(s, err));
        }
    }
    return SLV_OK;
}

static slv_status refuse_holder(slv_call *call, const slv_enrolment *wanted, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    slv_write_name(&subject, wanted->cert_subject);
    return slv_refuse(call, SLV_NO_KEY_FOR_IDENTITY, err,
                      SLV_HINT("run `selvage enrol` with that certificate and that channel's trust "
                               "file, and use a token that may seal with the key"),
                      "token '%s' has no %s key that is enrolled on this channel to %.200s of %.*s",
                      call->token_info.name.text, slv_role_name(wanted->role),
                      slv_writer_text(&subject), SLV_SHOW(wanted->origin.msp_id));
}

slv_status slv_choose_key(slv_call *call, const slv_seal_job *job, slv_key_info *info,
                          slv_key_standing *standing, slv_error *err)
{
    slv_key_view *view = slv_ledgers_view(call->signer->ledgers, job->subject.genesis);
    SLV_TRY(slv_call_check_hold(call, view, err));
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY_IN(slv_blame(call, SLV_INVALID_PROPOSAL,
                         slv_certificate_parse(job->holder.certificate, &certificate, err)),
               err, "the %s", role_for(job) == SLV_ROLE_ENDORSER ? "endorser" : "creator");
    search s = {call, job,
                .wanted = {.origin.msp_id = job->holder.msp_id,
                           .role = role_for(job),
                           .cert_subject = certificate.subject,
                           .cert_issuer = certificate.issuer},
                .info = info, .standing = standing};
    for (s.wanted.version = SLV_ENROLMENT_VERSION; s.wanted.version && !s.found;
         s.wanted.version--) {
        const slv_holder_cursor start = {slv_enrolment_holder_index(&s.wanted), INT64_MAX};
        SLV_TRY(try_told_keys(&s, start, err));
        SLV_TRY(try_ledger_keys(&s, view, start, err));
    }
    if (s.found) {
        call->name = info->name;
        return SLV_OK;
    }
    if (s.refusal == SLV_NOT_REFUSED) {
        return refuse_holder(call, &s.wanted, err);
    }
    return slv_refuse(call, s.refusal, err, s.why.hint, "%s", s.why.message);
}
