#include "client/peer/gateway.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/peer/gateway_call.h"
#include "client/peer/link.h"
#include "fabric/deliver.h"
#include "fabric/gateway_messages.h"

struct slv_gateway {
    uint64_t next_block, last_block; /* of the subscription */
    slv_identity *identity;
    char *channel;
    slv_peer_link *link;
    slv_peer_stream *blocks;
};

slv_status slv_gateway_open(const slv_connection *connection, slv_gateway **gateway, slv_error *err)
{
    return slv_gateway_open_on(NULL, connection, gateway, err);
}

slv_status slv_gateway_open_on(slv_loop *loop, const slv_connection *connection,
                               slv_gateway **gateway, slv_error *err)
{
    if (!connection->channel || !*connection->channel) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "no channel is named");
    }
    SLV_AUTO(slv_gateway_freep) slv_gateway *made = calloc(1, sizeof *made);
    if (made) {
        made->channel = strdup(connection->channel);
    }
    if (!made || !made->channel) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_identity_load(connection->msp_id, connection->msp_dir, &made->identity, err));
    SLV_TRY(slv_peer_link_new(loop, connection, SLV_EMPTY, &made->link, err));
    SLV_TRY(slv_peer_stream_new(slv_gateway_grpc(made), &made->blocks, err));
    *gateway = SLV_TAKE(made);
    return SLV_OK;
}

void slv_gateway_free(slv_gateway *gateway)
{
    if (!gateway) {
        return;
    }
    slv_peer_stream_free(gateway->blocks);
    slv_peer_link_free(gateway->link);
    free(gateway->channel);
    slv_identity_free(gateway->identity);
    free(gateway);
}

void slv_gateway_interrupt(slv_gateway *gateway)
{
    slv_loop_stop(gateway->link->loop);
}

const slv_identity *slv_gateway_identity(const slv_gateway *gateway)
{
    return gateway->identity;
}

int64_t slv_gateway_timeout_ms(const slv_gateway *gateway)
{
    return gateway->link->timeout_ms;
}

const char *slv_gateway_channel(const slv_gateway *gateway)
{
    return gateway->channel;
}

slv_grpc_channel *slv_gateway_grpc(const slv_gateway *gateway)
{
    return gateway->link->channel;
}

void slv_outcome_clear(slv_outcome *outcome)
{
    slv_writer_clear(&outcome->result);
    *outcome = (slv_outcome){0};
}

static slv_status new_origin(const slv_gateway *gateway, slv_origin *origin, slv_error *err)
{
    return slv_origin_now(gateway->channel, slv_identity_creator(gateway->identity), origin, err);
}

slv_status slv_gateway_propose(const slv_gateway *gateway, const slv_request *request,
                               slv_writer *proposed, slv_error *err)
{
    slv_origin origin;
    SLV_TRY(new_origin(gateway, &origin, err));
    return slv_request_propose(request, &origin, proposed, err);
}

typedef struct blocking_call {
    slv_gateway_call call;
    bool done;
    slv_error failure;
} blocking_call;

static void on_done(const slv_error *failure, void *user)
{
    blocking_call *wait = user;
    wait->done = true;
    if (failure) {
        wait->failure = *failure;
    }
}

static slv_gateway_call *begin(const slv_gateway *gateway, blocking_call *wait)
{
    slv_loop_poll(gateway->link->loop); /* the peer may have hung up since the loop last ran */
    *wait = (blocking_call){.call = {gateway, on_done, .user = wait}};
    return &wait->call;
}

static slv_status await(blocking_call *wait, slv_error *err)
{
    slv_status status = slv_loop_run_until(wait->call.gateway->link->loop, &wait->done, err);
    slv_gateway_cancel(&wait->call);
    if (wait->failure.status != SLV_OK && err) {
        *err = wait->failure;
    }
    return wait->done ? wait->failure.status : status;
}

slv_status slv_gateway_query(slv_gateway *gateway, const slv_request *request, slv_writer *result,
                             slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    blocking_call wait;
    SLV_TRY(slv_gateway_propose(gateway, request, &proposed, err));
    SLV_TRY(
        slv_gateway_start_evaluate(begin(gateway, &wait), slv_writer_view(&proposed), result, err));
    return await(&wait, err);
}

