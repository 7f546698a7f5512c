#include "authority/authority.h"

#include <assert.h>

#include "authority/shelf_reader.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "evidence/revocation.h"
#include "evidence/shelf.h"
#include "fabric/certificate.h"
#include "fabric/channel.h"

enum {
    ATTEMPTS_MAX = 8,
    FIRST_PAUSE_MS = 100, /* doubles each time: 13 s in all */
};

void slv_posted_clear(slv_posted *posted)
{
    slv_writer_clear(&posted->record);
    slv_outcome_clear(&posted->outcome);
}

static slv_record_origin origin_of(const slv_authority *authority)
{
    return (slv_record_origin){.genesis = SLV_VIEW_OF(authority->trust->genesis),
                               .msp_id = slv_view_text(authority->msp_id)};
}

/* A network that was made anew keeps its channel's name, but not its genesis block. */
static slv_status check_channel(const slv_authority *authority, slv_error *err)
{
    const slv_trust *trust = authority->trust;
    const char *channel = slv_gateway_channel(authority->gateway);
    if (strcmp(channel, trust->channel) != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("check --trust and --channel"),
                        "the trust file is for channel %s, not %s", trust->channel, channel);
    }
    slv_genesis genesis;
    slv_status status = slv_channel_fetch_genesis(authority->gateway, &genesis, err);
    if (status == SLV_E_NOT_FOUND) {
        return SLV_OK; /* the peer joined from a snapshot */
    }
    SLV_TRY(status);
    if (!slv_view_equal(SLV_VIEW_OF(genesis.hash), SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("the trust file is for another network"),
                        "the peer's channel %s has the genesis hash %s, not the trust file's",
                        channel, slv_hex(SLV_VIEW_OF(genesis.hash)).text);
    }
    return SLV_OK;
}

/* A reader's keyring as it would be with the record in the next block. */
typedef struct trial {
    slv_keyring *keyring;
    uint64_t block;
} trial;

static void trial_clear(trial *t)
{
    slv_keyring_free(t->keyring);
}

static slv_status try_out(const slv_authority *authority, slv_view key_id, slv_view record,
                          trial *t, slv_error *err)
{
    SLV_TRY(slv_keyring_new(authority->trust, &t->keyring, err));
    SLV_TRY(slv_shelf_load(authority->gateway, authority->trust, slv_view_text(authority->msp_id),
                           key_id, t->keyring, err));
    SLV_TRY(slv_gateway_height(authority->gateway, &t->block, err));
    return slv_keyring_add(t->keyring, record, t->block, true, err);
}

/* Putting a record twice is harmless, so a transaction that was sent and then lost or invalidated
 * is simply made again. A refusal before that would only be repeated. */
static slv_status post(const slv_authority *authority, slv_view record, slv_outcome *outcome,
                       slv_error *err)
{
    const slv_request request = {.chaincode = authority->trust->registry,
                                 .function = SLV_SHELF_PUT,
                                 .args = &record,
                                 .arg_count = 1};
    bool sent = false;
    for (int attempt = 0;; attempt++) {
        slv_outcome_clear(outcome);
        slv_status status = slv_gateway_invoke(authority->gateway, &request, outcome, err);
        sent |= outcome->stage != SLV_OUTCOME_NOT_SENT;
        if (status == SLV_OK || !sent || attempt + 1 == ATTEMPTS_MAX) {
            return status;
        }
        slv_log_warning("the record is not committed yet, trying again: %s",
                        err ? err->message : "");
        slv_sleep_ms(FIRST_PAUSE_MS << attempt);
    }
}

static bool is_root(const slv_authority *authority, slv_view key_id)
{
    return slv_trust_find_root(authority->trust, slv_view_text(authority->msp_id), key_id, 0);
}

