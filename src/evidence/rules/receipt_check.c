/* Checking a receipt. The witness is believed about where things landed and what was revoked. Every
 * signature from the root to the seal is checked here. */
#include "evidence/rules/receipt_check.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/formats/rollup.h"
#include "evidence/rules/call.h"
#include "evidence/rules/rollup_proof.h"
#include "evidence/rules/witness.h"

void slv_proven_clear(slv_proven *proven)
{
    slv_keyring_free(proven->keyring);
    proven->keyring = NULL;
}

static slv_status check_leaf(const slv_leaf *leaf, const slv_inclusion *inclusion,
                             const slv_tree_head *tree, slv_error *err)
{
    return slv_merkle_check(SLV_VIEW_OF(leaf->bytes), inclusion->position, tree->count,
                            inclusion->path, tree->root, err);
}

/* A witness is judged at its last block, and must not speak of later ones. */
static slv_status check_covered(const slv_receipt *receipt, slv_error *err)
{
    uint64_t latest = receipt->block;
    for (size_t i = 0; i < receipt->record_count; i++) {
        latest = receipt->records[i].block > latest ? receipt->records[i].block : latest;
    }
    if (latest >= receipt->signed_statement.statement.height) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "the checkpoint does not cover block %" PRIu64, latest);
    }
    return SLV_OK;
}

static slv_status check_witnessed(const slv_receipt *receipt, const slv_trust *trust,
                                  slv_error *err)
{
    SLV_TRY_IN(slv_signed_statement_verify(&receipt->signed_statement, trust, NULL, err), err,
               "the checkpoint");
    SLV_TRY(check_covered(receipt, err));
    slv_leaf leaf;
    SLV_TRY(
        slv_transaction_leaf(receipt->envelope, receipt->block, receipt->index, true, &leaf, err));
    SLV_TRY_IN(check_leaf(&leaf, &receipt->inclusion,
                          &receipt->signed_statement.statement.transactions, err),
               err, "the checkpoint does not have this valid transaction");
    return SLV_OK;
}

/* Enrolments go into the keyring. */
static slv_status take_records(const slv_receipt *receipt, slv_keyring *keyring, slv_error *err)
{
    for (const slv_vouched *at = receipt->records; at < receipt->records + receipt->record_count;
         at++) {
        slv_record record;
        slv_leaf leaf;
        SLV_TRY(slv_record_parse(at->record, &record, err));
        SLV_TRY(slv_standing_leaf_of(&record, at->block, at->revoked_from, &leaf, err));
        SLV_TRY_IN(
            check_leaf(&leaf, &at->inclusion, &receipt->signed_statement.statement.standings, err),
            err, "the checkpoint does not vouch for one of the records");
        if (!slv_record_proves_seals(record.kind)) {
            SLV_TRY(slv_keyring_add(keyring, at->record, at->block, true, err));
        }
    }
    return SLV_OK;
}

static slv_status read_call(const slv_receipt *receipt, const slv_trust *trust, slv_proven *proven,
                            slv_error *err)
{
    SLV_TRY(slv_envelope_parse(receipt->envelope, &proven->envelope, err));
    SLV_TRY(slv_transaction_parse(&proven->envelope, &proven->transaction, err));
    SLV_TRY(slv_effects_parse(&proven->transaction, &proven->effects, err));
    return slv_call_check(trust, &proven->envelope.header, &proven->transaction, &proven->effects,
                          err);
}

