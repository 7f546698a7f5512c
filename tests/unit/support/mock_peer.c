#include "support/mock_peer.h"

#include "base/pb.h"

#define TYPE(name) FABRIC__CHAINCODE_MESSAGE__TYPE__##name

static slv_view keep(mock_peer *peer, slv_view bytes)
{
    slv_view copy;
    assert_ok(slv_arena_copy(&peer->memory, bytes, &copy, &test_error));
    return copy;
}

/* Payloads go through base/pb.h with Fabric's field numbers, not through the shim's own schema. */
static slv_view field(slv_view message, uint32_t number)
{
    slv_view value;
    assert_ok(SLV_PB_PARSE(message, "payload", &test_error, SLV_PB_BYTES(number, "field", &value)));
    return value;
}

static size_t first_from(const mock_peer *peer, slv_view key)
{
    size_t at = 0;
    while (at < peer->key_count && slv_view_compare(peer->state[at].key, key) < 0) {
        at++;
    }
    return at;
}

slv_view mock_peer_get(const mock_peer *peer, slv_view key)
{
    size_t at = first_from(peer, key);
    bool found = at < peer->key_count && slv_view_equal(peer->state[at].key, key);
    return found ? peer->state[at].value : SLV_EMPTY;
}

/* An empty value deletes, as in Fabric. */
static void set(mock_peer *peer, slv_view key, slv_view value)
{
    size_t at = first_from(peer, key);
    slv_shim_entry *entry = &peer->state[at];
    if (mock_peer_get(peer, key).len) {
        memmove(entry, entry + 1, (--peer->key_count - at) * sizeof *entry);
    }
    if (value.len) {
        assert_true(peer->key_count < MOCK_PEER_MAX_KEYS);
        memmove(entry + 1, entry, (peer->key_count++ - at) * sizeof *entry);
        *entry = (slv_shim_entry){keep(peer, key), keep(peer, value)};
    }
}

static void write_page(mock_peer *peer, slv_writer *out)
{
    for (size_t n = 0; n < MOCK_PEER_PAGE && peer->cursor < peer->cursor_end; n++, peer->cursor++) {
        SLV_AUTO(slv_writer_clear) slv_writer pair = {0};
        SLV_AUTO(slv_writer_clear) slv_writer result = {0};
        slv_pb_write_bytes(&pair, 2, peer->state[peer->cursor].key);
        slv_pb_write_bytes(&pair, 3, peer->state[peer->cursor].value);
        slv_pb_write_nested(&result, 1, &pair);
        slv_pb_write_nested(out, 1, &result);
    }
    slv_pb_write_number(out, 2, peer->cursor < peer->cursor_end);
    slv_pb_write_bytes(out, 3, SLV_LITERAL("cursor"));
}

static void serve(mock_peer *peer, Fabric__ChaincodeMessage__Type type, slv_view request,
                  slv_writer *reply)
{
    slv_view key = field(request, 1);
    slv_view second = field(request, 2);
    if (type == TYPE(GET_STATE)) {
        slv_write(reply, mock_peer_get(peer, key));
    } else if (type == TYPE(PUT_STATE) || type == TYPE(DEL_STATE)) {
        set(peer, key, second);
    } else if (type == TYPE(GET_STATE_BY_RANGE)) {
        peer->cursor = first_from(peer, key);
        peer->cursor_end = second.len ? first_from(peer, second) : peer->key_count;
        write_page(peer, reply);
    } else {
        assert_view_equal(key, SLV_LITERAL("cursor"));
        if (type == TYPE(QUERY_STATE_NEXT)) {
            write_page(peer, reply);
        }
    }
}

static void note_response(mock_peer *peer, slv_view tx_id, slv_view payload)
{
    uint64_t status = 0;
    assert_ok(SLV_PB_PARSE(payload, "Response", &test_error, SLV_PB_NUMBER(1, "status", &status)));
    mock_response *response = SLV_ARENA_NEW(&peer->memory, mock_response, 1);
    assert_non_null(response);
    *response =
        (mock_response){tx_id, (int)status, (const char *)keep(peer, field(payload, 2)).data,
                        field(payload, 3), peer->responses};
    peer->responses = response;
    peer->response_count++;
}

