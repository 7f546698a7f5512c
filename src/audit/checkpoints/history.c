#include "audit/checkpoints/history.h"

#include <inttypes.h>
#include <stdlib.h>

#include "audit/checkpoints/receipt_builder.h"
#include "base/encoding.h"
#include "evidence/rules/call.h"

typedef struct seen_revocation {
    uint8_t body_hash[SLV_SHA384_BYTES];
    bool listed; /* once: anyone can post a good one again, and must not swell checkpoints so */
} seen_revocation;

slv_status slv_history_start(slv_history *history, const char *beside, slv_error *err)
{
    const slv_table_shape shape = {"revocations", sizeof(seen_revocation), SLV_SHA384_BYTES};
    return slv_table_init(&history->seen, shape, beside, err);
}

void slv_history_clear(slv_history *history)
{
    slv_writer_clear(&history->standings);
    slv_writer_clear(&history->revocations);
    slv_table_clear(&history->seen);
}

void slv_history_reach(slv_history *history, uint64_t height, slv_view tip_hash, uint64_t leaves,
                       slv_view root)
{
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        slv_given_checkpoint *given = &history->checkpoints[i];
        const slv_statement *statement = &given->checkpoint.signed_statement.statement;
        if (statement->height == height) {
            given->reached = true;
            given->same_tip = slv_view_equal(statement->tip_hash, tip_hash);
            given->compared = root.len > 0;
            given->same_transactions = statement->transactions.count == leaves &&
                                       slv_view_equal(statement->transactions.root, root);
        }
    }
}

static bool is_awaited(const slv_history *history, uint64_t height)
{
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        if (history->checkpoints[i].checkpoint.signed_statement.statement.height == height) {
            return true;
        }
    }
    return false;
}

slv_status slv_history_add_transaction(slv_history *history, const slv_examined *tx, slv_error *err)
{
    if (tx->code == SLV_TX_NOT_VALIDATED && !tx->valid_in_history) {
        history->has_gaps = true;
    }
    if (history->builder && tx->valid_in_history) {
        SLV_TRY(slv_receipt_builder_add_transaction(history->builder, tx->bytes, tx->block,
                                                    tx->index, &history->transactions, err));
    }
    return slv_merkle_add(&history->transactions, SLV_VIEW_OF(tx->leaf.bytes), err);
}

slv_status slv_history_end_block(slv_history *history, const slv_audit_result *result,
                                 slv_error *err)
{
    if (result->blocks != result->height) {
        history->has_gaps = true;
    }
    if (is_awaited(history, result->height)) {
        slv_merkle_node root;
        SLV_TRY(slv_merkle_root(&history->transactions, &root, NULL, err));
        slv_history_reach(history, result->height, SLV_VIEW_OF(result->tip_hash),
                          history->transactions.count,
                          history->has_gaps ? SLV_EMPTY : SLV_VIEW_OF(root.bytes));
    }
    return SLV_OK;
}

static void drop_standings_of_keys(slv_history *history)
{
    slv_writer_truncate(&history->standings, history->rollup_count * sizeof(slv_leaf));
}

static slv_status see(slv_table *all, const uint8_t *body_hash, seen_revocation **seen,
                      slv_error *err)
{
    *seen = slv_table_find(all, body_hash);
    if (!*seen) {
        seen_revocation first = {0};
        memcpy(first.body_hash, body_hash, sizeof first.body_hash);
        SLV_TRY(slv_table_add(all, &first, err));
        *seen = slv_table_at(all, all->count - 1);
    }
    return SLV_OK;
}

static slv_status add_rollup(slv_history *history, const slv_record *record,
                             const uint8_t *body_hash, uint64_t block, slv_error *err)
{
    const slv_leaf leaf = slv_standing_leaf(body_hash, block, SLV_NO_LAST_BLOCK);
    drop_standings_of_keys(history);
    if (!history->builder) {
        return slv_merkle_add(&history->first_standings, SLV_VIEW_OF(leaf.bytes), err);
    }
    history->rollup_count++;
    slv_write(&history->standings, SLV_VIEW_OF(leaf.bytes));
    return slv_receipt_builder_add_rollup(history->builder, record, block, err);
}

