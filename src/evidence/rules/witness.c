#include "evidence/rules/witness.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "fabric/envelope.h"

#define NEW_CHECKPOINT_HINT "ask for a receipt under a checkpoint made with the current trust file"

static bool has_id(slv_view ids, slv_view id)
{
    while (ids.len && !slv_view_starts_with(ids, id)) {
        ids = slv_view_skip(ids, SLV_KEY_ID_BYTES);
    }
    return ids.len;
}

static bool counts(const slv_root *root, slv_view msp_id, uint64_t height)
{
    return slv_view_is(msp_id, root->msp_id) && root->blocks.first < height;
}

/* A key id, and two big-endian numbers. */
typedef uint8_t root_entry[SLV_KEY_ID_BYTES + 2 * sizeof(uint64_t)];

static int by_bytes(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(root_entry));
}

/* Its first SLV_KEY_ID_BYTES are the scope. The order of the trust file does not change it, and
 * nor does anything about blocks from `height` on. */
static slv_status hash_scope(const slv_trust *trust, slv_view msp_id, uint64_t height,
                             uint8_t hash[SLV_SHA384_BYTES], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer entries = {0};
    for (const slv_root *root = trust->roots; root < trust->roots + trust->root_count; root++) {
        if (counts(root, msp_id, height)) {
            slv_write(&entries, slv_key_id(root->key));
            slv_write_u64_be(&entries, root->blocks.first);
            slv_write_u64_be(&entries, root->blocks.last < height ? root->blocks.last : height - 1);
        }
    }
    SLV_TRY(slv_writer_check(&entries, err));
    if (entries.len) {
        qsort(entries.data, entries.len / sizeof(root_entry), sizeof(root_entry), by_bytes);
    }
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    slv_hash_start(&sum, SLV_SHA384);
    slv_hash_add_prefixed(&sum, slv_view_text(trust->registry));
    slv_hash_add_prefixed(&sum, msp_id);
    slv_hash_add(&sum, slv_writer_view(&entries));
    return slv_hash_finish(&sum, hash, err);
}

slv_status slv_witness_write_scopes(slv_writer *out, const slv_trust *trust, uint64_t height,
                                    slv_error *err)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        uint8_t hash[SLV_SHA384_BYTES];
        SLV_TRY(hash_scope(trust, slv_view_text(trust->roots[i].msp_id), height, hash, err));
        slv_view scope = slv_view_head(SLV_VIEW_OF(hash), SLV_KEY_ID_BYTES);
        if (!has_id(slv_writer_view(out), scope)) {
            slv_write(out, scope);
        }
    }
    return slv_writer_check(out, err);
}

slv_status slv_witness_check_roots(const slv_statement *statement, const slv_trust *trust,
                                   slv_view msp_id, slv_error *err)
{
    for (const slv_root *root = trust->roots; root < trust->roots + trust->root_count; root++) {
        if (counts(root, msp_id, statement->height) &&
            !has_id(statement->root_ids, slv_key_id(root->key))) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT(NEW_CHECKPOINT_HINT),
                            "the witness did not have root %s of %s, and so missed its revocations",
                            slv_hex(slv_key_id(root->key)).text, root->msp_id);
        }
    }
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(hash_scope(trust, msp_id, statement->height, hash, err));
    if (statement->scopes.len &&
        !has_id(statement->scopes, slv_view_head(SLV_VIEW_OF(hash), SLV_KEY_ID_BYTES))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(NEW_CHECKPOINT_HINT),
                        "up to block %" PRIu64 ", the witness had other roots or ranges for %.*s,"
                        " or another registry, and so may have missed a revocation",
                        statement->height - 1, SLV_SHOW(msp_id));
    }
    return SLV_OK;
}

static slv_key_use use_of(const slv_statement *statement)
{
    return (slv_key_use){.msp_id = statement->origin.msp_id,
                         .key_id = statement->origin.signer_id,
                         .role = SLV_ROLE_WITNESS,
                         .block = statement->height - 1,
                         .time_s = statement->time_s};
}

