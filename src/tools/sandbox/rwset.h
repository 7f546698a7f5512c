/* What a transaction read and wrote: Fabric's rwset.TxReadWriteSet, for one namespace. */
#ifndef SLV_TOOLS_SANDBOX_RWSET_H
#define SLV_TOOLS_SANDBOX_RWSET_H

#include "fabric/rwset.h"
#include "fabric/validation.h"
#include "tools/sandbox/state.h"

/* How far a range query has got. */
typedef struct slv_range {
    slv_view start;
    slv_view end;
    const slv_state_entry *last; /* that was handed out */
    bool exhausted;
    struct slv_range *next;
} slv_range;

/* Records the use of a snapshot. Set `snapshot` and `arena`, and leave the rest zero. */
typedef struct slv_rwset_builder {
    slv_snapshot snapshot;
    slv_arena *arena;
    slv_sorted reads;
    slv_sorted writes;
    slv_range *ranges;
} slv_rwset_builder;

/* As in Fabric, a read does not see the transaction's own writes. An absent value is empty. */
SLV_MUST_CHECK slv_status slv_rwset_builder_get(slv_rwset_builder *builder, slv_view key,
                                                slv_view *value, slv_error *err);
/* An empty value deletes. */
SLV_MUST_CHECK slv_status slv_rwset_builder_put(slv_rwset_builder *builder, slv_view key,
                                                slv_view value, slv_error *err);

SLV_MUST_CHECK slv_status slv_rwset_builder_open_range(slv_rwset_builder *builder, slv_view start,
                                                       slv_view end, slv_range **range,
                                                       slv_error *err);
/* NULL at the end. Only taking counts as a read. */
const slv_state_entry *slv_rwset_builder_peek(const slv_rwset_builder *builder,
                                              const slv_range *range);
const slv_state_entry *slv_rwset_builder_take(const slv_rwset_builder *builder, slv_range *range);

void slv_rwset_builder_write(slv_writer *out, const slv_rwset_builder *builder);

/* The same at commit time. `namespaces` comes from slv_rwsets_parse. */

/* Whether what the transaction read is still so. */
slv_validation_code slv_mvcc_check(const slv_state *state, slv_pb_list namespaces);

/* Makes its writes those of `block`. Its bytes must outlive the state. */
SLV_MUST_CHECK slv_status slv_mvcc_apply(slv_state *state, slv_pb_list namespaces, uint64_t block,
                                         slv_error *err);

#endif