static slv_status judge(const slv_receipt *receipt, const slv_trust *trust, const slv_seal *seal,
                        slv_proven *proven, slv_error *err)
{
    const slv_header *header = &proven->envelope.header;
    const slv_effects *effects = &proven->effects;
    const slv_case subject = {.header = header,
                              .input = proven->transaction.proposal.input,
                              .seal = seal,
                              .envelope = &proven->envelope,
                              .genesis = SLV_VIEW_OF(trust->genesis),
                              .requirement =
                                  slv_call_requirement(trust, header, &proven->transaction, effects,
                                                       true, receipt->block),
                              .block = receipt->block,
                              .time_s = header->time_s};
    slv_verdict *verdict = &proven->verdict;
    const slv_call_case call = {subject, &proven->transaction, .effects = effects};
    SLV_TRY(slv_judge_call(&call, &(slv_key_source){.keyring = proven->keyring}, verdict,
                           &proven->endorsements, err));
    if (verdict->fault != SLV_FAULT_NONE) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "%s", verdict->why.message);
    }
    if (!verdict->key || slv_outcome_under(verdict->key) != SLV_OUTCOME_VERIFIED) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the transaction has no post-quantum seal");
    }
    proven->level =
        verdict->seal.kind == SLV_REQUEST_SEAL ? SLV_SEAL_REQUESTS : SLV_SEAL_TRANSACTIONS;
    if (proven->endorsements.count) {
        proven->level = SLV_SEAL_EVERYTHING;
    }
    return SLV_OK;
}

static slv_status check_unrevoked(const slv_receipt *receipt, const slv_credential *credential,
                                  uint64_t block, slv_error *err)
{
    for (const slv_vouched *at = receipt->records; at < receipt->records + receipt->record_count;
         at++) {
        if (slv_view_equal(at->record, credential->record) && block < at->revoked_from) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "key %s is revoked in block %" PRIu64,
                    slv_hex(slv_key_id(credential->key)).text, block);
}

/* A seal in roll-up mode, and where the receipt says that its digest is. */
typedef struct pending_seal {
    const uint8_t *digest;
    const slv_inclusion *inclusion;
} pending_seal;

static slv_status check_rollup(const slv_receipt *receipt, const slv_proven *proven,
                               const slv_vouched *vouched, const slv_record *record,
                               pending_seal pending, slv_proven_seal *seal, slv_error *err)
{
    slv_rollup rollup;
    SLV_TRY(slv_rollup_parse(record, &rollup, err));
    const slv_rollup_case subject = {seal->credential, receipt->block,
                                     proven->envelope.header.time_s, rollup.origin.signer_id,
                                     vouched->block};
    slv_rollup_prover prover;
    SLV_TRY(slv_rollup_find_prover(&subject, rollup.origin.msp_id, slv_rollup_sealer_id(&rollup),
                                   proven->keyring, &prover, err));
    SLV_TRY(check_unrevoked(receipt, prover.credential, prover.last_block, err));
    SLV_TRY_IN(slv_rollup_verify(record, prover.credential->key, err), err, "the roll-up");
    SLV_TRY_IN(slv_rollup_check_path(&rollup, pending.digest, pending.inclusion->position,
                                     pending.inclusion->path, err),
               err, "the roll-up does not have this seal");
    seal->successor = prover.credential == seal->credential ? NULL : prover.credential;
    seal->rollup_block = vouched->block;
    return SLV_OK;
}

/* Any roll-up of that key's seals will do. */
static slv_status find_rollup(const slv_receipt *receipt, const slv_proven *proven,
                              pending_seal pending, slv_proven_seal *seal, slv_error *err)
{
    const slv_view key_id = slv_key_id(seal->credential->key);
    slv_status status = slv_fail(
        err, SLV_E_VERIFY, SLV_NO_HINT,
        "the seal of key %s is in roll-up mode, and its roll-up is missing", slv_hex(key_id).text);
    for (const slv_vouched *at = receipt->records;
         status != SLV_OK && at < receipt->records + receipt->record_count; at++) {
        slv_record record;
        slv_rollup rollup;
        if (slv_record_parse(at->record, &record, NULL) == SLV_OK &&
            slv_rollup_parse(&record, &rollup, NULL) == SLV_OK &&
            slv_view_equal(slv_rollup_sealer_id(&rollup), key_id)) {
            status = check_rollup(receipt, proven, at, &record, pending, seal, err);
        }
    }
    return status;
}

