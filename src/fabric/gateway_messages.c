#include "fabric/gateway_messages.h"

#include "base/text.h"
#include "fabric/deliver.h"
#include "fabric/proto.h"
#include "fabric/proto/gateway.pb-c.h"
#include "fabric/transaction.h"

#define REFUSAL_STATUS 400 /* and above, in a chaincode's Response */

static slv_status list_endorsers(slv_pb_list endorsers, slv_arena *arena,
                                 Fabric__ProposalRequest *request, slv_error *err)
{
    request->organizations = SLV_ARENA_NEW(arena, ProtobufCBinaryData, endorsers.count);
    if (!request->organizations) {
        return slv_fail_memory(err);
    }
    for (slv_view msp_id; slv_pb_list_next(&endorsers, &msp_id);) {
        request->organizations[request->n_organizations++] = slv_proto_bytes(msp_id);
    }
    return SLV_OK;
}

slv_status slv_gateway_write_proposal(const slv_identity *identity, const slv_proposed *proposed,
                                      slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(identity, proposed->body.proposal_bytes, &signature, err));
    Fabric__SignedProposal body = FABRIC__SIGNED_PROPOSAL__INIT;
    body.proposal_bytes = slv_proto_bytes(proposed->body.proposal_bytes);
    body.signature = slv_proto_bytes(slv_writer_view(&signature));

    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    Fabric__ProposalRequest request = FABRIC__PROPOSAL_REQUEST__INIT;
    request.transaction_id = slv_proto_bytes(proposed->tx_id);
    request.channel_id = slv_proto_bytes(proposed->body.proposal.header.channel);
    request.proposed_transaction = &body;
    SLV_TRY(list_endorsers(proposed->endorsers, &arena, &request, err));
    slv_proto_write(out, &request.base);
    return slv_writer_check(out, err);
}

static slv_status read_response(slv_view response, slv_view *payload, slv_error *err)
{
    uint64_t status = 0;
    slv_view message;
    SLV_TRY(SLV_PB_PARSE(response, "Response", err, SLV_PB_NUMBER(1, "status", &status),
                         SLV_PB_BYTES(2, "message", &message),
                         SLV_PB_BYTES(3, "payload", payload)));
    if (!response.data) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the reply lacks the chaincode's response");
    }
    if (status >= REFUSAL_STATUS) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "chaincode response %d, %.*s",
                        (int)status, SLV_SHOW(message));
    }
    return SLV_OK;
}

slv_status slv_gateway_read_evaluation(slv_view reply, slv_writer *result, slv_error *err)
{
    slv_view response;
    slv_view payload;
    SLV_TRY(SLV_PB_PARSE(reply, "EvaluateResponse", err, SLV_PB_BYTES(1, "result", &response)));
    SLV_TRY(read_response(response, &payload, err));
    slv_write(result, payload);
    return slv_writer_check(result, err);
}

static slv_status check_ours(bool same, const char *part, slv_error *err)
{
    if (!same) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("nothing was submitted; use another peer, and report this one"),
                        "the endorsed transaction does not hold the %s that was proposed", part);
    }
    return SLV_OK;
}

/* A block gets the proposal's payload without its transient data, which leaves the input. */
static bool holds_only_input(slv_view payload, slv_view input)
{
    slv_reader in = slv_reader_of(payload);
    slv_pb_field field;
    return slv_pb_read_field(&in, &field, NULL) == SLV_OK && field.number == 1 &&
           slv_view_equal(field.bytes, input) && slv_reader_done(&in);
}

static slv_status check_same(const slv_proposal *ours, const slv_envelope *envelope,
                             const slv_transaction *transaction, slv_error *err)
{
    const slv_header *sent = &ours->header;
    const slv_header *got = &envelope->header;
    SLV_TRY(check_ours(slv_view_equal(got->channel_header, sent->channel_header), "header", err));
    SLV_TRY(check_ours(slv_view_equal(got->signature_header, sent->signature_header) &&
                           slv_view_equal(transaction->action_header, sent->signature_header),
                       "creator and nonce", err));
    return check_ours(holds_only_input(transaction->proposal_bytes, ours->payload.input), "payload",
                      err);
}

static slv_status read_result(const slv_transaction *transaction, slv_view *result, slv_error *err)
{
    slv_view action;
    slv_view response;
    SLV_TRY(SLV_PB_PARSE(transaction->response, "ProposalResponsePayload", err,
                         SLV_PB_BYTES(2, "extension", &action)));
    SLV_TRY(SLV_PB_PARSE(action, "ChaincodeAction", err, SLV_PB_BYTES(3, "response", &response)));
    return read_response(response, result, err);
}

