/* Calls with one request and one reply: many at once on a loop, or one at a time for a command. */
#ifndef SLV_NET_GRPC_UNARY_H
#define SLV_NET_GRPC_UNARY_H

#include "base/arena.h"
#include "net/grpc/client.h"

typedef struct slv_grpc_request {
    const char *path;
    slv_view message;
    int64_t timeout_ms; /* 0 for no deadline */
} slv_grpc_request;

/* `reply` is empty unless the result is OK. Both last until this returns. */
typedef void slv_grpc_done(const slv_grpc_result *result, slv_view reply, void *user);

/* After SLV_OK, `done` is called exactly once: from the loop, or when the channel is freed. */
SLV_MUST_CHECK slv_status slv_grpc_unary(slv_grpc_channel *channel, const slv_grpc_request *request,
                                         slv_grpc_done *done, void *user, slv_error *err);

/* Start from {0}. The views are into `memory`. */
typedef struct slv_grpc_reply {
    slv_view message;
    slv_grpc_result result;
    slv_arena memory;
} slv_grpc_reply;

void slv_grpc_reply_clear(slv_grpc_reply *reply);

/* Runs the channel's loop until the call ends, so it is not for use inside an event. Fails as
 * slv_grpc_result_check does, and then `reply->result` has the code and the details. */
SLV_MUST_CHECK slv_status slv_grpc_unary_wait(slv_grpc_channel *channel,
                                              const slv_grpc_request *request,
                                              slv_grpc_reply *reply, slv_error *err);

#endif
