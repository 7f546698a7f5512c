/* The world state, with every version of every key.
 *
 * A peer keeps a simulation's view still by holding back commits. Here a simulation reads the state
 * as of one height, so that nothing waits. A simulation sees only the last value that a block
 * gave a key, so the number of that block serves as the value's version. */
#ifndef SLV_TOOLS_SANDBOX_STATE_H
#define SLV_TOOLS_SANDBOX_STATE_H

#include "tools/sandbox/sorted.h"

/* Start from {0}. */
typedef struct slv_state {
    slv_sorted namespaces;
    slv_arena arena;
} slv_state;

void slv_state_clear(slv_state *state);

/* Blocks come in order. `value` must outlive the state; as in Fabric, an empty one deletes. */
SLV_MUST_CHECK slv_status slv_state_put(slv_state *state, slv_view name_space, slv_view key,
                                        slv_view value, uint64_t block, slv_error *err);

/* Takes back all that was put for `block`, which is the newest. */
void slv_state_undo(slv_state *state, uint64_t block);

/* One chaincode's keys, as the blocks below `height` left them. */
typedef struct slv_snapshot {
    const slv_state *state;
    slv_view name_space;
    uint64_t height;
} slv_snapshot;

/* Lasts as long as the state. */
typedef struct slv_state_entry {
    slv_view key;
    slv_view value;
    uint64_t block; /* never 0: the genesis block writes nothing */
    const struct slv_state_entry *older;
} slv_state_entry;

/* Each gives NULL when there is no such entry. A range leaves out `end`; an empty `end` is none. */
const slv_state_entry *slv_snapshot_get(const slv_snapshot *snapshot, slv_view key);
const slv_state_entry *slv_snapshot_first(const slv_snapshot *snapshot, slv_view start,
                                          slv_view end);
const slv_state_entry *slv_snapshot_next(const slv_snapshot *snapshot, const slv_state_entry *entry,
                                         slv_view end);

#endif