/* `pending.digest` is NULL for a seal whose own signature was good. */
static slv_status prove_seal(const slv_receipt *receipt, const slv_trust *trust,
                             const slv_credential *credential, pending_seal pending,
                             slv_proven *proven, slv_error *err)
{
    slv_proven_seal *seal = &proven->seals[proven->seal_count++];
    *seal = (slv_proven_seal){.credential = credential};
    SLV_TRY(slv_witness_check_roots(&receipt->signed_statement.statement, trust,
                                    credential->enrolment.origin.msp_id, err));
    if (pending.digest) {
        SLV_TRY(find_rollup(receipt, proven, pending, seal, err));
    }
    return check_unrevoked(receipt, credential, receipt->block, err);
}

/* `seal` is the creator's, or NULL for the one that an audit would judge. */
static slv_status prove_seals(const slv_receipt *receipt, const slv_trust *trust,
                              const slv_seal *seal, slv_proven *proven, slv_error *err)
{
    proven->seal_count = 0;
    SLV_TRY(judge(receipt, trust, seal, proven, err));
    const slv_verdict *verdict = &proven->verdict;
    const pending_seal creator = {verdict->seal.signature.len ? NULL : verdict->digest,
                                  &receipt->digest};
    SLV_TRY(prove_seal(receipt, trust, verdict->credential, creator, proven, err));
    for (size_t i = 0; i < proven->endorsements.count; i++) {
        const slv_judged_endorsement *next = &proven->endorsements.each[i];
        const pending_seal pending = {next->is_pending ? next->digest : NULL,
                                      &receipt->endorsed[i]};
        if (next->credential) {
            SLV_TRY_IN(prove_seal(receipt, trust, next->credential, pending, proven, err), err,
                       "endorsement %zu", i + 1);
        }
    }
    bool is_new = proven->seals[0].successor || proven->level != SLV_SEAL_REQUESTS;
    if (receipt->version != (is_new ? 2 : 1)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "malformed receipt: version 2, and no other, has a successor's roll-up or "
                        "a transaction seal");
    }
    return SLV_OK;
}

static slv_status verify(const slv_receipt *receipt, const slv_trust *trust, slv_proven *proven,
                         slv_error *err)
{
    SLV_TRY(check_witnessed(receipt, trust, err));
    SLV_TRY(slv_keyring_new(trust, &proven->keyring, err));
    SLV_TRY(take_records(receipt, proven->keyring, err));
    SLV_TRY(read_call(receipt, trust, proven, err));
    /* Its maker's rules may have asked for the transaction seal, where the reader's do not. */
    slv_seal whole;
    if (slv_transaction_seal_read(&proven->envelope, &whole, NULL) == SLV_OK && whole.present) {
        slv_status status = prove_seals(receipt, trust, &whole, proven, err);
        if (status != SLV_E_VERIFY && status != SLV_E_FORMAT) {
            return status;
        }
    }
    return prove_seals(receipt, trust, NULL, proven, err);
}

slv_status slv_receipt_verify(const slv_receipt *receipt, const slv_trust *trust,
                              slv_proven *proven, slv_error *err)
{
    slv_status status = verify(receipt, trust, proven, err);
    if (status == SLV_OK && slv_acknowledgements_name(trust->acknowledged, receipt->block,
                                                      proven->envelope.header.tx_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("`selvage trust show` gives the reason"),
                        "the trust file acknowledges a finding about this transaction");
    }
    return status == SLV_E_FORMAT || status == SLV_E_LIMIT ? SLV_E_VERIFY : status;
}

static slv_status check_unexpired(const slv_credential *credential, uint64_t block, int64_t time_s,
                                  slv_error *err)
{
    int64_t expires_s = slv_credential_expiry(credential, block);
    if (expires_s <= time_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "key %s expired at %s, and this shows that it was used after %s",
                        slv_hex(slv_key_id(credential->key)).text, slv_time_text(expires_s).text,
                        slv_time_text(time_s).text);
    }
    return SLV_OK;
}

