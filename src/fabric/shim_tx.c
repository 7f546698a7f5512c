#include "base/text.h"
#include "fabric/shim_internal.h"

#define STATUS_OK    200
#define STATUS_ERROR 500

/* Leaves room for the ids around it: a message over gRPC's limit would cost the whole stream. */
#define PAYLOAD_MAX_BYTES (SLV_GRPC_MAX_MESSAGE_BYTES - ((size_t)64 << 10))

static slv_status check_size(size_t len, slv_error *err)
{
    if (len > PAYLOAD_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "%zu bytes are too many to send to the peer; the limit is %zu", len,
                        PAYLOAD_MAX_BYTES);
    }
    return SLV_OK;
}

static void write_message(slv_writer *out, const Fabric__ChaincodeMessage *start,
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

/* `*reply` lasts until the next request. */
static slv_status request(slv_shim_tx *tx, Fabric__ChaincodeMessage__Type type,
                          const ProtobufCMessage *body, slv_view *reply, slv_error *err)
{
    SLV_TRY(check_size(protobuf_c_message_get_packed_size(body), err));
    slv_writer_clear(&tx->outgoing);
    write_message(&tx->outgoing, tx->start, type, body);
    SLV_TRY(slv_writer_check(&tx->outgoing, err));
    slv_shim_answer answer = slv_shim_tx_ask(tx);
    if (answer == SLV_SHIM_LOST) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the peer did not answer");
    }
    SLV_TRY(slv_writer_check(&tx->reply, err));
    *reply = slv_writer_view(&tx->reply);
    if (answer == SLV_SHIM_REFUSED) {
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "the peer refused: %.*s",
                        SLV_SHOW(*reply));
    }
    return SLV_OK;
}

static slv_status request_by_key(slv_shim_tx *tx, Fabric__ChaincodeMessage__Type type, slv_view key,
                                 slv_view *reply, slv_error *err)
{
    Fabric__StateKey body = FABRIC__STATE_KEY__INIT;
    body.key = slv_proto_bytes(key);
    return request(tx, type, &body.base, reply, err);
}

slv_status slv_shim_get(slv_shim_tx *tx, slv_view key, slv_view *value, slv_error *err)
{
    slv_view reply;
    SLV_TRY(request_by_key(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__GET_STATE, key, &reply, err));
    return slv_arena_copy(&tx->memory, reply, value, err);
}

slv_status slv_shim_delete(slv_shim_tx *tx, slv_view key, slv_error *err)
{
    slv_view reply;
    return request_by_key(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__DEL_STATE, key, &reply, err);
}

slv_status slv_shim_put(slv_shim_tx *tx, slv_view key, slv_view value, slv_error *err)
{
    if (key.len == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "a key cannot be empty");
    }
    Fabric__PutState body = FABRIC__PUT_STATE__INIT;
    body.key = slv_proto_bytes(key);
    body.value = slv_proto_bytes(value);
    slv_view reply;
    return request(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__PUT_STATE, &body.base, &reply, err);
}

static slv_status request_page(slv_shim_tx *tx, Fabric__ChaincodeMessage__Type type,
                               const ProtobufCMessage *body, Fabric__QueryResponse **page,
                               slv_error *err)
{
    slv_view reply;
    SLV_TRY(request(tx, type, body, &reply, err));
    return SLV_PROTO_UNPACK(fabric__query_response, reply, &tx->memory, page, err);
}

/* `found` is an array of slv_shim_entry. */
static slv_status take_page(slv_shim_tx *tx, const Fabric__QueryResponse *page, size_t *wanted,
                            slv_writer *found, slv_error *err)
{
    size_t count = page->n_results < *wanted ? page->n_results : *wanted;
    *wanted -= count;
    for (size_t i = 0; i < count; i++) {
        Fabric__KeyValue *pair = NULL;
        SLV_TRY(SLV_PROTO_UNPACK(fabric__key_value, slv_proto_view(page->results[i]->result_bytes),
                                 &tx->memory, &pair, err));
        slv_shim_entry entry = {slv_proto_view(pair->key), slv_proto_view(pair->value)};
        slv_write(found, SLV_VIEW(&entry, sizeof entry));
    }
    return slv_writer_check(found, err);
}

/* The peer closes a cursor itself when it has given the last page. */
static slv_status take_pages(slv_shim_tx *tx, Fabric__QueryResponse *page, size_t wanted,
                             slv_writer *found, slv_error *err)
{
    SLV_TRY(take_page(tx, page, &wanted, found, err));
    while (page->has_more) {
        Fabric__QueryCursor cursor = FABRIC__QUERY_CURSOR__INIT;
        cursor.id = page->id;
        if (wanted == 0) {
            return request_page(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__QUERY_STATE_CLOSE,
                                &cursor.base, &page, err);
        }
        SLV_TRY(request_page(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__QUERY_STATE_NEXT, &cursor.base,
                             &page, err));
        SLV_TRY(take_page(tx, page, &wanted, found, err));
    }
    return SLV_OK;
}

slv_status slv_shim_range(slv_shim_tx *tx, slv_view start, slv_view end, size_t limit,
                          slv_shim_entries *entries, slv_error *err)
{
    Fabric__GetStateByRange body = FABRIC__GET_STATE_BY_RANGE__INIT;
    body.start_key = slv_proto_bytes(start);
    body.end_key = slv_proto_bytes(end);
    Fabric__QueryResponse *first = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer found = {0};
    slv_view kept;
    SLV_TRY(request_page(tx, FABRIC__CHAINCODE_MESSAGE__TYPE__GET_STATE_BY_RANGE, &body.base,
                         &first, err));
    SLV_TRY(take_pages(tx, first, limit, &found, err));
    SLV_TRY(slv_arena_copy(&tx->memory, slv_writer_view(&found), &kept, err));
    *entries = (slv_shim_entries){(slv_shim_entry *)kept.data, kept.len / sizeof(slv_shim_entry)};
    return SLV_OK;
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
    return check_size(payload->len, err);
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
    write_message(out, start, FABRIC__CHAINCODE_MESSAGE__TYPE__COMPLETED, &response.base);
}