slv_status slv_history_add_record(slv_history *history, slv_view bytes, uint64_t block,
                                  bool accepted, slv_error *err)
{
    slv_record record;
    slv_revocation revocation;
    uint8_t hash[SLV_SHA384_BYTES];
    if (slv_record_parse(bytes, &record, NULL) != SLV_OK || record.kind == SLV_RECORD_ENROLMENT) {
        return SLV_OK;
    }
    SLV_TRY(slv_hash_once(SLV_SHA384, record.body, hash, err));
    if (slv_record_proves_seals(record.kind) && accepted) {
        return add_rollup(history, &record, hash, block, err);
    }
    if (slv_revocation_parse(&record, &revocation, NULL) != SLV_OK) {
        return SLV_OK;
    }
    seen_revocation *seen = NULL;
    SLV_TRY(see(&history->seen, hash, &seen, err));
    if (accepted && !seen->listed) {
        seen->listed = true;
        const slv_noted_revocation noted = {SLV_VIEW_OF(hash), block, revocation.origin.msp_id,
                                            revocation.key_id, revocation.from_block};
        slv_write_noted_revocation(&history->revocations, &noted);
    }
    return SLV_OK;
}

slv_status slv_history_close(slv_history *history, const slv_keyring *keyring, slv_error *err)
{
    drop_standings_of_keys(history);
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keyring, at));) {
        const slv_record record = {
            .kind = SLV_RECORD_ENROLMENT, .version = at->enrolment.version, .body = at->body};
        slv_leaf leaf;
        SLV_TRY(slv_standing_leaf_of(&record, at->block, slv_witness_revoked_from(keyring, at),
                                     &leaf, err));
        slv_write(&history->standings, SLV_VIEW_OF(leaf.bytes));
    }
    SLV_TRY(slv_writer_check(&history->standings, err));
    SLV_TRY(slv_writer_check(&history->revocations, err));
    return history->builder ? slv_receipt_builder_finish(history->builder, history, keyring, err)
                            : SLV_OK;
}

slv_status slv_history_standings_root(const slv_history *history, const slv_leaf *leaf,
                                      slv_merkle_node *root, slv_merkle_path *path, slv_error *err)
{
    slv_merkle tree = history->first_standings;
    SLV_TRY(slv_merkle_add_all(&tree, slv_writer_view(&history->standings), sizeof(slv_leaf),
                               leaf ? leaf->bytes : NULL, err));
    if (leaf && !tree.following) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "a record has no standing");
    }
    return slv_merkle_root(&tree, root, leaf ? path : NULL, err);
}

void slv_history_authenticate(slv_history *history, const slv_trust *trust,
                              const slv_keyring *keyring)
{
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        slv_given_checkpoint *given = &history->checkpoints[i];
        given->trusted = slv_signed_statement_verify(&given->checkpoint.signed_statement, trust,
                                                     keyring, NULL) == SLV_OK;
    }
}

void slv_history_note_own(slv_history *history, const slv_statement *statement)
{
    history->own_height = statement->height;
    history->own_time_s = statement->time_s;
}

int64_t slv_history_time_of(const slv_history *history, uint64_t block, int64_t claimed_s)
{
    if (!history) {
        return claimed_s;
    }
    int64_t latest_s = slv_witnessed_before(history->checkpoints, history->checkpoint_count, block);
    if (history->own_height <= block && history->own_time_s > latest_s) {
        latest_s = history->own_time_s;
    }
    return latest_s ? slv_call_time_after(claimed_s, latest_s) : claimed_s;
}