static void on_message(slv_grpc_stream *stream, slv_view bytes, void *user)
{
    (void)stream;
    mock_peer *peer = user;
    Fabric__ChaincodeMessage *message = NULL;
    assert_ok(
        SLV_PROTO_UNPACK(fabric__chaincode_message, bytes, &peer->memory, &message, &test_error));
    slv_view payload = slv_proto_view(message->payload);
    slv_view tx_id = slv_proto_view(message->tx_id);
    assert_in_range(message->type, 1, SLV_COUNT(peer->received) - 1);
    peer->received[message->type]++;
    if (message->type == TYPE(REGISTER)) {
        peer->registered_id = field(payload, 2);
        mock_peer_send(peer, TYPE(REGISTERED), SLV_EMPTY, SLV_EMPTY);
        mock_peer_send(peer, TYPE(READY), SLV_EMPTY, SLV_EMPTY);
    } else if (message->type == TYPE(COMPLETED)) {
        assert_view_equal(slv_proto_view(message->channel_id), SLV_LITERAL("mychannel"));
        note_response(peer, tx_id, payload);
    } else if (peer->refusing) {
        mock_peer_send(peer, TYPE(ERROR), tx_id, SLV_LITERAL("not today"));
    } else if (message->type != TYPE(KEEPALIVE) && !peer->silent) {
        SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
        serve(peer, message->type, payload, &reply);
        mock_peer_send(peer, TYPE(RESPONSE), tx_id, slv_writer_view(&reply));
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    mock_peer *peer = user;
    peer->stream = NULL;
    peer->last_words = keep(peer, result->message);
}

void mock_peer_connect(mock_peer *peer, slv_loop *loop, const slv_grpc_server *server)
{
    static const slv_grpc_events events = {.message = on_message, .closed = on_closed};
    const slv_grpc_channel_config config = {.address = *slv_grpc_server_address(server)};
    peer->loop = loop;
    assert_ok(slv_grpc_channel_new(loop, &config, &peer->channel, &test_error));
    assert_ok(
        slv_grpc_call(peer->channel, "/protos.Chaincode/Connect", 0, &peer->stream, &test_error));
    slv_grpc_watch(peer->stream, &events, peer);
    test_wait(loop, peer->registered_id.len);
}

void mock_peer_clear(mock_peer *peer)
{
    slv_grpc_channel_free(SLV_TAKE(peer->channel));
    slv_arena_clear(&peer->memory);
}

void mock_peer_send(mock_peer *peer, Fabric__ChaincodeMessage__Type type, slv_view tx_id,
                    slv_view payload)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_pb_write_number(&message, 1, (uint64_t)type);
    slv_pb_write_bytes(&message, 3, payload);
    slv_pb_write_bytes(&message, 4, tx_id);
    slv_pb_write_bytes(&message, 7, SLV_LITERAL("mychannel"));
    assert_non_null(peer->stream);
    slv_grpc_send(peer->stream, slv_writer_view(&message));
}

void mock_peer_start(mock_peer *peer, const char *tx_id, const slv_view *words, size_t count)
{
    SLV_AUTO(slv_writer_clear) slv_writer input = {0};
    for (size_t i = 0; i < count; i++) {
        slv_pb_write_item(&input, 1, words[i]);
    }
    mock_peer_send(peer, TYPE(TRANSACTION), slv_view_text(tx_id), slv_writer_view(&input));
}

const mock_response *mock_peer_run(mock_peer *peer, const char *tx_id, const slv_view *words,
                                   size_t count)
{
    size_t before = peer->response_count;
    mock_peer_start(peer, tx_id, words, count);
    test_wait(peer->loop, peer->response_count > before);
    assert_view_equal(peer->responses->tx_id, slv_view_text(tx_id));
    return peer->responses;
}

void mock_assert_refused(const mock_response *response, const char *text)
{
    if (response->status != 500 || !strstr(response->message, text)) {
        fail_msg("wanted 500 \"%s\", got %d \"%s\"", text, response->status, response->message);
    }
}

void shim_fixture_open(shim_fixture *f, slv_shim_config config)
{
    assert_ok(slv_loop_new(&f->loop, &test_error));
    assert_ok(slv_shim_new(f->loop, &config, &f->shim, &test_error));
    const slv_grpc_server_config server = {
        .address = test_any_port(), .methods = slv_shim_methods, .user = f->shim};
    assert_ok(slv_grpc_server_new(f->loop, &server, &f->server, &test_error));
    mock_peer_connect(&f->peer, f->loop, f->server);
}

void shim_fixture_clear(shim_fixture *f)
{
    slv_grpc_server_free(f->server);
    slv_shim_free(f->shim);
    mock_peer_clear(&f->peer);
    mock_peer_clear(&f->other);
    slv_loop_free(f->loop);
}
