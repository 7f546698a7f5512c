/* Deliver. Each request is answered by blocks and a status; only after SUCCESS may another come. */
#include <stdlib.h>

#include <utlist.h>

#include "base/log.h"
#include "fabric/block_writer.h"
#include "fabric/proto.h"
#include "fabric/proto/deliver.pb-c.h"
#include "fabric/transaction.h"
#include "tools/sandbox/peer.h"
#include "tools/sandbox/services.h"

#define MAX_SEEK_BYTES (64 * SLV_KIB)

#define STATUS(name)   FABRIC__DELIVER_STATUS__##name
#define POSITION(name) FABRIC__SEEK_POSITION__TYPE_##name

typedef struct deliver_call {
    slv_peer *peer;
    slv_grpc_stream *stream;
    slv_block_listener listener;
    slv_peer_channel *joined; /* the channel of the latest request */
    bool filtered;
    bool seeking; /* a request is being answered, and the stream is paused */
    bool half_closed;
    bool wait;
    uint64_t next;
    uint64_t last;
} deliver_call;

static void call_free(deliver_call *call)
{
    DL_DELETE(call->peer->listeners, &call->listener);
    free(call);
}

static void end_call(deliver_call *call)
{
    slv_grpc_finish(call->stream, NULL);
    call_free(call);
}

static void end_seek(deliver_call *call, Fabric__DeliverStatus status)
{
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_number(&response, 1, status);
    slv_grpc_send(call->stream, slv_writer_view(&response));
    if (status != STATUS(SUCCESS) || call->half_closed) {
        end_call(call);
    } else {
        call->seeking = false;
        slv_grpc_resume(call->stream);
    }
}

/* A FilteredTransaction names an event, and leaves out its payload. */
static void write_filtered_actions(slv_writer *out, const slv_envelope *envelope)
{
    slv_transaction transaction;
    slv_effects effects;
    SLV_AUTO(slv_writer_clear) slv_writer event = {0};
    SLV_AUTO(slv_writer_clear) slv_writer action = {0};
    SLV_AUTO(slv_writer_clear) slv_writer actions = {0};
    if (slv_transaction_parse(envelope, &transaction, NULL) != SLV_OK ||
        slv_effects_parse(&transaction, &effects, NULL) != SLV_OK) {
        return;
    }
    if (effects.has_event) {
        slv_pb_write_bytes(&event, 1, effects.event_chaincode);
        slv_pb_write_bytes(&event, 2, envelope->header.tx_id);
        slv_pb_write_bytes(&event, 3, effects.event_name);
        slv_pb_write_nested(&action, 1, &event);
        slv_pb_write_nested(&actions, 1, &action);
    }
    slv_pb_write_nested(out, 4, &actions);
}

static void write_filtered(slv_writer *out, const slv_block *block)
{
    slv_pb_write_bytes(out, 1, slv_block_channel(block));
    slv_pb_write_number(out, 2, block->number);
    slv_block_list rest = block->envelopes;
    slv_view bytes;
    slv_envelope envelope;
    for (size_t i = 0;
         slv_block_list_next(&rest, &bytes) && slv_envelope_parse(bytes, &envelope, NULL) == SLV_OK;
         i++) {
        SLV_AUTO(slv_writer_clear) slv_writer item = {0};
        slv_pb_write_bytes(&item, 1, envelope.header.tx_id);
        slv_pb_write_number(&item, 2, envelope.header.type);
        slv_pb_write_number(&item, 3, slv_block_code(block, i));
        write_filtered_actions(&item, &envelope);
        slv_pb_write_nested(out, 4, &item);
    }
}

static bool send_block(const deliver_call *call, const slv_block *block)
{
    SLV_AUTO(slv_writer_clear) slv_writer encoded = {0};
    (call->filtered ? write_filtered : slv_block_write)(&encoded, block);
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_pb_write_nested(&response, call->filtered ? 3 : 2, &encoded);
    if (!response.failed) {
        slv_grpc_send(call->stream, slv_writer_view(&response));
    }
    return !response.failed;
}

/* Sends what there is, for as long as the client keeps up. */
static void advance(void *user)
{
    deliver_call *call = user;
    while (call->seeking && !slv_grpc_is_congested(call->stream)) {
        const slv_block *block = slv_ledger_block(call->joined->ledger, call->next);
        if (!block) {
            if (!call->wait) {
                end_seek(call, STATUS(NOT_FOUND));
            }
            return;
        }
        bool sent = send_block(call, block);
        if (!sent || call->next++ >= call->last) {
            end_seek(call, sent ? STATUS(SUCCESS) : STATUS(INTERNAL_SERVER_ERROR));
            return;
        }
    }
}

