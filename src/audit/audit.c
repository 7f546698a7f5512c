#include "audit/audit.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "audit/audit_parts.h"
#include "audit/checks/chain.h"
#include "audit/checks/rule_names.h"
#include "audit/checks/seal_review.h"
#include "audit/checks/whole_channel.h"
#include "base/encoding.h"
#include "base/text.h"
#include "evidence/formats/posting.h"
#include "fabric/block_channel.h"

slv_status slv_audit_new(const slv_audit_basis *basis, slv_audit_result *result, slv_audit **audit,
                         slv_error *err)
{
    assert(basis->trust ? !basis->key_count : !basis->history);
    SLV_AUTO(slv_audit_freep) slv_audit *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->trust = basis->trust;
    made->history = basis->history;
    made->observers = basis->observers;
    made->result = result;
    SLV_TRY(made->trust ? slv_audit_result_start(result, made->trust, basis->tables_beside, err)
                        : SLV_OK);
    made->transactions = (slv_transactions){.result = result, .seals = &made->seals};
    SLV_TRY(
        slv_table_init(&made->transactions.index, SLV_TX_INDEX_SHAPE, basis->tables_beside, err));
    SLV_TRY(
        slv_table_init(&made->transactions.spent, SLV_SPENT_IDS_SHAPE, basis->tables_beside, err));
    SLV_TRY(made->history ? slv_history_start(made->history, basis->tables_beside, err) : SLV_OK);
    SLV_TRY(slv_seals_init(&made->seals, basis, result, &made->transactions.index, err));
    SLV_TRY(slv_lookahead_new(&made->seals, &made->ahead, err));
    *audit = SLV_TAKE(made);
    return SLV_OK;
}

void slv_audit_free(slv_audit *audit)
{
    if (audit) {
        slv_lookahead_free(audit->ahead);
        slv_table_clear(&audit->transactions.index);
        slv_table_clear(&audit->transactions.spent);
        slv_seals_clear(&audit->seals);
        free(audit);
    }
}

void slv_audit_page_out(const slv_audit *audit)
{
    slv_table_page_out(&audit->transactions.index);
    slv_table_page_out(&audit->result->fingerprints.blocks);
    slv_table_page_out(&audit->transactions.spent);
    slv_table_page_out(&audit->seals.newer.all);
    slv_table_page_out(&audit->seals.endorsers);
    slv_table_page_out(&audit->seals.rollups.landed);
    slv_table_page_out(&audit->seals.rollups.digests);
    slv_table_page_out(&audit->seals.rollups.stranded);
    if (audit->history) {
        slv_table_page_out(&audit->history->seen);
    }
}

void slv_audit_start_after(slv_audit *audit, uint64_t number,
                           const uint8_t hash[SLV_BLOCK_HASH_BYTES])
{
    audit->result->height = number + 1;
    memcpy(audit->result->tip_hash, hash, SLV_BLOCK_HASH_BYTES);
}

/* The first block is the tip by now. */
static void check_start(slv_audit *audit)
{
    slv_audit_result *result = audit->result;
    if (result->first_block > 0) {
        slv_audit_add_notice(result, SLV_NOTICE_LATE_START,
                             "the blocks start at number %" PRIu64
                             ", as on a peer that joined from "
                             "a snapshot: earlier ids, keys and the genesis block are not checked",
                             result->first_block);
        result->partial =
            audit->trust ? "the blocks do not start at the pinned genesis block" : NULL;
    } else if (!audit->trust) {
        slv_seals_set_genesis(&audit->seals, result->tip_hash);
    } else if (memcmp(result->tip_hash, audit->trust->genesis, SLV_BLOCK_HASH_BYTES) != 0) {
        slv_audit_add_finding(result, SLV_FINDING_WRONG_GENESIS, (slv_audit_place){.block = 0},
                              "its hash is %s, but the trust file pins %s",
                              slv_hex(SLV_VIEW_OF(result->tip_hash)).text,
                              slv_hex(SLV_VIEW_OF(audit->trust->genesis)).text);
    }
}

static void learn_channel(slv_audit *audit, const slv_block *block)
{
    slv_view channel = slv_audit_keep(audit->result, slv_block_proven_channel(block));
    audit->result->channel = channel;
    if (channel.len && audit->trust && !slv_view_is(channel, audit->trust->channel)) {
        slv_audit_add_finding(audit->result, SLV_FINDING_WRONG_CHANNEL,
                              (slv_audit_place){.block = block->number},
                              "these are blocks of channel '%.*s', but the trust file is for '%s'",
                              SLV_SHOW(channel), audit->trust->channel);
    }
}

