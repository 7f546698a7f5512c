#include "fabric/origin.h"

#include "base/clock.h"
#include "base/secret.h"

slv_status slv_origin_now(const char *channel, slv_view creator, slv_origin *origin, slv_error *err)
{
    *origin = (slv_origin){.channel = channel, .creator = creator, .unix_ns = slv_clock_unix_ns()};
    return slv_random(origin->nonce, sizeof origin->nonce, err);
}

slv_status slv_origin_pack_header(const slv_origin *origin, Fabric__ChannelHeader purpose,
                                  slv_arena *arena, ProtobufCBinaryData *packed, slv_error *err)
{
    Fabric__Timestamp timestamp = FABRIC__TIMESTAMP__INIT;
    timestamp.seconds = origin->unix_ns / SLV_NS_PER_S;
    timestamp.nanos = (int32_t)(origin->unix_ns % SLV_NS_PER_S);
    purpose.timestamp = &timestamp;
    purpose.channel_id = slv_proto_text(origin->channel);

    Fabric__SignatureHeader sender = FABRIC__SIGNATURE_HEADER__INIT;
    sender.creator = slv_proto_bytes(origin->creator);
    sender.nonce = slv_proto_bytes(SLV_VIEW_OF(origin->nonce));

    Fabric__Header header = FABRIC__HEADER__INIT;
    SLV_TRY(slv_proto_pack(&purpose.base, arena, &header.channel_header, err));
    SLV_TRY(slv_proto_pack(&sender.base, arena, &header.signature_header, err));
    return slv_proto_pack(&header.base, arena, packed, err);
}
