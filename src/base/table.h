/* An array of items of one size, each found by the key that it starts with. It is for millions of
 * items: each takes its own bytes and 8 to 16 more, where uthash's handle alone has 56, and all of
 * it can be in a file. */
#ifndef SLV_BASE_TABLE_H
#define SLV_BASE_TABLE_H

#include "base/bytes.h"

/* Bytes that can grow, on the heap or in a mapped file. The kernel can drop a file's pages whenever
 * it needs the memory, and keeps them cached while it does not. */
typedef struct slv_region {
    void *data;
    size_t len;
    const char *beside; /* NULL unless it is in a file */
    int fd;
} slv_region;

#define SLV_TABLE_KEY_MAX_BYTES 64

typedef struct slv_table_shape {
    const char *items; /* what they are, for an error */
    size_t item_bytes;
    size_t key_bytes; /* a multiple of 4, without padding */
} slv_table_shape;

typedef struct slv_table {
    slv_table_shape shape;
    size_t count; /* at most 2^31 */
    slv_region items;
    slv_region slots; /* open addressing: 0, or an item's position plus one */
    unsigned slot_bits;
    uint64_t multipliers[SLV_TABLE_KEY_MAX_BYTES / 4];
} slv_table;

/* With a path `beside`, which must outlast the table, it is in files of that folder. They have no
 * name, and end with the process: pointers may be kept in them, but no secret, as nothing wipes it.
 */
SLV_MUST_CHECK slv_status slv_table_init(slv_table *table, slv_table_shape shape,
                                         const char *beside, slv_error *err);
void slv_table_clear(slv_table *table);

/* An item stays where it is until the next addition. Its key must not be changed. */
static inline void *slv_table_at(const slv_table *table, size_t position)
{
    return (uint8_t *)table->items.data + position * table->shape.item_bytes;
}

/* NULL when there is none. */
void *slv_table_find(const slv_table *table, const void *key);

/* Appends a copy. Its key is not there yet. */
SLV_MUST_CHECK slv_status slv_table_add(slv_table *table, const void *item, slv_error *err);

/* Takes its files' pages out of the process's resident memory. They come back as they are used. */
void slv_table_page_out(const slv_table *table);

#endif
