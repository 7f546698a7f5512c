#include "tools/sandbox/endorsement.h"

#include "fabric/proto.h"
#include "fabric/request.h"

/* The version in every chaincode's definition, as there is no lifecycle to set another. */
#define CHAINCODE_VERSION "1.0"

static void write_message(slv_writer *out, uint32_t number, const ProtobufCMessage *message)
{
    SLV_AUTO(slv_writer_clear) slv_writer packed = {0};
    slv_proto_write(&packed, message);
    slv_pb_write_nested(out, number, &packed);
}

static void write_chaincode_action(slv_writer *out, const slv_header *header,
                                   const slv_rwset_builder *builder,
                                   const slv_execution_result *outcome)
{
    SLV_AUTO(slv_writer_clear) slv_writer results = {0};
    slv_rwset_builder_write(&results, builder);
    slv_pb_write_nested(out, 1, &results);
    if (outcome->event) {
        /* The peer, not the chaincode, says whose event it is. */
        Fabric__ChaincodeEvent event = *outcome->event;
        event.chaincode_id = slv_proto_bytes(header->chaincode);
        event.tx_id = slv_proto_bytes(header->tx_id);
        write_message(out, 2, &event.base);
    }
    write_message(out, 3, &outcome->response.base);
    Fabric__ChaincodeId id = FABRIC__CHAINCODE_ID__INIT;
    id.name = slv_proto_bytes(header->chaincode);
    id.version = slv_proto_text(CHAINCODE_VERSION);
    write_message(out, 4, &id.base);
}

static slv_status write_signed_part(slv_writer *out, slv_view response, const slv_identity *peer,
                                    slv_error *err)
{
    slv_write(out, response);
    slv_write(out, slv_identity_creator(peer));
    return slv_writer_check(out, err);
}

static slv_status write_endorsed_action(slv_writer *out, const slv_identity *peer,
                                        slv_view response, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(write_signed_part(&message, response, peer, err));
    SLV_TRY(slv_identity_sign(peer, slv_writer_view(&message), &signature, err));
    SLV_AUTO(slv_writer_clear) slv_writer endorsement = {0};
    slv_pb_write_bytes(&endorsement, 1, slv_identity_creator(peer));
    slv_pb_write_nested(&endorsement, 2, &signature);
    slv_pb_write_bytes(out, 1, response);
    slv_pb_write_nested(out, 2, &endorsement);
    return SLV_OK;
}

slv_status slv_endorsement_write(const slv_identity *peer, const slv_proposal *proposal,
                                 const slv_rwset_builder *builder,
                                 const slv_execution_result *outcome, slv_writer *envelope,
                                 slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer chaincode_action = {0};
    write_chaincode_action(&chaincode_action, &proposal->header, builder, outcome);
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_TRY(slv_request_write_response(proposal, &chaincode_action, &response, err));
    SLV_TRY(write_endorsed_action(&endorsed, peer, slv_writer_view(&response), err));
    SLV_TRY(slv_request_write_payload(proposal, &endorsed, &payload, err));
    slv_pb_write_nested(envelope, 1, &payload);
    return slv_writer_check(envelope, err);
}

bool slv_endorsement_holds(const slv_identity *peer, const slv_transaction *transaction)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_pb_list endorsements = transaction->endorsements;
    for (slv_view endorsement; slv_pb_list_next(&endorsements, &endorsement);) {
        slv_view endorser;
        slv_view signature;
        if (SLV_PB_PARSE(endorsement, "Endorsement", NULL, SLV_PB_BYTES(1, "endorser", &endorser),
                         SLV_PB_BYTES(2, "signature", &signature)) == SLV_OK &&
            slv_view_equal(endorser, slv_identity_creator(peer))) {
            return write_signed_part(&message, transaction->response, peer, NULL) == SLV_OK &&
                   slv_identity_verify(slv_identity_certificate_pem(peer),
                                       slv_writer_view(&message), signature, NULL) == SLV_OK;
        }
    }
    return false;
}
