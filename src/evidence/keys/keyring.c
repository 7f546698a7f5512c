/* Taking records in: each is checked against its signer once, as it arrives. */
#include "evidence/keys/keyring_entry.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/format_version.h"
#include "evidence/formats/revocation.h"

/* What an authority has signed and this release cannot read. It may have ended any key.
 * One is kept for each signer: its earliest, which is the last to become void. */
typedef struct slv_unreadable_record {
    const char *msp_id; /* the trust file's own string */
    const slv_key_entry *issuer;
    uint64_t block;
    slv_error why;
    struct slv_unreadable_record *next;
} unreadable;

/* `why` says what cannot be read. Gives SLV_E_UNSUPPORTED with that, unless memory is out. */
static slv_status add_unreadable(slv_keyring *keyring, slv_view msp_id, const slv_key_entry *issuer,
                                 uint64_t block, const slv_error *why, slv_error *err)
{
    const char *msp = slv_trust_find_msp(keyring->trust, msp_id);
    unreadable *kept = keyring->unreadable_records;
    while (kept && (kept->msp_id != msp || kept->issuer != issuer)) {
        kept = kept->next;
    }
    if (!kept) {
        if (!(kept = SLV_ARENA_NEW(&keyring->arena, unreadable, 1))) {
            return slv_fail_memory(err);
        }
        *kept = (unreadable){msp, issuer, block, *why, keyring->unreadable_records};
        keyring->unreadable_records = kept;
        keyring->edition++;
    } else if (block < kept->block) {
        kept->block = block;
        kept->why = *why;
        keyring->edition++;
    }
    keyring->unreadable_count++;
    return slv_fail(err, SLV_E_UNSUPPORTED, why->hint, "an authority of %s signed it: %s", msp,
                    why->message);
}

size_t slv_keyring_unreadable_count(const slv_keyring *keyring)
{
    return keyring->unreadable_count;
}

slv_status slv_keyring_check_understood(const slv_keyring *keyring, slv_view msp_id, slv_error *err)
{
    for (const unreadable *at = keyring->unreadable_records; at; at = at->next) {
        if (slv_view_is(msp_id, at->msp_id) && !slv_issuer_is_void_in(at->issuer, at->block)) {
            return slv_fail(err, SLV_E_UNSUPPORTED, at->why.hint,
                            "a record in block %" PRIu64 " may have ended any key of %s: %s",
                            at->block, at->msp_id, at->why.message);
        }
    }
    return SLV_OK;
}

slv_status slv_keyring_new(const slv_trust *trust, slv_keyring **keyring, slv_error *err)
{
    *keyring = calloc(1, sizeof **keyring);
    if (!*keyring) {
        return slv_fail_memory(err);
    }
    (*keyring)->trust = trust;
    (*keyring)->ledger_end = &(*keyring)->first_enrolment;
    return SLV_OK;
}

void slv_keyring_free(slv_keyring *keyring)
{
    if (!keyring) {
        return;
    }
    for (slv_key_entry *entry = keyring->entries; entry; entry = entry->hh.next) {
        slv_key_free(entry->key);
    }
    HASH_CLEAR(hh, keyring->entries);
    slv_arena_clear(&keyring->arena);
    free(keyring);
}

const slv_trust *slv_keyring_trust(const slv_keyring *keyring)
{
    return keyring->trust;
}

void slv_keyring_forget_client_signatures(slv_keyring *keyring)
{
    keyring->forgets_client_signatures = true;
}

static bool make_name(const slv_trust *trust, slv_view msp_id, slv_view key_id, slv_key_name *name)
{
    *name = (slv_key_name){.msp_id = slv_trust_find_msp(trust, msp_id)};
    if (!name->msp_id || key_id.len != sizeof name->id) {
        return false;
    }
    memcpy(name->id, key_id.data, sizeof name->id);
    return true;
}

slv_key_entry *slv_keyring_entry(const slv_keyring *keyring, slv_view msp_id, slv_view key_id)
{
    slv_key_name name;
    slv_key_entry *entry = NULL;
    if (make_name(keyring->trust, msp_id, key_id, &name)) {
        HASH_FIND(hh, keyring->entries, &name, sizeof name, entry);
    }
    return entry;
}

