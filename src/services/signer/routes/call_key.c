#include "services/signer/routes/call_key.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "services/signer/store/keys.h"

slv_key_sources slv_call_sources(const slv_call *call)
{
    return (slv_key_sources){call->signer->store, call->signer->ledgers};
}

slv_status slv_call_find_key_in_role(slv_call *call, slv_role role, const char *deed,
                                     slv_key_info *info, slv_error *err)
{
    static const char *const hints[] = {
        [SLV_ROLE_ISSUER] = "use a key of the role issuer",
        [SLV_ROLE_CLIENT] = "use a key of the role client",
        [SLV_ROLE_WITNESS] = "use a key of the role witness",
        [SLV_ROLE_ENDORSER] = "use a key of the role endorser",
    };
    SLV_TRY(slv_blame_if(call, SLV_KEY_NOT_FOUND,
                         slv_keystore_find_key(call->signer->store, &call->name, info, err)));
    if (info->role != role) {
        return slv_refuse(call, SLV_WRONG_ROLE, err, hints[role],
                          "key '%s' has the role %s, and cannot %s", info->name.text,
                          slv_key_role_name(info->role), deed);
    }
    return SLV_OK;
}

slv_status slv_call_find_key_by_id(slv_call *call, slv_view key_id, slv_key_info *info,
                                   int64_t *version, slv_error *err)
{
    slv_status status =
        slv_keystore_find_key_by_id(call->signer->store, key_id, info, version, err);
    if (status == SLV_E_NOT_FOUND ||
        (status == SLV_OK &&
         !slv_policy_allows(call->token_info.policy, SLV_OP_ENROL, info->name.text))) {
        return slv_refuse(call, SLV_KEY_NOT_FOUND, err,
                          SLV_HINT("tell the signer that holds it, with a token that covers it"),
                          "token '%s' has no key with the id %s", call->token_info.name.text,
                          slv_hex(key_id).text);
    }
    SLV_TRY(status);
    call->name = info->name;
    return SLV_OK;
}

slv_status slv_call_check_hold(slv_call *call, const slv_key_view *view, slv_error *err)
{
    return slv_blame(call, SLV_NOT_CAUGHT_UP,
                     slv_ledgers_check_hold(call->signer->ledgers, view, err));
}

static slv_status refuse_expired(slv_call *call, const slv_key_info *info,
                                 const slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_time_string when = slv_time_text(enrolment->valid_until_s);
    if (info->role == SLV_ROLE_ISSUER) {
        return slv_refuse(call, SLV_ENROLMENT_EXPIRED, err,
                          SLV_HINT("have the root enrol the issuer again"),
                          "issuer '%s' expired at %s", info->name.text, when.text);
    }
    if (enrolment->valid_until_s < enrolment->fields.expires_s) {
        return slv_refuse(call, SLV_ENROLMENT_EXPIRED, err,
                          SLV_HINT("enrol the key again, by an issuer that is good"),
                          "the issuer of key '%s' expired, or was revoked, at %s", info->name.text,
                          when.text);
    }
    return slv_refuse(call, SLV_ENROLMENT_EXPIRED, err, SLV_HINT("run `selvage enrol` again"),
                      "the enrolment of key '%s' expired at %s", info->name.text, when.text);
}

slv_status slv_call_check_standing(slv_call *call, const slv_key_info *info,
                                   const slv_key_standing *standing, slv_error *err)
{
    const char *name = info->name.text;
    const char *kind = info->role == SLV_ROLE_ISSUER ? "issuer" : "key";
    bool is_client = info->role != SLV_ROLE_ISSUER && info->role != SLV_ROLE_WITNESS;
    const char *replace = is_client
                              ? "`selvage rotate` replaces it"
                              : "add a version with `selvage signer rotate-key`, and enrol it";
    switch (standing->state) {
    case SLV_STANDING_GOOD:
        return SLV_OK;
    case SLV_STANDING_EXPIRED:
        return refuse_expired(call, info, &standing->enrolment, err);
    case SLV_STANDING_VOID:
        return slv_refuse(call, SLV_KEY_REVOKED, err,
                          SLV_HINT("have a good issuer enrol the key again"),
                          "key '%s' was enrolled by an issuer that is revoked", name);
    case SLV_STANDING_NOT_ENROLLED:
        return slv_refuse(call, SLV_NOT_ENROLLED, err, SLV_HINT("run `selvage enrol`"),
                          "%s '%s' is not enrolled%s", kind, name,
                          is_client ? " to an identity" : "");
    case SLV_STANDING_STOPPED:
        return slv_refuse(call, SLV_KEY_REVOKED, err, replace, "%s '%s' is stopped, to be revoked",
                          kind, name);
    default:
        return slv_refuse(call, SLV_KEY_REVOKED, err, replace, "%s '%s' is revoked", kind, name);
    }
}

slv_status slv_call_find_signer(slv_call *call, const slv_key_info *info,
                                const slv_record_origin *origin, slv_key_standing *standing,
                                const char **objection, slv_error *err)
{
    *objection = NULL;
    SLV_TRY(slv_key_standing_find(slv_call_sources(call), info, origin->genesis, call->now_s,
                                  standing, err));
    if (standing->state == SLV_STANDING_NOT_ENROLLED) {
        SLV_AUTO(slv_key_channels_clear) slv_key_channels channels = {0};
        SLV_TRY(slv_keystore_read_channels(call->signer->store, &info->name, &channels, err));
        *objection = channels.count ? "it is for another channel" : NULL;
    } else if (standing->state >= SLV_STANDING_STOPPED) {
        return SLV_OK;
    } else if (!slv_view_equal(origin->msp_id, standing->enrolment.fields.origin.msp_id)) {
        *objection = "it is for another organisation";
    } else if (!slv_view_equal(origin->signer_id, SLV_VIEW_OF(standing->key_id))) {
        *objection = "it names another key as its signer";
    }
    return SLV_OK;
}
