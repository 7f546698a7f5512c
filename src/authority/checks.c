/* Trying records out against the registry, before they are posted. */
#include "authority/authority.h"

#include <assert.h>

#include "authority/survey.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "client/registry.h"
#include "fabric/certificate.h"

static slv_status check_channel(const slv_authority *authority, slv_error *err)
{
    const slv_registry_client registry = {.gateway = authority->gateway, .trust = authority->trust};
    slv_status status = slv_registry_check_channel(&registry, err);
    return status == SLV_E_NOT_FOUND ? SLV_OK : status; /* the peer joined from a snapshot */
}

static slv_status check_draft(const slv_trust *trust, const slv_draft *draft, slv_error *err)
{
    slv_view key_id = SLV_VIEW_OF(draft->key_id);
    if (!slv_view_equal(draft->origin.genesis, SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("use the trust file that it was prepared with"),
                        "the %s is for another channel", draft->type->name);
    }
    if (!slv_trust_find_root(trust, draft->origin.msp_id, key_id, 0)) {
        return SLV_OK;
    }
    if (slv_draft_enrols(draft)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a root stays offline: make another key"),
                        "key %s is a root", slv_hex(key_id).text);
    }
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT("give it a to_block in the trust file"),
                    "key %s is a root, and no record ends one", slv_hex(key_id).text);
}

slv_status slv_authority_check_drafts(const slv_authority *authority, const slv_docket *docket,
                                      slv_error *err)
{
    SLV_TRY(check_channel(authority, err));
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        SLV_TRY(check_draft(authority->trust, &item->draft, err));
    }
    return SLV_OK;
}

static const slv_credential *first_enrolment(const slv_survey *survey, const slv_draft *draft)
{
    return slv_keyring_first_of_key(survey->keyring, draft->origin.msp_id,
                                    SLV_VIEW_OF(draft->key_id));
}

/* A key has one role and one subject for life. Its certificate's issuer may change. */
static slv_status check_consistent(const slv_enrolment *ordered, const slv_enrolment *earlier,
                                   slv_view key_id, slv_error *err)
{
    if (earlier->role != ordered->role) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                        "key %s already has the role %s", slv_hex(key_id).text,
                        slv_role_name(earlier->role));
    }
    if (!slv_view_equal(earlier->cert_subject, ordered->cert_subject)) {
        SLV_AUTO(slv_writer_clear) slv_writer name = {0};
        slv_write_name(&name, earlier->cert_subject);
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("give that identity's certificate, or make another key"),
            "key %s is enrolled to %.300s", slv_hex(key_id).text, slv_writer_text(&name));
    }
    return SLV_OK;
}

static slv_status check_usable(const slv_survey *survey, slv_docket_item *item, slv_error *err)
{
    const slv_enrolment *ordered = &item->draft.enrolment;
    slv_view signer_id = ordered->origin.signer_id;
    const slv_credential *made = NULL;
    for (const slv_credential *at = first_enrolment(survey, &item->draft); at;
         at = slv_credential_next_of_key(at)) {
        SLV_TRY(check_consistent(ordered, &at->enrolment, SLV_VIEW_OF(item->draft.key_id), err));
        if (at->enrolment.expires_s == ordered->expires_s &&
            slv_view_equal(at->enrolment.origin.signer_id, signer_id)) {
            made = at;
        }
    }
    assert(made); /* the keyring has just accepted it */
    int64_t now_s = slv_clock_unix_s();
    if (ordered->expires_s <= now_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("make it again, with a later --expires"),
                        "the enrolment expired at %s", slv_time_text(ordered->expires_s).text);
    }
    item->expires_s = slv_credential_expiry(made, survey->height);
    if (item->expires_s <= now_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol the issuer again"),
                        "issuer %s expired at %s", slv_hex(signer_id).text,
                        slv_time_text(item->expires_s).text);
    }
    return slv_keyring_recheck(made, survey->height, now_s, err) ? SLV_E_VERIFY : SLV_OK;
}

/* A mistyped id would be "revoked" while the real key went on working. */
static slv_status check_bites(const slv_survey *survey, slv_docket_item *item, slv_error *err)
{
    const slv_credential *at = first_enrolment(survey, &item->draft);
    if (!at) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("check the id and the MSP, or pass --unchecked to post it anyway"),
                        "key %s is not enrolled", slv_hex(SLV_VIEW_OF(item->draft.key_id)).text);
    }
    for (item->from_block = 0; at; at = slv_credential_next_of_key(at)) {
        uint64_t revoked_from = slv_credential_revoked_from(at);
        item->from_block = revoked_from > item->from_block ? revoked_from : item->from_block;
    }
    if (item->from_block > item->draft.revocation.from_block) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the root"),
                        "only a root can revoke an issuer");
    }
    return SLV_OK;
}

/* Shows the record to the keyring as if it were in the next block. */
static slv_status try_out(slv_survey *survey, slv_docket_item *item, slv_error *err)
{
    SLV_TRY(slv_keyring_add(survey->keyring, item->record, survey->height, true, err));
    return slv_draft_enrols(&item->draft) ? check_usable(survey, item, err)
                                          : check_bites(survey, item, err);
}

