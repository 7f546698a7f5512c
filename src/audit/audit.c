#include "audit/audit.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "audit/chain.h"
#include "audit/history.h"
#include "audit/transactions.h"
#include "base/encoding.h"
#include "base/text.h"

struct slv_audit {
    const slv_trust *trust;
    slv_history *history;
    const slv_audit_observer *observers;
    slv_audit_result *result;
    slv_seals seals;
    slv_transactions transactions;
};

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
    made->transactions = (slv_transactions){.result = result, .seals = &made->seals};
    SLV_TRY(slv_seals_init(&made->seals, basis, result, &made->transactions.index, err));
    *audit = SLV_TAKE(made);
    return SLV_OK;
}

void slv_audit_free(slv_audit *audit)
{
    if (audit) {
        slv_tx_index_clear(&audit->transactions.index);
        slv_seals_clear(&audit->seals);
        free(audit);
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
    } else if (audit->trust &&
               memcmp(result->tip_hash, audit->trust->genesis, SLV_BLOCK_HASH_BYTES) != 0) {
        slv_audit_add_finding(result, SLV_FINDING_WRONG_GENESIS, (slv_audit_place){.block = 0},
                              "its hash is %s, but the trust file pins %s",
                              slv_hex(SLV_VIEW_OF(result->tip_hash)).text,
                              slv_hex(SLV_VIEW_OF(audit->trust->genesis)).text);
    }
}

static void learn_channel(slv_audit *audit, const slv_block *block)
{
    slv_view channel = slv_audit_keep(audit->result, slv_block_channel(block));
    audit->result->channel = channel;
    if (channel.len && audit->trust && !slv_view_is(channel, audit->trust->channel)) {
        slv_audit_add_finding(audit->result, SLV_FINDING_WRONG_CHANNEL,
                              (slv_audit_place){.block = block->number},
                              "these are blocks of channel '%.*s', but the trust file is for '%s'",
                              SLV_SHOW(channel), audit->trust->channel);
    }
}

static void check_envelope(slv_audit_result *result, slv_view envelope, uint64_t block,
                           size_t index)
{
    slv_error why;
    if (slv_envelope_check_encoding(envelope, &why) != SLV_OK) {
        slv_audit_add_finding(result, SLV_FINDING_MALFORMED_ENVELOPE,
                              (slv_audit_place){block, slv_envelope_tx_id(envelope)},
                              "envelope %zu: %s", index, why.message);
    }
}

/* Were such transactions passed over, stripping the codes would hide any of them from the audit. A
 * configuration block holds no seal and no record, so a genesis block may come from an orderer. */
static void note_unvalidated(slv_audit *audit, bool is_config)
{
    audit->result->transactions.unvalidated++;
    if (!is_config && slv_seals_are_checked(&audit->seals) && !audit->result->partial) {
        audit->result->partial = "without validation codes, it cannot tell which seals are due";
    }
}

static slv_status check_transactions(slv_audit *audit, const slv_block *block, bool data_intact,
                                     slv_error *err)
{
    slv_audit_counts *counts = &audit->result->transactions;
    bool is_config = slv_block_is_config(block);
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t i = 0; slv_block_list_next(&rest, &envelope); i++) {
        counts->total++;
        if (!is_config) {
            check_envelope(audit->result, envelope, block->number, i);
        }
        slv_validation_code code = slv_block_code(block, i);
        slv_audited audited = {block->number, i, envelope, code, SLV_CLASS_UNSEALED, SLV_NO_ENTRY};
        if (code == SLV_TX_VALID) {
            counts->valid++;
            SLV_TRY(slv_transactions_check(&audit->transactions, &audited, !data_intact, err));
        } else if (code == SLV_TX_NOT_VALIDATED) {
            note_unvalidated(audit, is_config);
        } else {
            counts->invalid++;
        }
        for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
            SLV_TRY(at->transaction ? at->transaction(at->context, &audited, err) : SLV_OK);
        }
    }
    return SLV_OK;
}

static slv_status check_memory(const slv_audit *audit, slv_error *err)
{
    return audit->result->failed ? slv_fail_memory(err) : SLV_OK;
}

slv_status slv_audit_add_block(slv_audit *audit, const slv_block *block, slv_error *err)
{
    slv_audit_result *result = audit->result;
    if (block->number < result->height) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "block %" PRIu64 " comes after block %" PRIu64, block->number,
                        result->height - 1);
    }
    bool data_intact;
    SLV_TRY(slv_chain_extend(result, block, &data_intact, err));
    if (result->blocks == 1) {
        check_start(audit);
    }
    if (!result->channel.len && data_intact) {
        learn_channel(audit, block);
    }
    SLV_TRY(slv_seals_learn(&audit->seals, block, err));
    SLV_TRY(check_transactions(audit, block, data_intact, err));
    if (audit->history) {
        SLV_TRY(slv_history_add_block(audit->history, block, result, err));
    }
    for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
        SLV_TRY(at->block ? at->block(at->context, block, result, err) : SLV_OK);
    }
    return check_memory(audit, err);
}

slv_status slv_audit_finish(slv_audit *audit, slv_error *err)
{
    slv_audit_result *result = audit->result;
    slv_seals_review(&audit->seals, &audit->transactions.index);
    if (audit->history) {
        SLV_TRY(
            slv_history_finish(audit->history, audit->trust, audit->seals.keyring, result, err));
    }
    uint64_t unvalidated = result->transactions.unvalidated;
    if (unvalidated) {
        slv_audit_add_notice(
            result, SLV_NOTICE_NO_VALIDATION_CODES,
            "there is no validation code for %" PRIu64 " transaction%s, as in an "
            "orderer's blocks: hashes and envelopes are checked, but only a peer's "
            "copy says what took effect",
            unvalidated, slv_plural(unvalidated));
    }
    if (result->blocks == 0) {
        result->partial = "it has seen no block";
    }
    for (const slv_audit_observer *at = audit->observers; at; at = at->next) {
        SLV_TRY(at->finish ? at->finish(at->context, &audit->transactions.index,
                                        audit->seals.keyring, result, err)
                           : SLV_OK);
    }
    return check_memory(audit, err);
}
