#include "audit/quest.h"

#include "evidence/rollup.h"
#include "evidence/rules/rollup_proof.h"

/* Which of them proves the seal is known only at the end, since a revocation can reach back. */
typedef struct slv_quest_rollup {
    slv_record record; /* without its attachment */
    slv_rollup fields;
    uint64_t block;
    slv_inclusion digest;
    struct slv_quest_rollup *next;
} candidate;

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

static slv_status keep_rollup(slv_quest *quest, const slv_record *record, uint64_t block,
                              const slv_merkle_path *path, slv_error *err)
{
    candidate **end = &quest->rollups;
    while (*end && !slv_view_equal((*end)->record.body, record->body)) {
        end = &(*end)->next;
    }
    /* Of a body's copies the earliest is kept, as it is the last to be reached by a revocation. */
    if (*end && (*end)->block <= block) {
        return SLV_OK;
    }
    candidate *kept = *end ? *end : SLV_ARENA_NEW(&quest->arena, candidate, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    slv_view copy;
    SLV_TRY(slv_arena_copy(&quest->arena, slv_record_without_attachment(record), &copy, err));
    SLV_TRY(slv_record_parse(copy, &kept->record, err));
    SLV_TRY(slv_rollup_parse(&kept->record, &kept->fields, err));
    kept->block = block;
    *end = kept;
    return keep_path(quest, path, &kept->digest, err);
}

slv_status slv_quest_meet_rollup(slv_quest *quest, const slv_record *record, uint64_t block,
                                 slv_error *err)
{
    slv_rollup rollup;
    if (quest->seal.mode != SLV_SEAL_ROLLUP || slv_rollup_parse(record, &rollup, NULL) != SLV_OK ||
        !slv_view_equal(slv_rollup_sealer_id(&rollup), quest->seal.key_id) ||
        !slv_view_equal(rollup.origin.msp_id, quest->header.creator.msp_id) ||
        !slv_view_contains(rollup.digests, SLV_VIEW_OF(quest->digest))) {
        return SLV_OK;
    }
    slv_merkle_path path;
    slv_status status = slv_rollup_check_digests(&rollup, quest->digest, &path, err);
    if (status != SLV_OK) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status;
    }
    return keep_rollup(quest, record, block, &path, err);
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

static bool has_record(const slv_receipt *receipt, slv_view record)
{
    for (size_t i = 0; i < receipt->record_count; i++) {
        if (slv_view_equal(receipt->records[i].record, record)) {
            return true;
        }
    }
    return false;
}

static slv_status vouch_for_key(slv_quest *quest, const slv_history *history,
                                const slv_credential *credential, uint64_t block, slv_error *err)
{
    slv_chain chain = slv_credential_chain(credential, block);
    for (size_t i = 0; i < chain.count; i++) {
        const slv_vouched vouched = {.record = chain.links[i]->record,
                                     .block = chain.links[i]->block,
                                     .revoked_from = slv_credential_revoked_from(chain.links[i])};
        if (!has_record(&quest->receipt, vouched.record)) {
            SLV_TRY(vouch(quest, history, vouched, err));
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
static proof choose_proof(const slv_quest *quest, const slv_keyring *keyring,
                          const slv_credential *sealer)
{
    const candidate *own = NULL;
    for (const candidate *at = quest->rollups; at; at = at->next) {
        if (!at->fields.predecessor_id.len && (!own || at->block < own->block)) {
            own = at;
        }
    }
    if (own && own->block < slv_credential_revoked_from(sealer)) {
        return (proof){own, NULL};
    }
    for (const candidate *at = quest->rollups; at; at = at->next) {
        const slv_rollup_case succession = {sealer, quest->receipt.block, quest->header.time_s,
                                            at->fields.origin.signer_id, at->block};
        const slv_credential *successor =
            at->fields.predecessor_id.len ? slv_rollup_find_successor(&succession, keyring) : NULL;
        if (successor) {
            return (proof){at, successor};
        }
    }
    return (proof){own, NULL};
}

static slv_status vouch_for_seal(slv_quest *quest, const slv_history *history,
                                 const slv_keyring *keyring, slv_error *err)
{
    const slv_key_use use = {.msp_id = quest->header.creator.msp_id,
                             .key_id = quest->seal.key_id,
                             .role = SLV_ROLE_CLIENT,
                             .creator = &quest->header.creator,
                             .block = quest->receipt.block,
                             .time_s = quest->header.time_s};
    SLV_TRY(slv_keyring_check_understood(keyring, use.msp_id, err));
    const slv_credential *sealer;
    (void)!slv_keyring_check(keyring, &use, &sealer, NULL); /* the receipt's check names a fault */
    if (!sealer) {
        return SLV_OK;
    }
    SLV_TRY(vouch_for_key(quest, history, sealer, use.block, err));
    const proof chosen = choose_proof(quest, keyring, sealer);
    quest->receipt.by_successor = chosen.successor != NULL;
    if (!chosen.rollup) {
        return SLV_OK;
    }
    if (chosen.successor) {
        SLV_TRY(vouch_for_key(quest, history, chosen.successor, chosen.rollup->block, err));
    }
    quest->receipt.digest = chosen.rollup->digest;
    const slv_vouched vouched = {.record = chosen.rollup->record.bytes,
                                 .block = chosen.rollup->block,
                                 .revoked_from = SLV_NO_LAST_BLOCK};
    return vouch(quest, history, vouched, err);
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
    return vouch_for_seal(quest, history, keyring, err);
}