static slv_status find_dropped(const slv_history *history, const slv_given_checkpoint *given,
                               slv_audit_result *result, slv_error *err)
{
    slv_view item;
    for (slv_pb_list rest = given->checkpoint.revocations; slv_pb_list_next(&rest, &item);) {
        slv_noted_revocation noted;
        SLV_TRY_IN(slv_noted_revocation_parse(item, &noted, err), err, "%s", given->name);
        if (!slv_table_find(&history->seen, noted.body_hash.data)) {
            slv_audit_add_finding(
                result, SLV_FINDING_DROPPED_REVOCATION, (slv_audit_place){.block = noted.block},
                "%s has a revocation that the ledger lacks: of key %s of %.*s, from block %" PRIu64,
                given->name, slv_hex(noted.key_id).text, SLV_SHOW(noted.msp_id), noted.from_block);
        }
    }
    return SLV_OK;
}

/* A root says only that something differs. An earlier checkpoint that holds says from where on. */
static uint64_t first_unconfirmed_block(const slv_history *history, uint64_t height)
{
    uint64_t first = 0;
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        uint64_t held = history->checkpoints[i].checkpoint.signed_statement.statement.height;
        if (slv_checkpoint_holds(&history->checkpoints[i]) && held > first && held < height) {
            first = held;
        }
    }
    return first;
}

static void report_difference(const slv_history *history, const slv_given_checkpoint *given,
                              slv_audit_result *result)
{
    const slv_audit_place nowhere = {.block = SLV_AUDIT_NO_BLOCK};
    uint64_t height = given->checkpoint.signed_statement.statement.height;
    if (height > result->height) {
        slv_audit_add_finding(result, SLV_FINDING_TRUNCATED_HISTORY,
                              (slv_audit_place){.block = result->height},
                              "%s covers blocks to %" PRIu64 ", and the ledger ends at %" PRIu64,
                              given->name, height - 1, result->height - 1);
    } else if (!given->reached || (given->same_tip && !given->compared)) {
        result->partial = SLV_OR(result->partial,
                                 "blocks or codes are missing, so a checkpoint cannot be checked");
    } else if (!slv_checkpoint_holds(given)) {
        slv_audit_add_finding(
            result, given->same_tip ? SLV_FINDING_ALTERED_HISTORY : SLV_FINDING_REWRITTEN_HISTORY,
            nowhere, "somewhere in blocks %" PRIu64 " to %" PRIu64 ", %s from what %s has",
            first_unconfirmed_block(history, height), height - 1,
            given->same_tip ? "an envelope or its validity differs" : "a block differs",
            given->name);
    }
}

static int by_height(const void *a, const void *b)
{
    const slv_given_checkpoint *one = a;
    const slv_given_checkpoint *other = b;
    uint64_t height = one->checkpoint.signed_statement.statement.height;
    uint64_t other_height = other->checkpoint.signed_statement.statement.height;
    return height == other_height ? strcmp(one->name, other->name)
                                  : (height > other_height) - (height < other_height);
}

slv_status slv_history_compare(slv_history *history, const slv_trust *trust,
                               const slv_keyring *keyring, slv_audit_result *result, slv_error *err)
{
    slv_given_checkpoint *all = history->checkpoints;
    if (history->checkpoint_count == 0) {
        return SLV_OK;
    }
    qsort(all, history->checkpoint_count, sizeof *all, by_height);
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        slv_error why;
        slv_status status =
            slv_signed_statement_verify(&all[i].checkpoint.signed_statement, trust, keyring, &why);
        all[i].trusted = status == SLV_OK;
        if (status == SLV_E_VERIFY) {
            slv_audit_add_finding(result, SLV_FINDING_UNTRUSTED_CHECKPOINT,
                                  (slv_audit_place){.block = SLV_AUDIT_NO_BLOCK}, "%s: %s",
                                  all[i].name, why.message);
        } else if (status != SLV_OK) {
            return slv_fail(err, status, why.hint, "%s: %s", all[i].name, why.message);
        }
    }
    for (size_t i = 0; i < history->checkpoint_count; i++) {
        if (all[i].trusted) {
            report_difference(history, &all[i], result);
        }
        if (all[i].trusted && !history->has_gaps) {
            SLV_TRY(find_dropped(history, &all[i], result, err));
        }
    }
    return SLV_OK;
}