static void explain_envelope(slv_audit_result *result, const slv_examined *tx)
{
    slv_error why;
    if (slv_envelope_check_encoding(tx->bytes, &why) != SLV_OK) {
        slv_audit_add_finding(result, SLV_FINDING_MALFORMED_ENVELOPE,
                              (slv_audit_place){tx->block, slv_envelope_tx_id(tx->bytes)},
                              "envelope %zu: %s", tx->index, why.message);
    }
}

/* Were such transactions passed over, stripping the codes would hide any of them from the audit. A
 * configuration that no rule covers is excused, so a genesis block may come from an orderer. */
static void note_unvalidated(slv_audit *audit, bool is_excused)
{
    audit->result->transactions.unvalidated++;
    if (!is_excused && slv_seals_are_checked(&audit->seals) && !audit->result->partial) {
        audit->result->partial = "without validation codes, it cannot tell which seals are due";
    }
}

static slv_status learn_records(slv_audit *audit, const slv_block *block, slv_error *err)
{
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t i = 0; audit->trust && slv_block_list_next(&rest, &envelope); i++) {
        if (!slv_lookahead_may_post(audit->ahead, i)) {
            continue;
        }
        slv_posting posting = slv_posting_of(envelope, audit->trust->registry);
        slv_audit_place place = {block->number, posting.tx_id};
        bool valid = slv_block_code(block, i) == SLV_TX_VALID;
        for (slv_view record; slv_posting_next(&posting, &record);) {
            SLV_TRY(slv_seals_learn(&audit->seals, record, place, valid, err));
        }
    }
    return SLV_OK;
}

static slv_status add_transaction(slv_audit *audit, bool is_config, bool data_intact,
                                  slv_error *err)
{
    slv_audit_counts *counts = &audit->result->transactions;
    slv_examined *tx;
    SLV_TRY(slv_lookahead_next(audit->ahead, &tx, err));
    counts->total++;
    if (!is_config && !tx->well_encoded) {
        explain_envelope(audit->result, tx);
    }
    slv_audited audited = {tx->block,     tx->index,          tx->bytes,
                           tx->code,      SLV_CLASS_UNSEALED, .entry = SLV_NO_ENTRY,
                           .examined = tx};
    slv_judged judged;
    if (tx->code == SLV_TX_VALID) {
        counts->valid++;
        SLV_TRY(slv_transactions_check(&audit->transactions, tx, !data_intact, &judged, err));
        audited.seal_class = judged.entry.seal_class;
        audited.entry = judged.id_is_new ? audit->transactions.index.count - 1 : SLV_NO_ENTRY;
        audited.judged = &judged;
        if (slv_examined_has_effects(tx)) {
            slv_rule_names_add(audit->result, &tx->effects);
            slv_seals_note_rules_met(&audit->seals, tx->effects);
        }
    } else if (tx->code == SLV_TX_NOT_VALIDATED) {
        note_unvalidated(audit, is_config && !(audit->trust && slv_rules_cover_configuration(
                                                                   audit->trust, tx->block)));
    } else {
        counts->invalid++;
        SLV_TRY(slv_seals_judge_invalid(&audit->seals, tx, is_config, err));
        if (slv_call_spends_id(&tx->envelope.header, tx->id_is_true, audit->result->channel)) {
            audited.spent_id = tx->id;
            SLV_TRY(slv_transactions_spend(&audit->transactions, tx->id, tx->block, err));
        }
    }
    for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
        SLV_TRY(at->transaction ? at->transaction(at->context, &audited, err) : SLV_OK);
    }
    return audit->history ? slv_history_add_transaction(audit->history, tx, err) : SLV_OK;
}

static slv_status check_memory(const slv_audit *audit, slv_error *err)
{
    return audit->result->failed ? slv_fail_memory(err) : SLV_OK;
}

