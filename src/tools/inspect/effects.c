/* fabric/rwset.h only counts what a transaction read and wrote, which is all that a verdict needs.
 * This goes down to each key. */
#include "tools/inspect/effects.h"

/* The transaction that last wrote a key; null if the key did not exist. */
static cJSON *describe_version(slv_view message)
{
    if (!message.data) {
        return cJSON_CreateNull();
    }
    slv_error why;
    uint64_t block;
    uint64_t index;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "Version", &why, SLV_PB_NUMBER(1, "block_num", &block),
                                  SLV_PB_NUMBER(2, "tx_num", &index)),
                     &why);
    return SLV_OBJECT({"block", slv_describe_number(block)}, {"index", slv_describe_number(index)});
}

/* A private collection's messages are the public ones with hashes in place of keys and values. */
static slv_described_member key_member(slv_view key, bool hashed)
{
    return hashed ? (slv_described_member){"key_hash", slv_json_hex(key)}
                  : (slv_described_member){"key", slv_json_text(key)};
}

static cJSON *describe_read(slv_view message, bool hashed)
{
    slv_error why;
    slv_view key;
    slv_view version;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "KVRead", &why, SLV_PB_BYTES(1, "key", &key),
                                  SLV_PB_BYTES(2, "version", &version)),
                     &why);
    return SLV_OBJECT(key_member(key, hashed), {"version", describe_version(version)});
}

static cJSON *describe_write(slv_view message, bool hashed)
{
    slv_error why;
    slv_view key;
    slv_view value;
    uint64_t is_delete;
    uint64_t is_purge;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "KVWrite", &why, SLV_PB_BYTES(1, "key", &key),
                                  SLV_PB_NUMBER(2, "is_delete", &is_delete),
                                  SLV_PB_BYTES(3, "value", &value),
                                  SLV_PB_NUMBER(4, "is_purge", &is_purge)),
                     &why);
    cJSON *write =
        SLV_OBJECT(key_member(key, hashed), {"delete", cJSON_CreateBool(is_delete != 0)});
    if (hashed) {
        return SLV_OBJECT_WITH(write, {"purge", cJSON_CreateBool(is_purge != 0)},
                               {"value_hash", slv_describe_hash(value)});
    }
    return SLV_OBJECT_WITH(write,
                           {"value", is_delete ? cJSON_CreateNull() : slv_describe_value(value)});
}

static cJSON *describe_metadata_entry(slv_view message)
{
    slv_error why;
    slv_view name;
    slv_view value;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "KVMetadataEntry", &why, SLV_PB_BYTES(1, "name", &name),
                                  SLV_PB_BYTES(2, "value", &value)),
                     &why);
    return SLV_OBJECT({"name", slv_json_text(name)}, {"value", slv_describe_value(value)});
}

static cJSON *describe_metadata_write(slv_view message, bool hashed)
{
    slv_error why;
    slv_view key;
    slv_pb_list entries;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "KVMetadataWrite", &why, SLV_PB_BYTES(1, "key", &key),
                                  SLV_PB_LIST(2, "entries", &entries)),
                     &why);
    return SLV_OBJECT(key_member(key, hashed),
                      {"entries", slv_describe_each(entries, describe_metadata_entry)});
}

typedef struct accesses {
    slv_pb_list reads;
    slv_pb_list writes;
    slv_pb_list metadata_writes;
    bool hashed;
} accesses;

static cJSON *each_access(slv_pb_list items, cJSON *(*describe)(slv_view, bool), bool hashed)
{
    cJSON *list = cJSON_CreateArray();
    for (slv_view item; list && slv_pb_list_next(&items, &item);) {
        list = slv_describe_item(list, describe(item, hashed));
    }
    return list;
}

static cJSON *describe_accesses(slv_view name, const accesses *set)
{
    return SLV_OBJECT({"name", slv_json_text(name)},
                      {"reads", each_access(set->reads, describe_read, set->hashed)},
                      {"writes", each_access(set->writes, describe_write, set->hashed)},
                      {"metadata_writes",
                       each_access(set->metadata_writes, describe_metadata_write, set->hashed)});
}

