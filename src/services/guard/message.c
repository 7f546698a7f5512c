#include "services/guard/message.h"

#include "base/pb.h"

enum {
    STATUS_ERROR = 500, /* a Response that no peer endorses */
};

slv_status slv_cc_message_parse(slv_view bytes, slv_cc_message *message, slv_error *err)
{
    message->bytes = bytes;
    return SLV_PB_PARSE(bytes, "ChaincodeMessage", err, SLV_PB_NUMBER(1, "type", &message->type),
                        SLV_PB_BYTES(3, "payload", &message->payload),
                        SLV_PB_BYTES(4, "txid", &message->tx_id),
                        SLV_PB_BYTES(5, "proposal", &message->proposal),
                        SLV_PB_BYTES(6, "chaincode_event", &message->event),
                        SLV_PB_BYTES(7, "channel_id", &message->channel));
}

bool slv_cc_message_writes(const slv_cc_message *message)
{
    switch (message->type) {
    case SLV_CC(COMPLETED):
        return message->event.data != NULL;
    case SLV_CC(ERROR):
    case SLV_CC(KEEPALIVE):
    case SLV_CC(GET_STATE):
    case SLV_CC(GET_STATE_MULTIPLE):
    case SLV_CC(GET_STATE_METADATA):
    case SLV_CC(GET_STATE_BY_RANGE):
    case SLV_CC(GET_QUERY_RESULT):
    case SLV_CC(QUERY_STATE_NEXT):
    case SLV_CC(QUERY_STATE_CLOSE):
    case SLV_CC(GET_HISTORY_FOR_KEY):
    case SLV_CC(GET_PRIVATE_DATA_HASH):
    case SLV_CC(INVOKE_CHAINCODE): /* what the callee writes is for its own guard to judge */
        return false;
    default:
        return true;
    }
}

slv_status slv_cc_registered_id(const slv_cc_message *message, slv_view *id, slv_error *err)
{
    return SLV_PB_PARSE(message->payload, "ChaincodeID", err, SLV_PB_BYTES(2, "name", id));
}

static void write_message(slv_writer *out, uint64_t type, slv_view channel, slv_view tx_id,
                          const slv_writer *payload)
{
    slv_pb_write_number(out, 1, type);
    slv_pb_write_nested(out, 3, payload);
    slv_pb_write_bytes(out, 4, tx_id);
    slv_pb_write_bytes(out, 7, channel);
}

void slv_write_cc_register(slv_writer *out, slv_view package_id)
{
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    slv_pb_write_bytes(&id, 2, package_id);
    write_message(out, SLV_CC(REGISTER), SLV_EMPTY, SLV_EMPTY, &id);
}

void slv_write_cc_error(slv_writer *out, slv_view channel, slv_view tx_id, const slv_writer *text)
{
    write_message(out, SLV_CC(ERROR), channel, tx_id, text);
}

void slv_write_cc_failure(slv_writer *out, slv_view channel, slv_view tx_id, const slv_writer *text)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_number(&response, 1, STATUS_ERROR);
    slv_pb_write_nested(&response, 2, text);
    write_message(out, SLV_CC(COMPLETED), channel, tx_id, &response);
}