static const slv_credential *next_of_key(const trial *t, slv_view key_id, const slv_credential *at)
{
    do {
        at = slv_keyring_next(t->keyring, at);
    } while (at && !slv_view_equal(slv_key_id(at->key), key_id));
    return at;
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

static slv_status check_usable(const slv_enrolment *ordered, slv_view key_id, slv_view signer_id,
                               const trial *t, int64_t *expires_s, slv_error *err)
{
    const slv_credential *made = NULL;
    for (const slv_credential *at = NULL; (at = next_of_key(t, key_id, at));) {
        SLV_TRY(check_consistent(ordered, &at->enrolment, key_id, err));
        if (at->enrolment.expires_s == ordered->expires_s &&
            slv_view_equal(at->enrolment.origin.signer_id, signer_id)) {
            made = at;
        }
    }
    assert(made); /* the keyring has just accepted it */
    int64_t now_s = slv_clock_unix_s();
    *expires_s = slv_credential_expiry(made, t->block);
    if (*expires_s <= now_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol the issuer again"),
                        "issuer %s expired at %s", slv_hex(signer_id).text,
                        slv_time_text(*expires_s).text);
    }
    return slv_keyring_recheck(made, t->block, now_s, err) ? SLV_E_VERIFY : SLV_OK;
}

slv_status slv_authority_enrol(const slv_authority *authority, const slv_enrol_order *order,
                               slv_posted *posted, slv_error *err)
{
    slv_view key_id = slv_key_id(order->key);
    if (is_root(authority, key_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a root stays offline: make another key"),
                        "key %s is a root", slv_hex(key_id).text);
    }
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    if (order->role == SLV_ROLE_CLIENT) {
        SLV_TRY(slv_certificate_parse(order->certificate, &certificate, err));
    }
    const slv_enrolment enrolment = {.origin = origin_of(authority),
                                     .public_key = slv_key_public_der(order->key),
                                     .role = order->role,
                                     .expires_s = order->expires_s,
                                     .cert_subject = certificate.subject,
                                     .cert_issuer = certificate.issuer};
    SLV_TRY(slv_enrolment_sign(&enrolment, authority->key, &posted->record, err));
    slv_view record = slv_writer_view(&posted->record);

    SLV_TRY(check_channel(authority, err));
    SLV_AUTO(trial_clear) trial t = {0};
    SLV_TRY(try_out(authority, key_id, record, &t, err));
    SLV_TRY(
        check_usable(&enrolment, key_id, slv_key_id(authority->key), &t, &posted->expires_s, err));
    return post(authority, record, &posted->outcome, err);
}

/* A mistyped id would be "revoked" while the real key went on working. */
static slv_status check_bites(const slv_revoke_order *order, const trial *t, uint64_t *from_block,
                              slv_error *err)
{
    const slv_credential *at = next_of_key(t, order->key_id, NULL);
    if (!at) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("check the id and the MSP, or pass --unchecked to post it anyway"),
                        "key %s is not enrolled", slv_hex(order->key_id).text);
    }
    for (*from_block = 0; at; at = next_of_key(t, order->key_id, at)) {
        uint64_t revoked_from = slv_credential_revoked_from(at);
        *from_block = revoked_from > *from_block ? revoked_from : *from_block;
    }
    if (*from_block > order->from_block) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the root"),
                        "only a root can revoke an issuer");
    }
    return SLV_OK;
}

slv_status slv_authority_revoke(const slv_authority *authority, const slv_revoke_order *order,
                                slv_posted *posted, slv_error *err)
{
    if (is_root(authority, order->key_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("give it a to_block in the trust file"),
                        "key %s is a root, and no record ends one", slv_hex(order->key_id).text);
    }
    const slv_revocation revocation = {.origin = origin_of(authority),
                                       .key_id = order->key_id,
                                       .from_block = order->from_block,
                                       .reason = slv_view_text(order->reason)};
    SLV_TRY(slv_revocation_sign(&revocation, authority->key, &posted->record, err));
    slv_view record = slv_writer_view(&posted->record);
    posted->from_block = order->from_block;

    SLV_TRY(check_channel(authority, err));
    if (!order->unchecked) {
        SLV_AUTO(trial_clear) trial t = {0};
        SLV_TRY(try_out(authority, order->key_id, record, &t, err));
        SLV_TRY(check_bites(order, &t, &posted->from_block, err));
    }
    return post(authority, record, &posted->outcome, err);
}
