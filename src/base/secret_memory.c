/* The half of secret.h that needs only the system.
 *
 * Mapping and locking pages takes about as long as expanding a key, and the amount that may be
 * locked is small. So a few freed blocks wait here for the next secret of their size, and secrets
 * as small as a seed share a page. */
#include "base/secret.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"

#define SLOT_BYTES      64 /* a secret this small takes a slot in a shared page */
#define SPARES          8
#define SPARE_MAX_BYTES 65536

/* A free slot is zero but for this link. */
typedef struct free_slot {
    struct free_slot *next;
} free_slot;

typedef struct block {
    uint8_t *data; /* NULL for none */
    size_t bytes;  /* whole pages */
} block;

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static free_slot *free_slots;
static block spares[SPARES]; /* wiped, the newest first */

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

static void unmap(block pages)
{
    if (pages.data) {
        munmap(pages.data - page_bytes(), pages.bytes + 2 * page_bytes());
    }
}

/* Leaves spares[0] empty, by moving the newer ones over `index`. */
static block take_spare(size_t index)
{
    block taken = spares[index];
    memmove(&spares[1], &spares[0], index * sizeof *spares);
    spares[0] = (block){0};
    return taken;
}

static void drop_spares(void)
{
    for (size_t i = 0; i < SPARES; i++) {
        unmap(take_spare(i));
    }
}

static void lock_pool(void)
{
    pthread_mutex_lock(&pool_lock);
}

static void unlock_pool(void)
{
    pthread_mutex_unlock(&pool_lock);
}

/* A child inherits the pages but not their locks, so its new secrets must not go there. */
static void empty_pool_in_child(void)
{
    free_slots = NULL;
    drop_spares();
    unlock_pool();
}

static void watch_for_forks(void)
{
    pthread_atfork(lock_pool, unlock_pool, empty_pool_in_child);
}

static void lock_in_memory(block pages)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (mlock(pages.data, pages.bytes) == 0) {
        return;
    }
    lock_pool();
    drop_spares(); /* they count towards the limit */
    unlock_pool();
    if (mlock(pages.data, pages.bytes) != 0 && !atomic_flag_test_and_set(&warned)) {
        slv_log_warning("cannot lock keys in memory, so they may reach swap; raise `ulimit -l`");
    }
}

static void *map(size_t bytes)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, watch_for_forks);

    uint8_t *base =
        mmap(NULL, bytes + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) {
        return NULL;
    }
    block pages = {base + page_bytes(), bytes};
    if (mprotect(pages.data, bytes, PROT_READ | PROT_WRITE) != 0 ||
        madvise(pages.data, bytes, MADV_DONTDUMP) != 0) {
        unmap(pages);
        return NULL;
    }
    lock_in_memory(pages);
    return pages.data;
}

static void *take_pages(size_t bytes)
{
    void *data = NULL;
    lock_pool();
    for (size_t i = 0; i < SPARES && !data; i++) {
        data = spares[i].bytes == bytes ? take_spare(i).data : NULL;
    }
    unlock_pool();
    return data ? data : map(bytes);
}

/* Keeps `pages`, in place of the oldest spare if there is no room. */
static void return_pages(block pages)
{
    if (pages.bytes > SPARE_MAX_BYTES) {
        unmap(pages);
        return;
    }
    size_t index = 0;
    lock_pool();
    while (index < SPARES - 1 && spares[index].data) {
        index++;
    }
    block oldest = take_spare(index);
    spares[0] = pages;
    unlock_pool();
    unmap(oldest);
}

static void return_slot(free_slot *freed)
{
    lock_pool();
    freed->next = free_slots;
    free_slots = freed;
    unlock_pool();
}

/* A page that has been cut into slots stays so. */
static void *take_slot(void)
{
    lock_pool();
    free_slot *taken = free_slots;
    if (taken) {
        free_slots = SLV_TAKE(taken->next);
    }
    unlock_pool();
    if (taken) {
        return taken;
    }
    uint8_t *page = take_pages(page_bytes());
    for (size_t at = SLOT_BYTES; page && at < page_bytes(); at += SLOT_BYTES) {
        return_slot((free_slot *)(page + at));
    }
    return page;
}

void *slv_secret_alloc(size_t len)
{
    return len <= SLOT_BYTES ? take_slot() : take_pages(whole_pages(len));
}

void slv_secret_free(void *data, size_t len)
{
    if (!data) {
        return;
    }
    slv_wipe(data, len);
    if (len <= SLOT_BYTES) {
        return_slot(data);
    } else {
        return_pages((block){data, whole_pages(len)});
    }
}
