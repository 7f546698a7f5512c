#include "fabric/deliver.h"

#include <inttypes.h>

#include "fabric/proto.h"
#include "fabric/proto/common.pb-c.h"
#include "fabric/proto/deliver.pb-c.h"

typedef struct seek_place {
    Fabric__SeekPosition position;
    Fabric__SeekMarker newest;
    Fabric__SeekSpecified specified;
} seek_place;

static Fabric__SeekPosition *locate(uint64_t number, seek_place *at)
{
    *at = (seek_place){FABRIC__SEEK_POSITION__INIT, FABRIC__SEEK_MARKER__INIT,
                       FABRIC__SEEK_SPECIFIED__INIT};
    if (number == SLV_DELIVER_NEWEST) {
        at->position.type_case = FABRIC__SEEK_POSITION__TYPE_NEWEST;
        at->position.newest = &at->newest;
    } else {
        at->specified.number = number;
        at->position.type_case = FABRIC__SEEK_POSITION__TYPE_SPECIFIED;
        at->position.specified = &at->specified;
    }
    return &at->position;
}

static slv_status pack_seek(slv_seek seek, slv_arena *arena, ProtobufCBinaryData *packed,
                            slv_error *err)
{
    seek_place first;
    seek_place last;
    Fabric__SeekInfo info = FABRIC__SEEK_INFO__INIT;
    info.start = locate(seek.first, &first);
    info.stop = locate(seek.last, &last);
    info.behavior = seek.last == SLV_DELIVER_ONWARDS
                        ? FABRIC__SEEK_INFO__BEHAVIOR__BLOCK_UNTIL_READY
                        : FABRIC__SEEK_INFO__BEHAVIOR__FAIL_IF_NOT_READY;
    info.headers_only = seek.first == SLV_DELIVER_NEWEST;
    return slv_proto_pack(&info.base, arena, packed, err);
}

slv_status slv_deliver_write_request(const slv_identity *identity, const slv_origin *origin,
                                     slv_view tls_cert_hash, slv_seek seek, slv_writer *request,
                                     slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    Fabric__ChannelHeader purpose = FABRIC__CHANNEL_HEADER__INIT;
    purpose.type = FABRIC__HEADER_TYPE__DELIVER_SEEK_INFO;
    purpose.tls_cert_hash = slv_proto_bytes(tls_cert_hash);

    Fabric__Payload payload = FABRIC__PAYLOAD__INIT;
    SLV_TRY(slv_origin_pack_header(origin, purpose, &arena, &payload.header, err));
    SLV_TRY(pack_seek(seek, &arena, &payload.data, err));

    Fabric__Envelope envelope = FABRIC__ENVELOPE__INIT;
    SLV_TRY(slv_proto_pack(&payload.base, &arena, &envelope.payload, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(identity, slv_proto_view(envelope.payload), &signature, err));
    envelope.signature = slv_proto_bytes(slv_writer_view(&signature));
    slv_proto_write(request, &envelope.base);
    return slv_writer_check(request, err);
}

static slv_status fail_with_status(uint64_t status, slv_error *err)
{
    switch (status) {
    case FABRIC__DELIVER_STATUS__NOT_FOUND:
        return slv_fail(err, SLV_E_NOT_FOUND,
                        SLV_HINT("check the channel's name; a peer that joined from a snapshot "
                                 "has no block from before it"),
                        "the peer has no such channel or block");
    case FABRIC__DELIVER_STATUS__FORBIDDEN:
        return slv_fail(err, SLV_E_DENIED,
                        SLV_HINT("check the MSP ID, and that this user may read the channel"),
                        "the peer refuses this identity");
    case FABRIC__DELIVER_STATUS__BAD_REQUEST:
        return slv_fail(err, SLV_E_REJECTED,
                        SLV_HINT("check this machine's clock; the peer's log has the reason"),
                        "the peer calls the request bad");
    case FABRIC__DELIVER_STATUS__SERVICE_UNAVAILABLE:
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("try again shortly"),
                        "the peer cannot deliver blocks now");
    default:
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the peer sent status %" PRIu64 " in place of a block", status);
    }
}

slv_status slv_deliver_read_block(slv_view response, uint64_t number, slv_delivered *delivered,
                                  slv_error *err)
{
    uint64_t status = 0;
    SLV_TRY(SLV_PB_PARSE(response, "DeliverResponse", err, SLV_PB_NUMBER(1, "status", &status),
                         SLV_PB_BYTES(2, "block", &delivered->bytes)));
    if (!delivered->bytes.data) {
        return fail_with_status(status, err);
    }
    SLV_TRY(slv_block_parse(delivered->bytes, &delivered->block, err));
    if (number != SLV_DELIVER_NEWEST && delivered->block.number != number) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the peer sent block %" PRIu64 " instead",
                        delivered->block.number);
    }
    return SLV_OK;
}

slv_status slv_deliver_read_filtered(slv_view response, uint64_t *number, slv_pb_list *transactions,
                                     slv_error *err)
{
    uint64_t status;
    slv_view block;
    SLV_TRY(SLV_PB_PARSE(response, "DeliverResponse", err, SLV_PB_NUMBER(1, "status", &status),
                         SLV_PB_BYTES(3, "filtered_block", &block)));
    if (!block.data) {
        return fail_with_status(status, err);
    }
    return SLV_PB_PARSE(block, "FilteredBlock", err, SLV_PB_NUMBER(2, "number", number),
                        SLV_PB_LIST(4, "filtered_transactions", transactions));
}
