/* gRPC's Length-Prefixed-Message: a flag byte, four bytes of length, the message. No I/O. */
#ifndef SLV_NET_GRPC_FRAME_H
#define SLV_NET_GRPC_FRAME_H

#include "base/bytes.h"

typedef struct slv_grpc_prefix {
    uint8_t bytes[5];
} slv_grpc_prefix;

/* What goes in front of a message of `len` bytes. SLV_E_LIMIT beyond `max_bytes`. */
SLV_MUST_CHECK slv_status slv_grpc_prefix_of(size_t len, size_t max_bytes, slv_grpc_prefix *prefix,
                                             slv_error *err);

/* Bytes as they arrive, cut anywhere. Start from {0}. It grows by what has come, never by what a
 * prefix promises. */
typedef struct slv_grpc_inbox {
    slv_writer bytes;
    size_t taken;
} slv_grpc_inbox;

void slv_grpc_inbox_add(slv_grpc_inbox *inbox, slv_view chunk);
/* Takes the next message if all of it is there; if not, `message->data` is NULL. The view lasts
 * until the next call on the inbox. A message that is too long fails as soon as its prefix is in.
 */
SLV_MUST_CHECK slv_status slv_grpc_inbox_take(slv_grpc_inbox *inbox, size_t max_bytes,
                                              slv_view *message, slv_error *err);
bool slv_grpc_inbox_is_empty(const slv_grpc_inbox *inbox);
void slv_grpc_inbox_clear(slv_grpc_inbox *inbox);

#endif