static slv_status locate(const Fabric__SeekPosition *position, uint64_t oldest, uint64_t height,
                         uint64_t *number, slv_error *err)
{
    switch (position ? position->type_case : POSITION(_NOT_SET)) {
    case POSITION(OLDEST):
        *number = oldest;
        return SLV_OK;
    case POSITION(NEWEST):
        *number = height - 1;
        return SLV_OK;
    case POSITION(SPECIFIED):
        *number = position->specified->number;
        return SLV_OK;
    case POSITION(NEXT_COMMIT):
        *number = height;
        return SLV_OK;
    default:
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "SeekInfo needs a start and a stop");
    }
}

static slv_status read_seek_info(deliver_call *call, slv_view bytes, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {.limit = MAX_SEEK_BYTES};
    Fabric__SeekInfo *seek = NULL;
    SLV_TRY(SLV_PROTO_UNPACK(fabric__seek_info, bytes, &arena, &seek, err));
    uint64_t height = slv_ledger_height(call->joined->ledger);
    SLV_TRY(locate(seek->start, 0, height, &call->next, err));
    /* To a peer, stopping at the oldest block means stopping at the first one sent. */
    SLV_TRY(locate(seek->stop, call->next, height, &call->last, err));
    if (call->last < call->next) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the start is after the stop");
    }
    call->wait = seek->behavior == FABRIC__SEEK_INFO__BEHAVIOR__BLOCK_UNTIL_READY;
    return SLV_OK;
}

static slv_status read_request(deliver_call *call, slv_view envelope, slv_error *err)
{
    slv_view payload;
    slv_view signature;
    slv_view header_bytes;
    slv_view seek_info;
    slv_header header;
    SLV_TRY(SLV_PB_PARSE(envelope, "Envelope", err, SLV_PB_BYTES(1, "payload", &payload),
                         SLV_PB_BYTES(2, "signature", &signature)));
    SLV_TRY(SLV_PB_PARSE(payload, "Payload", err, SLV_PB_BYTES(1, "header", &header_bytes),
                         SLV_PB_BYTES(2, "data", &seek_info)));
    SLV_TRY(slv_header_parse(header_bytes, &header, err));
    SLV_TRY(slv_peer_find_channel(call->peer, header.channel, &call->joined, err));
    SLV_TRY(slv_channel_authenticate(&call->joined->channel, header.creator_bytes, payload,
                                     signature, err));
    return read_seek_info(call, seek_info, err);
}

static Fabric__DeliverStatus status_of(slv_status status)
{
    if (status == SLV_E_NOT_FOUND) {
        return STATUS(NOT_FOUND);
    }
    return status == SLV_E_DENIED ? STATUS(FORBIDDEN) : STATUS(BAD_REQUEST);
}

static void on_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    deliver_call *call = user;
    slv_error failure;
    if (read_request(call, message, &failure) != SLV_OK) {
        /* The protocol has room for a number only. */
        slv_log_warning("refused to deliver to %s: %s", slv_grpc_remote(stream), failure.message);
        end_seek(call, status_of(failure.status));
        return;
    }
    call->seeking = true;
    slv_grpc_pause(stream);
    advance(call);
}

static void on_half_closed(slv_grpc_stream *stream, void *user)
{
    (void)stream;
    deliver_call *call = user;
    call->half_closed = true;
    if (!call->seeking) {
        end_call(call);
    }
}

static void on_drained(slv_grpc_stream *stream, void *user)
{
    (void)stream;
    advance(user);
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    call_free(user);
}

static void serve(slv_grpc_stream *stream, void *user, bool filtered)
{
    static const slv_grpc_events events = {on_message, on_half_closed, on_drained,
                                           .closed = on_closed};
    deliver_call *call = malloc(sizeof *call);
    if (!call) {
        slv_reply_error(stream, SLV_GRPC_RESOURCE_EXHAUSTED, "out of memory");
        return;
    }
    *call = (deliver_call){user, stream, .listener = {.on_block = advance, .user = call},
                           .filtered = filtered};
    DL_APPEND(call->peer->listeners, &call->listener);
    slv_grpc_watch(stream, &events, call);
}

void slv_serve_deliver(slv_grpc_stream *stream, void *user)
{
    serve(stream, user, false);
}

void slv_serve_deliver_filtered(slv_grpc_stream *stream, void *user)
{
    serve(stream, user, true);
}
