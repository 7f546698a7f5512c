#include "audit/checkpoints/receipt_builder.h"

#include "evidence/formats/rollup.h"
#include "evidence/rules/call.h"
#include "evidence/rules/rollup_proof.h"
#include "evidence/rules/verdict.h"

/* Which of them proves the seal is known only at the end, since a revocation can reach back. */
typedef struct slv_receipt_builder_rollup {
    slv_record record; /* without its attachment */
    slv_rollup fields;
    uint64_t block;
    slv_inclusion digest;
    struct slv_receipt_builder_rollup *next;
} candidate;

void slv_receipt_builder_clear(slv_receipt_builder *builder)
{
    slv_arena_clear(&builder->arena);
}

static slv_status keep_path(slv_receipt_builder *builder, const slv_merkle_path *path,
                            slv_inclusion *inclusion, slv_error *err)
{
    inclusion->position = path->index;
    return slv_arena_copy(&builder->arena, SLV_MERKLE_PATH_VIEW(path), &inclusion->path, err);
}

static void want(slv_receipt_builder *builder, const slv_wanted_seal *wanted)
{
    builder->seals[builder->seal_count++] = *wanted;
    if (!wanted->seal.signature.len) {
        builder->needs_second_pass = true;
    }
}

static slv_status read_endorsements(slv_receipt_builder *builder, const slv_header *header,
                                    const slv_effects *effects, slv_endorsements rest,
                                    slv_error *err)
{
    slv_receipt *receipt = &builder->receipt;
    for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
        slv_wanted_seal wanted = {next.endorser,
                                  .inclusion = &receipt->endorsed[receipt->endorsed_count++]};
        if (slv_endorsement_requirement(builder->trust, header, effects, receipt->block,
                                        next.endorser.msp_id)
                .rule &&
            slv_endorsement_seal_read(&next, &wanted.seal, NULL) == SLV_OK && wanted.seal.present) {
            SLV_TRY(slv_endorsement_seal_digest(&next, SLV_VIEW_OF(builder->trust->genesis),
                                                &wanted.seal, wanted.digest, err));
            want(builder, &wanted);
        }
    }
    return SLV_OK;
}

/* What cannot be read is left out, for the receipt's own check to refuse. */
static slv_status read_seals(slv_receipt_builder *builder, slv_error *err)
{
    slv_receipt *receipt = &builder->receipt;
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    slv_wanted_seal wanted = {.inclusion = &receipt->digest};
    if (slv_envelope_parse(receipt->envelope, &envelope, NULL) != SLV_OK ||
        slv_transaction_parse(&envelope, &transaction, NULL) != SLV_OK ||
        slv_effects_parse(&transaction, &effects, NULL) != SLV_OK) {
        return SLV_OK;
    }
    const slv_requirement requirement = slv_call_requirement(
        builder->trust, &envelope.header, &transaction, &effects, true, receipt->block);
    if (slv_due_seal_read(&envelope, transaction.proposal.input, requirement.level, &wanted.seal,
                          NULL) != SLV_OK ||
        !wanted.seal.present) {
        return SLV_OK;
    }
    builder->time_s = envelope.header.time_s;
    wanted.signer = envelope.header.creator;
    SLV_TRY(slv_creator_seal_digest(&envelope, SLV_VIEW_OF(builder->trust->genesis), &wanted.seal,
                                    wanted.digest, err));
    want(builder, &wanted);

    builder->binds_attributes = requirement.level != SLV_SEAL_REQUESTS;
    slv_endorsements endorsements;
    if (requirement.level != SLV_SEAL_EVERYTHING ||
        slv_endorsements_open(&envelope, &transaction, &endorsements, NULL) != SLV_OK) {
        return SLV_OK;
    }
    return read_endorsements(builder, &envelope.header, &effects, endorsements, err);
}

