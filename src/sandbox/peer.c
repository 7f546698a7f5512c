#include "sandbox/peer.h"

#include <inttypes.h>
#include <utlist.h>

#include "base/log.h"
#include "sandbox/endorsement.h"
#include "sandbox/mvcc.h"

/* An orderer's usual AbsoluteMaxBytes. It leaves a block room to fit in one gRPC message. */
#define MAX_ENVELOPE_BYTES (99 * SLV_MIB)

void slv_peer_listen(slv_peer *peer, slv_block_listener *listener)
{
    DL_APPEND(peer->listeners, listener);
}

void slv_peer_stop_listening(slv_peer *peer, slv_block_listener *listener)
{
    DL_DELETE(peer->listeners, listener);
}

/* The orderer's part. */
static slv_status admit(const slv_peer *peer, slv_view bytes, slv_envelope *envelope,
                        slv_error *err)
{
    if (bytes.len > MAX_ENVELOPE_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the envelope is %zu bytes; the limit is %zu", bytes.len,
                        MAX_ENVELOPE_BYTES);
    }
    SLV_TRY(slv_envelope_check_encoding(bytes, err));
    SLV_TRY(slv_envelope_parse(bytes, envelope, err));
    SLV_TRY(slv_channel_check_name(envelope->header.channel, err));
    if (envelope->header.type != SLV_HEADER_TRANSACTION) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the sandbox takes only chaincode transactions");
    }
    return slv_channel_authenticate(&peer->channel, envelope->header.creator_bytes,
                                    envelope->payload, envelope->signature, err);
}

static bool answers_proposal(const slv_header *header, const slv_transaction *transaction,
                             const slv_effects *effects)
{
    uint8_t hash[SLV_SHA256_BYTES];
    return slv_view_equal(transaction->action_header, header->signature_header) &&
           slv_transaction_hash_proposal(header, transaction, hash, NULL) == SLV_OK &&
           slv_view_equal(effects->proposal_hash, SLV_VIEW_OF(hash));
}

/* The peer's part, in Fabric's order: the first check that fails gives the code. */
static slv_validation_code validate(const slv_peer *peer, const slv_envelope *envelope)
{
    slv_transaction transaction;
    slv_effects effects;
    if (slv_header_check_tx_id(&envelope->header, NULL) != SLV_OK) {
        return SLV_TX_BAD_PROPOSAL_TXID;
    }
    if (slv_transaction_parse(envelope, &transaction, NULL) != SLV_OK ||
        slv_effects_parse(&transaction, &effects, NULL) != SLV_OK ||
        !answers_proposal(&envelope->header, &transaction, &effects)) {
        return SLV_TX_INVALID_ENDORSER_TRANSACTION;
    }
    if (slv_ledger_find(peer->ledger, envelope->header.tx_id)) {
        return SLV_TX_DUPLICATE_TXID;
    }
    if (!slv_endorsement_holds(peer->channel.peer, &transaction)) {
        return SLV_TX_ENDORSEMENT_POLICY_FAILURE;
    }
    return slv_mvcc_check(slv_ledger_state(peer->ledger), effects.namespaces);
}

slv_status slv_peer_commit(slv_peer *peer, slv_view envelope, slv_error *err)
{
    slv_envelope parsed;
    SLV_TRY(admit(peer, envelope, &parsed, err));
    slv_validation_code code = validate(peer, &parsed);
    SLV_TRY(slv_ledger_append(peer->ledger, peer->channel.peer, envelope, code, err));
    slv_log_info("block %" PRIu64 ": %.*s %s", slv_ledger_height(peer->ledger) - 1,
                 SLV_SHOW(parsed.header.tx_id), slv_validation_name(code));

    for (slv_block_listener *next = peer->listeners; next;) {
        slv_block_listener *listener = next;
        next = next->next;
        listener->on_block(listener->user);
    }
    return SLV_OK;
}
