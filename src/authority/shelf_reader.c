#include "authority/shelf_reader.h"

#include <stdio.h>

#include <utlist.h>

#include "base/encoding.h"
#include "evidence/revocation.h"
#include "evidence/shelf.h"

enum {
    FETCH_BATCH = 100, /* records in one reply: about 0.5 MB of enrolments */
};

/* A record worth offering to the keyring. */
typedef struct find {
    slv_view record;
    slv_view key_id; /* of the key that it is about */
    uint64_t block;
    struct find *prev, *next;
} find;

typedef struct search {
    slv_gateway *gateway;
    const slv_trust *trust;
    slv_view msp_id;
    slv_view key_id;
    find *finds;
    slv_arena arena;
} search;

static void search_clear(search *s)
{
    slv_arena_clear(&s->arena);
}

static slv_status ask(const search *s, const char *function, const slv_view *args, size_t count,
                      slv_writer *reply, slv_error *err)
{
    const slv_request request = {
        .chaincode = s->trust->registry, .function = function, .args = args, .arg_count = count};
    slv_status status = slv_gateway_query(s->gateway, &request, reply, err);
    if (status == SLV_E_REJECTED) {
        slv_error_prefix(err, "cannot read the registry");
        slv_error_hint(err, "deploy `selvage registry` on the channel under the name %s",
                       s->trust->registry);
    }
    return status;
}

static bool is_of_interest(const search *s, slv_view key_id)
{
    for (const find *earlier = s->finds; earlier; earlier = earlier->next) {
        if (slv_view_equal(earlier->key_id, key_id)) {
            return true;
        }
    }
    return slv_view_equal(s->key_id, key_id);
}

/* Gives the id of the key that the record is about, or nothing if it does not matter here. */
static slv_view subject_of(const search *s, slv_view bytes, uint8_t hash[SLV_SHA384_BYTES])
{
    slv_record record;
    slv_record_origin origin;
    if (slv_record_parse(bytes, &record, NULL) != SLV_OK ||
        slv_record_origin_parse(record.body, &origin, NULL) != SLV_OK ||
        !slv_view_equal(origin.msp_id, s->msp_id)) {
        return SLV_EMPTY;
    }
    slv_enrolment enrolment;
    if (slv_enrolment_parse(&record, &enrolment, NULL) == SLV_OK &&
        slv_hash_once(SLV_SHA384, enrolment.public_key, hash, NULL) == SLV_OK) {
        slv_view id = SLV_VIEW(hash, SLV_KEY_ID_BYTES);
        return enrolment.role == SLV_ROLE_ISSUER || is_of_interest(s, id) ? id : SLV_EMPTY;
    }
    slv_revocation revocation;
    if (slv_revocation_parse(&record, &revocation, NULL) == SLV_OK &&
        is_of_interest(s, revocation.key_id)) {
        return revocation.key_id;
    }
    return SLV_EMPTY;
}

/* Chaincode does not know its block, so the registry keeps the transaction id and the peer is
 * asked.
 */
static slv_status block_of(const search *s, slv_view tx_id, uint64_t *block, slv_error *err)
{
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {.stage = SLV_OUTCOME_UNKNOWN};
    (void)snprintf(outcome.tx_id, sizeof outcome.tx_id, "%.*s", SLV_SHOW(tx_id));
    SLV_TRY_IN(slv_gateway_await_commit(s->gateway, &outcome, err), err,
               "cannot find the block of a record");
    *block = outcome.block;
    return SLV_OK;
}

static slv_status consider(search *s, slv_view record, slv_view tx_id, slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    slv_view key_id = subject_of(s, record, hash);
    if (!key_id.len) {
        return SLV_OK;
    }
    find *kept = SLV_ARENA_NEW(&s->arena, find, 1);
    if (!kept) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_arena_copy(&s->arena, record, &kept->record, err));
    SLV_TRY(slv_arena_copy(&s->arena, key_id, &kept->key_id, err));
    SLV_TRY(block_of(s, tx_id, &kept->block, err));
    DL_APPEND(s->finds, kept);
    return SLV_OK;
}

/* Fetches the records of the next entries of a listing, and leaves the last one's hash in `last`.
 */
static slv_status fetch_batch(search *s, slv_pb_list *entries, slv_hex_string *last, slv_error *err)
{
    slv_hex_string hashes[FETCH_BATCH];
    slv_view args[FETCH_BATCH];
    slv_view tx_ids[FETCH_BATCH];
    size_t count = 0;
    for (slv_view entry; count < FETCH_BATCH && slv_pb_list_next(entries, &entry); count++) {
        slv_view hash;
        SLV_TRY(SLV_PB_PARSE(entry, "registry entry", err, SLV_PB_BYTES(1, "hash", &hash),
                             SLV_PB_BYTES(2, "tx_id", &tx_ids[count])));
        *last = hashes[count] = slv_hex(hash);
        args[count] = slv_view_text(hashes[count].text);
    }
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    slv_pb_list records;
    SLV_TRY(ask(s, SLV_SHELF_GET, args, count, &reply, err));
    SLV_TRY(SLV_PB_PARSE(slv_writer_view(&reply), "registry reply", err,
                         SLV_PB_LIST(1, "records", &records)));
    slv_view record;
    for (size_t i = 0; i < count && slv_pb_list_next(&records, &record); i++) {
        SLV_TRY(consider(s, record, tx_ids[i], err));
    }
    return SLV_OK;
}

static slv_status scan(search *s, int kind, slv_error *err)
{
    char number[12];
    (void)snprintf(number, sizeof number, "%d", kind);
    slv_hex_string last = {""};
    for (uint64_t more = 1; more;) {
        const slv_hex_string after = last;
        const slv_view args[] = {slv_view_text(number), slv_view_text(after.text)};
        SLV_AUTO(slv_writer_clear) slv_writer page = {0};
        slv_pb_list entries;
        SLV_TRY(ask(s, SLV_SHELF_LIST, args, *after.text ? 2 : 1, &page, err));
        SLV_TRY(SLV_PB_PARSE(slv_writer_view(&page), "registry listing", err,
                             SLV_PB_LIST(1, "entries", &entries), SLV_PB_NUMBER(2, "more", &more)));
        for (size_t done = 0; done < entries.count; done += FETCH_BATCH) {
            SLV_TRY(fetch_batch(s, &entries, &last, err));
        }
        if (more && strcmp(last.text, after.text) <= 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                            "the registry's listing does not advance");
        }
    }
    return SLV_OK;
}

static int by_block(const find *a, const find *b)
{
    return (a->block > b->block) - (a->block < b->block);
}

slv_status slv_shelf_load(slv_gateway *gateway, const slv_trust *trust, slv_view msp_id,
                          slv_view key_id, slv_keyring *keyring, slv_error *err)
{
    SLV_AUTO(search_clear)
    search s = {.gateway = gateway, .trust = trust, .msp_id = msp_id, .key_id = key_id};
    SLV_TRY(scan(&s, SLV_RECORD_ENROLMENT, err));
    SLV_TRY(scan(&s, SLV_RECORD_REVOCATION, err));
    DL_SORT(s.finds, by_block);
    for (const find *next = s.finds; next; next = next->next) {
        slv_status status = slv_keyring_add(keyring, next->record, next->block, true, err);
        if (status != SLV_OK && status != SLV_E_VERIFY && status != SLV_E_UNSUPPORTED) {
            return status;
        }
    }
    return SLV_OK;
}
