/* Memory that is released all at once, with a cap on how much one request can take. */
#ifndef SLV_BASE_ARENA_H
#define SLV_BASE_ARENA_H

#include "base/bytes.h"

/* Start from {.limit = N}. Never for secrets. */
typedef struct slv_arena {
    size_t limit; /* in bytes; 0 for none */
    size_t used;
    struct slv_arena_chunk *chunks;
} slv_arena;

/* Zeroed and aligned for any type. NULL beyond the limit or when memory is out. */
void *slv_arena_alloc(slv_arena *arena, size_t count, size_t size);
#define SLV_ARENA_NEW(arena, type, count) ((type *)slv_arena_alloc(arena, count, sizeof(type)))

/* Copies end in a NUL that `len` does not count, so they serve as C strings too. */
SLV_MUST_CHECK slv_status slv_arena_copy(slv_arena *arena, slv_view bytes, slv_view *copy,
                                         slv_error *err);
SLV_MUST_CHECK slv_status slv_arena_copy_text(slv_arena *arena, slv_view bytes, const char **copy,
                                              slv_error *err);

/* Releases everything and keeps the limit. */
void slv_arena_clear(slv_arena *arena);

#endif
