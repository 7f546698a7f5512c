#include "tools/sandbox/chaincode.h"

#include <stdlib.h>
#include <utlist.h>

#include "fabric/proto.h"

#define MAX_EXECUTIONS 2500 /* a peer's own limit on concurrent proposals */

#define TYPE(name) FABRIC__CHAINCODE_MESSAGE__TYPE__##name

struct slv_chaincode_link {
    slv_address_string address;
    int64_t timeout_ms;
    slv_grpc_channel *channel;
    slv_grpc_stream *stream; /* NULL until it is dialled */
    bool registered;         /* until then, executions wait */
    slv_execution *executions;
    size_t execution_count;
};

static slv_execution *find_execution(const slv_chaincode_link *chaincode, slv_view tx_id)
{
    slv_execution *execution = chaincode->executions;
    while (execution && !slv_view_equal(execution->proposal->proposal.header.tx_id, tx_id)) {
        execution = execution->next;
    }
    return execution;
}

static void end_execution(slv_chaincode_link *chaincode, slv_execution *execution,
                          const slv_execution_result *outcome, const slv_error *failure)
{
    DL_DELETE(chaincode->executions, execution);
    chaincode->execution_count--;
    slv_event_free(execution->timer);
    execution->done(outcome, failure, execution->user);
}

static void break_off(slv_chaincode_link *chaincode, slv_view why)
{
    slv_error failure;
    slv_error_set(&failure, SLV_E_UNAVAILABLE, SLV_NO_HINT, "%s: %s: %.*s",
                  chaincode->registered
                      ? "chaincode stream terminated"
                      : "could not launch chaincode, whose service must be running",
                  chaincode->address.text, SLV_SHOW(why));
    slv_grpc_cancel(SLV_TAKE(chaincode->stream));
    chaincode->registered = false;
    while (chaincode->executions) {
        end_execution(chaincode, chaincode->executions, NULL, &failure);
    }
}

static void on_timeout(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    slv_execution *execution = user;
    if (!execution->chaincode->registered) {
        break_off(execution->chaincode, SLV_LITERAL("it did not register in time"));
        return;
    }
    slv_error failure;
    slv_error_set(&failure, SLV_E_TIMEOUT, SLV_NO_HINT,
                  "timeout expired while executing transaction");
    end_execution(execution->chaincode, execution, NULL, &failure);
}

/* A message that memory does not allow is dropped, and its transaction runs into the timeout. */
static void send_message(const slv_chaincode_link *chaincode,
                         const Fabric__ChaincodeMessage *message)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proto_write(&bytes, &message->base);
    if (!bytes.failed) {
        slv_grpc_send(chaincode->stream, slv_writer_view(&bytes));
    }
}

static void send_transaction(const slv_chaincode_link *chaincode, const slv_execution *execution)
{
    Fabric__SignedProposal proposal = FABRIC__SIGNED_PROPOSAL__INIT;
    proposal.proposal_bytes = slv_proto_bytes(execution->proposal->proposal_bytes);
    proposal.signature = slv_proto_bytes(execution->proposal->signature);
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = TYPE(TRANSACTION);
    message.payload = slv_proto_bytes(execution->input);
    message.tx_id = slv_proto_bytes(execution->proposal->proposal.header.tx_id);
    message.channel_id = slv_proto_bytes(execution->proposal->proposal.header.channel);
    message.proposal = &proposal;
    send_message(chaincode, &message);
}

/* Any id will do: there are no packages here. READY offers none of the optional features. */
static void accept_registration(slv_chaincode_link *chaincode)
{
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = TYPE(REGISTERED);
    send_message(chaincode, &message);
    message.type = TYPE(READY);
    send_message(chaincode, &message);
    chaincode->registered = true;
    for (const slv_execution *waiting = chaincode->executions; waiting; waiting = waiting->next) {
        send_transaction(chaincode, waiting);
    }
}

static void answer(const slv_chaincode_link *chaincode, slv_execution *execution,
                   const Fabric__ChaincodeMessage *request)
{
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_error failure = {.message = "no ledger context: the transaction is not running"};
    bool answered =
        execution &&
        slv_simulation_answer(&execution->simulation, request->type,
                              slv_proto_view(request->payload), &payload, &failure) == SLV_OK &&
        slv_writer_check(&payload, &failure) == SLV_OK;
    Fabric__ChaincodeMessage reply = FABRIC__CHAINCODE_MESSAGE__INIT;
    reply.type = answered ? TYPE(RESPONSE) : TYPE(ERROR);
    reply.payload =
        slv_proto_bytes(answered ? slv_writer_view(&payload) : slv_view_text(failure.message));
    reply.tx_id = request->tx_id;
    reply.channel_id = request->channel_id;
    send_message(chaincode, &reply);
}

