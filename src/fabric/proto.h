/* Between protobuf-c and our views, writers and arenas. The messages are in proto/.
 *
 * protobuf-c merges a field that comes twice, so it reads RPC messages only. Bytes that are signed
 * or hashed go through base/pb.h. */
#ifndef SLV_FABRIC_PROTO_H
#define SLV_FABRIC_PROTO_H

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"

#define SLV_CHAINCODE_CONNECT "/protos.Chaincode/Connect"

/* Borrows `view`, for a message that is only packed. */
static inline ProtobufCBinaryData slv_proto_bytes(slv_view view)
{
    return (ProtobufCBinaryData){.len = view.len, .data = (uint8_t *)view.data};
}

static inline ProtobufCBinaryData slv_proto_text(const char *text)
{
    return slv_proto_bytes(slv_view_text(text));
}

static inline slv_view slv_proto_view(ProtobufCBinaryData bytes)
{
    return SLV_VIEW(bytes.data, bytes.len);
}

/* Appends the message: slv_proto_write(out, &envelope.base). */
void slv_proto_write(slv_writer *out, const ProtobufCMessage *message);

/* Packs a message that goes into a bytes field of another. The result lives in `arena`. */
SLV_MUST_CHECK slv_status slv_proto_pack(const ProtobufCMessage *message, slv_arena *arena,
                                         ProtobufCBinaryData *packed, slv_error *err);

/* The message lives in `arena` and does not borrow from `bytes`. An absent nested message is NULL.
 * SLV_E_FORMAT for malformed bytes; SLV_E_LIMIT when the arena is full. */
SLV_MUST_CHECK slv_status slv_proto_unpack(const ProtobufCMessageDescriptor *type, slv_view bytes,
                                           slv_arena *arena, ProtobufCMessage **message,
                                           slv_error *err);

/* Fabric__Envelope *envelope = NULL;
 * SLV_TRY(SLV_PROTO_UNPACK(fabric__envelope, bytes, &arena, &envelope, err)); */
#define SLV_PROTO_UNPACK(type, bytes, arena, message, err)                                         \
    __extension__({                                                                                \
        ProtobufCMessage *base_ = NULL;                                                            \
        slv_status status_ = slv_proto_unpack(&type##__descriptor, bytes, arena, &base_, err);     \
        *(message) = (__typeof__(type##__unpack(NULL, 0, NULL)))base_;                             \
        status_;                                                                                   \
    })

#endif
