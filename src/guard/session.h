/* A relay on the wire: the stream that a peer opened, and one to the chaincode for it alone. They
 * end together, and the peer then dials again at its next call. */
#ifndef SLV_GUARD_SESSION_H
#define SLV_GUARD_SESSION_H

#include "guard/tally.h"
#include "net/grpc/client.h"

/* What all sessions share. */
typedef struct slv_switchboard {
    slv_loop *loop;
    slv_gate gate;
    slv_packages *packages;
    slv_grpc_channel *upstream;
    slv_tally *tally;
    struct slv_session *sessions;
} slv_switchboard;

/* Takes over the peer's stream. */
void slv_session_open(slv_switchboard *board, slv_grpc_stream *peer);

/* Whether the chaincode is running a transaction, or a large result is still on its way. */
bool slv_switchboard_is_busy(const slv_switchboard *board);

/* Fails what is still running, so that its clients learn why and that they may retry. */
void slv_switchboard_hang_up(slv_switchboard *board);

#endif
