#include "tools/sandbox/mvcc.h"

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
