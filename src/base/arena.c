#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    CHUNK_BYTES = 8192
};

typedef struct slv_arena_chunk {
    struct slv_arena_chunk *next;
    size_t used;
    size_t capacity;
    alignas(max_align_t) uint8_t data[];
} chunk;

static chunk *add_chunk(slv_arena *arena, size_t len)
{
#ifdef __SANITIZE_ADDRESS__
    size_t capacity = len; /* one block each, so that an overrun meets a red zone */
#else
    size_t capacity = len > CHUNK_BYTES / 4 ? len : CHUNK_BYTES;
#endif
    chunk *added = malloc(sizeof *added + capacity);
    if (!added) {
        return NULL;
    }
    /* A chunk that is full from the start goes behind the one that still has room. */
    chunk **link = arena->chunks && capacity == len ? &arena->chunks->next : &arena->chunks;
    *added = (chunk){.next = *link, .capacity = capacity};
    *link = added;
    return added;
}

void *slv_arena_alloc(slv_arena *arena, size_t count, size_t size)
{
    size_t len;
    if (__builtin_mul_overflow(count, size, &len) || len > SIZE_MAX / 2) {
        return NULL;
    }
    len = (len + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (arena->limit && len > arena->limit - arena->used) {
        return NULL;
    }
    chunk *from = arena->chunks;
    if (!from || len > from->capacity - from->used) {
        from = add_chunk(arena, len);
    }
    if (!from) {
        return NULL;
    }
    uint8_t *data = from->data + from->used;
    from->used += len;
    arena->used += len;
    return memset(data, 0, len);
}

slv_status slv_arena_copy(slv_arena *arena, slv_view bytes, slv_view *copy, slv_error *err)
{
    uint8_t *data = slv_arena_alloc(arena, bytes.len + 1, 1);
    if (!data) {
        return slv_fail_memory(err);
    }
    if (bytes.len) {
        memcpy(data, bytes.data, bytes.len);
    }
    *copy = SLV_VIEW(data, bytes.len);
    return SLV_OK;
}

slv_status slv_arena_copy_text(slv_arena *arena, slv_view bytes, const char **copy, slv_error *err)
{
    SLV_TRY(slv_arena_copy(arena, bytes, &bytes, err));
    *copy = (const char *)bytes.data;
    return SLV_OK;
}

void slv_arena_clear(slv_arena *arena)
{
    for (chunk *next = arena->chunks; next;) {
        chunk *done = next;
        next = next->next;
        free(done);
    }
    *arena = (slv_arena){.limit = arena->limit};
}
