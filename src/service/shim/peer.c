#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "service/shim/internal.h"

/* A peer that expects another package id says nothing, and lets calls hang for five minutes. */
#define REGISTRATION_WARNING_MS 3000

struct slv_shim_peer {
    slv_shim *shim;
    slv_grpc_stream *stream;
    slv_address_string name;
    struct event *registration_timer;
    slv_shim_tx *running; /* by key */
};

static void peer_free(slv_shim_peer *peer)
{
    slv_shim_tx *tx = peer->running;
    HASH_CLEAR(hh, peer->running); /* which leaves the members linked */
    for (; tx; tx = tx->hh.next) {
        tx->peer = NULL;
        if (tx->asking) {
            slv_shim_tx_answer(tx, SLV_SHIM_LOST, SLV_EMPTY);
        }
    }
    slv_event_free(peer->registration_timer);
    free(peer);
}

static void drop(slv_shim_peer *peer, const slv_error *why)
{
    slv_log_warning("dropping peer %s: %s", peer->name.text, why->message);
    slv_grpc_result result = slv_grpc_result_of(why);
    slv_grpc_finish(peer->stream, &result);
    peer_free(peer);
}

/* A peer that does not read gets no more work done until it does. */
static slv_status send_to(slv_shim_peer *peer, const slv_writer *message, slv_error *err)
{
    SLV_TRY(slv_writer_check(message, err));
    slv_grpc_send(peer->stream, slv_writer_view(message));
    if (slv_grpc_is_congested(peer->stream)) {
        slv_grpc_pause(peer->stream);
    }
    return SLV_OK;
}

static void on_drained(slv_grpc_stream *stream, void *user)
{
    (void)user;
    slv_grpc_resume(stream);
}

static slv_status send_plain(slv_shim_peer *peer, Fabric__ChaincodeMessage__Type type,
                             slv_view payload, slv_error *err)
{
    Fabric__ChaincodeMessage message = FABRIC__CHAINCODE_MESSAGE__INIT;
    message.type = type;
    message.payload = slv_proto_bytes(payload);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proto_write(&bytes, &message.base);
    return send_to(peer, &bytes, err);
}

bool slv_shim_peer_forward(slv_shim_tx *tx)
{
    slv_shim_peer *peer = tx->peer;
    if (!peer) {
        return false;
    }
    if (tx->completed) {
        HASH_DEL(peer->running, tx);
    }
    slv_error err;
    if (send_to(peer, &tx->outgoing, &err) != SLV_OK) {
        drop(peer, &err);
        return false;
    }
    return true;
}

/* `*tx` is NULL if none is running under that channel and id. */
static slv_status find(const slv_shim_peer *peer, const Fabric__ChaincodeMessage *message,
                       slv_writer *key, slv_shim_tx **tx, slv_error *err)
{
    slv_write_delimited(key, slv_proto_view(message->channel_id));
    slv_write(key, slv_proto_view(message->tx_id));
    SLV_TRY(slv_writer_check(key, err));
    HASH_FIND(hh, peer->running, key->data, (unsigned)key->len, *tx);
    return SLV_OK;
}

static slv_status admit(slv_shim_peer *peer, const Fabric__ChaincodeMessage *start,
                        slv_arena *memory, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key = {0};
    slv_shim_tx *tx = NULL;
    SLV_TRY(find(peer, start, &key, &tx, err));
    if (tx) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "transaction %.*s is still running",
                        SLV_SHOW(slv_proto_view(start->tx_id)));
    }
    SLV_TRY(slv_shim_tx_new(peer->shim, start, memory, &tx, err));
    tx->peer = peer;
    tx->key = key;
    key = (slv_writer){0};
    HASH_ADD_KEYPTR(hh, peer->running, tx->key.data, (unsigned)tx->key.len, tx);
    if (!tx->hh.tbl) {
        *memory = tx->memory; /* the caller still needs `start` */
        tx->memory = (slv_arena){0};
        slv_shim_tx_free(tx);
        return slv_fail_memory(err);
    }
    slv_shim_tx_queue(tx);
    return SLV_OK;
}

static slv_status on_transaction(slv_shim_peer *peer, const Fabric__ChaincodeMessage *start,
                                 slv_arena *memory, slv_error *err)
{
    slv_error refusal;
    if (admit(peer, start, memory, &refusal) == SLV_OK) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer completed = {0};
    slv_shim_write_completed(&completed, start, SLV_EMPTY, &refusal);
    return send_to(peer, &completed, err);
}