/* A checkpoint that ends before the transaction's block may show that its key had expired. */
static slv_status check_date(const slv_receipt *receipt, const slv_proven *proven,
                             const slv_trust *trust, const slv_signed_statement *other,
                             slv_error *err)
{
    SLV_TRY(slv_signed_statement_verify(other, trust, NULL, err));
    if (other->statement.height > receipt->block) {
        return SLV_OK;
    }
    int64_t time_s = slv_call_time_after(proven->envelope.header.time_s, other->statement.time_s);
    for (const slv_proven_seal *seal = proven->seals; seal < proven->seals + proven->seal_count;
         seal++) {
        SLV_TRY(check_unexpired(seal->credential, receipt->block, time_s, err));
        if (seal->successor) {
            SLV_TRY(check_unexpired(seal->successor, SLV_NO_LAST_BLOCK, time_s, err));
        }
    }
    return SLV_OK;
}

/* Holding a good receipt against the revocations that another checkpoint lists. The list does not
 * say who signed each, and an issuer's is void once a root revokes that issuer. */

/* A key that the receipt rests on, which must not be revoked from `block` or earlier. */
typedef struct reliance {
    const char *part;
    slv_view msp_id;
    slv_view key_id;
    uint64_t block;
    bool is_issuer;  /* whom only a root revokes */
    bool is_witness; /* who has no say about itself */
} reliance;

typedef struct comparison {
    const slv_statement *own; /* the receipt's */
    const slv_checkpoint *other;
    const slv_trust *trust;
} comparison;

/* False if the reader's own audit, up to the later of the two heights, is certain to count it. */
static bool may_not_count(const comparison *both, const reliance *key,
                          const slv_noted_revocation *noted)
{
    const slv_statement *other = &both->other->signed_statement.statement;
    if (key->is_issuer || other->height < both->own->height || !other->scopes.len ||
        slv_witness_check_roots(other, both->trust, key->msp_id, NULL) != SLV_OK) {
        return true;
    }
    slv_view item;
    for (slv_pb_list rest = both->other->revocations; slv_pb_list_next(&rest, &item);) {
        slv_noted_revocation voider;
        if (slv_noted_revocation_parse(item, &voider, NULL) == SLV_OK &&
            slv_view_equal(voider.msp_id, key->msp_id) &&
            !slv_view_equal(voider.key_id, key->key_id) && voider.from_block <= noted->block) {
            return true;
        }
    }
    return false;
}

/* Then the receipt's witness has found that it does not count. */
static bool was_weighed(const comparison *both, const reliance *key,
                        const slv_noted_revocation *noted)
{
    const slv_statement *own = both->own;
    const slv_statement *other = &both->other->signed_statement.statement;
    return !key->is_witness && noted->block < own->height &&
           (own->scopes.len || slv_view_equal(own->revocations_hash, other->revocations_hash));
}

static slv_status check_key(const comparison *both, const reliance *key, slv_error *err)
{
    slv_view item;
    for (slv_pb_list rest = both->other->revocations; slv_pb_list_next(&rest, &item);) {
        slv_noted_revocation noted;
        SLV_TRY(slv_noted_revocation_parse(item, &noted, err));
        if (!slv_view_equal(noted.msp_id, key->msp_id) ||
            !slv_view_equal(noted.key_id, key->key_id) || noted.from_block > key->block) {
            continue;
        }
        if (!may_not_count(both, key, &noted)) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "%s, key %s, is revoked from block %" PRIu64, key->part,
                            slv_hex(key->key_id).text, noted.from_block);
        }
        if (!was_weighed(both, key, &noted)) {
            return slv_fail(err, SLV_E_VERIFY,
                            SLV_HINT("ask for a receipt under a new checkpoint: that settles it"),
                            "it lists a revocation of %s, key %s, from block %" PRIu64
                            ", and the receipt does not show that to be void",
                            key->part, slv_hex(key->key_id).text, noted.from_block);
        }
    }
    return SLV_OK;
}

