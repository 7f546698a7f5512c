/* Submit, Broadcast and CommitStatus. */
#include <stdlib.h>

#include <utlist.h>

#include "base/log.h"
#include "base/text.h"
#include "fabric/broadcast.h"
#include "tools/sandbox/peer.h"
#include "tools/sandbox/services.h"
#include "tools/sandbox/submission.h"

static void report_as_orderer(slv_grpc_stream *stream, const slv_error *failure)
{
    if (failure->status == SLV_E_DENIED || failure->status == SLV_E_FORMAT ||
        failure->status == SLV_E_NOT_FOUND) {
        slv_reply_error(stream, SLV_GRPC_ABORTED,
                        "received unsuccessful response from orderer: status=%s, info=%s",
                        failure->status == SLV_E_DENIED ? "FORBIDDEN" : "BAD_REQUEST",
                        failure->message);
        return;
    }
    slv_log_error("cannot commit: %s", failure->message);
    slv_reply_error(stream, SLV_GRPC_UNAVAILABLE, "the sandbox cannot commit: %s",
                    failure->message);
}

static slv_status unpack_submit(slv_view request, slv_view *envelope, slv_error *err)
{
    slv_view signature;
    SLV_TRY(SLV_PB_PARSE(request, "SubmitRequest", err,
                         SLV_PB_BYTES(3, "prepared_transaction", envelope)));
    SLV_TRY(SLV_PB_PARSE(*envelope, "Envelope", err, SLV_PB_BYTES(2, "signature", &signature)));
    if (!signature.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "prepared transaction must be signed");
    }
    return SLV_OK;
}

void slv_serve_submit(slv_grpc_stream *stream, slv_view request, void *user)
{
    slv_peer *peer = user;
    slv_view envelope;
    slv_error failure;
    if (unpack_submit(request, &envelope, &failure) != SLV_OK) {
        slv_reply_error(stream, SLV_GRPC_INVALID_ARGUMENT, "%s", failure.message);
    } else if (peer->orderer) {
        slv_submission_start(peer->orderer, stream, envelope);
    } else if (slv_peer_order(peer, envelope, &failure) != SLV_OK) {
        report_as_orderer(stream, &failure);
    } else {
        slv_reply(stream, &(slv_writer){0});
    }
}

static slv_fabric_status broadcast_status(slv_status status)
{
    switch (status) {
    case SLV_OK:
        return SLV_FABRIC_SUCCESS;
    case SLV_E_DENIED:
        return SLV_FABRIC_FORBIDDEN;
    case SLV_E_FORMAT:
    case SLV_E_NOT_FOUND:
        return SLV_FABRIC_BAD_REQUEST;
    default:
        return SLV_FABRIC_SERVICE_UNAVAILABLE;
    }
}

static void on_envelope(slv_grpc_stream *stream, slv_view envelope, void *peer)
{
    slv_error failure = {0};
    slv_status status = slv_peer_order(peer, envelope, &failure);
    SLV_AUTO(slv_writer_clear) slv_writer info = {0};
    SLV_AUTO(slv_writer_clear) slv_writer response = {0};
    slv_write_escaped(&info, slv_view_text(status == SLV_OK ? "" : failure.message));
    slv_write_broadcast_response(&response, broadcast_status(status), slv_writer_view(&info));
    slv_grpc_send(stream, slv_writer_view(&response));
    if (status != SLV_OK) {
        slv_grpc_finish(stream, NULL);
    }
}

static void on_last_envelope(slv_grpc_stream *stream, void *peer)
{
    (void)peer;
    slv_grpc_finish(stream, NULL);
}

void slv_serve_broadcast(slv_grpc_stream *stream, void *user)
{
    static const slv_grpc_events events = {.message = on_envelope, .half_closed = on_last_envelope};
    slv_grpc_watch(stream, &events, user);
}

typedef struct status_request {
    slv_view bytes;
    slv_view signature;
    slv_view tx_id;
    slv_view channel;
    slv_view identity;
} status_request;

/* A CommitStatus that came before its transaction. */
typedef struct status_wait {
    slv_peer_channel *joined;
    slv_grpc_stream *stream;
    slv_block_listener listener;
    size_t tx_id_len;
    uint8_t tx_id[];
} status_wait;

static bool report_if_committed(const slv_peer_channel *joined, slv_grpc_stream *stream,
                                slv_view tx_id)
{
    slv_validation_code code;
    const slv_block *block = slv_ledger_find(joined->ledger, tx_id, &code);
    if (block) {
        SLV_AUTO(slv_writer_clear) slv_writer response = {0};
        slv_pb_write_number(&response, 1, code);
        slv_pb_write_number(&response, 2, block->number);
        slv_reply(stream, &response);
    }
    return block != NULL;
}

static void end_wait(status_wait *wait)
{
    DL_DELETE(wait->joined->peer->listeners, &wait->listener);
    free(wait);
}

static void on_block(void *user)
{
    status_wait *wait = user;
    if (report_if_committed(wait->joined, wait->stream, SLV_VIEW(wait->tx_id, wait->tx_id_len))) {
        end_wait(wait);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    (void)result;
    end_wait(user);
}

static void start_wait(slv_peer_channel *joined, slv_grpc_stream *stream, slv_view tx_id)
{
    static const slv_grpc_events events = {.closed = on_closed};
    status_wait *wait = malloc(sizeof *wait + tx_id.len);
    if (!wait) {
        slv_reply_error(stream, SLV_GRPC_RESOURCE_EXHAUSTED, "out of memory");
        return;
    }
    *wait = (status_wait){joined, stream, {.on_block = on_block, .user = wait}, tx_id.len};
    memcpy(wait->tx_id, tx_id.data, tx_id.len);
    DL_APPEND(joined->peer->listeners, &wait->listener);
    slv_grpc_watch(stream, &events, wait);
}

static slv_status unpack_status(slv_view bytes, status_request *request, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(bytes, "SignedCommitStatusRequest", err,
                         SLV_PB_BYTES(1, "request", &request->bytes),
                         SLV_PB_BYTES(2, "signature", &request->signature)));
    SLV_TRY(SLV_PB_PARSE(request->bytes, "CommitStatusRequest", err,
                         SLV_PB_BYTES(1, "transaction_id", &request->tx_id),
                         SLV_PB_BYTES(2, "channel_id", &request->channel),
                         SLV_PB_BYTES(3, "identity", &request->identity)));
    if (!request->tx_id.len || !request->channel.len || !request->identity.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "it needs a transaction id, a channel and an identity");
    }
    return SLV_OK;
}

void slv_serve_commit_status(slv_grpc_stream *stream, slv_view request, void *user)
{
    slv_peer_channel *joined = NULL;
    status_request asked;
    slv_error failure;
    if (unpack_status(request, &asked, &failure) != SLV_OK) {
        slv_reply_error(stream, SLV_GRPC_INVALID_ARGUMENT, "invalid status request: %s",
                        failure.message);
    } else if (slv_peer_find_channel(user, asked.channel, &joined, &failure) != SLV_OK ||
               slv_channel_authenticate(&joined->channel, asked.identity, asked.bytes,
                                        asked.signature, &failure) != SLV_OK) {
        slv_reply_error(stream, SLV_GRPC_PERMISSION_DENIED, "%s", failure.message);
    } else if (!report_if_committed(joined, stream, asked.tx_id)) {
        start_wait(joined, stream, asked.tx_id);
    }
}
