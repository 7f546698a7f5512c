#include "fabric/transaction.h"

#include <inttypes.h>

static slv_status find_action(const slv_envelope *envelope, slv_view *action, slv_error *err)
{
    if (envelope->header.type != SLV_HEADER_TRANSACTION) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the envelope is of type %" PRIu64 ", not a chaincode transaction",
                        envelope->header.type);
    }
    slv_pb_list actions;
    SLV_TRY(SLV_PB_PARSE(envelope->data, "Transaction", err, SLV_PB_LIST(1, "actions", &actions)));
    if (actions.count != 1 || !slv_pb_list_next(&actions, action)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed Transaction: it has %zu actions, and Fabric takes one",
                        actions.count);
    }
    return SLV_OK;
}

slv_status slv_transaction_parse(const slv_envelope *envelope, slv_transaction *transaction,
                                 slv_error *err)
{
    slv_view action;
    slv_view payload;
    slv_view endorsed;
    SLV_TRY(find_action(envelope, &action, err));
    SLV_TRY(SLV_PB_PARSE(action, "TransactionAction", err,
                         SLV_PB_BYTES(1, "header", &transaction->action_header),
                         SLV_PB_BYTES(2, "payload", &payload)));
    SLV_TRY(
        SLV_PB_PARSE(payload, "ChaincodeActionPayload", err,
                     SLV_PB_BYTES(1, "chaincode_proposal_payload", &transaction->proposal_bytes),
                     SLV_PB_BYTES(2, "action", &endorsed)));
    SLV_TRY(SLV_PB_PARSE(endorsed, "ChaincodeEndorsedAction", err,
                         SLV_PB_BYTES(1, "proposal_response_payload", &transaction->response),
                         SLV_PB_LIST(2, "endorsements", &transaction->endorsements)));
    return slv_proposal_payload_parse(transaction->proposal_bytes, &transaction->proposal, err);
}

slv_status slv_effects_parse(const slv_transaction *transaction, slv_effects *effects,
                             slv_error *err)
{
    slv_view action;
    slv_view results;
    slv_view event;
    SLV_TRY(SLV_PB_PARSE(transaction->response, "ProposalResponsePayload", err,
                         SLV_PB_BYTES(1, "proposal_hash", &effects->proposal_hash),
                         SLV_PB_BYTES(2, "extension", &action)));
    SLV_TRY(SLV_PB_PARSE(action, "ChaincodeAction", err, SLV_PB_BYTES(1, "results", &results),
                         SLV_PB_BYTES(2, "events", &event)));
    effects->has_event = event.len > 0;
    SLV_TRY(SLV_PB_PARSE(event, "ChaincodeEvent", err,
                         SLV_PB_BYTES(1, "chaincode_id", &effects->event_chaincode),
                         SLV_PB_BYTES(3, "event_name", &effects->event_name)));
    return slv_rwsets_parse(results, &effects->namespaces, err);
}

bool slv_effects_next_chaincode(slv_effects *effects, slv_view *chaincode)
{
    for (slv_rwset rwset; slv_rwsets_next(&effects->namespaces, &rwset);) {
        if (slv_rwset_changes_state(&rwset)) {
            *chaincode = rwset.name;
            return true;
        }
    }
    bool event_is_left = effects->has_event;
    effects->has_event = false;
    *chaincode = effects->event_chaincode;
    return event_is_left;
}

slv_status slv_transaction_hash_proposal(const slv_header *header,
                                         const slv_transaction *transaction,
                                         uint8_t hash[SLV_SHA256_BYTES], slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    slv_hash_start(&sum, SLV_SHA256);
    slv_hash_add(&sum, header->channel_header);
    slv_hash_add(&sum, header->signature_header);
    slv_hash_add(&sum, transaction->proposal_bytes);
    return slv_hash_finish(&sum, hash, err);
}

slv_status slv_transaction_is_answered(const slv_header *header, const slv_transaction *transaction,
                                       const slv_effects *effects, bool *answered, slv_error *err)
{
    const slv_header proposed = {.channel_header = header->channel_header,
                                 .signature_header = transaction->action_header};
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_transaction_hash_proposal(&proposed, transaction, hash, err));
    *answered = slv_view_equal(SLV_VIEW_OF(hash), effects->proposal_hash);
    return SLV_OK;
}
