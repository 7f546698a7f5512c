#include "client/key_store_parts.h"

enum {
    POSITIONS_KEPT = 64, /* for each reading: minutes of a busy channel */
};

slv_status slv_key_store_add_position(slv_key_store *store, const slv_trust *trust,
                                      const slv_position *position, slv_error *err)
{
    const slv_cell genesis = SLV_BYTES(SLV_VIEW_OF(trust->genesis));
    const slv_cell roots = SLV_BYTES(position->roots);
    const slv_cell first = SLV_NUMBER((int64_t)position->first);
    const slv_cell next = SLV_NUMBER((int64_t)position->next);
    const slv_query steps[] = {
        {"REPLACE INTO positions (genesis, roots, first, next, hash) VALUES (?, ?, ?, ?, ?)",
         .parameters =
             SLV_ROW(genesis, roots, first, next, SLV_BYTES(SLV_VIEW_OF(position->hash)))},

        {"DELETE FROM positions WHERE sequence IN (SELECT sequence FROM positions"
         " WHERE genesis = ? AND roots = ? AND first = ? ORDER BY sequence DESC LIMIT -1 OFFSET ?)",
         .parameters = SLV_ROW(genesis, roots, first, SLV_NUMBER(POSITIONS_KEPT))},
        {"INSERT INTO heights VALUES (?, ?)"
         " ON CONFLICT DO UPDATE SET height = max(height, excluded.height)",
         .parameters = SLV_ROW(genesis, next)},
    };
    for (size_t i = 0; i < SLV_COUNT(steps); i++) {
        SLV_TRY(slv_database_run(store->writer, steps[i], err));
    }
    return SLV_OK;
}

typedef struct listing {
    slv_arena *arena;
    slv_writer found; /* an array of slv_position */
} listing;

static void listing_clear(listing *list)
{
    slv_writer_clear(&list->found);
}

static slv_status list_position(void *context, slv_row row, slv_error *err)
{
    listing *list = context;
    slv_position position = {.first = (uint64_t)row.at[1].number,
                             .next = (uint64_t)row.at[2].number};
    if (row.at[3].bytes.len == sizeof position.hash) {
        memcpy(position.hash, row.at[3].bytes.data, sizeof position.hash);
        SLV_TRY(slv_arena_copy(list->arena, row.at[0].bytes, &position.roots, err));
        slv_write(&list->found, SLV_VIEW(&position, sizeof position));
    }
    return slv_writer_check(&list->found, err);
}

slv_status slv_key_store_positions(slv_key_store *store, const slv_trust *trust, slv_arena *arena,
                                   const slv_position **positions, size_t *count, slv_error *err)
{
    SLV_AUTO(listing_clear) listing list = {.arena = arena};
    const slv_query all = {"SELECT roots, first, next, hash FROM positions WHERE genesis = ? ORDER "
                           "BY next DESC, first",
                           SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), list_position, &list};
    slv_view kept;
    SLV_TRY(slv_database_run(store->reader, all, err));
    SLV_TRY(slv_arena_copy(arena, slv_writer_view(&list.found), &kept, err));
    *positions = (const slv_position *)kept.data;
    *count = kept.len / sizeof **positions;
    return SLV_OK;
}

slv_status slv_key_store_height(slv_key_store *store, const slv_trust *trust, uint64_t *height,
                                slv_error *err)
{
    return slv_database_ask(store->reader, "SELECT height FROM heights WHERE genesis = ?",
                            SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), height, err);
}