/* NULL when memory is out. The MSP is one that the trust file has a root for. */
static slv_key_entry *entry_to_fill(slv_keyring *keyring, slv_view msp_id, slv_view key_id)
{
    slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    if (entry) {
        return entry;
    }
    entry = SLV_ARENA_NEW(&keyring->arena, slv_key_entry, 1);
    if (!entry || !make_name(keyring->trust, msp_id, key_id, &entry->name)) {
        return NULL;
    }
    HASH_ADD(hh, keyring->entries, name, sizeof entry->name, entry);
    return entry->hh.tbl ? entry : NULL;
}

/* How a record comes to the keyring. */
typedef struct arrival {
    uint64_t block;
    bool valid;            /* its transaction */
    bool restored;         /* it was accepted before */
    bool lost;             /* and its block has gone since */
    uint64_t latest_start; /* of a revocation that is lost */
} arrival;

/* Who signed a record, once that is known to be someone who may. */
typedef struct authority {
    const slv_key *key;
    const slv_key_entry *issuer; /* NULL for a root */
} authority;

static slv_status find_authority(const slv_keyring *keyring, const slv_record_origin *origin,
                                 arrival came, authority *found, slv_error *err)
{
    const uint64_t block = came.block;
    slv_hex_string id = slv_hex(origin->signer_id);
    const slv_root *root =
        slv_trust_find_root(keyring->trust, origin->msp_id, origin->signer_id, block);
    if (root && slv_block_range_has(root->blocks, block)) {
        *found = (authority){.key = root->key};
        return SLV_OK;
    }
    if (root) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the organisation's current root"),
                        "root %s is not in force in block %" PRIu64, id.text, block);
    }
    const slv_key_entry *issuer = slv_keyring_entry(keyring, origin->msp_id, origin->signer_id);
    if (!issuer || !slv_key_entry_issues_until(issuer, block)) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("sign with a root in the trust file, or with an enrolled issuer"),
                        "key %s is neither a root nor an issuer of %.*s", id.text,
                        SLV_SHOW(origin->msp_id));
    }
    /* What was accepted before its issuer's revocation stays, and is void. */
    if (!came.restored && slv_key_entry_revoked_by_root(issuer) <= block) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("have the root enrol a new issuer"),
                        "issuer %s is revoked", id.text);
    }
    *found = (authority){.key = issuer->key, .issuer = issuer};
    return SLV_OK;
}

static slv_status authenticate(const slv_keyring *keyring, const slv_record *record,
                               const slv_record_type *type, const slv_record_origin *origin,
                               arrival came, authority *signer, slv_error *err)
{
    if (!slv_view_equal(origin->genesis, SLV_VIEW_OF(keyring->trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the %s is for another channel",
                        type->name);
    }
    SLV_TRY_IN(find_authority(keyring, origin, came, signer, err), err, "the %s's signer",
               type->name);
    if (!came.restored) {
        SLV_TRY_IN(slv_record_verify(record, type, signer->key, err), err, "the %s", type->name);
    }
    return SLV_OK;
}

static slv_status check_role(slv_role role, const slv_key *key, const authority *signer,
                             slv_error *err)
{
    if (role == SLV_ROLE_ISSUER && signer->issuer) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("sign with the root"),
                        "only a root can enrol an issuer");
    }
    if (role != SLV_ROLE_CLIENT && !slv_algorithm_is_post_quantum(slv_key_algorithm(key))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("use an ML-DSA key"),
                        "a key in the role of %s must be post-quantum", slv_role_name(role));
    }
    return SLV_OK;
}

/* For a root's enrolment. An issuer's is kept whatever its role, since the one that it clashes
 * with may yet become void. */
static slv_status check_one_role(const slv_key_entry *entry, slv_role role, uint64_t block,
                                 slv_error *err)
{
    const slv_kept_enrolment *earlier = slv_key_entry_role(entry, block);
    if (earlier && !earlier->issuer && earlier->credential.enrolment.role != role) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                        "key %s already has the role %s", slv_hex(SLV_VIEW_OF(entry->name.id)).text,
                        slv_role_name(earlier->credential.enrolment.role));
    }
    return SLV_OK;
}

