#include "fabric/proto.h"

void slv_proto_write(slv_writer *out, const ProtobufCMessage *message)
{
    uint8_t *space = slv_write_space(out, protobuf_c_message_get_packed_size(message));
    if (space) {
        protobuf_c_message_pack(message, space);
    }
}

static slv_status fail_full(const ProtobufCMessageDescriptor *type, const slv_arena *arena,
                            slv_error *err)
{
    if (arena->limit == 0) {
        return slv_fail_memory(err);
    }
    return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "%s needs more than the %zu bytes allowed",
                    type->short_name, arena->limit);
}

slv_status slv_proto_pack(const ProtobufCMessage *message, slv_arena *arena,
                          ProtobufCBinaryData *packed, slv_error *err)
{
    uint8_t *space = slv_arena_alloc(arena, protobuf_c_message_get_packed_size(message), 1);
    if (!space) {
        return fail_full(message->descriptor, arena, err);
    }
    *packed = (ProtobufCBinaryData){.len = protobuf_c_message_pack(message, space), .data = space};
    return SLV_OK;
}

/* protobuf-c answers NULL for malformed input and for a failed allocation alike. */
typedef struct unpacking {
    slv_arena *arena;
    bool full;
} unpacking;

static void *take(void *context, size_t size)
{
    unpacking *state = context;
    void *memory = slv_arena_alloc(state->arena, size, 1);
    state->full |= !memory;
    return memory;
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

slv_status slv_proto_unpack(const ProtobufCMessageDescriptor *type, slv_view bytes,
                            slv_arena *arena, ProtobufCMessage **message, slv_error *err)
{
    unpacking state = {.arena = arena};
    ProtobufCAllocator allocator = {take, leave_to_arena, &state};
    *message = protobuf_c_message_unpack(type, &allocator, bytes.len, bytes.data);
    if (*message) {
        return SLV_OK;
    }
    if (state.full) {
        return fail_full(type, arena, err);
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed %s", type->short_name);
}
