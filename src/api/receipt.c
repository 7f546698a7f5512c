/* The public calls of <selvage/receipt.h>. */
#include <selvage/receipt.h>

#include <stdlib.h>

#include "api/input.h"
#include "evidence/rules/receipt_content.h"

struct slv_proof {
    slv_arena arena; /* holds the bytes that the rest borrows from */
    slv_receipt receipt;
    slv_proven proven;
    slv_receipt_content content;
    slv_proof_endorser *endorsers;
    slv_view *arguments;
    size_t argument_count;
};

SLV_DEFINE_AUTO(slv_proof, slv_proof_free)

static slv_view successor_id(const slv_proven_seal *seal)
{
    return seal->successor ? slv_key_id(seal->successor->key) : SLV_EMPTY;
}

static slv_proof_endorser public_endorser(const slv_receipt_endorser *endorser)
{
    slv_proof_endorser shown = {.msp_id = endorser->msp_id, .cert_subject = endorser->subject};
    const slv_proven_seal *seal = endorser->seal;
    if (seal) {
        shown.is_sealed = true;
        shown.by_rollup = slv_proven_seal_mode(seal) == SLV_SEAL_ROLLUP;
        shown.algorithm = slv_key_algorithm(seal->credential->key);
        shown.key_id = slv_key_id(seal->credential->key);
        shown.successor_key_id = successor_id(seal);
    }
    return shown;
}

static slv_status read_content(slv_proof *proof, slv_error *err)
{
    const slv_receipt_content *content = &proof->content;
    SLV_TRY(slv_receipt_content_read(&proof->proven, &proof->content, err));
    proof->arguments = SLV_ARENA_NEW(&proof->arena, slv_view, content->args.count);
    proof->endorsers = SLV_ARENA_NEW(&proof->arena, slv_proof_endorser, content->endorser_count);
    if (!proof->arguments || !proof->endorsers) {
        return slv_fail_memory(err);
    }
    slv_pb_list rest = content->args;
    for (slv_view argument; slv_pb_list_next(&rest, &argument);) {
        proof->arguments[proof->argument_count++] = argument;
    }
    for (size_t i = 0; i < content->endorser_count; i++) {
        proof->endorsers[i] = public_endorser(&content->endorsers[i]);
    }
    return SLV_OK;
}

slv_status slv_receipt_check(const slv_trust *trust, slv_view receipt, const slv_view *witness_ids,
                             size_t witness_count, const slv_view *checkpoints,
                             size_t checkpoint_count, slv_proof **proof, slv_error *err)
{
    if (!trust) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "a receipt needs a trust file");
    }
    for (size_t i = 0; i < witness_count; i++) {
        if (witness_ids[i].len != SLV_KEY_ID_BYTES) {
            return slv_fail(err, SLV_E_USAGE,
                            SLV_HINT("give the id's bytes, and not its hex digits"),
                            "witness id %zu is %zu bytes, and a key id is %d", i + 1,
                            witness_ids[i].len, SLV_KEY_ID_BYTES);
        }
    }
    SLV_TRY(slv_input_check_size(receipt, "the receipt", SLV_RECEIPT_MAX_BYTES, err));
    SLV_AUTO(slv_proof_freep) slv_proof *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    slv_view copy;
    SLV_TRY(slv_arena_copy(&made->arena, receipt, &copy, err));
    SLV_TRY_IN(slv_receipt_parse(copy, &made->receipt, err), err, "the receipt");

    SLV_AUTO(slv_arena_clear) slv_arena scratch = {0};
    slv_given_checkpoint *others;
    SLV_TRY(slv_input_read_checkpoints(checkpoints, checkpoint_count, &scratch, &others, err));
    const slv_receipt_terms terms = {
        .name = "the receipt",
        .trust = trust,
        .witness_ids = witness_ids,
        .witness_count = witness_count,
        .witnesses_name = "the list of witnesses",
        .checkpoints = others,
        .checkpoint_count = checkpoint_count,
    };
    SLV_TRY(slv_receipt_accept(&made->receipt, &terms, &made->proven, err));
    SLV_TRY(read_content(made, err));
    *proof = SLV_TAKE(made);
    return SLV_OK;
}

void slv_proof_free(slv_proof *proof)
{
    if (proof) {
        slv_receipt_content_clear(&proof->content);
        slv_proven_clear(&proof->proven);
        slv_arena_clear(&proof->arena);
        free(proof);
    }
}

