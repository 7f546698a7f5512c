#include "tools/sandbox/simulation.h"

#include <stdio.h>

#include "base/pb.h"
#include "base/text.h"

#define BATCH_RESULTS 100 /* as a peer sends them */

#define TYPE(name) FABRIC__CHAINCODE_MESSAGE__TYPE__##name

typedef struct query_cursor {
    slv_view id;
    slv_range *range; /* NULL once it is closed */
} query_cursor;

static slv_status fail_lacking(const char *feature, slv_error *err)
{
    return slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT,
                    "the sandbox does not have %s; use a real Fabric network", feature);
}

static slv_status check_key(slv_view key, slv_view collection, slv_error *err)
{
    if (collection.len) {
        return fail_lacking("private data", err);
    }
    /* A key is a protobuf string, so Fabric's tools could not decode a block with any other. */
    if (!slv_is_utf8(key)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the key is not UTF-8");
    }
    return SLV_OK;
}

static slv_status parse_key(slv_view request, slv_view *key, slv_error *err)
{
    slv_view collection;
    SLV_TRY(SLV_PB_PARSE(request, "StateKey", err, SLV_PB_BYTES(1, "key", key),
                         SLV_PB_BYTES(2, "collection", &collection)));
    return check_key(*key, collection, err);
}

static slv_status get_state(slv_simulation *simulation, slv_view request, slv_writer *reply,
                            slv_error *err)
{
    slv_view key;
    slv_view value;
    SLV_TRY(parse_key(request, &key, err));
    SLV_TRY(slv_rwset_builder_get(&simulation->builder, key, &value, err));
    slv_write(reply, value);
    return SLV_OK;
}

static slv_status fail_paginated_write(slv_error *err)
{
    return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                    "a transaction cannot both write and run a paginated query");
}

static slv_status write_key(slv_simulation *simulation, slv_view key, slv_view value,
                            slv_error *err)
{
    return simulation->paginated ? fail_paginated_write(err)
                                 : slv_rwset_builder_put(&simulation->builder, key, value, err);
}

static slv_status put_state(slv_simulation *simulation, slv_view request, slv_error *err)
{
    slv_view key;
    slv_view value;
    slv_view collection;
    SLV_TRY(SLV_PB_PARSE(request, "PutState", err, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_BYTES(2, "value", &value),
                         SLV_PB_BYTES(3, "collection", &collection)));
    SLV_TRY(check_key(key, collection, err));
    return write_key(simulation, key, value, err);
}

static slv_status delete_state(slv_simulation *simulation, slv_view request, slv_error *err)
{
    slv_view key;
    SLV_TRY(parse_key(request, &key, err));
    return write_key(simulation, key, SLV_EMPTY, err);
}

/* Appends up to `limit` of a QueryResponse's results, and gives their number. */
static uint64_t write_results(slv_writer *reply, const slv_rwset_builder *builder, slv_range *range,
                              uint64_t limit)
{
    uint64_t count = 0;
    for (const slv_state_entry *entry;
         count < limit && (entry = slv_rwset_builder_take(builder, range));) {
        SLV_AUTO(slv_writer_clear) slv_writer pair = {0};
        slv_pb_write_bytes(&pair, 1, builder->snapshot.name_space);
        slv_pb_write_bytes(&pair, 2, entry->key);
        slv_pb_write_bytes(&pair, 3, entry->value);
        SLV_AUTO(slv_writer_clear) slv_writer result = {0};
        slv_pb_write_nested(&result, 1, &pair);
        slv_pb_write_nested(reply, 1, &result);
        count++;
    }
    return count;
}

static void write_batch(slv_writer *reply, const slv_rwset_builder *builder,
                        const query_cursor *cursor)
{
    write_results(reply, builder, cursor->range, BATCH_RESULTS);
    /* Shims expect results after has_more, so the end must be seen now, and recorded as seen. */
    bool has_more = slv_rwset_builder_peek(builder, cursor->range) ||
                    slv_rwset_builder_take(builder, cursor->range);
    slv_pb_write_number(reply, 2, has_more);
    slv_pb_write_bytes(reply, 3, cursor->id);
}

static void write_page(slv_writer *reply, const slv_rwset_builder *builder,
                       const query_cursor *cursor, uint64_t page_size)
{
    uint64_t count =
        write_results(reply, builder, cursor->range, page_size ? page_size : UINT64_MAX);
    const slv_state_entry *next = slv_rwset_builder_peek(builder, cursor->range);
    SLV_AUTO(slv_writer_clear) slv_writer metadata = {0};
    slv_pb_write_number(&metadata, 1, count);
    slv_pb_write_bytes(&metadata, 2, next ? next->key : SLV_EMPTY);
    slv_pb_write_bytes(reply, 3, cursor->id);
    /* A peer on LevelDB leaves empty metadata out, and the Node shim can tell. */
    if (metadata.len || metadata.failed) {
        slv_pb_write_nested(reply, 4, &metadata);
    }
}

