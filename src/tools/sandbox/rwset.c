#include "tools/sandbox/rwset.h"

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

static bool parse_read(slv_view bytes, slv_view *key, uint64_t *block)
{
    slv_view version;
    return SLV_PB_PARSE(bytes, "KVRead", NULL, SLV_PB_BYTES(1, "key", key),
                        SLV_PB_BYTES(2, "version", &version)) == SLV_OK &&
           SLV_PB_PARSE(version, "Version", NULL, SLV_PB_NUMBER(1, "block_num", block)) == SLV_OK;
}

static slv_validation_code check_read(const slv_snapshot *now, slv_view read)
{
    slv_view key;
    uint64_t block;
    if (!parse_read(read, &key, &block)) {
        return SLV_TX_BAD_RWSET;
    }
    const slv_state_entry *entry = slv_snapshot_get(now, key);
    return block == (entry ? entry->block : 0) ? SLV_TX_VALID : SLV_TX_MVCC_READ_CONFLICT;
}

/* Runs the query again: it must give the same keys in the same versions. */
static slv_validation_code check_range(const slv_snapshot *now, slv_view range)
{
    slv_view start;
    slv_view end;
    slv_view raw_reads;
    uint64_t exhausted;
    slv_pb_list reads;
    if (SLV_PB_PARSE(range, "RangeQueryInfo", NULL, SLV_PB_BYTES(1, "start_key", &start),
                     SLV_PB_BYTES(2, "end_key", &end), SLV_PB_NUMBER(3, "exhausted", &exhausted),
                     SLV_PB_BYTES(4, "raw_reads", &raw_reads)) != SLV_OK ||
        SLV_PB_PARSE(raw_reads, "QueryReads", NULL, SLV_PB_LIST(1, "kv_reads", &reads)) != SLV_OK) {
        return SLV_TX_BAD_RWSET;
    }
    slv_view bound = exhausted ? end : SLV_EMPTY;
    const slv_state_entry *entry = slv_snapshot_first(now, start, bound);
    for (slv_view read; slv_pb_list_next(&reads, &read);) {
        slv_view key;
        uint64_t block;
        if (!parse_read(read, &key, &block)) {
            return SLV_TX_BAD_RWSET;
        }
        if (!entry || entry->block != block || !slv_view_equal(entry->key, key)) {
            return SLV_TX_PHANTOM_READ_CONFLICT;
        }
        entry = slv_snapshot_next(now, entry, bound);
    }
    return exhausted && entry ? SLV_TX_PHANTOM_READ_CONFLICT : SLV_TX_VALID;
}

static slv_validation_code check_namespace(const slv_state *state, slv_view bytes)
{
    slv_snapshot now = {.state = state, .height = UINT64_MAX};
    slv_view keys;
    slv_pb_list reads;
    slv_pb_list ranges;
    if (SLV_PB_PARSE(bytes, "NsReadWriteSet", NULL, SLV_PB_BYTES(1, "namespace", &now.name_space),
                     SLV_PB_BYTES(2, "rwset", &keys)) != SLV_OK ||
        SLV_PB_PARSE(keys, "KVRWSet", NULL, SLV_PB_LIST(1, "reads", &reads),
                     SLV_PB_LIST(2, "range_queries_info", &ranges)) != SLV_OK) {
        return SLV_TX_BAD_RWSET;
    }
    slv_validation_code code = SLV_TX_VALID;
    for (slv_view read; code == SLV_TX_VALID && slv_pb_list_next(&reads, &read);) {
        code = check_read(&now, read);
    }
    for (slv_view range; code == SLV_TX_VALID && slv_pb_list_next(&ranges, &range);) {
        code = check_range(&now, range);
    }
    return code;
}

slv_validation_code slv_mvcc_check(const slv_state *state, slv_pb_list namespaces)
{
    slv_validation_code code = SLV_TX_VALID;
    for (slv_view bytes; code == SLV_TX_VALID && slv_pb_list_next(&namespaces, &bytes);) {
        code = check_namespace(state, bytes);
    }
    return code;
}

static slv_status apply_write(slv_state *state, slv_view name_space, slv_view write, uint64_t block,
                              slv_error *err)
{
    slv_view key;
    slv_view value;
    uint64_t is_delete;
    SLV_TRY(SLV_PB_PARSE(write, "KVWrite", err, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_NUMBER(2, "is_delete", &is_delete),
                         SLV_PB_BYTES(3, "value", &value)));
    return slv_state_put(state, name_space, key, is_delete ? SLV_EMPTY : value, block, err);
}

slv_status slv_mvcc_apply(slv_state *state, slv_pb_list namespaces, uint64_t block, slv_error *err)
{
    for (slv_rwset rwset; slv_rwsets_next(&namespaces, &rwset);) {
        for (slv_view write; slv_pb_list_next(&rwset.writes, &write);) {
            SLV_TRY(apply_write(state, rwset.name, write, block, err));
        }
    }
    return SLV_OK;
}
