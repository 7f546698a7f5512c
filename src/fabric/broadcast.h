/* An orderer's Broadcast: a stream of envelopes, each answered by a status. No I/O. */
#ifndef SLV_FABRIC_BROADCAST_H
#define SLV_FABRIC_BROADCAST_H

#include "base/pb.h"

#define SLV_BROADCAST_PATH "/orderer.AtomicBroadcast/Broadcast"

/* common.Status, which Deliver has too. */
typedef enum slv_fabric_status {
    SLV_FABRIC_SUCCESS = 200,
    SLV_FABRIC_BAD_REQUEST = 400,
    SLV_FABRIC_FORBIDDEN = 403,
    SLV_FABRIC_NOT_FOUND = 404,
    SLV_FABRIC_INTERNAL_SERVER_ERROR = 500,
    SLV_FABRIC_SERVICE_UNAVAILABLE = 503,
} slv_fabric_status;

/* A BroadcastResponse. `info` must be UTF-8. */
static inline void slv_write_broadcast_response(slv_writer *out, slv_fabric_status status,
                                                slv_view info)
{
    slv_pb_write_number(out, 1, status);
    slv_pb_write_bytes(out, 2, info);
}

#endif
