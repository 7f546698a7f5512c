/* Trying records out against the view of the keys, before they are posted. */
#include "enrol/authority.h"

#include <assert.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "fabric/certificate.h"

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

static slv_status check_root_signature(const slv_trust *trust, const slv_record_item *item,
                                       slv_error *err)
{
    const slv_record_origin *origin = &item->draft.origin;
    const slv_root *root = slv_trust_find_root(trust, origin->msp_id, origin->signer_id, 0);
    if (!root || !item->record.len || slv_record_item_is_committed(item)) {
        return SLV_OK;
    }
    slv_record record;
    SLV_TRY(slv_record_parse(item->record, &record, err));
    SLV_TRY_IN(slv_record_verify(&record, item->draft.type, root->key, err), err, "the %s",
               item->draft.type->name);
    return SLV_OK;
}

slv_status slv_authority_check_offline(const slv_authority *authority, const slv_record_list *list,
                                       slv_error *err)
{
    for (const slv_record_item *item = list->items; item; item = item->next) {
        SLV_TRY(check_draft(authority->trust, &item->draft, err));
        SLV_TRY(check_root_signature(authority->trust, item, err));
    }
    return SLV_OK;
}

static slv_status read_keys(const slv_authority *authority, const slv_record_list *list,
                            int64_t limit_ms, slv_known_keys *known, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_view *key_ids = SLV_ARENA_NEW(&arena, slv_view, list->count);
    if (!key_ids) {
        return slv_fail_memory(err);
    }
    size_t count = 0;
    for (const slv_record_item *item = list->items; item; item = item->next) {
        key_ids[count++] = SLV_VIEW_OF(item->draft.key_id);
    }
    return slv_cached_view_read(authority->keys, key_ids, count, limit_ms, known, err);
}

static const slv_credential *first_enrolment(const slv_known_keys *known, const slv_draft *draft)
{
    return slv_keyring_first_of_key(known->keyring, draft->origin.msp_id,
                                    SLV_VIEW_OF(draft->key_id));
}

/* A key has one role and one subject for life. Its certificate's issuer may change. */
static slv_status check_same_holder(const slv_enrolment *ordered, const slv_enrolment *earlier,
                                    slv_view key_id, slv_error *err)
{
    if (earlier->role != ordered->role) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                        "key %s already has the role %s", slv_hex(key_id).text,
                        slv_role_name(earlier->role));
    }
    if (!slv_names_equal(earlier->cert_subject, ordered->cert_subject)) {
        slv_name_contrast names = slv_names_contrast(earlier->cert_subject, ordered->cert_subject);
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("give that identity's certificate, or make another key"),
            "key %s is enrolled to %s, not to %s", slv_hex(key_id).text, names.one, names.other);
    }
    return SLV_OK;
}

static bool same_terms(const slv_enrolment *one, const slv_enrolment *other)
{
    return slv_enrolments_share_identity(one, other) &&
           slv_view_equal(one->address, other->address);
}

/* The enrolment of version 2 that came last says which attributes and address the key has. */
slv_status slv_authority_check_consistent(const slv_authority *authority,
                                          const slv_credential *first,
                                          const slv_enrolment *enrolment, slv_error *err)
{
    const slv_credential *bound = NULL;
    bool repeats = false; /* readers would take it for that earlier one */
    for (const slv_credential *at = first; at; at = slv_credential_next_of_key(at)) {
        SLV_TRY(check_same_holder(enrolment, &at->enrolment, slv_key_id(at->key), err));
        if (at->enrolment.version >= 2 && !slv_credential_is_void(at)) {
            bound = at;
        }
        if (at->enrolment.expires_s == enrolment->expires_s &&
            slv_view_equal(at->enrolment.origin.signer_id, enrolment->origin.signer_id) &&
            same_terms(&at->enrolment, enrolment)) {
            repeats = true;
        }
    }
    if (bound && enrolment->version < 2) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("use the channel's trust file of version 2"),
            "key %s has an enrolment of version 2, which one of version 1 does not renew",
            slv_hex(slv_key_id(bound->key)).text);
    }
    if (bound && !authority->new_attributes &&
        !slv_view_equal(bound->enrolment.cert_attributes, enrolment->cert_attributes)) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("give the certificate that it is enrolled to or, if the change is "
                                 "meant, pass --new-attributes"),
                        "key %s is enrolled to other Fabric CA attributes than the certificate has",
                        slv_hex(slv_key_id(bound->key)).text);
    }
    if (bound && repeats &&
        (!slv_view_equal(bound->enrolment.cert_attributes, enrolment->cert_attributes) ||
         !slv_view_equal(bound->enrolment.address, enrolment->address))) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("give another --expires"),
            "key %s had this very enrolment before its latest, so it would change nothing",
            slv_hex(slv_key_id(bound->key)).text);
    }
    return SLV_OK;
}

