/* Evaluate, Endorse and ProcessProposal. The codes and the first words of each error are Fabric's,
 * because applications go by them. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "fabric/gateway_messages.h"
#include "fabric/proto.h"
#include "fabric/request.h"
#include "tools/sandbox/endorsement.h"
#include "tools/sandbox/peer.h"
#include "tools/sandbox/services.h"

#define STATUS_OK         200
#define STATUS_REFUSED    400
#define STATUS_ERROR      500
#define MAX_REFUSAL_BYTES 3000 /* twice this fits in the trailers that clients accept */
#define MAX_CALL_BYTES    (3 * SLV_GRPC_MAX_MESSAGE_BYTES)

typedef enum method {
    EVALUATE,
    ENDORSE,
    PROCESS_PROPOSAL,
} method;

typedef struct proposal_call {
    slv_peer *peer;
    slv_grpc_stream *stream; /* NULL once the client has gone */
    method method;
    slv_peer_channel *joined;
    slv_arena arena;
    slv_signed_proposal body;
    slv_invocation invocation;
    slv_execution execution;
} proposal_call;

static void call_free(proposal_call *call)
{
    slv_arena_clear(&call->arena);
    free(call);
}
SLV_DEFINE_AUTO(proposal_call, call_free)

/* A ProposalResponse. Without a prepared envelope it has no endorsement. */
static void respond(const proposal_call *call, const Fabric__Response *response, slv_view prepared)
{
    SLV_AUTO(slv_writer_clear) slv_writer packed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_proto_write(&packed, &response->base);
    slv_pb_write_nested(&reply, 4, &packed);
    slv_envelope envelope;
    slv_transaction transaction;
    slv_view endorsement;
    if (prepared.len && slv_envelope_parse(prepared, &envelope, NULL) == SLV_OK &&
        slv_transaction_parse(&envelope, &transaction, NULL) == SLV_OK &&
        slv_pb_list_next(&transaction.endorsements, &endorsement)) {
        slv_pb_write_bytes(&reply, 5, transaction.response);
        slv_pb_write_bytes(&reply, 6, endorsement);
    }
    slv_reply(call->stream, &reply);
}

/* Its payload is what tells a chaincode's failure from the peer's own. */
static void respond_with_refusal(const proposal_call *call, const Fabric__Response *response)
{
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_proto_write(&reply, &response->base);
    slv_pb_wrap(&reply, 4);
    if (slv_request_write_response(&call->body.proposal, &(slv_writer){0}, &payload, NULL) ==
        SLV_OK) {
        slv_pb_write_nested(&reply, 5, &payload);
    }
    slv_reply(call->stream, &reply);
}