/* An enrolment is void if its issuer is revoked from the block in which it landed. */
static slv_status check_chain(const comparison *both, const char *part,
                              const slv_credential *credential, uint64_t block, slv_error *err)
{
    const slv_record_origin *origin = &credential->enrolment.origin;
    const reliance key = {part, origin->msp_id, slv_key_id(credential->key), .block = block};
    const reliance issuer = {"an issuer of the receipt's keys", origin->msp_id, origin->signer_id,
                             credential->block, .is_issuer = true};
    SLV_TRY(check_key(both, &key, err));
    return slv_credential_is_by_root(credential) ? SLV_OK : check_key(both, &issuer, err);
}

static slv_status check_revocations(const slv_receipt *receipt, const slv_proven *proven,
                                    const slv_trust *trust, const slv_checkpoint *other,
                                    slv_error *err)
{
    const slv_statement *own = &receipt->signed_statement.statement;
    const comparison both = {own, other, trust};
    for (const slv_proven_seal *seal = proven->seals; seal < proven->seals + proven->seal_count;
         seal++) {
        uint64_t last = seal->rollup_block > receipt->block ? seal->rollup_block : receipt->block;
        SLV_TRY(check_chain(&both, seal == proven->seals ? "the sealer" : "an endorser",
                            seal->credential, seal->successor ? receipt->block : last, err));
        if (seal->successor) {
            SLV_TRY(check_chain(&both, "the successor", seal->successor, last, err));
        }
    }
    const reliance witness = {"the receipt's witness", own->origin.msp_id, own->origin.signer_id,
                              own->height - 1, .is_witness = true};
    return check_key(&both, &witness, err);
}

/* A receipt cannot tell that its own witness, or whoever enrolled that, has since been revoked. */
static slv_status check_witness(const slv_receipt *receipt, const slv_receipt_terms *terms,
                                slv_error *err)
{
    slv_view witness_id = receipt->signed_statement.statement.origin.signer_id;
    if (terms->witness_count == 0) {
        return SLV_OK;
    }
    for (size_t i = 0; i < terms->witness_count; i++) {
        if (slv_view_equal(terms->witness_ids[i], witness_id)) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("ask for a receipt under your witness's checkpoint"),
                    "the receipt's witness is key %s, which %s does not name",
                    slv_hex(witness_id).text, terms->witnesses_name);
}

slv_status slv_receipt_verify_dated(const slv_receipt *receipt, const slv_receipt_terms *terms,
                                    slv_proven *proven, slv_error *err)
{
    SLV_TRY_IN(slv_receipt_verify(receipt, terms->trust, proven, err), err, "%s", terms->name);
    for (size_t i = 0; i < terms->checkpoint_count; i++) {
        const slv_given_checkpoint *other = &terms->checkpoints[i];
        SLV_TRY_IN(
            check_date(receipt, proven, terms->trust, &other->checkpoint.signed_statement, err),
            err, "%s", other->name);
    }
    return SLV_OK;
}

slv_status slv_receipt_accept(const slv_receipt *receipt, const slv_receipt_terms *terms,
                              slv_proven *proven, slv_error *err)
{
    SLV_TRY(check_witness(receipt, terms, err));
    SLV_TRY(slv_receipt_verify_dated(receipt, terms, proven, err));
    for (size_t i = 0; i < terms->checkpoint_count; i++) {
        const slv_given_checkpoint *other = &terms->checkpoints[i];
        SLV_TRY_IN(check_revocations(receipt, proven, terms->trust, &other->checkpoint, err), err,
                   "%s", other->name);
    }
    return SLV_OK;
}

bool slv_receipt_expired_before_checkpoint(const slv_receipt *receipt, const slv_proven *proven)
{
    for (size_t i = 0; i < proven->seal_count; i++) {
        if (slv_credential_expiry(proven->seals[i].credential, receipt->block) <=
            receipt->signed_statement.statement.time_s) {
            return true;
        }
    }
    return false;
}
