/* Turns a failed Gateway call into a status, a cause and a remedy. No I/O. */
#ifndef SLV_CLIENT_PEER_GATEWAY_FAILURE_H
#define SLV_CLIENT_PEER_GATEWAY_FAILURE_H

#include "net/grpc/status.h"

/* SLV_OK for a call that succeeded. The message holds what each peer or orderer said. */
SLV_MUST_CHECK slv_status slv_gateway_check_result(const slv_grpc_result *result, slv_error *err);

/* What a Gateway says when it has too many calls, before it looks at this one. */
#define SLV_GATEWAY_BUSY "exceeding concurrency limit"

/* Whether a failed Submit is known not to have been taken by an orderer. */
bool slv_gateway_submit_was_refused(const slv_grpc_result *result);

#endif
