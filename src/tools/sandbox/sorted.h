/* Items in the byte order of their keys, for what a hash table cannot do: ranges. */
#ifndef SLV_TOOLS_SANDBOX_SORTED_H
#define SLV_TOOLS_SANDBOX_SORTED_H

#include "base/arena.h"

/* Start from {0}. An item is a struct whose first member is its key, a slv_view. */
typedef struct slv_sorted {
    void **items;
    size_t count;
    size_t capacity;
} slv_sorted;

/* The position of the first item whose key is not below `key`; `count` when there is none. */
size_t slv_sorted_seek(const slv_sorted *sorted, slv_view key);
/* NULL when it is absent. */
void *slv_sorted_find(const slv_sorted *sorted, slv_view key);

/* Finds the item, or adds a zeroed one with a copy of `key`. All memory comes from `arena`, and
 * NULL means that it is full. */
void *slv_sorted_obtain(slv_sorted *sorted, slv_view key, size_t item_size, slv_arena *arena);

#endif
