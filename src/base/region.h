/* Bytes that can grow, on the heap or in a mapped file. The kernel can drop a file's pages whenever
 * it needs the memory, and keeps them cached while it does not. */
#ifndef SLV_BASE_REGION_H
#define SLV_BASE_REGION_H

#include "base/bytes.h"

/* {0} is an empty one on the heap. */
typedef struct slv_region {
    void *data;
    size_t len;
    const char *beside; /* NULL unless it is in a file */
    int fd;
} slv_region;

/* With a path, which must outlast the region, it is in a file of that folder. The file has no name,
 * and ends with the process: pointers may be kept in it, but no secret, as nothing wipes it. */
SLV_MUST_CHECK slv_status slv_region_init(slv_region *region, const char *beside, slv_error *err);
void slv_region_clear(slv_region *region);

/* To at least `len` bytes. It may move, and the new bytes may be anything. A failure changes
 * nothing. */
SLV_MUST_CHECK slv_status slv_region_grow(slv_region *region, size_t len, slv_error *err);

/* Takes a file's pages out of the process's resident memory. They come back as they are used. */
void slv_region_page_out(const slv_region *region);

#endif