static slv_status check_usable(const slv_known_keys *known, slv_record_item *item, slv_error *err)
{
    const slv_enrolment *ordered = &item->draft.enrolment;
    slv_view signer_id = ordered->origin.signer_id;
    const slv_credential *made = NULL;
    for (const slv_credential *at = first_enrolment(known, &item->draft); at;
         at = slv_credential_next_of_key(at)) {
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
    item->expires_s = slv_credential_expiry(made, known->height);
    if (item->expires_s <= now_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol the issuer again"),
                        "issuer %s expired at %s", slv_hex(signer_id).text,
                        slv_time_text(item->expires_s).text);
    }
    return slv_keyring_recheck(made, known->height, now_s, err) ? SLV_E_VERIFY : SLV_OK;
}

/* A mistyped id would be "revoked" while the real key went on working. */
static slv_status fail_not_enrolled(const slv_draft *draft, slv_error *err)
{
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("check the id and the MSP, or pass --unchecked to post it anyway"),
                    "key %s is not enrolled", slv_hex(SLV_VIEW_OF(draft->key_id)).text);
}

static slv_status fail_not_root(slv_error *err)
{
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the root"),
                    "only a root can revoke an issuer");
}

static slv_status check_revoker(const slv_trust *trust, const slv_known_keys *known,
                                const slv_record_origin *origin, slv_role revoked, slv_error *err)
{
    slv_hex_string id = slv_hex(origin->signer_id);
    const slv_root *root =
        slv_trust_find_root(trust, origin->msp_id, origin->signer_id, known->height);
    if (root && slv_block_range_has(root->blocks, known->height)) {
        return SLV_OK;
    }
    if (root) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the organisation's current root"),
                        "root %s is not in force in block %" PRIu64, id.text, known->height);
    }
    const slv_credential *issuer =
        slv_keyring_first_of_key(known->keyring, origin->msp_id, origin->signer_id);
    while (issuer && issuer->enrolment.role != SLV_ROLE_ISSUER) {
        issuer = slv_credential_next_of_key(issuer);
    }
    if (!issuer) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("sign with a root in the trust file, or with an enrolled issuer"),
                        "key %s is neither a root nor an issuer of %.*s", id.text,
                        SLV_SHOW(origin->msp_id));
    }
    if (slv_credential_revoked_from(issuer) <= known->height) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol a new issuer"),
                        "issuer %s is revoked", id.text);
    }
    return revoked == SLV_ROLE_ISSUER ? fail_not_root(err) : SLV_OK;
}

slv_status slv_authority_check_revocable(const slv_authority *authority,
                                         const slv_record_list *list, int64_t limit_ms,
                                         slv_role *role, slv_error *err)
{
    const slv_draft *draft = &list->items->draft;
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    *role = 0;
    SLV_TRY(read_keys(authority, list, limit_ms, &known, err));
    const slv_credential *enrolled = first_enrolment(&known, draft);
    if (!enrolled) {
        return fail_not_enrolled(draft, err);
    }
    *role = enrolled->enrolment.role;
    return check_revoker(authority->trust, &known, &draft->origin, *role, err);
}

slv_status slv_authority_check_against_cache(const slv_authority *authority,
                                             const slv_record_list *list, bool may_be_new,
                                             slv_error *err)
{
    const slv_draft *draft = &list->items->draft;
    const slv_record_origin *origin = &draft->origin;
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    if (slv_cached_view_recall(authority->keys, SLV_VIEW_OF(draft->key_id), &known, NULL) !=
            SLV_OK ||
        !known.height) {
        return SLV_OK;
    }
    const slv_root *root =
        slv_trust_find_root(authority->trust, origin->msp_id, origin->signer_id, known.height);
    bool is_enrolled = slv_keyring_first_of_key(known.keyring, origin->msp_id, origin->signer_id);
    if (root ? root->blocks.first > known.height : may_be_new && !is_enrolled) {
        return SLV_OK;
    }
    const slv_credential *enrolled = first_enrolment(&known, draft);
    slv_status status = check_revoker(authority->trust, &known, origin,
                                      enrolled ? enrolled->enrolment.role : 0, err);
    if (status != SLV_OK) {
        slv_error_prefix(err, "the peer does not answer, and by the cache of %" PRIu64 " blocks",
                         known.height);
        slv_error_hint(err, "check the authority; if it was enrolled since, pass --unchecked");
    }
    return status;
}

