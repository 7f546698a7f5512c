/* Bytes in and bytes out. */
#ifndef SELVAGE_BYTES_H
#define SELVAGE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <selvage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Borrowed, read-only bytes. `data` may be NULL when `len` is 0. */
typedef struct slv_view {
    const uint8_t *data;
    size_t len;
} slv_view;

/* A growing buffer that calls append their results to. Start from {0}, read `data` and `len`, and
 * end with slv_writer_clear. */
typedef struct slv_writer {
    uint8_t *data;
    size_t len;
    size_t capacity;
    bool secret; /* set before the first write: every copy is then wiped when it is let go */
    bool locked; /* likewise, and the bytes stay out of swap and core dumps; costs system calls */
    bool failed; /* memory ran out, and every later write was dropped */
} slv_writer;

/* Releases the buffer and leaves an empty writer that can be used again. */
SLV_API void slv_writer_clear(slv_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