static slv_status add_block(slv_audit *audit, const slv_block *block, bool data_intact,
                            slv_error *err)
{
    slv_audit_result *result = audit->result;
    if (block->number < result->height) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "block %" PRIu64 " comes after block %" PRIu64, block->number,
                        result->height - 1);
    }
    SLV_TRY(slv_chain_extend(result, block, data_intact, err));
    SLV_TRY(data_intact ? slv_fingerprints_add_block(&result->fingerprints, block, err) : SLV_OK);
    if (result->blocks == 1) {
        check_start(audit);
    }
    if (!result->channel.len && data_intact) {
        learn_channel(audit, block);
    }
    SLV_TRY(learn_records(audit, block, err));
    bool is_config = slv_block_is_config(block);
    for (size_t i = 0; i < block->envelopes.count; i++) {
        SLV_TRY(add_transaction(audit, is_config, data_intact, err));
    }
    if (audit->history) {
        SLV_TRY(slv_history_end_block(audit->history, result, err));
    }
    for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
        SLV_TRY(at->block ? at->block(at->context, block, result, err) : SLV_OK);
    }
    return check_memory(audit, err);
}

static slv_status add_blocks(slv_audit *audit, const slv_block *blocks, size_t count,
                             slv_side_task meanwhile, slv_error *err)
{
    if (audit->seals.keyring) {
        slv_keyring_trim(audit->seals.keyring);
    }
    SLV_TRY(slv_lookahead_start(audit->ahead, blocks, count, meanwhile, err));
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(add_block(audit, &blocks[i], slv_lookahead_is_intact(audit->ahead, i), err));
    }
    return SLV_OK;
}

slv_status slv_audit_add_blocks(slv_audit *audit, const slv_block *blocks, size_t count,
                                slv_error *err)
{
    return add_blocks(audit, blocks, count, (slv_side_task){0}, err);
}

/* One batch is read while the other is examined. */
typedef struct batch_reading {
    slv_batch_source source;
    slv_batch batches[2];
    size_t turn;
    slv_status status;
    slv_error why;
} batch_reading;

static void reading_clear(batch_reading *reader)
{
    slv_batch_clear(&reader->batches[0]);
    slv_batch_clear(&reader->batches[1]);
}

static void read_next(void *context)
{
    batch_reading *reader = context;
    slv_batch *batch = &reader->batches[++reader->turn % 2];
    slv_batch_reset(batch);
    reader->status = reader->source.fill(reader->source.context, batch, &reader->why);
}

slv_status slv_audit_add_all(slv_audit *audit, slv_batch_source source, slv_error *err)
{
    SLV_AUTO(reading_clear) batch_reading reader = {.source = source};
    read_next(&reader);
    while (reader.status == SLV_OK) {
        const slv_batch *batch = &reader.batches[reader.turn % 2];
        if (batch->count == 0) {
            return SLV_OK;
        }
        SLV_TRY(add_blocks(audit, batch->blocks, batch->count, (slv_side_task){read_next, &reader},
                           err));
    }
    return slv_fail(err, reader.status, reader.why.hint, "%s", reader.why.message);
}

slv_status slv_audit_note_omissions(slv_audit *audit, slv_error *err)
{
    slv_audit_result *result = audit->result;
    uint64_t unvalidated = result->transactions.unvalidated;
    if (unvalidated) {
        slv_audit_add_notice(
            result, SLV_NOTICE_NO_VALIDATION_CODES,
            "there is no validation code for %" PRIu64 " transaction%s, as in an "
            "orderer's blocks: hashes and envelopes are checked, but only a peer's "
            "copy says what took effect",
            unvalidated, slv_plural(unvalidated));
    }
    const slv_audit_tables kept = {&audit->transactions.index, &audit->seals.endorsers,
                                   audit->seals.keyring};
    for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
        SLV_TRY(at->finish ? at->finish(at->context, &kept, result, err) : SLV_OK);
    }
    return check_memory(audit, err);
}

slv_status slv_audit_finish(slv_audit *audit, slv_error *err)
{
    slv_audit_result *result = audit->result;
    slv_seals_review(&audit->seals, &audit->transactions.index);
    slv_seals_remark(&audit->seals);
    if (audit->history) {
        SLV_TRY(slv_history_close(audit->history, audit->seals.keyring, err));
        SLV_TRY(
            slv_history_compare(audit->history, audit->trust, audit->seals.keyring, result, err));
    }
    if (result->blocks == 0) {
        result->partial = "it has seen no block";
    }
    return slv_audit_note_omissions(audit, err);
}