slv_status slv_authority_check_records(const slv_authority *authority, slv_docket *docket,
                                       slv_error *err)
{
    SLV_TRY(slv_authority_check_drafts(authority, docket, err));
    if (docket->landed == docket->count) {
        return SLV_OK;
    }
    SLV_AUTO(slv_survey_clear) slv_survey survey = {0};
    SLV_TRY(slv_survey_take(authority->gateway, authority->trust, docket, &survey, err));
    for (slv_docket_item *item = docket->items; item; item = item->next) {
        slv_status status = slv_docket_item_landed(item) ? SLV_OK : try_out(&survey, item, err);
        if (status != SLV_OK && item->key_name && docket->count > 1) {
            slv_error_prefix(err, "%s", item->key_name);
        }
        SLV_TRY(status);
    }
    return SLV_OK;
}

static bool same_holder(const slv_enrolment *a, const slv_enrolment *b)
{
    return a->role == b->role && slv_view_equal(a->cert_subject, b->cert_subject) &&
           slv_view_equal(a->cert_issuer, b->cert_issuer);
}

slv_status slv_authority_check_vouched(const slv_authority *authority, slv_view record,
                                       slv_error *err)
{
    slv_draft claimed;
    SLV_AUTO(slv_docket_clear) slv_docket docket = {0};
    SLV_AUTO(slv_survey_clear) slv_survey survey = {0};
    SLV_TRY(slv_draft_of_record(record, &claimed, err));
    SLV_TRY(slv_docket_add(&docket, claimed.bytes, NULL, err));
    SLV_TRY(slv_authority_check_drafts(authority, &docket, err));
    SLV_TRY(slv_survey_take(authority->gateway, authority->trust, &docket, &survey, err));
    for (const slv_credential *at = first_enrolment(&survey, &claimed); at;
         at = slv_credential_next_of_key(at)) {
        if (same_holder(&at->enrolment, &claimed.enrolment) && !slv_credential_is_void(at)) {
            return SLV_OK;
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_name(&name, claimed.enrolment.cert_subject);
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("say whose it is, with `selvage enrol --key NAME --cert FILE`"),
                    "no enrolment that counts on the ledger binds key %s to %.300s",
                    slv_hex(SLV_VIEW_OF(claimed.key_id)).text, slv_writer_text(&name));
}

/* Of the good enrolments that give the key this role and identity, the one that lasts longest. */
static const slv_credential *find_standing(const slv_survey *survey, const slv_draft *draft)
{
    const slv_credential *best = NULL;
    int64_t best_s = slv_clock_unix_s();
    for (const slv_credential *at = first_enrolment(survey, draft); at;
         at = slv_credential_next_of_key(at)) {
        int64_t expires_s = slv_credential_expiry(at, survey->height);
        if (expires_s > best_s && slv_credential_revoked_from(at) == SLV_NO_LAST_BLOCK &&
            same_holder(&at->enrolment, &draft->enrolment)) {
            best = at;
            best_s = expires_s;
        }
    }
    return best;
}

slv_status slv_authority_adopt_standing(const slv_authority *authority, slv_docket *docket,
                                        slv_error *err)
{
    SLV_AUTO(slv_survey_clear) slv_survey survey = {0};
    SLV_TRY(slv_survey_take(authority->gateway, authority->trust, docket, &survey, err));
    for (slv_docket_item *item = docket->items; item; item = item->next) {
        const slv_credential *standing = find_standing(&survey, &item->draft);
        const slv_find *found = standing ? slv_survey_source(&survey, standing) : NULL;
        if (found) {
            SLV_TRY(slv_arena_copy(&docket->arena, found->record, &item->record, err));
            item->landing = found->landing;
            item->expires_s = slv_credential_expiry(standing, survey.height);
            docket->landed++;
        }
    }
    return SLV_OK;
}

/* Only the channel's configuration could settle whose a certificate is, so these are guesses. */
void slv_authority_warn_if_misplaced(const slv_authority *authority, slv_view subject,
                                     slv_view issuer)
{
    const slv_identity *carrier = slv_gateway_identity(authority->gateway);
    SLV_AUTO(slv_certificate_clear) slv_certificate own = {0};
    if (slv_view_equal(subject, issuer)) {
        slv_log_warning("the certificate is self-signed: it may be a CA's, not a user's");
    } else if (slv_certificate_parse(slv_identity_certificate_pem(carrier), &own, NULL) == SLV_OK &&
               slv_view_equal(own.issuer, issuer) !=
                   (strcmp(slv_identity_msp_id(carrier), authority->msp_id) == 0)) {
        SLV_AUTO(slv_writer_clear) slv_writer name = {0};
        slv_write_name(&name, subject);
        slv_log_warning("going by its CA, the certificate may not be of %s: %s", authority->msp_id,
                        slv_writer_text(&name));
    }
}
