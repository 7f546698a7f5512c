/* A call's own headers or trailers, as a view: each name and each value ends with a NUL. Values
 * stay as they are on the wire, so that of a "-bin" name is in base64. No I/O. */
#ifndef SLV_NET_GRPC_METADATA_H
#define SLV_NET_GRPC_METADATA_H

#include "base/bytes.h"

/* For one block, where an entry counts 32 bytes more, as in HTTP/2 (RFC 9113, 6.5.2). */
#define SLV_GRPC_METADATA_MAX_BYTES   ((size_t)16 << 10)
#define SLV_GRPC_METADATA_ENTRY_BYTES 32

void slv_write_grpc_metadata(slv_writer *metadata, slv_view name, slv_view value);
/* Takes the first entry off `rest`. False if there is none. */
bool slv_grpc_metadata_next(slv_view *rest, slv_view *name, slv_view *value);

#endif
