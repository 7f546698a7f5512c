/* The HTTP/2 headers and trailers that gRPC gives a meaning to. No I/O. */
#ifndef SLV_NET_GRPC_HEADERS_H
#define SLV_NET_GRPC_HEADERS_H

#include "net/grpc/metadata.h"
#include "net/grpc/status.h"

#define SLV_GRPC_CONTENT_TYPE "application/grpc"

/* What the other side has sent. Start from {0}. */
typedef struct slv_grpc_headers {
    bool is_grpc;         /* by its content type */
    uint64_t http_status; /* of a response */
    slv_writer path;      /* of a request */
    int64_t timeout_ms;   /* of a request; 0 for none */
    bool from_node_js;    /* of a request, by its user agent */
    bool has_code;
    slv_grpc_code code;
    slv_writer message;
    slv_writer details;
    slv_writer metadata;  /* of the last block; not whole if it counts past the limit */
    size_t metadata_size; /* as that limit counts it */
} slv_grpc_headers;

/* A repeated name of gRPC's own replaces the first, and other names are metadata. gRPC asks that a
 * malformed status be read as far as it goes, so nothing here fails. */
void slv_grpc_headers_add(slv_grpc_headers *headers, slv_view name, slv_view value);
void slv_grpc_headers_clear(slv_grpc_headers *headers);

/* Whether a response that begins with these says that the service cannot be had just now. */
bool slv_grpc_headers_say_unavailable(const slv_grpc_headers *headers);
/* The result of a response that has ended. It borrows from `headers`. */
slv_grpc_result slv_grpc_headers_result(slv_grpc_headers *headers);

typedef struct slv_grpc_timeout_string {
    char text[24];
} slv_grpc_timeout_string;

slv_grpc_timeout_string slv_grpc_timeout_text(int64_t timeout_ms);

/* A result as its trailers spell it. Start from {0}. */
typedef struct slv_grpc_trailers {
    char code[12];
    slv_writer message;
    slv_writer details;
    slv_writer metadata;
} slv_grpc_trailers;

void slv_grpc_trailers_set(slv_grpc_trailers *trailers, const slv_grpc_result *result);
void slv_grpc_trailers_clear(slv_grpc_trailers *trailers);

#endif
