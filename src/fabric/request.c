#include "fabric/request.h"

#include "fabric/proposal_response.h"
#include "fabric/proto/gateway.pb-c.h"

#define STATUS_OK 200 /* of a chaincode's Response */

slv_status slv_request_check_size(size_t bytes, slv_error *err)
{
    if (bytes > SLV_REQUEST_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("keep large data elsewhere, and send its hash"),
                        "the arguments and transient values pass the limit of %zu MiB",
                        SLV_REQUEST_MAX_BYTES >> 20);
    }
    return SLV_OK;
}

static slv_status check_transient(const slv_request *request, size_t *total, slv_error *err)
{
    for (size_t i = 0; i < request->transient_count; i++) {
        const slv_request_transient *entry = &request->transient[i];
        *total += entry->key.len + entry->value.len;
        /* Fabric would keep the last value and drop the others without a word. */
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (slv_view_equal(request->transient[earlier].key, entry->key)) {
                return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                                "the transient key '%.*s' is given twice", SLV_SHOW(entry->key));
            }
        }
    }
    return SLV_OK;
}

static slv_status check_request(const slv_request *request, slv_error *err)
{
    if (!*request->chaincode) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the chaincode's name is empty");
    }
    if (request->transient_count > SLV_REQUEST_TRANSIENT_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "%zu transient values; the limit is %d",
                        request->transient_count, SLV_REQUEST_TRANSIENT_MAX);
    }
    size_t total = 0;
    SLV_TRY(check_transient(request, &total, err));
    for (size_t i = 0; i < request->arg_count; i++) {
        total += request->args[i].len;
    }
    return slv_request_check_size(total, err);
}

static slv_status pack_header(const slv_request *request, const slv_origin *origin,
                              const char *tx_id, slv_arena *arena, ProtobufCBinaryData *packed,
                              slv_error *err)
{
    Fabric__ChaincodeId chaincode = FABRIC__CHAINCODE_ID__INIT;
    chaincode.name = slv_proto_text(request->chaincode);
    Fabric__ChaincodeHeaderExtension extension = FABRIC__CHAINCODE_HEADER_EXTENSION__INIT;
    extension.chaincode_id = &chaincode;

    Fabric__ChannelHeader purpose = FABRIC__CHANNEL_HEADER__INIT;
    purpose.type = FABRIC__HEADER_TYPE__ENDORSER_TRANSACTION;
    purpose.tx_id = slv_proto_text(tx_id);
    SLV_TRY(slv_proto_pack(&extension.base, arena, &purpose.extension, err));
    return slv_origin_pack_header(origin, purpose, arena, packed, err);
}

static slv_status pack_input(const slv_request *request, slv_arena *arena,
                             ProtobufCBinaryData *packed, slv_error *err)
{
    Fabric__ChaincodeInput input = FABRIC__CHAINCODE_INPUT__INIT;
    input.n_args = 1 + request->arg_count;
    input.args = SLV_ARENA_NEW(arena, ProtobufCBinaryData, input.n_args);
    if (!input.args) {
        return slv_fail_memory(err);
    }
    input.args[0] = slv_proto_text(request->function);
    for (size_t i = 0; i < request->arg_count; i++) {
        input.args[1 + i] = slv_proto_bytes(request->args[i]);
    }
    Fabric__ChaincodeId chaincode = FABRIC__CHAINCODE_ID__INIT;
    chaincode.name = slv_proto_text(request->chaincode);
    Fabric__ChaincodeSpec spec = FABRIC__CHAINCODE_SPEC__INIT;
    spec.chaincode_id = &chaincode;
    spec.input = &input;
    Fabric__ChaincodeInvocationSpec invocation = FABRIC__CHAINCODE_INVOCATION_SPEC__INIT;
    invocation.chaincode_spec = &spec;
    return slv_proto_pack(&invocation.base, arena, packed, err);
}