static slv_status open_cursor(slv_simulation *simulation, slv_view start, slv_view end,
                              query_cursor **cursor, slv_error *err)
{
    slv_range *range = NULL;
    SLV_TRY(slv_rwset_builder_open_range(&simulation->builder, start, end, &range, err));
    char id[24];
    (void)snprintf(id, sizeof id, "%zu", simulation->cursors.count);
    *cursor = slv_sorted_obtain(&simulation->cursors, slv_view_text(id), sizeof **cursor,
                                simulation->builder.arena);
    if (!*cursor) {
        return slv_fail_memory(err);
    }
    (*cursor)->range = range;
    return SLV_OK;
}

static slv_status get_range(slv_simulation *simulation, slv_view request, slv_writer *reply,
                            slv_error *err)
{
    slv_view start;
    slv_view end;
    slv_view collection;
    slv_view metadata;
    SLV_TRY(SLV_PB_PARSE(request, "GetStateByRange", err, SLV_PB_BYTES(1, "start_key", &start),
                         SLV_PB_BYTES(2, "end_key", &end),
                         SLV_PB_BYTES(3, "collection", &collection),
                         SLV_PB_BYTES(4, "metadata", &metadata)));
    uint64_t page_size;
    slv_view bookmark;
    SLV_TRY(SLV_PB_PARSE(metadata, "QueryMetadata", err, SLV_PB_NUMBER(1, "page_size", &page_size),
                         SLV_PB_BYTES(2, "bookmark", &bookmark)));
    start = bookmark.len ? bookmark : start;
    SLV_TRY(check_key(start, collection, err));
    SLV_TRY(check_key(end, collection, err));

    bool paginated = page_size || bookmark.len;
    if (paginated && simulation->builder.writes.count) {
        return fail_paginated_write(err);
    }
    query_cursor *cursor = NULL;
    SLV_TRY(open_cursor(simulation, start, end, &cursor, err));
    if (paginated) {
        simulation->paginated = true;
        write_page(reply, &simulation->builder, cursor, page_size);
    } else {
        write_batch(reply, &simulation->builder, cursor);
    }
    return SLV_OK;
}

static slv_status use_cursor(slv_simulation *simulation, slv_view request, bool close,
                             slv_writer *reply, slv_error *err)
{
    slv_view id;
    SLV_TRY(SLV_PB_PARSE(request, "QueryCursor", err, SLV_PB_BYTES(1, "id", &id)));
    query_cursor *cursor = slv_sorted_find(&simulation->cursors, id);
    if (close) {
        if (cursor) {
            cursor->range = NULL;
        }
        slv_pb_write_bytes(reply, 3, id);
    } else if (cursor && cursor->range) {
        write_batch(reply, &simulation->builder, cursor);
    } else {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "query iterator not found");
    }
    return SLV_OK;
}

slv_status slv_simulation_answer(slv_simulation *simulation, Fabric__ChaincodeMessage__Type type,
                                 slv_view request, slv_writer *reply, slv_error *err)
{
    switch (type) {
    case TYPE(GET_STATE):
        return get_state(simulation, request, reply, err);
    case TYPE(PUT_STATE):
        return put_state(simulation, request, err);
    case TYPE(DEL_STATE):
        return delete_state(simulation, request, err);
    case TYPE(GET_STATE_BY_RANGE):
        return get_range(simulation, request, reply, err);
    case TYPE(QUERY_STATE_NEXT):
    case TYPE(QUERY_STATE_CLOSE):
        return use_cursor(simulation, request, type == TYPE(QUERY_STATE_CLOSE), reply, err);
    case TYPE(GET_QUERY_RESULT):
        return fail_lacking("rich queries", err);
    case TYPE(GET_HISTORY_FOR_KEY):
        return fail_lacking("key history", err);
    case TYPE(GET_PRIVATE_DATA_HASH):
    case TYPE(PURGE_PRIVATE_DATA):
        return fail_lacking("private data", err);
    case TYPE(GET_STATE_METADATA):
    case TYPE(PUT_STATE_METADATA):
        return fail_lacking("key-level endorsement", err);
    case TYPE(INVOKE_CHAINCODE):
        return fail_lacking("calls between chaincodes", err);
    case TYPE(WRITE_BATCH_STATE):
    case TYPE(GET_STATE_MULTIPLE):
        return fail_lacking("batches of reads or writes", err);
    default:
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "message type %d is not a request", type);
    }
}