static slv_status keep_enrolment(slv_keyring *keyring, slv_key_entry *entry, slv_record record,
                                 slv_role role, const authority *signer, uint64_t block,
                                 slv_error *err)
{
    slv_kept_enrolment **end = &entry->enrolments;
    for (; *end; end = &(*end)->next_of_key) {
        slv_credential *known = &(*end)->credential;
        /* Without attributes, an enrolment has the same body in both versions. */
        if (known->enrolment.version == record.version &&
            slv_view_equal(known->body, record.body)) {
            if (block < known->block) {
                known->block = block;
                keyring->edition++;
            }
            return SLV_OK;
        }
    }
    slv_kept_enrolment *kept = SLV_ARENA_NEW(&keyring->arena, slv_kept_enrolment, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    slv_view copy = SLV_EMPTY;
    if (role == SLV_ROLE_CLIENT && keyring->forgets_client_signatures) {
        SLV_TRY(slv_arena_copy(&keyring->arena, record.body, &record.body, err));
    } else {
        SLV_TRY(slv_arena_copy(&keyring->arena, record.bytes, &copy, err));
        SLV_TRY(slv_record_parse(copy, &record, err));
    }
    *kept = (slv_kept_enrolment){
        .credential = {.key = entry->key, .block = block, .record = copy, .body = record.body},
        .entry = entry,
        .issuer = signer->issuer,
    };
    SLV_TRY(slv_enrolment_parse(&record, &kept->credential.enrolment, err));
    *end = kept;
    *keyring->ledger_end = kept;
    keyring->ledger_end = &kept->next_on_ledger;
    keyring->edition++;
    return SLV_OK;
}

/* Every version has the frame, the origin and the form of the context, so its signature can be
 * checked. That tells an authority's word from anyone's junk. */
static slv_status check_version(slv_keyring *keyring, const slv_record *record,
                                const slv_record_type *known, arrival came, slv_error *err)
{
    slv_error why;
    if (slv_record_expect(record, known, &why) == SLV_OK) {
        return SLV_OK;
    }
    const slv_record_type later = {known->kind, record->version, known->name};
    slv_record_origin origin;
    authority signer;
    slv_status status = slv_record_origin_parse(record->body, &origin, err);
    if (status == SLV_OK) {
        status = authenticate(keyring, record, &later, &origin, came, &signer, err);
    }
    if (status == SLV_E_FORMAT || status == SLV_E_VERIFY) {
        return slv_fail(err, why.status, why.hint, "no known authority signed it: %s", why.message);
    }
    SLV_TRY(status);
    return add_unreadable(keyring, origin.msp_id, signer.issuer, came.block, &why, err);
}

/* An issuer whose signatures cannot be checked here may have revoked any key. */
static slv_status decode_enrolled(slv_keyring *keyring, const slv_enrolment *enrolment,
                                  const authority *signer, uint64_t block, slv_key **key,
                                  slv_error *err)
{
    slv_error why;
    slv_status status = slv_key_decode_public(enrolment->public_key, key, &why);
    if (status == SLV_OK) {
        return SLV_OK;
    }
    slv_error_prefix(&why, "the enrolled key");
    if (status == SLV_E_UNSUPPORTED && enrolment->role == SLV_ROLE_ISSUER && !signer->issuer) {
        slv_error_hint(&why, SLV_UPGRADE_HINT);
        return add_unreadable(keyring, enrolment->origin.msp_id, NULL, block, &why, err);
    }
    return slv_fail(err, status, why.hint, "%s", why.message);
}

static slv_status add_enrolment(slv_keyring *keyring, const slv_record *record, arrival came,
                                slv_error *err)
{
    slv_enrolment enrolment;
    authority signer;
    SLV_TRY(check_version(keyring, record, &slv_enrolment_type, came, err));
    SLV_TRY(slv_enrolment_parse(record, &enrolment, err));
    SLV_TRY(
        authenticate(keyring, record, &slv_enrolment_type, &enrolment.origin, came, &signer, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(decode_enrolled(keyring, &enrolment, &signer, came.block, &key, err));
    SLV_TRY(check_role(enrolment.role, key, &signer, err));

    slv_key_entry *entry = entry_to_fill(keyring, enrolment.origin.msp_id, slv_key_id(key));
    if (!entry) {
        return slv_fail_memory(err);
    }
    if (!entry->key) {
        entry->key = SLV_TAKE(key);
    } else if (!slv_view_equal(slv_key_public_der(entry->key), enrolment.public_key)) {
        /* An id is 128 bits, so a determined owner can make two keys that share one. */
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "another key already has the id %s",
                        slv_hex(slv_key_id(key)).text);
    }
    SLV_TRY(signer.issuer ? SLV_OK : check_one_role(entry, enrolment.role, came.block, err));
    return keep_enrolment(keyring, entry, *record, enrolment.role, &signer, came.block, err);
}

static slv_status add_revocation(slv_keyring *keyring, const slv_record *record, arrival came,
                                 slv_error *err)
{
    slv_revocation revocation;
    authority signer;
    SLV_TRY(check_version(keyring, record, &slv_revocation_type, came, err));
    SLV_TRY(slv_revocation_parse(record, &revocation, err));
    SLV_TRY(authenticate(keyring, record, &slv_revocation_type, &revocation.origin, came, &signer,
                         err));
    slv_key_entry *entry = entry_to_fill(keyring, revocation.origin.msp_id, revocation.key_id);
    if (!entry) {
        return slv_fail_memory(err);
    }
    if (came.lost && came.latest_start < revocation.from_block) {
        revocation.from_block = came.latest_start;
    }
    /* One that landed later is no substitute: it can become void where this one does not. */
    for (const slv_kept_revocation *known = entry->revocations; known; known = known->next_of_key) {
        if (known->issuer == signer.issuer && known->from_block <= revocation.from_block &&
            known->block <= came.block) {
            return SLV_OK;
        }
    }
    slv_kept_revocation *kept = SLV_ARENA_NEW(&keyring->arena, slv_kept_revocation, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    *kept = (slv_kept_revocation){revocation.from_block, came.block, signer.issuer,
                                  entry->revocations, came.lost};
    entry->revocations = kept;
    keyring->edition++;
    return SLV_OK;
}

static slv_status add(slv_keyring *keyring, slv_view bytes, arrival came, slv_error *err)
{
    slv_record record;
    SLV_TRY(slv_record_parse(bytes, &record, err));
    switch (record.kind) {
    case SLV_RECORD_ENROLMENT:
        /* An orderer's blocks have no codes, and from version 2 those must serve too. */
        if (!came.valid && record.version == 1) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "the enrolment is in an invalid transaction");
        }
        return add_enrolment(keyring, &record, came, err);
    case SLV_RECORD_REVOCATION:
        return add_revocation(keyring, &record, came, err);
    default:
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(SLV_UPGRADE_HINT),
                        "the record is of the unknown kind %" PRIu64, record.kind);
    }
}