slv_status slv_authority_check_in_force(const slv_authority *authority, slv_error *err)
{
    const slv_record_origin origin = {.msp_id = slv_view_text(authority->msp_id),
                                      .signer_id = authority->signer_id};
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(slv_cached_view_read(authority->keys, NULL, 0, 0, &known, err));
    SLV_TRY(check_revoker(authority->trust, &known, &origin, SLV_ROLE_CLIENT, err));
    int64_t expires_s = 0; /* stays so for a root */
    for (const slv_credential *at =
             slv_keyring_first_of_key(known.keyring, origin.msp_id, origin.signer_id);
         at; at = slv_credential_next_of_key(at)) {
        int64_t until_s = slv_credential_expiry(at, known.height);
        expires_s = until_s > expires_s ? until_s : expires_s;
    }
    if (expires_s && expires_s <= slv_clock_unix_s()) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol the issuer again"),
                        "issuer %s expired at %s", slv_hex(origin.signer_id).text,
                        slv_time_text(expires_s).text);
    }
    return SLV_OK;
}

slv_status slv_authority_knows_key(const slv_authority *authority, slv_view key_id,
                                   int64_t limit_ms, bool *enrolled, slv_error *err)
{
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(slv_cached_view_read(authority->keys, &key_id, 1, limit_ms, &known, err));
    *enrolled =
        slv_keyring_first_of_key(known.keyring, slv_view_text(authority->msp_id), key_id) != NULL;
    return SLV_OK;
}

static slv_status check_bites(const slv_known_keys *known, slv_record_item *item, slv_error *err)
{
    const slv_credential *at = first_enrolment(known, &item->draft);
    if (!at) {
        return fail_not_enrolled(&item->draft, err);
    }
    for (item->from_block = 0; at; at = slv_credential_next_of_key(at)) {
        uint64_t revoked_from = slv_credential_revoked_from(at);
        item->from_block = revoked_from > item->from_block ? revoked_from : item->from_block;
    }
    return item->from_block > item->draft.revocation.from_block ? fail_not_root(err) : SLV_OK;
}

static bool has_landed(const slv_credential *first, const slv_record_item *item)
{
    while (first && !slv_view_equal(first->record, item->record)) {
        first = slv_credential_next_of_key(first);
    }
    return first;
}

/* Shows the record to the keyring as if it were in the next block. */
static slv_status try_out(const slv_authority *authority, slv_known_keys *known,
                          slv_record_item *item, slv_error *err)
{
    const slv_credential *first = first_enrolment(known, &item->draft);
    item->renews_issuer = item->draft.enrolment.role == SLV_ROLE_ISSUER && first;
    if (slv_draft_enrols(&item->draft) && !has_landed(first, item)) {
        SLV_TRY(slv_authority_check_consistent(authority, first, &item->draft.enrolment, err));
    }
    SLV_TRY(slv_keyring_add(known->keyring, item->record, known->height, true, err));
    return slv_draft_enrols(&item->draft) ? check_usable(known, item, err)
                                          : check_bites(known, item, err);
}

slv_status slv_authority_check_records(const slv_authority *authority, slv_record_list *list,
                                       slv_error *err)
{
    for (const slv_record_item *item = list->items; item; item = item->next) {
        SLV_TRY(check_draft(authority->trust, &item->draft, err));
    }
    if (list->committed == list->count) {
        return SLV_OK;
    }
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(read_keys(authority, list, 0, &known, err));
    for (slv_record_item *item = list->items; item; item = item->next) {
        bool stands = slv_draft_enrols(&item->draft) ? item->commit.ordered
                                                     : slv_record_item_is_committed(item);
        slv_status status = stands ? SLV_OK : try_out(authority, &known, item, err);
        if (status != SLV_OK && item->key_name && list->count > 1) {
            slv_error_prefix(err, "%s", item->key_name);
        }
        SLV_TRY(status);
    }
    return SLV_OK;
}

