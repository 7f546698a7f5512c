#include "base/region.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/file.h"

slv_status slv_region_init(slv_region *region, const char *beside, slv_error *err)
{
    *region = (slv_region){0};
    SLV_TRY(beside ? slv_file_open_unnamed(beside, &region->fd, err) : SLV_OK);
    region->beside = beside;
    return SLV_OK;
}

void slv_region_clear(slv_region *region)
{
    if (region->beside) {
        if (region->data) {
            munmap(region->data, region->len);
        }
        slv_fd_close(&region->fd);
    } else {
        free(region->data);
    }
    *region = (slv_region){0};
}

static slv_status grow_on_heap(slv_region *region, size_t len, slv_error *err)
{
    void *data = realloc(region->data, len);
    if (!data) {
        return slv_fail_memory(err);
    }
    region->data = data;
    return SLV_OK;
}

/* The space is reserved first: a write to a mapped hole on a full disk would raise SIGBUS. */
static slv_status grow_in_file(slv_region *region, size_t len, slv_error *err)
{
    do {
        errno = posix_fallocate(region->fd, (off_t)region->len, (off_t)(len - region->len));
    } while (errno == EINTR);
    if (errno) {
        return slv_fail_errno(err, "cannot grow a temporary file beside %s to %zu bytes",
                              region->beside, len);
    }
    void *data = region->data ? mremap(region->data, region->len, len, MREMAP_MAYMOVE)
                              : mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED, region->fd, 0);
    if (data == MAP_FAILED) {
        return slv_fail_errno(err, "cannot map a temporary file beside %s", region->beside);
    }
    region->data = data;
    return SLV_OK;
}

slv_status slv_region_grow(slv_region *region, size_t len, slv_error *err)
{
    if (len > region->len) {
        SLV_TRY(region->beside ? grow_in_file(region, len, err) : grow_on_heap(region, len, err));
        region->len = len;
    }
    return SLV_OK;
}

void slv_region_page_out(const slv_region *region)
{
    if (region->beside && region->data) {
        (void)madvise(region->data, region->len, MADV_DONTNEED); /* shared, so nothing is lost */
    }
}
