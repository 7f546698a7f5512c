#include "base/table.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/secret.h"

static slv_status region_init(slv_region *region, const char *beside, slv_error *err)
{
    *region = (slv_region){0};
    SLV_TRY(beside ? slv_file_open_unnamed(beside, &region->fd, err) : SLV_OK);
    region->beside = beside;
    return SLV_OK;
}

static void region_clear(slv_region *region)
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

/* To at least `len` bytes. It may move, and the new bytes may be anything. A failure changes
 * nothing. */
static slv_status region_grow(slv_region *region, size_t len, slv_error *err)
{
    if (len > region->len) {
        SLV_TRY(region->beside ? grow_in_file(region, len, err) : grow_on_heap(region, len, err));
        region->len = len;
    }
    return SLV_OK;
}

static void region_page_out(const slv_region *region)
{
    if (region->beside && region->data) {
        (void)madvise(region->data, region->len, MADV_DONTNEED); /* shared, so nothing is lost */
    }
}

enum {
    FIRST_SLOT_BITS = 10,
    MAX_SLOT_BITS = 32,
};

slv_status slv_table_init(slv_table *table, slv_table_shape shape, const char *beside,
                          slv_error *err)
{
    assert(shape.key_bytes % sizeof(uint32_t) == 0 && shape.key_bytes <= SLV_TABLE_KEY_MAX_BYTES);
    *table = (slv_table){.shape = shape};
    SLV_TRY(slv_random(table->multipliers, sizeof table->multipliers, err));
    SLV_TRY(region_init(&table->items, beside, err));
    return region_init(&table->slots, beside, err);
}

void slv_table_clear(slv_table *table)
{
    region_clear(&table->items);
    region_clear(&table->slots);
    *table = (slv_table){0};
}

/* At most half of the slots are ever taken, which keeps the probes short. */
static size_t capacity(unsigned slot_bits)
{
    return slot_bits ? (size_t)1 << (slot_bits - 1) : 0;
}

/* Whoever picks the keys could aim many at one slot: random multipliers leave nothing to aim at.
 * The last steps scatter keys that count upwards, which the sum alone can leave in long runs. The
 * constant is 2^64 over the golden ratio. */
static size_t home_of(const slv_table *table, const uint8_t *key)
{
    assert(table->slot_bits);
    uint64_t sum = 0;
    for (size_t i = 0; i < table->shape.key_bytes / sizeof(uint32_t); i++) {
        uint32_t word;
        memcpy(&word, key + i * sizeof word, sizeof word);
        sum += word * table->multipliers[i];
    }
    return ((sum ^ sum >> 32) * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - table->slot_bits);
}

static size_t wrap(const slv_table *table, size_t slot)
{
    return slot & (2 * capacity(table->slot_bits) - 1);
}

/* The slot that has `key`, or the free one where it belongs. */
static uint32_t *slot_of(const slv_table *table, const void *key)
{
    uint32_t *slots = table->slots.data;
    size_t at = home_of(table, key);
    while (slots[at] &&
           memcmp(slv_table_at(table, slots[at] - 1), key, table->shape.key_bytes) != 0) {
        at = wrap(table, at + 1);
    }
    return &slots[at];
}

static slv_status grow(slv_table *table, slv_error *err)
{
    unsigned bits = table->slot_bits ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    size_t bytes_each = table->shape.item_bytes + 2 * sizeof(uint32_t);
    if (bits > MAX_SLOT_BITS || capacity(bits) > SIZE_MAX / bytes_each) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there are more than %zu %s", table->count,
                        table->shape.items);
    }
    SLV_TRY(region_grow(&table->items, capacity(bits) * table->shape.item_bytes, err));
    SLV_TRY(region_grow(&table->slots, 2 * capacity(bits) * sizeof(uint32_t), err));
    memset(table->slots.data, 0, table->slots.len);
    table->slot_bits = bits;
    for (size_t i = 0; i < table->count; i++) {
        *slot_of(table, slv_table_at(table, i)) = (uint32_t)(i + 1);
    }
    return SLV_OK;
}

void *slv_table_find(const slv_table *table, const void *key)
{
    uint32_t number = table->count ? *slot_of(table, key) : 0;
    return number ? slv_table_at(table, number - 1) : NULL;
}

slv_status slv_table_add(slv_table *table, const void *item, slv_error *err)
{
    if (table->count == capacity(table->slot_bits)) {
        SLV_TRY(grow(table, err));
    }
    uint32_t *slot = slot_of(table, item);
    assert(!*slot);
    memcpy(slv_table_at(table, table->count), item, table->shape.item_bytes);
    *slot = (uint32_t)++table->count;
    return SLV_OK;
}

void slv_table_page_out(const slv_table *table)
{
    region_page_out(&table->items);
    region_page_out(&table->slots);
}