static bool same_holder(const slv_enrolment *a, const slv_enrolment *b)
{
    return a->role == b->role && slv_enrolments_share_identity(a, b);
}

slv_status slv_authority_check_vouched(const slv_authority *authority, slv_view record,
                                       slv_writer *newest, slv_error *err)
{
    slv_draft claimed;
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(slv_draft_of_record(record, &claimed, err));
    SLV_TRY(slv_record_list_add(&list, claimed.bytes, NULL, err));
    SLV_TRY(slv_authority_check_offline(authority, &list, err));
    SLV_TRY(read_keys(authority, &list, 0, &known, err));
    const slv_credential *found = NULL;
    for (const slv_credential *at = first_enrolment(&known, &claimed); at;
         at = slv_credential_next_of_key(at)) {
        if (same_holder(&at->enrolment, &claimed.enrolment) && !slv_credential_is_void(at) &&
            (!found || at->enrolment.version >= found->enrolment.version)) {
            found = at;
        }
    }
    if (found) {
        slv_write(newest, found->record);
        return slv_writer_check(newest, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_name(&name, claimed.enrolment.cert_subject);
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("say whose it is, with `selvage enrol --key NAME --cert FILE`"),
                    "no enrolment that counts on the ledger binds key %s to %.300s",
                    slv_hex(SLV_VIEW_OF(claimed.key_id)).text, slv_writer_text(&name));
}

/* Of the good enrolments that give the key this role and identity, the one that lasts longest. Of
 * two that end together it is the later. */
static const slv_credential *find_standing(const slv_known_keys *known, const slv_draft *draft)
{
    const slv_credential *best = NULL;
    int64_t best_s = slv_clock_unix_s() + 1;
    for (const slv_credential *at = first_enrolment(known, draft); at;
         at = slv_credential_next_of_key(at)) {
        int64_t expires_s = slv_credential_expiry(at, known->height);
        if (expires_s >= best_s && slv_credential_revoked_from(at) == SLV_NO_LAST_BLOCK &&
            same_holder(&at->enrolment, &draft->enrolment)) {
            best = at;
            best_s = expires_s;
        }
    }
    return best;
}

slv_status slv_authority_adopt_standing(const slv_authority *authority, slv_record_list *list,
                                        slv_error *err)
{
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(read_keys(authority, list, 0, &known, err));
    for (slv_record_item *item = list->items; item; item = item->next) {
        const slv_credential *standing = find_standing(&known, &item->draft);
        if (standing) {
            SLV_TRY(slv_arena_copy(&list->arena, standing->record, &item->record, err));
            item->commit =
                (slv_record_commit){.ordered = true, .valid = true, .block = standing->block};
            SLV_TRY(slv_key_view_tx_id(known.view, standing, item->commit.tx_id, err));
            item->expires_s = slv_credential_expiry(standing, known.height);
            list->committed++;
        }
    }
    return SLV_OK;
}

slv_status slv_authority_find_unstored(const slv_authority *authority, slv_record_list *list,
                                       slv_table *stored, slv_error *err)
{
    for (slv_record_item *item = list->items; item; item = item->next) {
        if (!slv_record_item_is_committed(item) || item->draft.enrolment.version < 2) {
            continue;
        }
        if (!stored->shape.item_bytes) {
            SLV_TRY(slv_registry_list_hashes(&authority->peer->registry, SLV_RECORD_ENROLMENT,
                                             stored, err));
        }
        uint8_t hash[SLV_RECORD_HASH_BYTES];
        SLV_TRY(slv_hash_once(SLV_SHA384, item->record, hash, err));
        if (!slv_table_find(stored, hash)) {
            item->commit.valid = false;
            list->committed--;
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
    if (slv_names_equal(subject, issuer)) {
        slv_log_warning("the certificate is self-signed: it may be a CA's, not a user's");
    } else if (slv_certificate_parse(slv_identity_certificate_pem(carrier), &own, NULL) == SLV_OK &&
               slv_names_equal(own.issuer, issuer) !=
                   (strcmp(slv_identity_msp_id(carrier), authority->msp_id) == 0)) {
        SLV_AUTO(slv_writer_clear) slv_writer name = {0};
        slv_write_name(&name, subject);
        slv_log_warning("going by its CA, the certificate may not be of %s: %s", authority->msp_id,
                        slv_writer_text(&name));
    }
}