slv_view slv_proof_bytes(const slv_proof *proof, slv_proof_bytes_field field)
{
    const slv_proven *proven = &proof->proven;
    const slv_header *header = &proven->envelope.header;
    const slv_results *results = &proof->content.results;
    const slv_statement *statement = &proof->receipt.signed_statement.statement;
    switch (field) {
    case SLV_PROOF_TX_ID:
        return header->tx_id;
    case SLV_PROOF_CHANNEL:
        return header->channel;
    case SLV_PROOF_CHAINCODE:
        return header->chaincode;
    case SLV_PROOF_MSP_ID:
        return header->creator.msp_id;
    case SLV_PROOF_CERT_SUBJECT:
        return proof->content.subject;
    case SLV_PROOF_KEY_ID:
        return proven->verdict.seal.key_id;
    case SLV_PROOF_SUCCESSOR_KEY_ID:
        return successor_id(&proven->seals[0]);
    case SLV_PROOF_WITNESS_MSP_ID:
        return statement->origin.msp_id;
    case SLV_PROOF_WITNESS_KEY_ID:
        return statement->origin.signer_id;
    case SLV_PROOF_EVENT_CHAINCODE:
        return results->event_chaincode;
    case SLV_PROOF_EVENT_NAME:
        return results->event_name;
    case SLV_PROOF_EVENT_PAYLOAD:
        return results->event_payload;
    case SLV_PROOF_RESPONSE_MESSAGE:
        return results->message;
    case SLV_PROOF_RESPONSE_PAYLOAD:
        return results->payload;
    }
    return SLV_EMPTY;
}

int64_t slv_proof_number(const slv_proof *proof, slv_proof_number_field field)
{
    static const slv_proof_level levels[] = {
        [SLV_SEAL_REQUESTS] = SLV_PROOF_OF_REQUEST,
        [SLV_SEAL_TRANSACTIONS] = SLV_PROOF_OF_TRANSACTION,
        [SLV_SEAL_EVERYTHING] = SLV_PROOF_OF_EVERYTHING,
    };
    const slv_proven *proven = &proof->proven;
    const slv_statement *statement = &proof->receipt.signed_statement.statement;
    switch (field) {
    case SLV_PROOF_BLOCK:
        return (int64_t)proof->receipt.block;
    case SLV_PROOF_TIME_S:
        return proven->envelope.header.time_s;
    case SLV_PROOF_ALGORITHM:
        return slv_key_algorithm(proven->verdict.key);
    case SLV_PROOF_ARGUMENT_COUNT:
        return (int64_t)proof->argument_count;
    case SLV_PROOF_CHECKPOINT_HEIGHT:
        return (int64_t)statement->height;
    case SLV_PROOF_CHECKPOINT_TIME_S:
        return statement->time_s;
    case SLV_PROOF_BY_ROLLUP:
        return slv_proven_seal_mode(&proven->seals[0]) == SLV_SEAL_ROLLUP;
    case SLV_PROOF_HAS_TRANSIENT_DATA:
        return proof->content.has_transient_data;
    case SLV_PROOF_EXPIRED_BEFORE_CHECKPOINT:
        return slv_receipt_expired_before_checkpoint(&proof->receipt, proven);
    case SLV_PROOF_ROOT_RANGES_COMPARED:
        return statement->scopes.len > 0;
    case SLV_PROOF_LEVEL:
        return levels[proven->level];
    case SLV_PROOF_RESPONSE_STATUS:
        return proof->content.results.status;
    }
    return 0;
}

slv_view slv_proof_argument(const slv_proof *proof, size_t index)
{
    return index < proof->argument_count ? proof->arguments[index] : SLV_EMPTY;
}

const slv_state_write *slv_proof_write_at(const slv_proof *proof, size_t index)
{
    return slv_results_write_at(&proof->content.results, index);
}

const slv_proof_endorser *slv_proof_endorser_at(const slv_proof *proof, size_t index)
{
    return index < proof->content.endorser_count ? &proof->endorsers[index] : NULL;
}

slv_status slv_proof_check_private(const slv_proof *proof, const slv_private_value *claim,
                                   slv_error *err)
{
    return slv_receipt_content_check_private(&proof->content, claim, err);
}