static slv_status offer(slv_keyring *keyring, slv_view record, arrival came, slv_error *err)
{
    slv_status status = add(keyring, record, came, err);
    return status == SLV_E_FORMAT || status == SLV_E_LIMIT ? SLV_E_VERIFY : status;
}

slv_status slv_keyring_add(slv_keyring *keyring, slv_view record, uint64_t block, bool valid,
                           slv_error *err)
{
    return offer(keyring, record, (arrival){block, .valid = valid}, err);
}

slv_status slv_keyring_restore(slv_keyring *keyring, slv_view record, uint64_t block,
                               slv_error *err)
{
    return offer(keyring, record, (arrival){block, .valid = true, .restored = true}, err);
}

slv_status slv_keyring_restore_lost(slv_keyring *keyring, slv_view record, uint64_t block,
                                    uint64_t from_block, slv_error *err)
{
    const arrival came = {block, .restored = true, .lost = true, .latest_start = from_block};
    return offer(keyring, record, came, err);
}

uint64_t slv_keyring_edition(const slv_keyring *keyring)
{
    return keyring->edition;
}

/* It goes round the keys, so with more of them in use than fit, most that fit stay expanded. */
void slv_keyring_trim(slv_keyring *keyring)
{
    for (size_t left = HASH_COUNT(keyring->entries);
         left && slv_key_expanded_count() > SLV_EXPANDED_KEYS_MAX; left--) {
        slv_key_entry *entry = SLV_OR(keyring->next_to_trim, keyring->entries);
        if (entry->key) {
            slv_key_shrink(entry->key);
        }
        keyring->next_to_trim = entry->hh.next;
    }
}

const slv_credential *slv_keyring_next(const slv_keyring *keyring, const slv_credential *previous)
{
    const slv_kept_enrolment *next = previous
                                         ? ((const slv_kept_enrolment *)previous)->next_on_ledger
                                         : keyring->first_enrolment;
    return next ? &next->credential : NULL;
}

const slv_credential *slv_keyring_first_of_key(const slv_keyring *keyring, slv_view msp_id,
                                               slv_view key_id)
{
    const slv_key_entry *entry = slv_keyring_entry(keyring, msp_id, key_id);
    return entry && entry->enrolments ? &entry->enrolments->credential : NULL;
}

const slv_credential *slv_credential_next_of_key(const slv_credential *previous)
{
    const slv_kept_enrolment *next = ((const slv_kept_enrolment *)previous)->next_of_key;
    return next ? &next->credential : NULL;
}
