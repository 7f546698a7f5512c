#include "tools/sandbox/state.h"

typedef struct key_space {
    slv_view name;
    slv_sorted histories;
} key_space;

typedef struct key_history {
    slv_view key;
    const slv_state_entry *newest;
} key_history;

void slv_state_clear(slv_state *state)
{
    slv_arena_clear(&state->arena);
    state->namespaces = (slv_sorted){0};
}

slv_status slv_state_put(slv_state *state, slv_view name_space, slv_view key, slv_view value,
                         uint64_t block, slv_error *err)
{
    slv_arena *arena = &state->arena;
    key_space *space = slv_sorted_obtain(&state->namespaces, name_space, sizeof *space, arena);
    key_history *history =
        space ? slv_sorted_obtain(&space->histories, key, sizeof *history, arena) : NULL;
    slv_state_entry *entry = history ? SLV_ARENA_NEW(arena, slv_state_entry, 1) : NULL;
    if (!entry) {
        return slv_fail_memory(err);
    }
    *entry = (slv_state_entry){history->key, value, block, history->newest};
    history->newest = entry;
    return SLV_OK;
}

void slv_state_undo(slv_state *state, uint64_t block)
{
    for (size_t i = 0; i < state->namespaces.count; i++) {
        const key_space *space = state->namespaces.items[i];
        for (size_t j = 0; j < space->histories.count; j++) {
            key_history *history = space->histories.items[j];
            while (history->newest && history->newest->block == block) {
                history->newest = history->newest->older;
            }
        }
    }
}

static const slv_sorted *histories_of(const slv_snapshot *snapshot)
{
    static const slv_sorted none = {0};
    const key_space *space = slv_sorted_find(&snapshot->state->namespaces, snapshot->name_space);
    return space ? &space->histories : &none;
}

static const slv_state_entry *visible(const slv_snapshot *snapshot, const key_history *history)
{
    const slv_state_entry *entry = history ? history->newest : NULL;
    while (entry && entry->block >= snapshot->height) {
        entry = entry->older;
    }
    return entry && entry->value.len ? entry : NULL;
}

const slv_state_entry *slv_snapshot_get(const slv_snapshot *snapshot, slv_view key)
{
    return visible(snapshot, slv_sorted_find(histories_of(snapshot), key));
}

static const slv_state_entry *scan(const slv_snapshot *snapshot, slv_view start, size_t skipped,
                                   slv_view end)
{
    const slv_sorted *histories = histories_of(snapshot);
    for (size_t i = slv_sorted_seek(histories, start) + skipped; i < histories->count; i++) {
        const key_history *history = histories->items[i];
        if (end.len && slv_view_compare(history->key, end) >= 0) {
            break;
        }
        const slv_state_entry *entry = visible(snapshot, history);
        if (entry) {
            return entry;
        }
    }
    return NULL;
}

const slv_state_entry *slv_snapshot_first(const slv_snapshot *snapshot, slv_view start,
                                          slv_view end)
{
    return scan(snapshot, start, 0, end);
}

const slv_state_entry *slv_snapshot_next(const slv_snapshot *snapshot, const slv_state_entry *entry,
                                         slv_view end)
{
    return scan(snapshot, entry->key, 1, end);
}
