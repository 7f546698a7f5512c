/* A peer with an empty ledger that costs next to nothing, so that what a guard adds stands out. */
#include <stdio.h>

#include "base/clock.h"
#include "bench/guard/driver.h"
#include "fabric/proto.h"
#include "net/grpc/client.h"
#include "services/guard/message.h"

#define STREAM_TIMEOUT_MS 120000
#define STATUS_OK         200

typedef struct peer {
    slv_grpc_channel *channel;
    slv_grpc_stream *stream;
    size_t awaited; /* transactions, or at first the registration */
    bool done;
    slv_status status;
    slv_error why;
} peer;

static void peer_clear(peer *p)
{
    slv_grpc_cancel(p->stream);
    slv_grpc_channel_free(p->channel);
}

static void reply(peer *p, Fabric__ChaincodeMessage__Type type, const slv_cc_message *request)
{
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = type;
    message.tx_id = slv_proto_bytes(request->tx_id);
    message.channel_id = slv_proto_bytes(request->channel);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proto_write(&bytes, &message.base);
    slv_grpc_send(p->stream, slv_writer_view(&bytes));
}

static slv_status check_response(slv_view response, slv_error *err)
{
    uint64_t status;
    slv_view text;
    slv_view payload;
    SLV_TRY(SLV_PB_PARSE(response, "Response", err, SLV_PB_NUMBER(1, "status", &status),
                         SLV_PB_BYTES(2, "message", &text), SLV_PB_BYTES(3, "payload", &payload)));
    if (status != STATUS_OK) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%.*s", SLV_SHOW(text));
    }
    return SLV_OK;
}

static slv_status handle(peer *p, slv_view bytes, slv_error *err)
{
    slv_cc_message message;
    SLV_TRY(slv_cc_message_parse(bytes, &message, err));
    if (message.type == SLV_CC(REGISTER)) {
        reply(p, SLV_CC(REGISTERED), &message);
        reply(p, SLV_CC(READY), &message);
        p->awaited--;
    } else if (message.type == SLV_CC(COMPLETED)) {
        SLV_TRY(check_response(message.payload, err));
        p->awaited--;
    } else {
        reply(p, SLV_CC(RESPONSE), &message);
    }
    return SLV_OK;
}

static void on_message(slv_grpc_stream *stream, slv_view bytes, void *user)
{
    (void)stream;
    peer *p = user;
    if (p->status == SLV_OK) {
        p->status = handle(p, bytes, &p->why);
        p->done = !p->awaited || p->status != SLV_OK;
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    peer *p = user;
    p->stream = NULL;
    p->status = slv_fail(&p->why, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the stream ended: %.*s",
                         SLV_SHOW(result->message));
    p->done = true;
}

static slv_status await(peer *p, size_t count, slv_error *err)
{
    p->awaited = count;
    p->done = p->status != SLV_OK;
    SLV_TRY(slv_loop_run_until(slv_grpc_channel_loop(p->channel), &p->done, err));
    return p->status == SLV_OK ? SLV_OK
                               : slv_fail(err, p->status, SLV_NO_HINT, "%s", p->why.message);
}

static slv_status dial(slv_loop *loop, const char *address, peer *p, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_message, .closed = on_closed};
    slv_grpc_channel_config config = {0};
    SLV_TRY(slv_address_parse(address, &config.address, err));
    SLV_TRY(slv_grpc_channel_new(loop, &config, &p->channel, err));
    SLV_TRY(slv_grpc_call(p->channel, SLV_CHAINCODE_CONNECT, STREAM_TIMEOUT_MS, &p->stream, err));
    slv_grpc_watch(p->stream, &events, p);
    return await(p, 1, err);
}

static slv_status write_transaction(const bench_client *client, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_proposed proposed;
    Fabric__ChaincodeInvocationSpec *invocation = NULL;
    SLV_TRY(bench_client_propose(client, &sealed, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&sealed), &proposed, err));
    SLV_TRY(SLV_PROTO_UNPACK(fabric__chaincode_invocation_spec,
                             proposed.body.proposal.payload.input, &arena, &invocation, err));
    Fabric__SignedProposal proposal = FABRIC__SIGNED_PROPOSAL__INIT;
    proposal.proposal_bytes = slv_proto_bytes(proposed.body.proposal_bytes);
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = SLV_CC(TRANSACTION);
    message.tx_id = slv_proto_bytes(proposed.tx_id);
    message.channel_id = slv_proto_bytes(proposed.body.proposal.header.channel);
    message.proposal = &proposal;
    SLV_TRY(
        slv_proto_pack(&invocation->chaincode_spec->input->base, &arena, &message.payload, err));
    slv_proto_write(out, &message.base);
    return slv_writer_check(out, err);
}

static slv_status time_transaction(const bench_client *client, peer *p, int64_t *duration_ns,
                                   slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(write_transaction(client, &message, err));
    if (p->status != SLV_OK) {
        return await(p, 0, err); /* it ended during the other's turn */
    }
    int64_t start_ns = slv_clock_steady_ns();
    slv_grpc_send(p->stream, slv_writer_view(&message));
    SLV_TRY(await(p, 1, err));
    *duration_ns = slv_clock_steady_ns() - start_ns;
    return SLV_OK;
}

slv_status bench_compare(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_AUTO(peer_clear) peer first = {0};
    SLV_AUTO(peer_clear) peer second = {0};
    SLV_TRY(slv_loop_new(&loop, err));
    SLV_TRY(dial(loop, args[0], &first, err));
    SLV_TRY(dial(loop, args[1], &second, err));
    (void)printf("{\"pairs_ns\": [");
    for (size_t i = 0; i < count; i++) {
        int64_t ns[2] = {0};
        SLV_TRY(time_transaction(client, &first, &ns[0], err));
        SLV_TRY(time_transaction(client, &second, &ns[1], err));
        (void)printf("%s[%lld, %lld]", i ? ", " : "", (long long)ns[0], (long long)ns[1]);
    }
    (void)puts("]}");
    return SLV_OK;
}

/* Every reply queues behind the last transaction, so none can end before all have begun. */
slv_status bench_flood(const bench_client *client, size_t count, char **args, slv_error *err)
{
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_AUTO(peer_clear) peer p = {0};
    SLV_TRY(slv_loop_new(&loop, err));
    SLV_TRY(dial(loop, args[0], &p, err));
    for (size_t i = 0; i < count; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer message = {0};
        SLV_TRY(write_transaction(client, &message, err));
        slv_grpc_send(p.stream, slv_writer_view(&message));
    }
    SLV_TRY(await(&p, count, err));
    (void)puts("{}");
    return SLV_OK;
}
