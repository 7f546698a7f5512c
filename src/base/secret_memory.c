/* The half of secret.h that needs only the system. */
#include "base/secret.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"

void slv_wipe(void *data, size_t len)
{
    explicit_bzero(data, len);
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t len)
{
    return (len + page_bytes() - 1) / page_bytes() * page_bytes();
}

void *slv_secret_alloc(size_t len)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    size_t usable = whole_pages(len);
    size_t mapped = usable + 2 * page_bytes();
    uint8_t *base = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) {
        return NULL;
    }
    uint8_t *data = base + page_bytes();
    if (mprotect(data, usable, PROT_READ | PROT_WRITE) != 0 ||
        madvise(data, usable, MADV_DONTDUMP) != 0) {
        munmap(base, mapped);
        return NULL;
    }
    if (mlock(data, usable) != 0 && !atomic_flag_test_and_set(&warned)) {
        slv_log_warning("cannot lock keys in memory, so they may reach swap; raise `ulimit -l`");
    }
    return data;
}

void slv_secret_free(void *data, size_t len)
{
    if (data) {
        slv_wipe(data, len);
        munmap((uint8_t *)data - page_bytes(), whole_pages(len) + 2 * page_bytes());
    }
}
