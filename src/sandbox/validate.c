#include "sandbox/validate.h"

#include "sandbox/endorsement.h"
#include "sandbox/mvcc.h"

typedef struct validation {
    slv_ledger *ledger;
    const slv_identity *endorser;
    slv_sorted endorsed_ids; /* of slv_view: those in this block that passed the policy */
    slv_arena arena;
} validation;

static bool answers_proposal(const slv_header *header, const slv_transaction *transaction,
                             const slv_effects *effects)
{
    uint8_t hash[SLV_SHA256_BYTES];
    return slv_view_equal(transaction->action_header, header->signature_header) &&
           slv_transaction_hash_proposal(header, transaction, hash, NULL) == SLV_OK &&
           slv_view_equal(effects->proposal_hash, SLV_VIEW_OF(hash));
}

/* In Fabric's order: the first check that fails gives the code. */
static slv_validation_code check_alone(const validation *v, const slv_envelope *envelope,
                                       slv_effects *effects)
{
    slv_transaction transaction;
    if (slv_header_check_tx_id(&envelope->header, NULL) != SLV_OK) {
        return SLV_TX_BAD_PROPOSAL_TXID;
    }
    if (slv_transaction_parse(envelope, &transaction, NULL) != SLV_OK ||
        slv_effects_parse(&transaction, effects, NULL) != SLV_OK ||
        !answers_proposal(&envelope->header, &transaction, effects)) {
        return SLV_TX_INVALID_ENDORSER_TRANSACTION;
    }
    if (slv_ledger_find(v->ledger, envelope->header.tx_id, NULL)) {
        return SLV_TX_DUPLICATE_TXID;
    }
    if (!slv_endorsement_holds(v->endorser, &transaction)) {
        return SLV_TX_ENDORSEMENT_POLICY_FAILURE;
    }
    /* As in Fabric, an id that has failed a check above is free for the rest of its block. */
    return slv_sorted_find(&v->endorsed_ids, envelope->header.tx_id) ? SLV_TX_DUPLICATE_TXID
                                                                     : SLV_TX_VALID;
}

/* The writes of a valid transaction go into the state for the sake of those that follow it. */
static slv_status validate(validation *v, slv_view bytes, bool is_last, uint8_t *code,
                           slv_error *err)
{
    slv_envelope envelope;
    slv_effects effects;
    SLV_TRY(slv_envelope_parse(bytes, &envelope, err));
    *code = (uint8_t)check_alone(v, &envelope, &effects);
    if (*code != SLV_TX_VALID) {
        return SLV_OK;
    }
    if (!slv_sorted_obtain(&v->endorsed_ids, envelope.header.tx_id, sizeof(slv_view), &v->arena)) {
        return slv_fail_memory(err);
    }
    slv_state *state = slv_ledger_state(v->ledger);
    *code = (uint8_t)slv_mvcc_check(state, effects.namespaces);
    if (*code != SLV_TX_VALID || is_last) {
        return SLV_OK;
    }
    return slv_mvcc_apply(state, effects.namespaces, slv_ledger_height(v->ledger), err);
}

slv_status slv_validate_block(slv_ledger *ledger, const slv_identity *endorser,
                              const slv_view *envelopes, size_t count, uint8_t *codes,
                              slv_error *err)
{
    validation v = {.ledger = ledger, .endorser = endorser};
    slv_status status = SLV_OK;
    for (size_t i = 0; i < count && status == SLV_OK; i++) {
        status = validate(&v, envelopes[i], i + 1 == count, &codes[i], err);
    }
    if (count > 1) {
        slv_state_undo(slv_ledger_state(ledger), slv_ledger_height(ledger));
    }
    slv_arena_clear(&v.arena);
    return status;
}