slv_status slv_gateway_endorse(slv_gateway *gateway, slv_view proposed, slv_writer *submission,
                               slv_outcome *outcome, slv_error *err)
{
    blocking_call wait;
    SLV_TRY(slv_gateway_start_endorse(begin(gateway, &wait), proposed, submission, outcome, err));
    return await(&wait, err);
}

/* Never SLV_E_REJECTED, which would invite the caller to send the same business twice. */
static slv_status fail_unknown(slv_status cause, const slv_outcome *outcome, slv_error *err)
{
    slv_error_prefix(err, "the outcome of transaction %s is unknown", outcome->tx_id);
    if (outcome->stage == SLV_OUTCOME_UNKNOWN) {
        slv_error_hint(
            err, "it may yet commit; before you send it again, run `selvage commit-status %s`",
            outcome->tx_id);
    } else if (cause == SLV_E_TIMEOUT) {
        slv_error_hint(
            err,
            "a peer waits for an id that is in none of its blocks; check the id and the channel");
    }
    slv_status status = cause == SLV_E_REJECTED ? SLV_E_UNAVAILABLE : cause;
    if (err) {
        err->status = status;
    }
    return status;
}

slv_status slv_gateway_submit(slv_gateway *gateway, slv_view submission, slv_outcome *outcome,
                              slv_error *err)
{
    blocking_call wait;
    slv_status status = slv_gateway_start_submit(begin(gateway, &wait), submission, outcome, err);
    if (status == SLV_OK) {
        status = await(&wait, err);
    }
    return status == SLV_OK || wait.call.refused ? status : fail_unknown(status, outcome, err);
}

static slv_status ask_commit_status(slv_gateway *gateway, int64_t wait_ms, slv_outcome *outcome,
                                    slv_error *err)
{
    blocking_call wait;
    SLV_TRY(slv_gateway_start_commit_status(begin(gateway, &wait), wait_ms, outcome, err));
    return await(&wait, err);
}

slv_status slv_gateway_await_ordered(slv_gateway *gateway, const char *tx_id, int64_t wait_ms,
                                     slv_error *err)
{
    slv_outcome outcome = {0};
    (void)snprintf(outcome.tx_id, sizeof outcome.tx_id, "%s", tx_id);
    return ask_commit_status(gateway, wait_ms, &outcome, err);
}

/* CommitStatus answers for the first transaction with an id. A later one in the same block is a
 * duplicate only if the first got as far as the check of its reads. */
static bool may_hide_valid_twin(uint8_t validation_code)
{
    return validation_code != SLV_TX_VALID && validation_code != SLV_TX_MVCC_READ_CONFLICT &&
           validation_code != SLV_TX_PHANTOM_READ_CONFLICT;
}

static slv_status request_blocks(slv_gateway *gateway, const char *path, slv_seek seek,
                                 slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    SLV_TRY(slv_gateway_write_seek(gateway, seek, &request, err));
    SLV_TRY(slv_peer_stream_open(gateway->blocks, path, err));
    slv_peer_stream_send(gateway->blocks, slv_writer_view(&request), true);
    return SLV_OK;
}

static slv_status read_code_from_block(slv_gateway *gateway, slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    const slv_seek seek = {outcome->block, outcome->block};
    SLV_TRY(request_blocks(gateway, SLV_DELIVER_FILTERED_PATH, seek, err));
    slv_status status =
        slv_peer_stream_await(gateway->blocks, gateway->link->timeout_ms, &response, err);
    slv_peer_stream_close(gateway->blocks);
    SLV_TRY(status);
    return slv_gateway_read_applied(slv_writer_view(&response), outcome->block, outcome->tx_id,
                                    &outcome->validation_code, err);
}

