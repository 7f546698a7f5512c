/* The header of everything that a client sends to a peer: who asks, where and when. */
#ifndef SLV_FABRIC_ORIGIN_H
#define SLV_FABRIC_ORIGIN_H

#include "fabric/proto.h"
#include "fabric/proto/common.pb-c.h"

#define SLV_ORIGIN_NONCE_BYTES 24

typedef struct slv_origin {
    const char *channel;
    slv_view creator;
    int64_t unix_ns;
    uint8_t nonce[SLV_ORIGIN_NONCE_BYTES];
} slv_origin;

/* Takes the time from the clock and draws a nonce. The other two are borrowed. */
SLV_MUST_CHECK slv_status slv_origin_now(const char *channel, slv_view creator, slv_origin *origin,
                                         slv_error *err);

/* Packs a Header. `purpose` gets the origin's channel and time, and brings the rest. */
SLV_MUST_CHECK slv_status slv_origin_pack_header(const slv_origin *origin,
                                                 Fabric__ChannelHeader purpose, slv_arena *arena,
                                                 ProtobufCBinaryData *packed, slv_error *err);

#endif
