#include "service/shim/internal.h"

/* `*reply` lasts until the next request. */
static slv_status request(slv_shim_tx *tx, Fabric__ChaincodeMessage__Type type,
                          const ProtobufCMessage *body, slv_view *reply, slv_error *err)
{
    SLV_TRY(slv_shim_check_size(protobuf_c_message_get_packed_size(body), err));
    slv_writer_clear(&tx->outgoing);
    slv_shim_write_message(&tx->outgoing, tx->start, type, body);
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