slv_status slv_gateway_read_prepared(slv_view reply, const slv_proposed *proposed,
                                     slv_prepared *prepared, slv_error *err)
{
    slv_view bytes;
    slv_envelope envelope;
    slv_transaction transaction;
    SLV_TRY(SLV_PB_PARSE(reply, "EndorseResponse", err,
                         SLV_PB_BYTES(1, "prepared_transaction", &bytes)));
    SLV_TRY_IN(slv_envelope_parse(bytes, &envelope, err), err, "the endorsed transaction");
    SLV_TRY_IN(slv_transaction_parse(&envelope, &transaction, err), err,
               "the endorsed transaction");
    SLV_TRY(check_same(&proposed->body.proposal, &envelope, &transaction, err));
    prepared->payload = envelope.payload;
    return read_result(&transaction, &prepared->result, err);
}

slv_status slv_gateway_write_submit(const slv_identity *identity, const slv_proposed *proposed,
                                    const slv_prepared *prepared, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(identity, prepared->payload, &signature, err));
    Fabric__Envelope envelope = FABRIC__ENVELOPE__INIT;
    envelope.payload = slv_proto_bytes(prepared->payload);
    envelope.signature = slv_proto_bytes(slv_writer_view(&signature));

    Fabric__SubmitRequest request = FABRIC__SUBMIT_REQUEST__INIT;
    request.transaction_id = slv_proto_bytes(proposed->tx_id);
    request.channel_id = slv_proto_bytes(proposed->body.proposal.header.channel);
    request.prepared_transaction = &envelope;
    slv_proto_write(out, &request.base);
    return slv_writer_check(out, err);
}

slv_status slv_gateway_write_commit_status(const slv_identity *identity, const char *channel,
                                           const char *tx_id, slv_writer *out, slv_error *err)
{
    Fabric__CommitStatusRequest question = FABRIC__COMMIT_STATUS_REQUEST__INIT;
    question.transaction_id = slv_proto_text(tx_id);
    question.channel_id = slv_proto_text(channel);
    question.identity = slv_proto_bytes(slv_identity_creator(identity));

    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    Fabric__SignedCommitStatusRequest request = FABRIC__SIGNED_COMMIT_STATUS_REQUEST__INIT;
    SLV_TRY(slv_proto_pack(&question.base, &arena, &request.request, err));
    SLV_TRY(slv_identity_sign(identity, slv_proto_view(request.request), &signature, err));
    request.signature = slv_proto_bytes(slv_writer_view(&signature));
    slv_proto_write(out, &request.base);
    return slv_writer_check(out, err);
}

slv_status slv_gateway_read_commit_status(slv_view reply, uint64_t *block, uint8_t *validation_code,
                                          slv_error *err)
{
    uint64_t code = 0;
    SLV_TRY(SLV_PB_PARSE(reply, "CommitStatusResponse", err, SLV_PB_NUMBER(1, "result", &code),
                         SLV_PB_NUMBER(2, "block_number", block)));
    /* Narrowed unchecked, 256 would read as valid. So would an empty reply, though block 0 holds
     * nothing but the channel's configuration. */
    if (code > UINT8_MAX || *block == 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the commit status makes no sense");
    }
    *validation_code = (uint8_t)code;
    return SLV_OK;
}

slv_status slv_gateway_read_applied(slv_view response, uint64_t block, const char *tx_id,
                                    uint8_t *validation_code, slv_error *err)
{
    uint64_t number;
    slv_pb_list transactions;
    SLV_TRY(slv_deliver_read_filtered(response, &number, &transactions, err));
    if (number != block) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the peer sent another block");
    }
    for (slv_view item; slv_pb_list_next(&transactions, &item);) {
        slv_view id;
        uint64_t code;
        SLV_TRY(SLV_PB_PARSE(item, "FilteredTransaction", err, SLV_PB_BYTES(1, "txid", &id),
                             SLV_PB_NUMBER(3, "tx_validation_code", &code)));
        if (code == SLV_TX_VALID && slv_view_is(id, tx_id)) {
            *validation_code = SLV_TX_VALID;
        }
    }
    return SLV_OK;
}

void slv_write_rpc_status(slv_writer *out, unsigned grpc_code, slv_view message)
{
    slv_pb_write_number(out, 1, grpc_code);
    slv_pb_write_bytes(out, 2, message);
}

/* Protobuf's strings are UTF-8, and a client drops all the details for one that is not. */
static void write_string(slv_writer *out, uint32_t number, slv_view text)
{
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    if (slv_is_utf8(text)) {
        slv_pb_write_bytes(out, number, text);
        return;
    }
    slv_write_escaped(&escaped, text);
    slv_pb_write_nested(out, number, &escaped);
}

void slv_write_error_detail(slv_writer *out, slv_view address, slv_view msp_id, slv_view message)
{
    SLV_AUTO(slv_writer_clear) slv_writer detail = {0};
    write_string(&detail, 1, address);
    write_string(&detail, 2, msp_id);
    write_string(&detail, 3, message);
    SLV_AUTO(slv_writer_clear) slv_writer any = {0};
    slv_pb_write_bytes(&any, 1, SLV_LITERAL(SLV_GATEWAY_DETAIL_TYPE));
    slv_pb_write_nested(&any, 2, &detail);
    slv_pb_write_nested(out, 3, &any);
}
