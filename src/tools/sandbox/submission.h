/* A Submit that goes on to an orderer's Broadcast, as it does from Fabric's Gateway. */
#ifndef SLV_TOOLS_SANDBOX_SUBMISSION_H
#define SLV_TOOLS_SANDBOX_SUBMISSION_H

#include "net/grpc/client.h"

/* Takes over `client`, and ends that call with the orderer's answer. */
void slv_submission_start(slv_grpc_channel *orderer, slv_grpc_stream *client, slv_view envelope);

#endif
