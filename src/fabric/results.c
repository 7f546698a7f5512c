#include "fabric/results.h"

#include "crypto/hash.h"

typedef struct reading {
    slv_results *results;
    uint8_t hash_of_nothing[SLV_SHA256_BYTES];
    slv_state_write place; /* the chaincode and the collection that are being read */
} reading;

static slv_status add(slv_results *results, const slv_state_write *write, slv_error *err)
{
    if (results->write_count == SLV_RESULTS_WRITES_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "there are more than %d writes",
                        SLV_RESULTS_WRITES_MAX);
    }
    slv_write(&results->writes, SLV_VIEW(write, sizeof *write));
    SLV_TRY(slv_writer_check(&results->writes, err));
    results->write_count++;
    return SLV_OK;
}

/* A KVWrite or a KVWriteHash. A peer deletes a key that is given no bytes, whatever the flag says:
 * see IsKVWriteDelete and IsKVWriteHashDelete in Fabric's rwsetutil. */
static slv_status read_write(const reading *in, slv_view message, slv_error *err)
{
    slv_state_write write = in->place;
    uint64_t is_delete;
    uint64_t is_purge = 0;
    SLV_TRY(SLV_PB_PARSE(message, "KVWrite", err, SLV_PB_BYTES(1, "key", &write.key),
                         SLV_PB_NUMBER(2, "is_delete", &is_delete),
                         SLV_PB_BYTES(3, "value", &write.value)));
    if (write.is_private) {
        SLV_TRY(SLV_PB_PARSE(message, "KVWriteHash", err, SLV_PB_NUMBER(4, "is_purge", &is_purge)));
    }
    write.kind = SLV_WRITE_VALUE;
    if (is_delete || is_purge || !write.value.len ||
        (write.is_private && slv_view_equal(write.value, SLV_VIEW_OF(in->hash_of_nothing)))) {
        write.kind = is_purge ? SLV_WRITE_PURGE : SLV_WRITE_DELETE;
        write.value = SLV_EMPTY;
    }
    return add(in->results, &write, err);
}

static slv_status read_metadata_write(const reading *in, slv_view message, slv_error *err)
{
    slv_state_write write = in->place;
    slv_pb_list entries;
    SLV_TRY(SLV_PB_PARSE(message, "KVMetadataWrite", err, SLV_PB_BYTES(1, "key", &write.key),
                         SLV_PB_LIST(2, "entries", &entries)));
    if (entries.count == 0) {
        write.kind = SLV_WRITE_METADATA_DELETE;
        return add(in->results, &write, err);
    }
    write.kind = SLV_WRITE_METADATA;
    for (slv_view entry; slv_pb_list_next(&entries, &entry);) {
        SLV_TRY(SLV_PB_PARSE(entry, "KVMetadataEntry", err, SLV_PB_BYTES(1, "name", &write.name),
                             SLV_PB_BYTES(2, "value", &write.value)));
        SLV_TRY(add(in->results, &write, err));
    }
    return SLV_OK;
}

/* A HashedRWSet has no range queries, so its fields are numbered one lower than a KVRWSet's. */
static slv_status read_set(const reading *in, slv_view set, slv_error *err)
{
    const bool hashed = in->place.is_private;
    slv_pb_list writes;
    slv_pb_list metadata_writes;
    SLV_TRY(SLV_PB_PARSE(set, hashed ? "HashedRWSet" : "KVRWSet", err,
                         SLV_PB_LIST(hashed ? 2 : 3, "writes", &writes),
                         SLV_PB_LIST(hashed ? 3 : 4, "metadata_writes", &metadata_writes)));
    for (slv_view item; slv_pb_list_next(&writes, &item);) {
        SLV_TRY(read_write(in, item, err));
    }
    for (slv_view item; slv_pb_list_next(&metadata_writes, &item);) {
        SLV_TRY(read_metadata_write(in, item, err));
    }
    return SLV_OK;
}

static slv_status read_namespace(reading *in, slv_view message, slv_error *err)
{
    slv_view set;
    slv_pb_list collections;
    in->place = (slv_state_write){0};
    SLV_TRY(SLV_PB_PARSE(
        message, "NsReadWriteSet", err, SLV_PB_BYTES(1, "namespace", &in->place.chaincode),
        SLV_PB_BYTES(2, "rwset", &set), SLV_PB_LIST(3, "collection_hashed_rwset", &collections)));
    SLV_TRY(read_set(in, set, err));
    in->place.is_private = true;
    for (slv_view item; slv_pb_list_next(&collections, &item);) {
        SLV_TRY(SLV_PB_PARSE(item, "CollectionHashedReadWriteSet", err,
                             SLV_PB_BYTES(1, "collection_name", &in->place.collection),
                             SLV_PB_BYTES(2, "hashed_rwset", &set)));
        SLV_TRY(read_set(in, set, err));
    }
    return SLV_OK;
}