/* Evaluate tells by `code` whose fault it was; Endorse reports every endorser's failure alike. */
static void fail_as_endorser(const proposal_call *call, slv_grpc_code code, const char *context,
                             slv_view cause)
{
    SLV_AUTO(slv_writer_clear) slv_writer said = {0};
    slv_write_text(&said, context);
    cause = slv_view_head(cause, MAX_REFUSAL_BYTES);
    if (slv_is_utf8(cause)) {
        slv_write(&said, cause);
    } else {
        slv_write_escaped(&said, cause);
    }
    if (call->method == PROCESS_PROPOSAL) {
        Fabric__Response response = FABRIC__RESPONSE__INIT;
        response.status = STATUS_ERROR;
        response.message = slv_proto_bytes(slv_writer_view(&said));
        respond(call, &response, SLV_EMPTY);
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    if (call->method == ENDORSE || code == SLV_GRPC_ABORTED) {
        code = SLV_GRPC_ABORTED;
        slv_write_format(&message, "failed to %s transaction, see attached details for more info",
                         call->method == ENDORSE ? "endorse" : "evaluate");
    } else {
        slv_write_text(&message, "evaluate call to endorser returned error: ");
        slv_write(&message, slv_writer_view(&said));
    }
    SLV_AUTO(slv_writer_clear) slv_writer details = {0};
    slv_write_rpc_status(&details, code, slv_writer_view(&message));
    slv_write_error_detail(&details, slv_view_text(call->peer->address.text),
                           slv_view_text(slv_identity_msp_id(call->joined->channel.peer)),
                           slv_writer_view(&said));
    slv_grpc_finish(call->stream, &(slv_grpc_result){code, slv_writer_view(&message),
                                                     .details = slv_writer_view(&details)});
}

static void fail_in_simulation(const proposal_call *call, const slv_error *failure)
{
    fail_as_endorser(call, SLV_GRPC_ABORTED,
                     "error in simulation: ", slv_view_text(failure->message));
}

static void report_outcome(const proposal_call *call, const slv_execution_result *outcome)
{
    if (outcome->response.status < STATUS_OK || outcome->response.status >= STATUS_REFUSED) {
        if (call->method == PROCESS_PROPOSAL) {
            respond_with_refusal(call, &outcome->response);
            return;
        }
        char context[48];
        (void)snprintf(context, sizeof context, "chaincode response %d, ",
                       outcome->response.status);
        fail_as_endorser(call, SLV_GRPC_UNKNOWN, context,
                         slv_proto_view(outcome->response.message));
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer result = {0};
    slv_error failure;
    if (call->method == EVALUATE) {
        slv_proto_write(&result, &outcome->response.base);
    } else if (slv_endorsement_write(call->joined->channel.peer, &call->body.proposal,
                                     &call->execution.simulation.builder, outcome, &result,
                                     &failure) != SLV_OK) {
        fail_in_simulation(call, &failure);
        return;
    }
    if (call->method == PROCESS_PROPOSAL) {
        respond(call, &outcome->response, slv_writer_view(&result));
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_nested(&response, 1, &result);
    slv_reply(call->stream, &response);
}

static void on_done(const slv_execution_result *outcome, const slv_error *failure, void *user)
{
    SLV_AUTO(call_freep) proposal_call *call = user;
    if (call->stream && outcome) {
        report_outcome(call, outcome);
    } else if (call->stream) {
        fail_in_simulation(call, failure);
    }
}

/* The chaincode cannot be stopped, so the call stays until it is done. */
static void on_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    ((proposal_call *)user)->stream = NULL;
}

static slv_status unpack(proposal_call *call, slv_view request, slv_error *err)
{
    slv_view signed_proposal = request;
    if (call->method != PROCESS_PROPOSAL) {
        SLV_TRY(SLV_PB_PARSE(request, "request", err,
                             SLV_PB_BYTES(3, "proposed_transaction", &signed_proposal)));
    }
    SLV_TRY(slv_arena_copy(&call->arena, signed_proposal, &signed_proposal, err));
    SLV_TRY(slv_signed_proposal_parse(signed_proposal, &call->body, err));
    return slv_invocation_parse(call->body.proposal.payload.input, &call->invocation, err);
}

static slv_status validate(const proposal_call *call, slv_error *err)
{
    const slv_header *header = &call->body.proposal.header;
    if (header->type != SLV_HEADER_TRANSACTION || !header->nonce.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the header must be an endorser transaction's, with a nonce");
    }
    SLV_TRY_IN(slv_header_check_tx_id(header, err), err, "incorrectly computed txid");
    SLV_TRY(slv_channel_authenticate(&call->joined->channel, header->creator_bytes,
                                     call->body.proposal_bytes, call->body.signature, err));
    if (slv_ledger_find(call->joined->ledger, header->tx_id, NULL)) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "duplicate transaction found [%.*s]",
                        SLV_SHOW(header->tx_id));
    }
    return SLV_OK;
}