slv_status slv_receipt_builder_add_transaction(slv_receipt_builder *builder, slv_view envelope,
                                               uint64_t block, size_t index, slv_merkle *tree,
                                               slv_error *err)
{
    if (tree->following || !slv_view_is(slv_envelope_tx_id(envelope), builder->tx_id)) {
        return SLV_OK;
    }
    slv_merkle_follow(tree);
    if (builder->receipt.envelope.len) {
        builder->needs_second_pass = false;
        return SLV_OK;
    }
    builder->receipt.block = block;
    builder->receipt.index = index;
    SLV_TRY(slv_arena_copy(&builder->arena, envelope, &builder->receipt.envelope, err));
    return read_seals(builder, err);
}

static slv_status keep_rollup(slv_receipt_builder *builder, slv_wanted_seal *wanted,
                              const slv_record *record, uint64_t block, const slv_merkle_path *path,
                              slv_error *err)
{
    candidate **end = &wanted->rollups;
    while (*end && !slv_view_equal((*end)->record.body, record->body)) {
        end = &(*end)->next;
    }
    /* Of a body's copies the earliest is kept, as it is the last to be reached by a revocation. */
    if (*end && (*end)->block <= block) {
        return SLV_OK;
    }
    candidate *kept = *end ? *end : SLV_ARENA_NEW(&builder->arena, candidate, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    slv_view copy;
    SLV_TRY(slv_arena_copy(&builder->arena, slv_record_without_attachment(record), &copy, err));
    SLV_TRY(slv_record_parse(copy, &kept->record, err));
    SLV_TRY(slv_rollup_parse(&kept->record, &kept->fields, err));
    kept->block = block;
    *end = kept;
    return keep_path(builder, path, &kept->digest, err);
}

slv_status slv_receipt_builder_add_rollup(slv_receipt_builder *builder, const slv_record *record,
                                          uint64_t block, slv_error *err)
{
    slv_rollup rollup;
    if (!builder->seal_count || slv_rollup_parse(record, &rollup, NULL) != SLV_OK) {
        return SLV_OK;
    }
    for (slv_wanted_seal *wanted = builder->seals; wanted < builder->seals + builder->seal_count;
         wanted++) {
        if (wanted->seal.signature.len ||
            !slv_view_equal(slv_rollup_sealer_id(&rollup), wanted->seal.key_id) ||
            !slv_view_equal(rollup.origin.msp_id, wanted->signer.msp_id) ||
            !slv_view_contains(rollup.digests, SLV_VIEW_OF(wanted->digest))) {
            continue;
        }
        slv_merkle_path path;
        slv_status status = slv_rollup_check_digests(&rollup, wanted->digest, &path, err);
        if (status != SLV_E_NOT_FOUND) {
            SLV_TRY(status);
            SLV_TRY(keep_rollup(builder, wanted, record, block, &path, err));
        }
    }
    return SLV_OK;
}

static slv_status vouch(slv_receipt_builder *builder, const slv_history *history,
                        slv_vouched vouched, slv_error *err)
{
    slv_record record;
    slv_leaf leaf;
    SLV_TRY(slv_arena_copy(&builder->arena, vouched.record, &vouched.record, err));
    SLV_TRY(slv_record_parse(vouched.record, &record, err));
    SLV_TRY(slv_standing_leaf_of(&record, vouched.block, vouched.revoked_from, &leaf, err));
    slv_merkle_node root;
    slv_merkle_path path;
    SLV_TRY(slv_history_standings_root(history, &leaf, &root, &path, err));
    SLV_TRY(keep_path(builder, &path, &vouched.inclusion, err));
    builder->receipt.records[builder->receipt.record_count++] = vouched;
    return SLV_OK;
}

static bool has_record(const slv_receipt *receipt, slv_view record)
{
    for (size_t i = 0; i < receipt->record_count; i++) {
        if (slv_view_equal(receipt->records[i].record, record)) {
            return true;
        }
    }
    return false;
}

static slv_status vouch_for_key(slv_receipt_builder *builder, const slv_history *history,
                                const slv_credential *credential, uint64_t block, slv_error *err)
{
    slv_chain chain = slv_credential_chain(credential, block);
    for (size_t i = 0; i < chain.count; i++) {
        const slv_vouched vouched = {.record = chain.links[i]->record,
                                     .block = chain.links[i]->block,
                                     .revoked_from = slv_credential_revoked_from(chain.links[i])};
        if (!has_record(&builder->receipt, vouched.record)) {
            SLV_TRY(vouch(builder, history, vouched, err));
        }
    }
    return SLV_OK;
}

typedef struct proof {
    const candidate *rollup;         /* or NULL */
    const slv_credential *successor; /* NULL for a roll-up of the seal's own key */
} proof;

/* The key's own earliest roll-up, if that is in time; or else a successor's. One that is too late
 * is better than none, since the receipt's check then names the cause. */
static proof choose_proof(const slv_receipt_builder *builder, const slv_wanted_seal *wanted,
                          const slv_keyring *keyring, const slv_credential *sealer)
{
    const candidate *own = NULL;
    for (const candidate *at = wanted->rollups; at; at = at->next) {
        if (!at->fields.predecessor_id.len && (!own || at->block < own->block)) {
            own = at;
        }
    }
    if (own && own->block < slv_credential_revoked_from(sealer)) {
        return (proof){own, NULL};
    }
    for (const candidate *at = wanted->rollups; at; at = at->next) {
        const slv_rollup_case succession = {sealer, builder->receipt.block, builder->time_s,
                                            at->fields.origin.signer_id, at->block};
        const slv_credential *successor =
            at->fields.predecessor_id.len ? slv_rollup_find_successor(&succession, keyring) : NULL;
        if (successor) {
            return (proof){at, successor};
        }
    }
    return (proof){own, NULL};
}

static slv_status vouch_for_seal(slv_receipt_builder *builder, const slv_wanted_seal *wanted,
                                 const slv_history *history, const slv_keyring *keyring,
                                 slv_error *err)
{
    slv_key_use use = {.msp_id = wanted->signer.msp_id,
                       .key_id = wanted->seal.key_id,
                       .role = wanted->seal.kind == SLV_ENDORSEMENT_SEAL ? SLV_ROLE_ENDORSER
                                                                         : SLV_ROLE_CLIENT,
                       .binds_attributes = builder->binds_attributes,
                       .creator = &wanted->signer,
                       .block = builder->receipt.block,
                       .time_s = builder->time_s};
    SLV_TRY(slv_keyring_check_understood(keyring, use.msp_id, err));
    const slv_credential *sealer;
    (void)!slv_keyring_check(keyring, &use, &sealer, NULL); /* the receipt's check names a fault */
    if (!sealer) {
        use.binds_attributes = false; /* and can say that only version 1 is there */
        (void)!slv_keyring_check(keyring, &use, &sealer, NULL);
    }
    if (!sealer) {
        return SLV_OK;
    }
    SLV_TRY(vouch_for_key(builder, history, sealer, use.block, err));
    const proof chosen = choose_proof(builder, wanted, keyring, sealer);
    if (chosen.successor || wanted->seal.kind != SLV_REQUEST_SEAL) {
        builder->receipt.version = 2;
    }
    if (!chosen.rollup) {
        return SLV_OK;
    }
    if (chosen.successor) {
        SLV_TRY(vouch_for_key(builder, history, chosen.successor, chosen.rollup->block, err));
    }
    *wanted->inclusion = chosen.rollup->digest;
    const slv_vouched vouched = {.record = chosen.rollup->record.bytes,
                                 .block = chosen.rollup->block,
                                 .revoked_from = SLV_NO_LAST_BLOCK};
    return vouch(builder, history, vouched, err);
}

slv_status slv_receipt_builder_finish(slv_receipt_builder *builder, const slv_history *history,
                                      const slv_keyring *keyring, slv_error *err)
{
    if (!history->transactions.following) {
        return SLV_OK;
    }
    slv_merkle_node root;
    slv_merkle_path path;
    SLV_TRY(slv_merkle_root(&history->transactions, &root, &path, err));
    SLV_TRY(keep_path(builder, &path, &builder->receipt.inclusion, err));
    builder->receipt.record_count = 0;
    builder->receipt.version = 1;
    for (size_t i = 0; i < builder->seal_count; i++) {
        SLV_TRY(vouch_for_seal(builder, &builder->seals[i], history, keyring, err));
    }
    return SLV_OK;
}
