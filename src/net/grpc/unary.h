/* Calls with one request and one reply. */
#ifndef SLV_NET_GRPC_UNARY_H
#define SLV_NET_GRPC_UNARY_H

#include "net/grpc/client.h"

typedef struct slv_grpc_request {
    const char *path;
    slv_view message;
    int64_t timeout_ms; /* 0 for no deadline */
    bool repeatable;    /* as in slv_grpc_head */
} slv_grpc_request;

/* `reply` is empty unless the result is OK. Both last until this returns. */
typedef void slv_grpc_done(const slv_grpc_result *result, slv_view reply, void *user);

typedef struct slv_grpc_pending slv_grpc_pending;

/* After SLV_OK, `done` is called exactly once: from the loop, or when the channel is freed. Until
 * then `*pending`, unless that is NULL, stands for the call. */
SLV_MUST_CHECK slv_status slv_grpc_unary(slv_grpc_channel *channel, const slv_grpc_request *request,
                                         slv_grpc_done *done, void *user,
                                         slv_grpc_pending **pending, slv_error *err);
/* Abandons the call, and `done` does not follow. Accepts NULL. */
void slv_grpc_unary_cancel(slv_grpc_pending *call);

#endif
