/* How a gRPC call ends. */
#ifndef SLV_NET_GRPC_STATUS_H
#define SLV_NET_GRPC_STATUS_H

#include "base/bytes.h"

typedef enum slv_grpc_code {
    SLV_GRPC_OK = 0,
    SLV_GRPC_CANCELLED = 1,
    SLV_GRPC_UNKNOWN = 2,
    SLV_GRPC_INVALID_ARGUMENT = 3,
    SLV_GRPC_DEADLINE_EXCEEDED = 4,
    SLV_GRPC_NOT_FOUND = 5,
    SLV_GRPC_ALREADY_EXISTS = 6,
    SLV_GRPC_PERMISSION_DENIED = 7,
    SLV_GRPC_RESOURCE_EXHAUSTED = 8,
    SLV_GRPC_FAILED_PRECONDITION = 9,
    SLV_GRPC_ABORTED = 10,
    SLV_GRPC_OUT_OF_RANGE = 11,
    SLV_GRPC_UNIMPLEMENTED = 12,
    SLV_GRPC_INTERNAL = 13,
    SLV_GRPC_UNAVAILABLE = 14,
    SLV_GRPC_DATA_LOSS = 15,
    SLV_GRPC_UNAUTHENTICATED = 16,
} slv_grpc_code;

typedef struct slv_grpc_result {
    slv_grpc_code code;
    slv_view message;     /* may be the other side's text: escape it for display */
    slv_view details;     /* grpc-status-details-bin, decoded: a google.rpc.Status */
    bool local;           /* not the server's answer: a lost connection, a deadline, a limit */
    const char *hint;     /* for a local failure, the remedy; may be NULL */
    slv_view metadata;    /* the other trailers, as metadata.h has them */
    bool unprocessed;     /* for a local failure: no server can have acted on the call */
    unsigned http_status; /* of an answer with no gRPC status, such as a proxy's; else 0 */
} slv_grpc_result;

/* Such as "DEADLINE_EXCEEDED". */
const char *slv_grpc_code_name(slv_grpc_code code);

/* SLV_OK for SLV_GRPC_OK; otherwise the nearest status, with the result's message and hint. */
SLV_MUST_CHECK slv_status slv_grpc_result_check(const slv_grpc_result *result, slv_error *err);
/* The other way: the nearest code. The result borrows from `failure`. */
slv_grpc_result slv_grpc_result_of(const slv_error *failure);

#endif
