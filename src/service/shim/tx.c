#include "base/text.h"
#include "service/shim/internal.h"

#define STATUS_OK    200
#define STATUS_ERROR 500

/* Leaves room for the ids around it: a message over gRPC's limit would cost the whole stream. */
#define PAYLOAD_MAX_BYTES (SLV_GRPC_MAX_MESSAGE_BYTES - ((size_t)64 << 10))

slv_status slv_shim_check_size(size_t len, slv_error *err)
{
    if (len > PAYLOAD_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "%zu bytes are too many to send to the peer; the limit is %zu", len,
                        PAYLOAD_MAX_BYTES);
    }
    return SLV_OK;
}

void slv_shim_write_message(slv_writer *out, const Fabric__ChaincodeMessage *start,
                            Fabric__ChaincodeMessage__Type type, const ProtobufCMessage *body)
{
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_proto_write(&payload, body);
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = type;
    message.payload = slv_proto_bytes(slv_writer_view(&payload));
    message.tx_id = start->tx_id;
    message.channel_id = start->channel_id;
    slv_proto_write(out, &message.base);
    out->failed |= payload.failed;
}

static slv_status read_call(slv_shim_tx *tx, slv_shim_call *call, slv_error *err)
{
    Fabric__ChaincodeInput *input = NULL;
    SLV_TRY(SLV_PROTO_UNPACK(fabric__chaincode_input, slv_proto_view(tx->start->payload),
                             &tx->memory, &input, err));
    slv_view *words = SLV_ARENA_NEW(&tx->memory, slv_view, input->n_args + 1);
    if (!words) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "%zu arguments are too many", input->n_args);
    }
    for (size_t i = 0; i < input->n_args; i++) {
        words[i] = slv_proto_view(input->args[i]);
    }
    *call = (slv_shim_call){
        .channel = slv_proto_view(tx->start->channel_id),
        .tx_id = slv_proto_view(tx->start->tx_id),
        .function = words[0],
        .args = &words[1],
        .arg_count = input->n_args ? input->n_args - 1 : 0,
        .is_init = tx->start->type == FABRIC__CHAINCODE_MESSAGE__TYPE__INIT,
    };
    return SLV_OK;
}

static slv_status invoke(slv_shim_tx *tx, slv_writer *payload, slv_error *err)
{
    const slv_shim_config *config = &tx->shim->config;
    slv_shim_call call;
    SLV_TRY(read_call(tx, &call, err));
    SLV_TRY(config->chaincode(tx, &call, payload, config->user, err));
    SLV_TRY(slv_writer_check(payload, err));
    return slv_shim_check_size(payload->len, err);
}

void slv_shim_tx_run(slv_shim_tx *tx)
{
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_error err = {0};
    bool failed = invoke(tx, &payload, &err) != SLV_OK;
    slv_writer_clear(&tx->outgoing);
    slv_shim_write_completed(&tx->outgoing, tx->start, slv_writer_view(&payload),
                             failed ? &err : NULL);
}

void slv_shim_write_completed(slv_writer *out, const Fabric__ChaincodeMessage *start,
                              slv_view payload, const slv_error *failure)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    Fabric__Response response = FABRIC__RESPONSE__INIT;
    if (failure) { /* escaped, as the peer cannot read a message that is not UTF-8 */
        slv_write_escaped(&text, slv_view_text(failure->message));
        slv_write_text(&text, *failure->hint ? "; " : "");
        slv_write_escaped(&text, slv_view_text(failure->hint));
        response.status = STATUS_ERROR;
        response.message = slv_proto_bytes(slv_writer_view(&text));
    } else {
        response.status = STATUS_OK;
        response.payload = slv_proto_bytes(payload);
    }
    slv_shim_write_message(out, start, FABRIC__CHAINCODE_MESSAGE__TYPE__COMPLETED, &response.base);
}
