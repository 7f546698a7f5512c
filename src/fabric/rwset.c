#include "fabric/rwset.h"

static slv_status parse_public(slv_view kv_rwset, slv_rwset *rwset, slv_error *err)
{
    slv_pb_list ranges;
    slv_pb_list metadata;
    SLV_TRY(SLV_PB_PARSE(kv_rwset, "KVRWSet", err, SLV_PB_LIST(1, "reads", &rwset->reads),
                         SLV_PB_LIST(2, "range_queries_info", &ranges),
                         SLV_PB_LIST(3, "writes", &rwset->writes),
                         SLV_PB_LIST(4, "metadata_writes", &metadata)));
    rwset->range_queries = ranges.count;
    rwset->metadata_writes += metadata.count;
    return SLV_OK;
}

static slv_status parse_collection(slv_view collection, slv_rwset *rwset, slv_error *err)
{
    slv_view hashed;
    slv_view private_hash;
    SLV_TRY(SLV_PB_PARSE(collection, "CollectionHashedReadWriteSet", err,
                         SLV_PB_BYTES(2, "hashed_rwset", &hashed),
                         SLV_PB_BYTES(3, "pvt_rwset_hash", &private_hash)));
    slv_pb_list writes;
    slv_pb_list metadata;
    SLV_TRY(SLV_PB_PARSE(hashed, "HashedRWSet", err, SLV_PB_LIST(2, "hashed_writes", &writes),
                         SLV_PB_LIST(3, "metadata_writes", &metadata)));
    rwset->has_private_data |= private_hash.len > 0;
    rwset->private_writes += writes.count;
    rwset->metadata_writes += metadata.count;
    return SLV_OK;
}

static slv_status parse_namespace(slv_view message, slv_rwset *rwset, slv_error *err)
{
    *rwset = (slv_rwset){0};
    slv_view kv_rwset;
    SLV_TRY(SLV_PB_PARSE(message, "NsReadWriteSet", err, SLV_PB_BYTES(1, "namespace", &rwset->name),
                         SLV_PB_BYTES(2, "rwset", &kv_rwset),
                         SLV_PB_LIST(3, "collection_hashed_rwset", &rwset->collections)));
    SLV_TRY(parse_public(kv_rwset, rwset, err));
    slv_pb_list collections = rwset->collections;
    for (slv_view collection; slv_pb_list_next(&collections, &collection);) {
        SLV_TRY(parse_collection(collection, rwset, err));
    }
    return SLV_OK;
}

slv_status slv_rwsets_parse(slv_view results, slv_pb_list *namespaces, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(results, "TxReadWriteSet", err, SLV_PB_LIST(2, "ns_rwset", namespaces)));
    slv_view message;
    for (slv_pb_list rest = *namespaces; slv_pb_list_next(&rest, &message);) {
        slv_rwset rwset;
        SLV_TRY(parse_namespace(message, &rwset, err));
    }
    return SLV_OK;
}

bool slv_rwsets_next(slv_pb_list *namespaces, slv_rwset *rwset)
{
    slv_view message;
    return slv_pb_list_next(namespaces, &message) &&
           parse_namespace(message, rwset, NULL) == SLV_OK;
}

static bool is_letter_or_digit(uint8_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

bool slv_is_chaincode_name(slv_view name)
{
    bool in_word = false;
    for (size_t i = 0; i < name.len; i++) {
        bool joins = in_word && (name.data[i] == '-' || name.data[i] == '_');
        in_word = is_letter_or_digit(name.data[i]);
        if (!in_word && !joins) {
            return false;
        }
    }
    return in_word;
}

/* A peer's ledger applies any private write set that has the hash, whatever hashed writes stand
 * beside it. */
bool slv_rwset_changes_state(const slv_rwset *rwset)
{
    return rwset->writes.count || rwset->private_writes || rwset->metadata_writes ||
           rwset->has_private_data;
}

bool slv_rwset_writes_collection(const slv_rwset *rwset, slv_view name)
{
    slv_pb_list collections = rwset->collections;
    for (slv_view collection; slv_pb_list_next(&collections, &collection);) {
        slv_view found;
        slv_rwset counts = {0};
        if (SLV_PB_PARSE(collection, "CollectionHashedReadWriteSet", NULL,
                         SLV_PB_BYTES(1, "collection_name", &found)) == SLV_OK &&
            slv_view_equal(found, name) && parse_collection(collection, &counts, NULL) == SLV_OK &&
            counts.private_writes) {
            return true;
        }
    }
    return false;
}
