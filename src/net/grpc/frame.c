#include "net/grpc/frame.h"

#include <arpa/inet.h>

/* A stream may live for months, and should not keep the room that its largest message took. */
#define KEPT_CAPACITY_BYTES ((size_t)256 << 10)

static slv_status check_length(size_t len, size_t max_bytes, slv_error *err)
{
    size_t limit = max_bytes < UINT32_MAX ? max_bytes : UINT32_MAX;
    if (len > limit) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("send less in one call"),
                        "a message is %zu bytes; the limit is %zu", len, limit);
    }
    return SLV_OK;
}

slv_status slv_grpc_prefix_of(size_t len, size_t max_bytes, slv_grpc_prefix *prefix, slv_error *err)
{
    SLV_TRY(check_length(len, max_bytes, err));
    uint32_t big_endian = htonl((uint32_t)len);
    prefix->bytes[0] = 0;
    memcpy(&prefix->bytes[1], &big_endian, sizeof big_endian);
    return SLV_OK;
}

static slv_view waiting(const slv_grpc_inbox *inbox)
{
    return slv_view_skip(slv_writer_view(&inbox->bytes), inbox->taken);
}

static void drop_taken(slv_grpc_inbox *inbox)
{
    if (inbox->taken == 0) {
        return;
    }
    slv_view rest = waiting(inbox);
    if (rest.len == 0 && inbox->bytes.capacity > KEPT_CAPACITY_BYTES) {
        slv_writer_clear(&inbox->bytes);
    } else if (rest.len == 0) {
        slv_writer_truncate(&inbox->bytes, 0);
    } else {
        memmove(inbox->bytes.data, rest.data, rest.len);
        slv_writer_truncate(&inbox->bytes, rest.len);
    }
    inbox->taken = 0;
}

void slv_grpc_inbox_add(slv_grpc_inbox *inbox, slv_view chunk)
{
    slv_write(&inbox->bytes, chunk);
}

static slv_status unframe(slv_reader *in, size_t max_bytes, slv_view *message, slv_error *err)
{
    if (in->rest.len < sizeof(slv_grpc_prefix)) {
        return SLV_OK;
    }
    uint8_t flag = 0;
    uint32_t len = 0;
    SLV_TRY(slv_read_u8(in, &flag, err));
    SLV_TRY(slv_read_u32_be(in, &len, err));
    if (flag == 1) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("turn gRPC compression off"),
                        "a message is compressed");
    }
    if (flag != 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a message starts with %u, not 0", flag);
    }
    SLV_TRY(check_length(len, max_bytes, err));
    return in->rest.len < len ? SLV_OK : slv_read_view(in, len, message, err);
}

slv_status slv_grpc_inbox_take(slv_grpc_inbox *inbox, size_t max_bytes, slv_view *message,
                               slv_error *err)
{
    *message = SLV_EMPTY;
    SLV_TRY(slv_writer_check(&inbox->bytes, err));
    slv_reader in = slv_reader_of(waiting(inbox));
    SLV_TRY(unframe(&in, max_bytes, message, err));
    if (message->data) {
        inbox->taken += sizeof(slv_grpc_prefix) + message->len;
    } else {
        drop_taken(inbox);
    }
    return SLV_OK;
}

bool slv_grpc_inbox_is_empty(const slv_grpc_inbox *inbox)
{
    return waiting(inbox).len == 0;
}

void slv_grpc_inbox_clear(slv_grpc_inbox *inbox)
{
    slv_writer_clear(&inbox->bytes);
    inbox->taken = 0;
}