static slv_status check_chain(slv_pb_list chain, const slv_key_use *use, slv_keyring *keyring,
                              const slv_credential **witness, slv_error *err)
{
    for (slv_view record; slv_pb_list_next(&chain, &record);) {
        SLV_TRY(slv_keyring_add(keyring, record, use->block, true, err));
    }
    return slv_keyring_check(keyring, use, witness, err) == SLV_FAULT_NONE ? SLV_OK : SLV_E_VERIFY;
}

/* An enrolment that is on the ledger outlives its issuer's revocation, since the ledger shows that
 * it came first. Nothing shows that of one which is only in the chain. */
static slv_status check_on_ledger(const slv_credential *witness, const slv_key_use *use,
                                  const slv_keyring *ledger_keys, slv_error *err)
{
    const slv_credential *enrolled;
    if (slv_keyring_check(ledger_keys, use, &enrolled, NULL) == SLV_FAULT_NONE) {
        return SLV_OK;
    }
    const slv_chain chain = slv_credential_chain(witness, use->block);
    const slv_credential *decisive =
        slv_keyring_role_of(ledger_keys, use->msp_id, use->key_id, use->block);
    if (decisive && decisive->enrolment.role != SLV_ROLE_WITNESS &&
        (slv_credential_is_by_root(decisive) || !slv_credential_is_by_root(witness))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                        "key %s has the role %s", slv_hex(use->key_id).text,
                        slv_role_name(decisive->enrolment.role));
    }
    for (size_t i = 0; i < chain.count; i++) {
        slv_view key_id = slv_key_id(chain.links[i]->key);
        slv_role role = chain.links[i]->enrolment.role;
        uint64_t from_block = slv_keyring_revoked_from(ledger_keys, use->msp_id, key_id, role);
        if (from_block <= use->block) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT("make a new witness"),
                            "%s key %s is revoked from block %" PRIu64, slv_role_name(role),
                            slv_hex(key_id).text, from_block);
        }
    }
    return SLV_OK;
}

slv_status slv_signed_statement_verify(const slv_signed_statement *signed_statement,
                                       const slv_trust *trust, const slv_keyring *ledger_keys,
                                       slv_error *err)
{
    if (!slv_view_equal(signed_statement->statement.origin.genesis, SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it is for another channel than the trust file");
    }
    const slv_key_use use = use_of(&signed_statement->statement);
    SLV_AUTO(slv_keyring_freep) slv_keyring *own_keys = NULL;
    const slv_credential *witness;
    SLV_TRY(slv_keyring_new(trust, &own_keys, err));
    SLV_TRY_IN(check_chain(signed_statement->chain, &use, own_keys, &witness, err), err,
               "its witness");
    SLV_TRY(slv_statement_check_signature(signed_statement, witness->key, err));
    if (ledger_keys) {
        SLV_TRY_IN(check_on_ledger(witness, &use, ledger_keys, err), err, "its witness");
    }
    return SLV_OK;
}

bool slv_witness_takes_as_valid(const slv_block *block, slv_validation_code code)
{
    return code == SLV_TX_VALID || (code == SLV_TX_NOT_VALIDATED && slv_block_is_config(block));
}

/* A witness vouches for no key whose revocation it may have failed to read. */
uint64_t slv_witness_revoked_from(const slv_keyring *keyring, const slv_credential *credential)
{
    slv_view msp_id = credential->enrolment.origin.msp_id;
    if (slv_keyring_check_understood(keyring, msp_id, NULL) != SLV_OK) {
        return 0;
    }
    return slv_credential_revoked_from(credential);
}

int64_t slv_witnessed_before(const slv_given_checkpoint *all, size_t count, uint64_t block)
{
    int64_t latest_s = 0;
    for (size_t i = 0; i < count; i++) {
        const slv_statement *statement = &all[i].checkpoint.signed_statement.statement;
        if (all[i].trusted && all[i].same_tip && statement->height <= block &&
            statement->time_s > latest_s) {
            latest_s = statement->time_s;
        }
    }
    return latest_s;
}
