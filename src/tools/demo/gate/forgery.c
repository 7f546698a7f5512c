#include "tools/demo/gate/forgery.h"

#include "fabric/request.h"

enum {
    CHAINCODE_SUCCESS = 200
};

/* A ChaincodeAction. It reads nothing, so it can conflict with nothing. */
static void write_action(slv_writer *action, const slv_forgery *forgery)
{
    const slv_view chaincode = forgery->proposal->header.chaincode;
    SLV_AUTO(slv_writer_clear) slv_writer writes = {0};
    slv_pb_write_bytes(&writes, 1, forgery->key);
    slv_pb_write_bytes(&writes, 3, forgery->value);
    slv_pb_wrap(&writes, 3); /* KVRWSet.writes */
    SLV_AUTO(slv_writer_clear) slv_writer results = {0};
    slv_pb_write_bytes(&results, 1, chaincode);
    slv_pb_write_nested(&results, 2, &writes);
    slv_pb_wrap(&results, 2); /* TxReadWriteSet.ns_rwset */

    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_number(&response, 1, CHAINCODE_SUCCESS);
    /* A peer wants a version, and does not compare it with the definition's. */
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    slv_pb_write_bytes(&id, 2, chaincode);
    slv_pb_write_bytes(&id, 3, SLV_LITERAL("1.0"));

    slv_pb_write_nested(action, 1, &results);
    slv_pb_write_nested(action, 3, &response);
    slv_pb_write_nested(action, 4, &id);
}

/* Adds an Endorsement to a ChaincodeEndorsedAction. */
static slv_status endorse(slv_writer *endorsed, slv_view response, const slv_identity *peer,
                          slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    slv_write(&message, response);
    slv_write(&message, slv_identity_creator(peer));
    SLV_TRY(slv_writer_check(&message, err));
    SLV_TRY(slv_identity_sign(peer, slv_writer_view(&message), &signature, err));
    SLV_AUTO(slv_writer_clear) slv_writer endorsement = {0};
    slv_pb_write_bytes(&endorsement, 1, slv_identity_creator(peer));
    slv_pb_write_nested(&endorsement, 2, &signature);
    slv_pb_write_nested(endorsed, 2, &endorsement);
    return SLV_OK;
}

slv_status slv_forgery_write(const slv_forgery *forgery, slv_writer *envelope, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    write_action(&action, forgery);
    SLV_TRY(slv_request_write_response(forgery->proposal, &action, &response, err));

    SLV_AUTO(slv_writer_clear) slv_writer endorsed = {0};
    slv_pb_write_nested(&endorsed, 1, &response);
    for (size_t i = 0; i < forgery->endorser_count; i++) {
        SLV_TRY(endorse(&endorsed, slv_writer_view(&response), forgery->endorsers[i], err));
    }

    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_request_write_payload(forgery->proposal, &endorsed, &payload, err));
    SLV_TRY(slv_identity_sign(forgery->client, slv_writer_view(&payload), &signature, err));
    slv_pb_write_nested(envelope, 1, &payload);
    slv_pb_write_nested(envelope, 2, &signature);
    return slv_writer_check(envelope, err);
}