slv_status slv_results_parse(slv_view response, slv_results *results, slv_error *err)
{
    slv_view action;
    slv_view sets;
    slv_view event;
    slv_view answer;
    uint64_t status;
    slv_pb_list namespaces;
    SLV_TRY(SLV_PB_PARSE(response, "ProposalResponsePayload", err,
                         SLV_PB_BYTES(2, "extension", &action)));
    SLV_TRY(SLV_PB_PARSE(action, "ChaincodeAction", err, SLV_PB_BYTES(1, "results", &sets),
                         SLV_PB_BYTES(2, "events", &event), SLV_PB_BYTES(3, "response", &answer)));
    results->has_event = event.len > 0;
    SLV_TRY(SLV_PB_PARSE(event, "ChaincodeEvent", err,
                         SLV_PB_BYTES(1, "chaincode_id", &results->event_chaincode),
                         SLV_PB_BYTES(3, "event_name", &results->event_name),
                         SLV_PB_BYTES(4, "payload", &results->event_payload)));
    SLV_TRY(SLV_PB_PARSE(answer, "Response", err, SLV_PB_NUMBER(1, "status", &status),
                         SLV_PB_BYTES(2, "message", &results->message),
                         SLV_PB_BYTES(3, "payload", &results->payload)));
    results->status = (int32_t)(uint32_t)status;

    reading in = {.results = results};
    SLV_TRY(slv_hash_once(SLV_SHA256, SLV_EMPTY, in.hash_of_nothing, err));
    SLV_TRY(SLV_PB_PARSE(sets, "TxReadWriteSet", err, SLV_PB_LIST(2, "ns_rwset", &namespaces)));
    for (slv_view item; slv_pb_list_next(&namespaces, &item);) {
        SLV_TRY(read_namespace(&in, item, err));
    }
    return SLV_OK;
}

void slv_results_clear(slv_results *results)
{
    slv_writer_clear(&results->writes);
    *results = (slv_results){0};
}

const slv_state_write *slv_results_write_at(const slv_results *results, size_t index)
{
    const slv_state_write *writes = (const void *)results->writes.data;
    return index < results->write_count ? &writes[index] : NULL;
}

static bool changes_value_in(const slv_state_write *write, const slv_private_value *claim)
{
    return write->is_private && write->kind != SLV_WRITE_METADATA &&
           write->kind != SLV_WRITE_METADATA_DELETE &&
           slv_view_equal(write->chaincode, claim->chaincode) &&
           slv_view_equal(write->collection, claim->collection);
}

/* A simulation writes each key once. What a peer makes of a second write depends on its release. */
static slv_status find_private(const slv_results *results, const slv_private_value *claim,
                               const slv_state_write **found, slv_error *err)
{
    uint8_t key_hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, claim->key, key_hash, err));
    size_t in_collection = 0;
    size_t under_key = 0;
    const slv_state_write *write;
    for (size_t i = 0; (write = slv_results_write_at(results, i)); i++) {
        if (!changes_value_in(write, claim)) {
            continue;
        }
        in_collection++;
        if (slv_view_equal(write->key, SLV_VIEW_OF(key_hash))) {
            under_key++;
            *found = write;
        }
    }
    if (under_key == 1) {
        return SLV_OK;
    }
    const char *what = under_key ? "that key more than once" : "only other keys";
    return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                    "the transaction writes %s in the collection '%.*s' of %.*s",
                    in_collection ? what : "no value", SLV_SHOW(claim->collection),
                    SLV_SHOW(claim->chaincode));
}

/* Both hashes are plain SHA-256, with no salt: see newPvtKVWriteAndHash in Fabric's rwsetutil. */
slv_status slv_results_check_private(const slv_results *results, const slv_private_value *claim,
                                     slv_error *err)
{
    const slv_state_write *write = NULL;
    SLV_TRY(find_private(results, claim, &write, err));
    if (write->kind != SLV_WRITE_VALUE) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the transaction deletes that private key");
    }
    uint8_t value_hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, claim->value, value_hash, err));
    if (!slv_view_equal(write->value, SLV_VIEW_OF(value_hash))) {
        return slv_fail(
            err, SLV_E_VERIFY,
            SLV_HINT("every byte counts: a last line feed, and JSON's spaces and order"),
            "the transaction writes another value under that private key");
    }
    return SLV_OK;
}