/* Whether the chaincode has taken the call over. If not, the call has been answered. */
static bool run_chaincode(proposal_call *call, slv_view name)
{
    const slv_installed *installed = slv_sorted_find(&call->peer->installed, name);
    if (!installed) {
        slv_reply_error(call->stream, SLV_GRPC_FAILED_PRECONDITION,
                        "no peers available to run chaincode %.*s: the sandbox has only those "
                        "named by --chaincode, and no system chaincodes",
                        SLV_SHOW(name));
        return false;
    }
    slv_snapshot now = {slv_ledger_state(call->joined->ledger), name,
                        slv_ledger_height(call->joined->ledger)};
    call->execution = (slv_execution){
        .proposal = &call->body,
        .input = call->invocation.input,
        .simulation.builder = {.snapshot = now, .arena = &call->arena},
        .done = on_done,
        .user = call,
    };
    slv_error failure;
    if (slv_chaincode_link_execute(installed->chaincode, &call->execution, &failure) != SLV_OK) {
        fail_in_simulation(call, &failure);
        return false;
    }
    return true;
}

/* The one call of a system chaincode that is served, and only with its height: a proxy learns from
 * the endorsement who its peer is. */
static bool asks_for_chain_info(const proposal_call *call)
{
    slv_pb_list args = call->invocation.args;
    slv_view function;
    return call->method == PROCESS_PROPOSAL &&
           slv_view_is(call->body.proposal.header.chaincode, "qscc") &&
           slv_pb_list_next(&args, &function) && slv_view_is(function, "GetChainInfo");
}

static void report_chain_info(const proposal_call *call)
{
    SLV_AUTO(slv_writer_clear) slv_writer info = {0};
    slv_pb_write_number(&info, 1, slv_ledger_height(call->joined->ledger));
    slv_execution_result outcome = {.response = FABRIC__RESPONSE__INIT};
    outcome.response.status = STATUS_OK;
    outcome.response.payload = slv_proto_bytes(slv_writer_view(&info));
    report_outcome(call, &outcome);
}

/* As run_chaincode. */
static bool start(proposal_call *call, slv_view request)
{
    const slv_header *header = &call->body.proposal.header;
    slv_error failure;
    if (unpack(call, request, &failure) != SLV_OK) {
        slv_reply_error(call->stream, SLV_GRPC_INVALID_ARGUMENT,
                        "failed to unpack transaction proposal: %s", failure.message);
    } else if (slv_peer_find_channel(call->peer, header->channel, &call->joined, &failure) !=
               SLV_OK) {
        slv_reply_error(call->stream,
                        call->method == ENDORSE ? SLV_GRPC_FAILED_PRECONDITION
                                                : SLV_GRPC_UNAVAILABLE,
                        "%s", failure.message);
    } else if (validate(call, &failure) != SLV_OK) {
        fail_as_endorser(call, SLV_GRPC_FAILED_PRECONDITION,
                         "error validating proposal: ", slv_view_text(failure.message));
    } else if (asks_for_chain_info(call)) {
        report_chain_info(call);
    } else {
        return run_chaincode(call, header->chaincode);
    }
    return false;
}

static void serve(slv_peer *peer, slv_grpc_stream *stream, slv_view request, method asked)
{
    static const slv_grpc_events events = {.closed = on_closed};
    proposal_call *call = malloc(sizeof *call);
    if (!call) {
        slv_reply_error(stream, SLV_GRPC_RESOURCE_EXHAUSTED, "out of memory");
        return;
    }
    *call = (proposal_call){peer, stream, asked, .arena.limit = MAX_CALL_BYTES};
    if (start(call, request)) {
        slv_grpc_watch(stream, &events, call);
    } else {
        call_free(call);
    }
}

void slv_serve_evaluate(slv_grpc_stream *stream, slv_view request, void *user)
{
    serve(user, stream, request, EVALUATE);
}

void slv_serve_endorse(slv_grpc_stream *stream, slv_view request, void *user)
{
    serve(user, stream, request, ENDORSE);
}

void slv_serve_process_proposal(slv_grpc_stream *stream, slv_view request, void *user)
{
    serve(user, stream, request, PROCESS_PROPOSAL);
}
