#include "client/registry.h"

#include <assert.h>
#include <stdio.h>

#include "base/encoding.h"
#include "client/peer/gateway.h"
#include "evidence/formats/registry.h"

enum {
    FETCH_BATCH = 100, /* records in one reply: about 0.5 MB of enrolments */
};

/* A network that was made anew keeps its channel's name, but not its genesis block. */
slv_status slv_registry_check_channel(const slv_registry_client *registry, slv_error *err)
{
    const slv_trust *trust = registry->trust;
    const char *channel = slv_gateway_channel(registry->gateway);
    if (strcmp(channel, trust->channel) != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("check --trust and --channel"),
                        "the trust file is for channel %s, not %s", trust->channel, channel);
    }
    slv_genesis genesis;
    SLV_TRY(slv_gateway_fetch_genesis(registry->gateway, &genesis, err));
    if (!slv_view_equal(SLV_VIEW_OF(genesis.hash), SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("the trust file is for another network"),
                        "the peer's channel %s has the genesis hash %s, not the trust file's",
                        channel, slv_hex(SLV_VIEW_OF(genesis.hash)).text);
    }
    return SLV_OK;
}

static slv_status ask(const slv_registry_client *registry, const char *function,
                      const slv_view *args, size_t count, slv_writer *reply, slv_error *err)
{
    const slv_request request = {.chaincode = registry->trust->registry,
                                 .function = function,
                                 .args = args,
                                 .arg_count = count,
                                 .endorsers = &registry->only_msp_id,
                                 .endorser_count = registry->only_msp_id ? 1 : 0};
    slv_status status = slv_gateway_query(registry->gateway, &request, reply, err);
    if (status == SLV_E_REJECTED || status == SLV_E_NOT_FOUND) {
        slv_error_prefix(err, "cannot read the registry");
        slv_error_hint(err, "deploy `selvage registry` on the channel under the name %s",
                       registry->trust->registry);
    }
    return status;
}

typedef struct batch {
    slv_registry_entry entries[FETCH_BATCH];
    size_t count;
} batch;

static slv_status fetch(const slv_registry_client *registry, batch *wanted,
                        const slv_registry_visitor *visitor, slv_error *err)
{
    slv_hex_string hashes[FETCH_BATCH];
    slv_view args[FETCH_BATCH];
    for (size_t i = 0; i < wanted->count; i++) {
        hashes[i] = slv_hex(wanted->entries[i].hash);
        args[i] = slv_view_text(hashes[i].text);
    }
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_pb_list records;
    SLV_TRY(ask(registry, SLV_REGISTRY_GET, args, wanted->count, &reply, err));
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&reply), "registry reply", err,
                         SLV_PB_LIST(1, "records", &records)));
    if (records.count != wanted->count) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the registry gave %zu records for %zu hashes", records.count,
                        wanted->count);
    }
    assert(visitor->visit);
    for (slv_registry_entry *entry = wanted->entries; slv_pb_list_next(&records, &entry->record);
         entry++) {
        SLV_TRY(visitor->visit(visitor->context, entry, err));
    }
    wanted->count = 0;
    return SLV_OK;
}

/* Leaves the hash of the page's last entry in `last`. */
static slv_status scan_page(const slv_registry_client *registry, slv_pb_list entries,
                            const slv_registry_visitor *visitor, slv_hex_string *last,
                            slv_error *err)
{
    batch wanted = {0};
    for (slv_view item; slv_pb_list_next(&entries, &item);) {
        slv_registry_entry *entry = &wanted.entries[wanted.count];
        SLV_TRY(SLV_PB_PARSE(item, "registry entry", err, SLV_PB_BYTES(1, "hash", &entry->hash),
                             SLV_PB_BYTES(2, "tx_id", &entry->tx_id)));
        if (entry->hash.len != SLV_RECORD_HASH_BYTES) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the registry lists a malformed hash");
        }
        *last = slv_hex(entry->hash);
        wanted.count += !visitor->wants || visitor->wants(visitor->context, entry->hash);
        if (wanted.count == FETCH_BATCH) {
            SLV_TRY(fetch(registry, &wanted, visitor, err));
        }
    }
    return wanted.count ? fetch(registry, &wanted, visitor, err) : SLV_OK;
}

