/* A guard sees only request seals, so it refuses what the proxy would have sealed. These add the
 * reason to such a refusal, and keep all else. Each gives false for any other answer. No I/O. */
#ifndef SLV_SERVICES_PROXY_METHODS_GUARD_REFUSAL_H
#define SLV_SERVICES_PROXY_METHODS_GUARD_REFUSAL_H

#include "net/grpc/status.h"

/* Start from {0}. */
typedef struct slv_proxy_explained {
    slv_grpc_result result; /* borrows from the rest, and from the original */
    slv_writer message;
    slv_writer details;
} slv_proxy_explained;

void slv_proxy_explained_clear(slv_proxy_explained *explained);

/* Of a Gateway's call. */
bool slv_proxy_explain_result(const slv_grpc_result *result, slv_proxy_explained *explained);
/* Of a ProposalResponse. */
bool slv_proxy_explain_response(slv_view response, slv_writer *explained);

#endif
