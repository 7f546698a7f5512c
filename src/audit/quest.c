#include "audit/quest.h"

#include "evidence/rollup.h"

void slv_quest_clear(slv_quest *quest)
{
    slv_arena_clear(&quest->arena);
}

static slv_status keep_path(slv_quest *quest, const slv_merkle_path *path, slv_inclusion *inclusion,
                            slv_error *err)
{
    inclusion->position = path->index;
    return slv_arena_copy(&quest->arena, SLV_MERKLE_PATH_VIEW(path), &inclusion->path, err);
}

/* What cannot be read is left unsealed, for the receipt's own check to refuse. */
static slv_status read_seal(slv_quest *quest, slv_error *err)
{
    slv_envelope envelope;
    slv_transaction transaction;
    if (slv_envelope_parse(quest->receipt.envelope, &envelope, NULL) != SLV_OK ||
        slv_transaction_parse(&envelope, &transaction, NULL) != SLV_OK ||
        slv_seal_read(transaction.proposal.input, &quest->seal, NULL) != SLV_OK) {
        quest->seal = (slv_seal){0};
        return SLV_OK;
    }
    quest->header = envelope.header;
    quest->needs_second_pass = quest->seal.mode == SLV_SEAL_ROLLUP;
    return slv_seal_digest(&envelope.header, quest->seal.covered, quest->digest, err);
}

slv_status slv_quest_meet_transaction(slv_quest *quest, slv_view envelope, uint64_t block,
                                      size_t index, slv_merkle *tree, slv_error *err)
{
    if (tree->following || !slv_view_is(slv_envelope_tx_id(envelope), quest->tx_id)) {
        return SLV_OK;
    }
    slv_merkle_follow(tree);
    if (quest->receipt.envelope.len) {
        quest->needs_second_pass = false;
        return SLV_OK;
    }
    quest->receipt.block = block;
    quest->receipt.index = index;
    SLV_TRY(slv_arena_copy(&quest->arena, envelope, &quest->receipt.envelope, err));
    return read_seal(quest, err);
}

/* The earliest is kept, as it is the last to be reached by a revocation. */
slv_status slv_quest_meet_rollup(slv_quest *quest, const slv_record *record, uint64_t block,
                                 slv_error *err)
{
    slv_rollup rollup;
    if (quest->seal.mode != SLV_SEAL_ROLLUP ||
        (quest->rollup.record.len && quest->rollup.block <= block) ||
        slv_rollup_parse(record, &rollup, NULL) != SLV_OK ||
        !slv_view_equal(rollup.origin.signer_id, quest->seal.key_id) ||
        !slv_view_equal(rollup.origin.msp_id, quest->header.creator.msp_id) ||
        !slv_view_contains(rollup.digests, SLV_VIEW_OF(quest->digest))) {
        return SLV_OK;
    }
    slv_merkle_path path;
    slv_status status = slv_rollup_check_digests(&rollup, quest->digest, &path, err);
    if (status != SLV_OK) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status;
    }
    SLV_TRY(keep_path(quest, &path, &quest->receipt.digest, err));
    quest->rollup = (slv_vouched){.block = block, .revoked_from = SLV_NO_LAST_BLOCK};
    return slv_arena_copy(&quest->arena, slv_record_without_attachment(record),
                          &quest->rollup.record, err);
}

static slv_status vouch(slv_quest *quest, const slv_history *history, slv_vouched vouched,
                        slv_error *err)
{
    slv_record record;
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_arena_copy(&quest->arena, vouched.record, &vouched.record, err));
    SLV_TRY(slv_record_parse(vouched.record, &record, err));
    SLV_TRY(slv_hash_once(SLV_SHA384, record.body, hash, err));
    slv_leaf leaf = slv_standing_leaf(hash, vouched.block, vouched.revoked_from);
    slv_merkle_node root;
    slv_merkle_path path;
    SLV_TRY(slv_history_standings_root(history, &leaf, &root, &path, err));
    SLV_TRY(keep_path(quest, &path, &vouched.inclusion, err));
    quest->receipt.records[quest->receipt.record_count++] = vouched;
    return SLV_OK;
}

static slv_status vouch_for_key(slv_quest *quest, const slv_history *history,
                                const slv_keyring *keyring, slv_error *err)
{
    const slv_key_use use = {.msp_id = quest->header.creator.msp_id,
                             .key_id = quest->seal.key_id,
                             .role = SLV_ROLE_CLIENT,
                             .creator = &quest->header.creator,
                             .block = quest->receipt.block,
                             .time_s = quest->header.time_s};
    SLV_TRY(slv_keyring_check_understood(keyring, use.msp_id, err));
    const slv_credential *credential;
    (void)!slv_keyring_check(keyring, &use, &credential,
                             NULL); /* the receipt's check names a fault */
    slv_chain chain = credential ? slv_credential_chain(credential, use.block) : (slv_chain){0};
    for (size_t i = 0; i < chain.count; i++) {
        const slv_vouched vouched = {.record = chain.links[i]->record,
                                     .block = chain.links[i]->block,
                                     .revoked_from = slv_credential_revoked_from(chain.links[i])};
        SLV_TRY(vouch(quest, history, vouched, err));
    }
    return SLV_OK;
}

slv_status slv_quest_finish(slv_quest *quest, const slv_history *history,
                            const slv_keyring *keyring, slv_error *err)
{
    if (!history->transactions.following) {
        return SLV_OK;
    }
    slv_merkle_node root;
    slv_merkle_path path;
    SLV_TRY(slv_merkle_root(&history->transactions, &root, &path, err));
    SLV_TRY(keep_path(quest, &path, &quest->receipt.inclusion, err));
    quest->receipt.record_count = 0;
    SLV_TRY(vouch_for_key(quest, history, keyring, err));
    return quest->rollup.record.len ? vouch(quest, history, quest->rollup, err) : SLV_OK;
}