static cJSON *describe_collection(slv_view message)
{
    slv_error why;
    slv_view name;
    slv_view rwset;
    accesses set = {.hashed = true};
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "CollectionHashedReadWriteSet", &why,
                                  SLV_PB_BYTES(1, "collection_name", &name),
                                  SLV_PB_BYTES(2, "hashed_rwset", &rwset)),
                     &why);
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(rwset, "HashedRWSet", &why,
                                  SLV_PB_LIST(1, "hashed_reads", &set.reads),
                                  SLV_PB_LIST(2, "hashed_writes", &set.writes),
                                  SLV_PB_LIST(3, "metadata_writes", &set.metadata_writes)),
                     &why);
    return describe_accesses(name, &set);
}

static cJSON *describe_range_query(slv_view message)
{
    slv_error why;
    slv_view start;
    slv_view end;
    uint64_t exhausted;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "RangeQueryInfo", &why,
                                  SLV_PB_BYTES(1, "start_key", &start),
                                  SLV_PB_BYTES(2, "end_key", &end),
                                  SLV_PB_NUMBER(3, "itr_exhausted", &exhausted)),
                     &why);
    return SLV_OBJECT({"start_key", slv_json_text(start)}, {"end_key", slv_json_text(end)},
                      {"exhausted", cJSON_CreateBool(exhausted != 0)});
}

static cJSON *describe_namespace(slv_view message)
{
    slv_error why;
    slv_view name;
    slv_view rwset;
    slv_pb_list collections;
    slv_pb_list ranges;
    accesses set = {0};
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "NsReadWriteSet", &why,
                                  SLV_PB_BYTES(1, "namespace", &name),
                                  SLV_PB_BYTES(2, "rwset", &rwset),
                                  SLV_PB_LIST(3, "collection_hashed_rwset", &collections)),
                     &why);
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(rwset, "KVRWSet", &why, SLV_PB_LIST(1, "reads", &set.reads),
                                  SLV_PB_LIST(2, "range_queries_info", &ranges),
                                  SLV_PB_LIST(3, "writes", &set.writes),
                                  SLV_PB_LIST(4, "metadata_writes", &set.metadata_writes)),
                     &why);
    return SLV_OBJECT_WITH(describe_accesses(name, &set),
                           {"range_queries", slv_describe_each(ranges, describe_range_query)},
                           {"collections", slv_describe_each(collections, describe_collection)});
}

static cJSON *describe_event(slv_view message)
{
    if (!message.len) {
        return cJSON_CreateNull();
    }
    slv_error why;
    slv_view chaincode;
    slv_view name;
    slv_view payload;
    SLV_DESCRIBE_TRY(
        SLV_PB_PARSE(message, "ChaincodeEvent", &why, SLV_PB_BYTES(1, "chaincode_id", &chaincode),
                     SLV_PB_BYTES(3, "event_name", &name), SLV_PB_BYTES(4, "payload", &payload)),
        &why);
    return SLV_OBJECT({"chaincode", slv_json_text(chaincode)}, {"name", slv_json_text(name)},
                      {"payload", slv_describe_value(payload)});
}

static cJSON *describe_response(slv_view message)
{
    slv_error why;
    uint64_t status;
    slv_view text;
    slv_view payload;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(message, "Response", &why, SLV_PB_NUMBER(1, "status", &status),
                                  SLV_PB_BYTES(2, "message", &text),
                                  SLV_PB_BYTES(3, "payload", &payload)),
                     &why);
    return SLV_OBJECT({"status", slv_describe_number(status)}, {"message", slv_json_text(text)},
                      {"payload", slv_describe_value(payload)});
}

cJSON *slv_describe_effects(slv_view response_payload)
{
    slv_error why;
    slv_view action;
    slv_view results;
    slv_view event;
    slv_view response;
    slv_pb_list namespaces;
    SLV_DESCRIBE_TRY(SLV_PB_PARSE(response_payload, "ProposalResponsePayload", &why,
                                  SLV_PB_BYTES(2, "extension", &action)),
                     &why);
    SLV_DESCRIBE_TRY(
        SLV_PB_PARSE(action, "ChaincodeAction", &why, SLV_PB_BYTES(1, "results", &results),
                     SLV_PB_BYTES(2, "events", &event), SLV_PB_BYTES(3, "response", &response)),
        &why);
    SLV_DESCRIBE_TRY(
        SLV_PB_PARSE(results, "TxReadWriteSet", &why, SLV_PB_LIST(2, "ns_rwset", &namespaces)),
        &why);
    return SLV_OBJECT({"response", describe_response(response)}, {"event", describe_event(event)},
                      {"namespaces", slv_describe_each(namespaces, describe_namespace)});
}
