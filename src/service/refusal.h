/* How a service tells a gRPC client that it refuses a call. */
#ifndef SLV_SERVICE_REFUSAL_H
#define SLV_SERVICE_REFUSAL_H

#include "net/grpc/status.h"

typedef struct slv_refusal_kind {
    const char *code;   /* stable, such as "no_key" */
    slv_grpc_code grpc; /* clients try UNAVAILABLE again, so only a passing cause has it */
    const char *remedy; /* for an error that brings none */
} slv_refusal_kind;

/* Appends "selvage SERVICE refused (code=CODE, retry=yes|no): REASON; REMEDY", as valid UTF-8. */
void slv_write_refusal(slv_writer *out, const char *service, const slv_refusal_kind *kind,
                       const slv_error *why);

#endif