static slv_status on_answer(const slv_shim_peer *peer, const Fabric__ChaincodeMessage *message,
                            slv_shim_answer answer, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key = {0};
    slv_shim_tx *tx = NULL;
    SLV_TRY(find(peer, message, &key, &tx, err));
    if (tx && tx->asking) {
        slv_shim_tx_answer(tx, answer, slv_proto_view(message->payload));
    } else {
        slv_log_warning("peer %s answered for transaction %.*s, which is not waiting",
                        peer->name.text, SLV_SHOW(slv_proto_view(message->tx_id)));
    }
    return SLV_OK;
}

static slv_status handle(slv_shim_peer *peer, slv_view bytes, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena memory = {.limit = SLV_SHIM_TX_MEMORY_BYTES};
    Fabric__ChaincodeMessage *message = NULL;
    SLV_TRY(SLV_PROTO_UNPACK(fabric__chaincode_message, bytes, &memory, &message, err));
    switch (message->type) {
    case FABRIC__CHAINCODE_MESSAGE__TYPE__REGISTERED:
        (void)evtimer_del(peer->registration_timer);
        slv_log_info("peer %s connected", peer->name.text);
        return SLV_OK;
    case FABRIC__CHAINCODE_MESSAGE__TYPE__READY:
        return SLV_OK;
    case FABRIC__CHAINCODE_MESSAGE__TYPE__KEEPALIVE:
        return send_plain(peer, message->type, SLV_EMPTY, err);
    case FABRIC__CHAINCODE_MESSAGE__TYPE__INIT:
    case FABRIC__CHAINCODE_MESSAGE__TYPE__TRANSACTION:
        return on_transaction(peer, message, &memory, err);
    case FABRIC__CHAINCODE_MESSAGE__TYPE__RESPONSE:
        return on_answer(peer, message, SLV_SHIM_ANSWERED, err);
    case FABRIC__CHAINCODE_MESSAGE__TYPE__ERROR:
        return on_answer(peer, message, SLV_SHIM_REFUSED, err);
    default:
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a peer does not send messages of type %d",
                        (int)message->type);
    }
}

static void on_message(slv_grpc_stream *stream, slv_view bytes, void *peer)
{
    (void)stream;
    slv_error err;
    if (handle(peer, bytes, &err) != SLV_OK) {
        drop(peer, &err);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    slv_shim_peer *peer = user;
    slv_log_info("peer %s disconnected: %.*s", peer->name.text, SLV_SHOW(result->message));
    peer_free(peer);
}

static void on_half_closed(slv_grpc_stream *stream, void *peer)
{
    slv_grpc_finish(stream, NULL);
    on_closed(&(slv_grpc_result){.message = SLV_LITERAL("it ended the stream")}, peer);
}

static void on_unregistered(evutil_socket_t fd, short what, void *user)
{
    (void)fd;
    (void)what;
    const slv_shim_peer *peer = user;
    slv_log_warning("peer %s has not accepted the package id %s; compare it with "
                    "`peer lifecycle chaincode queryinstalled`",
                    peer->name.text, peer->shim->config.package_id);
}

static slv_status send_register(slv_shim_peer *peer, slv_error *err)
{
    peer->registration_timer = evtimer_new(slv_loop_base(peer->shim->loop), on_unregistered, peer);
    if (!peer->registration_timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(peer->registration_timer, REGISTRATION_WARNING_MS);
    Fabric__ChaincodeId id = FABRIC__CHAINCODE_ID__INIT;
    id.name = slv_proto_text(peer->shim->config.package_id);
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    slv_proto_write(&payload, &id.base);
    SLV_TRY(slv_writer_check(&payload, err));
    return send_plain(peer, FABRIC__CHAINCODE_MESSAGE__TYPE__REGISTER, slv_writer_view(&payload),
                      err);
}

void slv_shim_peer_open(slv_grpc_stream *stream, void *shim)
{
    static const slv_grpc_events events = {.message = on_message,
                                           .half_closed = on_half_closed,
                                           .drained = on_drained,
                                           .closed = on_closed};
    slv_shim_peer *peer = malloc(sizeof *peer);
    if (!peer) {
        slv_grpc_cancel(stream);
        return;
    }
    *peer = (slv_shim_peer){.shim = shim, .stream = stream};
    (void)snprintf(peer->name.text, sizeof peer->name.text, "%s", slv_grpc_remote(stream));
    slv_grpc_watch(stream, &events, peer);
    slv_error err;
    if (send_register(peer, &err) != SLV_OK) {
        drop(peer, &err);
    }
}