static const char *remedy_for(uint8_t validation_code)
{
    switch (validation_code) {
    case SLV_TX_MVCC_READ_CONFLICT:
    case SLV_TX_PHANTOM_READ_CONFLICT:
        return "another transaction changed what this one had read; submit it again";
    case SLV_TX_ENDORSEMENT_POLICY_FAILURE:
        return "have every organisation endorse it that the chaincode's policy asks for";
    case SLV_TX_DUPLICATE_TXID:
        return "an earlier transaction has this id, and may be valid; ask a peer with all blocks";
    default:
        return "it changed nothing; the peer's log has the reason";
    }
}

slv_status slv_gateway_await_commit(slv_gateway *gateway, slv_outcome *outcome, slv_error *err)
{
    slv_status status = ask_commit_status(gateway, slv_gateway_timeout_ms(gateway), outcome, err);
    if (status == SLV_OK && may_hide_valid_twin(outcome->validation_code)) {
        status = read_code_from_block(gateway, outcome, err);
        if (status != SLV_OK) {
            slv_error_prefix(err, "its id is first %s in block %" PRIu64 ", which cannot be read",
                             slv_validation_name(outcome->validation_code), outcome->block);
        }
    }
    if (status != SLV_OK) {
        return fail_unknown(status, outcome, err);
    }
    outcome->stage = SLV_OUTCOME_IN_BLOCK;
    if (outcome->validation_code != SLV_TX_VALID) {
        return slv_fail(err, SLV_E_REJECTED, remedy_for(outcome->validation_code),
                        "transaction %s is invalid in block %" PRIu64 ": %s (%d)", outcome->tx_id,
                        outcome->block, slv_validation_name(outcome->validation_code),
                        outcome->validation_code);
    }
    return SLV_OK;
}

slv_status slv_gateway_transact(slv_gateway *gateway, slv_view proposed, slv_outcome *outcome,
                                slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_TRY(slv_gateway_endorse(gateway, proposed, &submission, outcome, err));
    SLV_TRY(slv_gateway_submit(gateway, slv_writer_view(&submission), outcome, err));
    return slv_gateway_await_commit(gateway, outcome, err);
}

slv_status slv_gateway_invoke(slv_gateway *gateway, const slv_request *request,
                              slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_TRY(slv_gateway_propose(gateway, request, &proposed, err));
    return slv_gateway_transact(gateway, slv_writer_view(&proposed), outcome, err);
}

static slv_status write_unendorsed(const slv_gateway *gateway, const slv_request *request,
                                   slv_writer *submission, slv_outcome *outcome, slv_error *err)
{
    slv_outcome_clear(outcome);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proposed proposed;
    SLV_TRY(slv_gateway_propose(gateway, request, &bytes, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&bytes), &proposed, err));
    (void)snprintf(outcome->tx_id, sizeof outcome->tx_id, "%.*s", SLV_SHOW(proposed.tx_id));

    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_TRY(slv_request_write_unendorsed(&proposed.body.proposal, &payload, err));
    const slv_prepared prepared = {.payload = slv_writer_view(&payload)};
    return slv_gateway_write_submit(gateway->identity, &proposed, &prepared, submission, err);
}

slv_status slv_gateway_write_unendorsed(const slv_gateway *gateway, const slv_request *request,
                                        slv_writer *envelope, slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    slv_view prepared;
    SLV_TRY(write_unendorsed(gateway, request, &submission, outcome, err));
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&submission), "SubmitRequest", err,
                         SLV_PB_BYTES(3, "prepared_transaction", &prepared)));
    slv_write(envelope, prepared);
    return slv_writer_check(envelope, err);
}

slv_status slv_gateway_order_unendorsed(slv_gateway *gateway, const slv_request *request,
                                        slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_TRY(write_unendorsed(gateway, request, &submission, outcome, err));
    SLV_TRY(slv_gateway_submit(gateway, slv_writer_view(&submission), outcome, err));
    slv_status status = ask_commit_status(gateway, slv_gateway_timeout_ms(gateway), outcome, err);
    if (status != SLV_OK) {
        return fail_unknown(status, outcome, err);
    }
    outcome->stage = SLV_OUTCOME_IN_BLOCK;
    return SLV_OK;
}