static slv_status pack_payload(const slv_request *request, slv_arena *arena,
                               ProtobufCBinaryData *packed, slv_error *err)
{
    Fabric__ChaincodeProposalPayload payload = FABRIC__CHAINCODE_PROPOSAL_PAYLOAD__INIT;
    payload.n_transient_map = request->transient_count;
    payload.transient_map = SLV_ARENA_NEW(arena, Fabric__MapEntry *, request->transient_count);
    Fabric__MapEntry *entries = SLV_ARENA_NEW(arena, Fabric__MapEntry, request->transient_count);
    if (!payload.transient_map || !entries) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < request->transient_count; i++) {
        fabric__map_entry__init(&entries[i]);
        entries[i].key = slv_proto_bytes(request->transient[i].key);
        entries[i].value = slv_proto_bytes(request->transient[i].value);
        payload.transient_map[i] = &entries[i];
    }
    SLV_TRY(pack_input(request, arena, &payload.input, err));
    return slv_proto_pack(&payload.base, arena, packed, err);
}

slv_status slv_request_propose(const slv_request *request, const slv_origin *origin,
                               slv_writer *proposed, slv_error *err)
{
    SLV_TRY(check_request(request, err));
    char tx_id[SLV_TX_ID_CHARS + 1];
    SLV_TRY(slv_tx_id_compute(SLV_VIEW_OF(origin->nonce), origin->creator, tx_id, err));

    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    Fabric__Proposal proposal = FABRIC__PROPOSAL__INIT;
    SLV_TRY(pack_header(request, origin, tx_id, &arena, &proposal.header, err));
    SLV_TRY(pack_payload(request, &arena, &proposal.payload, err));
    Fabric__SignedProposal body = FABRIC__SIGNED_PROPOSAL__INIT;
    SLV_TRY(slv_proto_pack(&proposal.base, &arena, &body.proposal_bytes, err));

    Fabric__ProposedTransaction whole = FABRIC__PROPOSED_TRANSACTION__INIT;
    whole.transaction_id = slv_proto_text(tx_id);
    whole.proposal = &body;
    whole.n_endorsing_organizations = request->endorser_count;
    whole.endorsing_organizations =
        SLV_ARENA_NEW(&arena, ProtobufCBinaryData, request->endorser_count);
    if (!whole.endorsing_organizations) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < request->endorser_count; i++) {
        whole.endorsing_organizations[i] = slv_proto_text(request->endorsers[i]);
    }
    slv_proto_write(proposed, &whole.base);
    return slv_writer_check(proposed, err);
}

/* A ChaincodeAction. A peer wants a version before it turns to the endorsements, and takes any. */
static void write_empty_action(slv_writer *out, slv_view chaincode)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_number(&response, 1, STATUS_OK);
    slv_pb_write_nested(out, 3, &response);
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    slv_pb_write_bytes(&id, 2, chaincode);
    slv_pb_write_bytes(&id, 3, SLV_LITERAL("unendorsed"));
    slv_pb_write_nested(out, 4, &id);
}

slv_status slv_request_write_response(const slv_proposal *proposal, const slv_writer *action,
                                      slv_writer *response, slv_error *err)
{
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_proposal_hash(proposal, hash, err));
    slv_pb_write_bytes(response, 1, SLV_VIEW_OF(hash));
    slv_pb_write_nested(response, 2, action);
    return slv_writer_check(response, err);
}

slv_status slv_request_write_payload(const slv_proposal *proposal, const slv_writer *endorsed,
                                     slv_writer *payload, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer asked = {0};
    slv_pb_write_bytes(&asked, 1, proposal->payload.input);
    slv_pb_wrap(&asked, 1); /* ChaincodeActionPayload */
    slv_pb_write_nested(&asked, 2, endorsed);
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    slv_pb_write_bytes(&action, 1, proposal->header.signature_header);
    slv_pb_write_nested(&action, 2, &asked);
    slv_pb_wrap(&action, 1); /* Transaction */
    slv_pb_write_bytes(payload, 1, proposal->header_bytes);
    slv_pb_write_nested(payload, 2, &action);
    return slv_writer_check(payload, err);
}

/* A peer reads the endorsed action without checking that it is there, so it must never be left
 * out. */
slv_status slv_request_write_unendorsed(const slv_proposal *proposal, slv_writer *payload,
                                        slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    write_empty_action(&action, proposal->header.chaincode);
    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    SLV_TRY(slv_request_write_response(proposal, &action, &endorsed, err));
    slv_pb_wrap(&endorsed, 1);
    return slv_request_write_payload(proposal, &endorsed, payload, err);
}
