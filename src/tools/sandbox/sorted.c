#include "tools/sandbox/sorted.h"

static slv_view key_at(const slv_sorted *sorted, size_t position)
{
    return *(const slv_view *)sorted->items[position];
}

size_t slv_sorted_seek(const slv_sorted *sorted, slv_view key)
{
    size_t low = 0;
    size_t high = sorted->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (slv_view_compare(key_at(sorted, middle), key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void *slv_sorted_find(const slv_sorted *sorted, slv_view key)
{
    size_t at = slv_sorted_seek(sorted, key);
    return at < sorted->count && slv_view_equal(key_at(sorted, at), key) ? sorted->items[at] : NULL;
}

/* The old array stays in the arena. With doubling, all the old ones are smaller than the new. */
static bool grow(slv_sorted *sorted, slv_arena *arena)
{
    size_t capacity = sorted->capacity ? 2 * sorted->capacity : 8;
    void **items = SLV_ARENA_NEW(arena, void *, capacity);
    if (!items) {
        return false;
    }
    for (size_t i = 0; i < sorted->count; i++) {
        items[i] = sorted->items[i];
    }
    sorted->items = items;
    sorted->capacity = capacity;
    return true;
}

void *slv_sorted_obtain(slv_sorted *sorted, slv_view key, size_t item_size, slv_arena *arena)
{
    void *item = slv_sorted_find(sorted, key);
    if (item) {
        return item;
    }
    item = slv_arena_alloc(arena, 1, item_size);
    if (!item || slv_arena_copy(arena, key, item, NULL) != SLV_OK ||
        (sorted->count == sorted->capacity && !grow(sorted, arena))) {
        return NULL;
    }
    size_t at = slv_sorted_seek(sorted, key);
    memmove((void *)&sorted->items[at + 1], (void *)&sorted->items[at],
            (sorted->count - at) * sizeof(void *));
    sorted->items[at] = item;
    sorted->count++;
    return item;
}