slv_status slv_gateway_write_seek(const slv_gateway *gateway, slv_seek seek, slv_writer *request,
                                  slv_error *err)
{
    slv_origin origin;
    SLV_TRY(new_origin(gateway, &origin, err));
    return slv_deliver_write_request(gateway->identity, &origin, gateway->link->certificate_hash,
                                     seek, request, err);
}

slv_status slv_gateway_subscribe(slv_gateway *gateway, uint64_t first, uint64_t last,
                                 slv_error *err)
{
    gateway->next_block = first;
    gateway->last_block = last;
    return request_blocks(gateway, SLV_DELIVER_PATH, (slv_seek){first, last}, err);
}

static slv_status read_next(slv_gateway *gateway, slv_status received, const slv_writer *bytes,
                            slv_block *block, slv_error *err)
{
    slv_delivered delivered;
    SLV_TRY_IN(received ? received
                        : slv_deliver_read_block(slv_writer_view(bytes), gateway->next_block,
                                                 &delivered, err),
               err, "cannot fetch block %" PRIu64 " of %s", gateway->next_block, gateway->channel);
    gateway->next_block++;
    *block = delivered.block;
    return SLV_OK;
}

slv_status slv_gateway_await_block(slv_gateway *gateway, slv_writer *bytes, slv_block *block,
                                   slv_error *err)
{
    const int64_t timeout_ms = gateway->link->timeout_ms;
    slv_status received = slv_peer_stream_await(gateway->blocks, timeout_ms, bytes, err);
    if (received == SLV_E_UNAVAILABLE && !slv_peer_stream_is_open(gateway->blocks) &&
        slv_grpc_channel_position(gateway->link->channel).count > 1) {
        SLV_TRY(slv_gateway_subscribe(gateway, gateway->next_block, gateway->last_block, err));
        received = slv_peer_stream_await(gateway->blocks, timeout_ms, bytes, err);
    }
    return read_next(gateway, received, bytes, block, err);
}

slv_status slv_gateway_poll_block(slv_gateway *gateway, int64_t wait_ms, slv_writer *bytes,
                                  slv_block *block, bool *timed_out, slv_error *err)
{
    slv_status received = slv_peer_stream_next(gateway->blocks, wait_ms, bytes, timed_out, err);
    return received == SLV_OK && *timed_out ? SLV_OK
                                            : read_next(gateway, received, bytes, block, err);
}

/* `delivered` borrows from `response`. */
static slv_status deliver(slv_gateway *gateway, uint64_t number, slv_writer *response,
                          slv_delivered *delivered, slv_error *err)
{
    SLV_TRY(slv_gateway_subscribe(gateway, number, number, err));
    slv_status status =
        slv_peer_stream_await(gateway->blocks, gateway->link->timeout_ms, response, err);
    slv_peer_stream_close(gateway->blocks);
    SLV_TRY(status);
    return slv_deliver_read_block(slv_writer_view(response), number, delivered, err);
}

slv_status slv_gateway_height(slv_gateway *gateway, uint64_t *height, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_delivered newest;
    SLV_TRY_IN(deliver(gateway, SLV_DELIVER_NEWEST, &response, &newest, err), err,
               "cannot learn the height of %s", gateway->channel);
    *height = newest.block.number + 1;
    return SLV_OK;
}

slv_status slv_gateway_fetch_block(slv_gateway *gateway, uint64_t number, slv_writer *block,
                                   slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_delivered delivered;
    SLV_TRY_IN(deliver(gateway, number, &response, &delivered, err), err,
               "cannot fetch block %" PRIu64 " of %s", number, gateway->channel);
    slv_write(block, delivered.bytes);
    return slv_writer_check(block, err);
}

slv_status slv_gateway_fetch_genesis(slv_gateway *gateway, slv_genesis *genesis, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_block block;
    SLV_TRY(slv_gateway_fetch_block(gateway, 0, &bytes, err));
    SLV_TRY_IN(slv_block_parse(slv_writer_view(&bytes), &block, err), err, "the peer's block 0");
    return slv_genesis_of(&block, genesis, err);
}

bool slv_gateway_refused_as_old(const slv_error *failure)
{
    return failure && strstr(failure->message, "selvage gate refused (code=old_record");
}
