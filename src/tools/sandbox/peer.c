#include "tools/sandbox/peer.h"

#include <inttypes.h>
#include <utlist.h>

#include "base/log.h"
#include "fabric/envelope.h"
#include "tools/sandbox/endorsement.h"
#include "tools/sandbox/ledger.h"
#include "tools/sandbox/rwset.h"

typedef struct validation {
    slv_ledger *ledger;
    const slv_identity *endorser;
    slv_sorted endorsed_ids; /* of slv_view: those in this block that passed the policy */
    slv_arena arena;
} validation;

static bool answers_proposal(const slv_header *header, const slv_transaction *transaction,
                             const slv_effects *effects)
{
    bool answered;
    return slv_view_equal(transaction->action_header, header->signature_header) &&
           slv_transaction_is_answered(header, transaction, effects, &answered, NULL) == SLV_OK &&
           answered;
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

/* Gives a code for each of the envelopes, which an orderer has admitted, as the ledger's next
 * block. The ledger is left as it was. */
static slv_status validate_block(slv_ledger *ledger, const slv_identity *endorser,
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

/* An orderer's usual AbsoluteMaxBytes. It leaves a block room to fit in one gRPC message. */
#define MAX_ENVELOPE_BYTES (99 * SLV_MIB)

void slv_peer_channel_clear(slv_peer_channel *joined)
{
    slv_event_free(joined->batch_timer);
    slv_arena_clear(&joined->batch_memory);
    slv_ledger_close(joined->ledger);
    slv_channel_clear(&joined->channel);
}

slv_status slv_peer_find_channel(const slv_peer *peer, slv_view name, slv_peer_channel **joined,
                                 slv_error *err)
{
    *joined = slv_sorted_find(&peer->joined, name);
    if (!*joined) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "channel '%.*s' not found: the sandbox has only '%s' and those named by "
                        "--channel",
                        SLV_SHOW(name), SLV_CHANNEL_NAME);
    }
    return SLV_OK;
}

/* The orderer's part. */
static slv_status admit(const slv_peer *peer, slv_view bytes, slv_peer_channel **joined,
                        slv_error *err)
{
    if (bytes.len > MAX_ENVELOPE_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the envelope is %zu bytes; the limit is %zu", bytes.len,
                        MAX_ENVELOPE_BYTES);
    }
    slv_envelope envelope;
    SLV_TRY(slv_envelope_check_encoding(bytes, err));
    SLV_TRY(slv_envelope_parse(bytes, &envelope, err));
    SLV_TRY(slv_peer_find_channel(peer, envelope.header.channel, joined, err));
    if (envelope.header.type != SLV_HEADER_TRANSACTION) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the sandbox takes only chaincode transactions");
    }
    return slv_channel_authenticate(&(*joined)->channel, envelope.header.creator_bytes,
                                    envelope.payload, envelope.signature, err);
}

static slv_status commit(slv_peer_channel *joined, const slv_view *envelopes, size_t count,
                         slv_error *err)
{
    uint8_t codes[SLV_BATCH_MAX];
    const slv_identity *identity = joined->channel.peer;
    uint64_t number = slv_ledger_height(joined->ledger);
    SLV_TRY(validate_block(joined->ledger, identity, envelopes, count, codes, err));
    SLV_TRY(slv_ledger_append(joined->ledger, identity, envelopes, SLV_VIEW(codes, count), err));
    for (size_t i = 0; i < count; i++) {
        slv_view tx_id = slv_envelope_tx_id(envelopes[i]);
        slv_log_info("%s, block %" PRIu64 ": %.*s %s", slv_channel_name(&joined->channel), number,
                     SLV_SHOW(tx_id), slv_validation_name(codes[i]));
    }
    for (slv_block_listener *next = joined->peer->listeners; next;) {
        slv_block_listener *listener = next;
        next = next->next;
        listener->on_block(listener->user);
    }
    return SLV_OK;
}

/* Its clients have had their answers, so a failure can only be logged. */
static void cut_block(slv_peer_channel *joined)
{
    slv_error failure;
    evtimer_del(joined->batch_timer);
    if (commit(joined, joined->batch, joined->batch_count, &failure) != SLV_OK) {
        slv_log_error("cannot commit: %s", failure.message);
    }
    slv_arena_clear(&joined->batch_memory);
    joined->batch_count = joined->batch_bytes = 0;
}

static void on_batch_timeout(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    cut_block(user);
}

static slv_status add_to_batch(slv_peer_channel *joined, slv_view envelope, slv_error *err)
{
    if (!joined->batch_timer) {
        joined->batch_timer =
            evtimer_new(slv_loop_base(joined->peer->loop), on_batch_timeout, joined);
    }
    if (!joined->batch_timer) {
        return slv_fail_memory(err);
    }
    if (envelope.len > MAX_ENVELOPE_BYTES - joined->batch_bytes) {
        cut_block(joined);
    }
    SLV_TRY(
        slv_arena_copy(&joined->batch_memory, envelope, &joined->batch[joined->batch_count], err));
    joined->batch_bytes += envelope.len;
    if (++joined->batch_count == 1) {
        slv_timer_start(joined->batch_timer, joined->peer->batch_timeout_ms);
    } else if (joined->batch_count == SLV_BATCH_MAX) {
        cut_block(joined);
    }
    return SLV_OK;
}

slv_status slv_peer_order(slv_peer *peer, slv_view envelope, slv_error *err)
{
    slv_peer_channel *joined = NULL;
    SLV_TRY(admit(peer, envelope, &joined, err));
    return peer->batch_timeout_ms ? add_to_batch(joined, envelope, err)
                                  : commit(joined, &envelope, 1, err);
}
