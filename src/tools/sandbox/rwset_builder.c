#include "tools/sandbox/rwset_builder.h"

#include <assert.h>

#include <utlist.h>

#include "base/pb.h"

typedef struct key_read {
    slv_view key;
    uint64_t block; /* 0 for an absent key */
} key_read;

typedef struct key_write {
    slv_view key;
    slv_view value;
} key_write;

static slv_status fail_full(const slv_rwset_builder *builder, slv_error *err)
{
    return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                    "the transaction needs more than the %zu bytes that it may use",
                    builder->arena->limit);
}

slv_status slv_rwset_builder_get(slv_rwset_builder *builder, slv_view key, slv_view *value,
                                 slv_error *err)
{
    key_read *read = slv_sorted_obtain(&builder->reads, key, sizeof *read, builder->arena);
    if (!read) {
        return fail_full(builder, err);
    }
    const slv_state_entry *entry = slv_snapshot_get(&builder->snapshot, key);
    read->block = entry ? entry->block : 0;
    *value = entry ? entry->value : SLV_EMPTY;
    return SLV_OK;
}

slv_status slv_rwset_builder_put(slv_rwset_builder *builder, slv_view key, slv_view value,
                                 slv_error *err)
{
    /* The copy comes first, so that a failure cannot leave an empty write, which would delete. */
    slv_view copy;
    if (slv_arena_copy(builder->arena, value, &copy, NULL) != SLV_OK) {
        return fail_full(builder, err);
    }
    key_write *write = slv_sorted_obtain(&builder->writes, key, sizeof *write, builder->arena);
    if (!write) {
        return fail_full(builder, err);
    }
    write->value = copy;
    return SLV_OK;
}

slv_status slv_rwset_builder_open_range(slv_rwset_builder *builder, slv_view start, slv_view end,
                                        slv_range **range, slv_error *err)
{
    slv_range *opened = SLV_ARENA_NEW(builder->arena, slv_range, 1);
    if (!opened || slv_arena_copy(builder->arena, start, &opened->start, NULL) != SLV_OK ||
        slv_arena_copy(builder->arena, end, &opened->end, NULL) != SLV_OK) {
        return fail_full(builder, err);
    }
    LL_PREPEND(builder->ranges, opened);
    *range = opened;
    return SLV_OK;
}

const slv_state_entry *slv_rwset_builder_peek(const slv_rwset_builder *builder,
                                              const slv_range *range)
{
    return range->last ? slv_snapshot_next(&builder->snapshot, range->last, range->end)
                       : slv_snapshot_first(&builder->snapshot, range->start, range->end);
}

const slv_state_entry *slv_rwset_builder_take(const slv_rwset_builder *builder, slv_range *range)
{
    const slv_state_entry *entry = slv_rwset_builder_peek(builder, range);
    if (entry) {
        range->last = entry;
    } else {
        range->exhausted = true;
    }
    return entry;
}

/* KVRead, which is field 1 of both KVRWSet and QueryReads. */
static void write_read(slv_writer *out, slv_view key, uint64_t block)
{
    SLV_AUTO(slv_writer_clear) slv_writer read = {0};
    slv_pb_write_bytes(&read, 1, key);
    if (block) {
        SLV_AUTO(slv_writer_clear) slv_writer version = {0};
        slv_pb_write_number(&version, 1, block);
        slv_pb_write_nested(&read, 2, &version);
    }
    slv_pb_write_nested(out, 1, &read);
}

/* RangeQueryInfo. A query that was left early ends at the last key that it saw, inclusive. */
static void write_range(slv_writer *out, const slv_rwset_builder *builder, const slv_range *range)
{
    assert(range->last || range->exhausted);
    SLV_AUTO(slv_writer_clear) slv_writer reads = {0};
    for (slv_range again = {.start = range->start, .end = range->end}; again.last != range->last;) {
        const slv_state_entry *entry = slv_rwset_builder_take(builder, &again);
        write_read(&reads, entry->key, entry->block);
    }
    SLV_AUTO(slv_writer_clear) slv_writer info = {0};
    slv_pb_write_bytes(&info, 1, range->start);
    slv_pb_write_bytes(&info, 2, range->exhausted ? range->end : range->last->key);
    slv_pb_write_number(&info, 3, range->exhausted);
    slv_pb_write_nested(&info, 4, &reads);
    slv_pb_write_nested(out, 2, &info);
}

/* KVWrite. */
static void write_write(slv_writer *out, const key_write *write)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_pb_write_bytes(&message, 1, write->key);
    slv_pb_write_number(&message, 2, write->value.len == 0);
    slv_pb_write_bytes(&message, 3, write->value);
    slv_pb_write_nested(out, 3, &message);
}

void slv_rwset_builder_write(slv_writer *out, const slv_rwset_builder *builder)
{
    SLV_AUTO(slv_writer_clear) slv_writer keys = {0};
    for (size_t i = 0; i < builder->reads.count; i++) {
        const key_read *read = builder->reads.items[i];
        write_read(&keys, read->key, read->block);
    }
    for (const slv_range *range = builder->ranges; range; range = range->next) {
        if (range->last || range->exhausted) {
            write_range(&keys, builder, range);
        }
    }
    for (size_t i = 0; i < builder->writes.count; i++) {
        write_write(&keys, builder->writes.items[i]);
    }
    SLV_AUTO(slv_writer_clear) slv_writer name_space = {0};
    slv_pb_write_bytes(&name_space, 1, builder->snapshot.name_space);
    slv_pb_write_nested(&name_space, 2, &keys);
    slv_pb_write_nested(out, 2, &name_space);
}