static slv_status read_outcome(const Fabric__ChaincodeMessage *message, slv_arena *arena,
                               slv_execution_result *outcome, slv_error *err)
{
    slv_view payload = slv_proto_view(message->payload);
    if (message->type == TYPE(ERROR)) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "transaction returned with failure: %.*s",
                        SLV_SHOW(payload));
    }
    Fabric__Response *response = NULL;
    SLV_TRY(SLV_PROTO_UNPACK(fabric__response, payload, arena, &response, err));
    *outcome = (slv_execution_result){*response, message->chaincode_event};
    return SLV_OK;
}

static void dispatch(slv_chaincode_link *chaincode, const Fabric__ChaincodeMessage *message,
                     slv_arena *arena)
{
    slv_execution *execution = find_execution(chaincode, slv_proto_view(message->tx_id));
    if (message->type != TYPE(COMPLETED) && message->type != TYPE(ERROR)) {
        answer(chaincode, execution, message);
    } else if (execution) { /* or it has timed out */
        slv_execution_result outcome;
        slv_error failure;
        bool read = read_outcome(message, arena, &outcome, &failure) == SLV_OK;
        end_execution(chaincode, execution, read ? &outcome : NULL, read ? NULL : &failure);
    }
}

static void on_message(slv_grpc_stream *stream, slv_view bytes, void *user)
{
    (void)stream;
    slv_chaincode_link *chaincode = user;
    SLV_AUTO(slv_arena_clear) slv_arena arena = {.limit = 3 * SLV_GRPC_MAX_MESSAGE_BYTES};
    Fabric__ChaincodeMessage *message = NULL;
    slv_error failure;
    if (SLV_PROTO_UNPACK(fabric__chaincode_message, bytes, &arena, &message, &failure) != SLV_OK) {
        break_off(chaincode, slv_view_text(failure.message));
    } else if (chaincode->registered == (message->type == TYPE(REGISTER))) {
        break_off(chaincode, SLV_LITERAL("REGISTER must come first, and once"));
    } else if (!chaincode->registered) {
        accept_registration(chaincode);
    } else if (message->type != TYPE(KEEPALIVE)) {
        dispatch(chaincode, message, &arena);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    slv_chaincode_link *chaincode = user;
    chaincode->stream = NULL;
    break_off(chaincode, result->message.len ? result->message : SLV_LITERAL("it hung up"));
}

slv_status slv_chaincode_link_execute(slv_chaincode_link *chaincode, slv_execution *execution,
                                      slv_error *err)
{
    if (chaincode->execution_count == MAX_EXECUTIONS) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the chaincode is already running %d transactions", MAX_EXECUTIONS);
    }
    if (find_execution(chaincode, execution->proposal->proposal.header.tx_id)) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "a transaction with this id is running");
    }
    if (!chaincode->stream) {
        static const slv_grpc_events events = {.message = on_message, .closed = on_closed};
        SLV_TRY(
            slv_grpc_call(chaincode->channel, SLV_CHAINCODE_CONNECT, 0, &chaincode->stream, err));
        slv_grpc_watch(chaincode->stream, &events, chaincode);
    }
    slv_loop *loop = slv_grpc_channel_loop(chaincode->channel);
    execution->timer = evtimer_new(slv_loop_base(loop), on_timeout, execution);
    if (!execution->timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(execution->timer, chaincode->timeout_ms);
    execution->chaincode = chaincode;
    DL_APPEND(chaincode->executions, execution);
    chaincode->execution_count++;
    if (chaincode->registered) {
        send_transaction(chaincode, execution);
    }
    return SLV_OK;
}

slv_status slv_chaincode_link_new(slv_loop *loop, const slv_address *address, int64_t timeout_ms,
                                  slv_chaincode_link **chaincode, slv_error *err)
{
    SLV_AUTO(slv_grpc_channel_freep) slv_grpc_channel *channel = NULL;
    SLV_TRY(
        slv_grpc_channel_new(loop, &(slv_grpc_channel_config){.address = *address}, &channel, err));
    *chaincode = malloc(sizeof **chaincode);
    if (!*chaincode) {
        return slv_fail_memory(err);
    }
    **chaincode = (slv_chaincode_link){.address = slv_address_text(address),
                                       .timeout_ms = timeout_ms,
                                       .channel = SLV_TAKE(channel)};
    return SLV_OK;
}

void slv_chaincode_link_free(slv_chaincode_link *chaincode)
{
    if (chaincode) {
        break_off(chaincode, SLV_LITERAL("the sandbox is stopping"));
        slv_grpc_channel_free(chaincode->channel);
        free(chaincode);
    }
}