/* A registry of release 1.0 says that there is no more where the peer's totalQueryLimit cuts a page
 * short. Only an empty page is the end. */
slv_status slv_registry_scan(const slv_registry_client *registry, unsigned kind,
                             const slv_registry_visitor *visitor, slv_error *err)
{
    char number[12];
    (void)snprintf(number, sizeof number, "%u", kind);
    slv_hex_string last = {""};
    for (;;) {
        const slv_hex_string after = last;
        const slv_view args[] = {slv_view_text(number), slv_view_text(after.text)};
        SLV_AUTO(slv_writer_clear) slv_writer page = {0};
        slv_pb_list entries;
        SLV_TRY(ask(registry, SLV_REGISTRY_LIST, args, *after.text ? 2 : 1, &page, err));
        SLV_TRY(SLV_PB_PARSE(slv_writer_view(&page), "registry listing", err,
                             SLV_PB_LIST(1, "entries", &entries)));
        if (!entries.count) {
            return SLV_OK;
        }
        SLV_TRY(scan_page(registry, entries, visitor, &last, err));
        if (strcmp(last.text, after.text) <= 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                            "the registry's listing does not advance");
        }
    }
}

typedef struct hash_listing {
    slv_table *hashes;
    slv_error failure;
} hash_listing;

static bool note_hash(void *context, slv_view hash)
{
    hash_listing *listing = context;
    if (listing->failure.status == SLV_OK && !slv_table_find(listing->hashes, hash.data)) {
        listing->failure.status = slv_table_add(listing->hashes, hash.data, &listing->failure);
    }
    return false;
}

slv_status slv_registry_list_hashes(const slv_registry_client *registry, unsigned kind,
                                    slv_table *hashes, slv_error *err)
{
    static const slv_table_shape shape = {"records", SLV_RECORD_HASH_BYTES, SLV_RECORD_HASH_BYTES};
    hash_listing listing = {.hashes = hashes};
    const slv_registry_visitor visitor = {.wants = note_hash, .context = &listing};
    SLV_TRY(slv_table_init(hashes, shape, NULL, err));
    SLV_TRY(slv_registry_scan(registry, kind, &visitor, err));
    const slv_error *why = &listing.failure;
    return why->status == SLV_OK ? SLV_OK
                                 : slv_fail(err, why->status, why->hint, "%s", why->message);
}

/* The Gateway would wait for such a transaction to commit, where qscc says that it has no block. */
static slv_status ask_qscc(slv_gateway *gateway, slv_view tx_id, uint64_t *number, slv_error *err)
{
    const slv_view args[] = {slv_view_text(slv_gateway_channel(gateway)), tx_id};
    const slv_request request = {.chaincode = "qscc",
                                 .function = "GetBlockByTxID",
                                 .args = args,
                                 .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_error why;
    slv_status status = slv_gateway_query(gateway, &request, &reply, &why);
    if (status != SLV_OK) {
        bool too_old = strstr(why.message, "from a snapshot");
        return slv_fail(err, too_old ? SLV_E_NOT_FOUND : status, why.hint, "%s", why.message);
    }
    slv_block block;
    SLV_TRY(slv_block_parse(slv_writer_view(&reply), &block, err));
    *number = block.number;
    return SLV_OK;
}

slv_status slv_registry_block_of(const slv_registry_client *registry, slv_view tx_id,
                                 bool from_snapshot, uint64_t *block, slv_error *err)
{
    if (from_snapshot) {
        return ask_qscc(registry->gateway, tx_id, block, err);
    }
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {.stage = SLV_OUTCOME_UNKNOWN};
    (void)snprintf(outcome.tx_id, sizeof outcome.tx_id, "%.*s", SLV_SHOW(tx_id));
    /* The peer may answer for an invalid copy of it, which can only be in the same block. */
    slv_status status = slv_gateway_await_commit(registry->gateway, &outcome, err);
    if (outcome.stage != SLV_OUTCOME_IN_BLOCK) {
        slv_error_prefix(err, "cannot find the block of a record");
        return slv_never_ok(status);
    }
    *block = outcome.block;
    return SLV_OK;
}
