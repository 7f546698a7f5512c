#include "client/orderer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "client/peer/link.h"
#include "client/peer/stream.h"
#include "fabric/broadcast.h"

struct slv_orderer {
    const slv_identity *identity;
    const char *channel;
    slv_peer_link *link;
    slv_peer_stream *broadcast;
    slv_peer_stream *blocks;
    uint64_t next_block;
    slv_writer message;
};

slv_status slv_orderer_new(const slv_connection *connection, slv_view tls_roots,
                           const slv_identity *identity, slv_orderer **orderer, slv_error *err)
{
    SLV_AUTO(slv_orderer_freep) slv_orderer *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_orderer){.identity = identity, .channel = connection->channel};
    SLV_TRY(slv_peer_link_new(NULL, connection, tls_roots, &made->link, err));
    SLV_TRY(slv_peer_stream_new(made->link->channel, &made->broadcast, err));
    SLV_TRY(slv_peer_stream_new(made->link->channel, &made->blocks, err));
    *orderer = SLV_TAKE(made);
    return SLV_OK;
}

void slv_orderer_free(slv_orderer *orderer)
{
    if (orderer) {
        slv_peer_stream_free(orderer->broadcast);
        slv_peer_stream_free(orderer->blocks);
        slv_peer_link_free(orderer->link);
        slv_writer_clear(&orderer->message);
        free(orderer);
    }
}

static slv_status read_broadcast_answer(slv_view answer, slv_error *err)
{
    uint64_t code;
    slv_view info;
    SLV_TRY(SLV_PB_PARSE(answer, "BroadcastResponse", err, SLV_PB_NUMBER(1, "status", &code),
                         SLV_PB_BYTES(2, "info", &info)));
    if (code == SLV_FABRIC_SUCCESS) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_escaped(&text, info);
    slv_status refusal = code == SLV_FABRIC_FORBIDDEN ? SLV_E_DENIED : SLV_E_REJECTED;
    return slv_fail(err, code == SLV_FABRIC_SERVICE_UNAVAILABLE ? SLV_E_UNAVAILABLE : refusal,
                    SLV_NO_HINT, "it refuses the transaction with status %" PRIu64 ": %s", code,
                    slv_writer_text(&text));
}

slv_status slv_orderer_broadcast(slv_orderer *orderer, slv_view envelope, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer answer = {0};
    SLV_TRY(slv_peer_stream_open(orderer->broadcast, SLV_BROADCAST_PATH, err));
    slv_peer_stream_send(orderer->broadcast, envelope, true);
    slv_status status =
        slv_peer_stream_await(orderer->broadcast, orderer->link->timeout_ms, &answer, err);
    slv_peer_stream_close(orderer->broadcast);
    SLV_TRY(status);
    return read_broadcast_answer(slv_writer_view(&answer), err);
}

slv_status slv_orderer_seek(slv_orderer *orderer, slv_seek seek, slv_error *err)
{
    slv_origin origin;
    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    SLV_TRY(
        slv_origin_now(orderer->channel, slv_identity_creator(orderer->identity), &origin, err));
    SLV_TRY(slv_deliver_write_request(orderer->identity, &origin, orderer->link->certificate_hash,
                                      seek, &request, err));
    SLV_TRY(slv_peer_stream_open(orderer->blocks, SLV_ORDERER_DELIVER_PATH, err));
    slv_peer_stream_send(orderer->blocks, slv_writer_view(&request), true);
    orderer->next_block = seek.first;
    return SLV_OK;
}

slv_status slv_orderer_next(slv_orderer *orderer, slv_block *block, slv_error *err)
{
    slv_delivered delivered;
    SLV_TRY(
        slv_peer_stream_await(orderer->blocks, orderer->link->timeout_ms, &orderer->message, err));
    SLV_TRY(slv_deliver_read_block(slv_writer_view(&orderer->message), orderer->next_block,
                                   &delivered, err));
    *block = delivered.block;
    orderer->next_block = block->number + 1;
    return SLV_OK;
}

slv_status slv_orderer_fetch(slv_orderer *orderer, uint64_t number, slv_block *block,
                             slv_error *err)
{
    SLV_TRY(slv_orderer_seek(orderer, (slv_seek){number, number}, err));
    return slv_orderer_next(orderer, block, err);
}
