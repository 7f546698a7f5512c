#include "services/registry/chaincode.h"

#include <stdio.h>

#include "base/encoding.h"
#include "base/pb.h"
#include "base/text.h"
#include "evidence/formats/record.h"
#include "evidence/formats/registry.h"

/* The bounds of a range in the index. Hashes are of one length, so one with a digit added sorts
 * between it and the next. */
#define JUST_AFTER       "0"
#define AFTER_ALL_HASHES "~"

static slv_status read_hash(slv_view hex, slv_writer *hash, slv_error *err)
{
    slv_view digits = slv_text_trim(hex);
    if (digits.len != 2 * SLV_RECORD_HASH_BYTES || slv_hex_decode(digits, hash, NULL) != SLV_OK) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "'%.*s' is not a record's hash, which is %d hex digits", SLV_SHOW(hex),
                        2 * SLV_RECORD_HASH_BYTES);
    }
    return slv_writer_check(hash, err);
}

/* The first transaction to bring a record stays in the index, since readers date it from there. */
static slv_status store_record(slv_shim_tx *tx, slv_view tx_id, const slv_record *record,
                               bool *added, slv_error *err)
{
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    SLV_TRY(slv_record_hash(record, hash, err));
    slv_registry_key key = slv_registry_record_key(SLV_VIEW_OF(hash));
    slv_registry_key index = slv_registry_index_key(record->kind, SLV_VIEW_OF(hash), "");
    slv_view stored;
    SLV_TRY(slv_shim_get(tx, slv_view_text(key.text), &stored, err));
    if (slv_view_equal(stored, record->bytes)) {
        return SLV_OK;
    }
    *added = true;
    SLV_TRY(slv_shim_put(tx, slv_view_text(key.text), record->bytes, err));
    return slv_shim_put(tx, slv_view_text(index.text), tx_id, err);
}

/* A failure anywhere fails the transaction, so a batch is stored whole or not at all. */
static slv_status put(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                      slv_error *err)
{
    (void)payload;
    bool added = false;
    for (size_t i = 0; i < call->arg_count; i++) {
        slv_record record;
        SLV_TRY_IN(slv_record_parse(call->args[i], &record, err), err, "record %zu", i + 1);
        if (record.kind < SLV_RECORD_FIRST_UNSTORED) {
            SLV_TRY(store_record(tx, call->tx_id, &record, &added, err));
        }
    }
    /* Written and never read here: puts in the same block then cannot conflict over it. */
    return added ? slv_shim_put(tx, SLV_LITERAL(SLV_REGISTRY_HEAD_KEY), call->tx_id, err) : SLV_OK;
}

static slv_status head(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                       slv_error *err)
{
    (void)call;
    slv_view tx_id;
    SLV_TRY(slv_shim_get(tx, SLV_LITERAL(SLV_REGISTRY_HEAD_KEY), &tx_id, err));
    slv_write(payload, tx_id);
    return SLV_OK;
}

static slv_status get(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                      slv_error *err)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer hash = {0};
        SLV_TRY(read_hash(call->args[i], &hash, err));
        slv_registry_key key = slv_registry_record_key(slv_writer_view(&hash));
        slv_view record;
        SLV_TRY(slv_shim_get(tx, slv_view_text(key.text), &record, err));
        if (record.len == 0) {
            return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "there is no record %s",
                            slv_hex(slv_writer_view(&hash)).text);
        }
        slv_pb_write_item(payload, 1, record);
    }
    return SLV_OK;
}

static slv_status read_kind(slv_view text, uint64_t *kind, slv_error *err)
{
    if (slv_u64_parse(slv_text_trim(text), kind, NULL) != SLV_OK ||
        *kind >= SLV_RECORD_FIRST_UNSTORED) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("1 is an enrolment, and 2 a revocation"),
                        "'%.*s' is not a kind that is kept in state: those are numbers below %d",
                        SLV_SHOW(text), SLV_RECORD_FIRST_UNSTORED);
    }
    return SLV_OK;
}

static slv_status write_listed(slv_writer *payload, slv_view hex, slv_view tx_id, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer hash = {0};
    SLV_AUTO(slv_writer_clear) slv_writer entry = {0};
    SLV_TRY_IN(read_hash(hex, &hash, err), err, "the index is damaged");
    slv_pb_write_bytes(&entry, 1, slv_writer_view(&hash));
    slv_pb_write_bytes(&entry, 2, tx_id);
    slv_pb_write_nested(payload, 1, &entry);
    return SLV_OK;
}

static slv_status list(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                       slv_error *err)
{
    uint64_t kind = 0;
    SLV_AUTO(slv_writer_clear) slv_writer after = {0};
    SLV_TRY(read_kind(call->args[0], &kind, err));
    if (call->arg_count == 2 && call->args[1].len > 0) {
        SLV_TRY(read_hash(call->args[1], &after, err));
    }
    slv_registry_key start = slv_registry_index_key(kind, slv_writer_view(&after), JUST_AFTER);
    slv_registry_key end = slv_registry_index_key(kind, SLV_EMPTY, AFTER_ALL_HASHES);
    size_t prefix_len = strlen(end.text) - strlen(AFTER_ALL_HASHES);

    /* At its totalQueryLimit a peer ends a range as if it were done, so only an empty one is. One
     * entry beyond the page shows that there is another. */
    size_t count = 0;
    for (slv_shim_entries found; count <= SLV_REGISTRY_BATCH_MAX; count += found.count) {
        SLV_TRY(slv_shim_range(tx, slv_view_text(start.text), slv_view_text(end.text),
                               SLV_REGISTRY_BATCH_MAX + 1 - count, &found, err));
        if (!found.count) {
            break;
        }
        for (size_t i = 0; i < found.count && count + i < SLV_REGISTRY_BATCH_MAX; i++) {
            slv_view hex = slv_view_skip(found.at[i].key, prefix_len);
            SLV_TRY(write_listed(payload, hex, found.at[i].value, err));
        }
        (void)snprintf(start.text, sizeof start.text, "%.*s" JUST_AFTER,
                       SLV_SHOW(found.at[found.count - 1].key));
    }
    slv_pb_write_number(payload, 2, count > SLV_REGISTRY_BATCH_MAX);

    slv_view listed_at;
    SLV_TRY(slv_shim_get(tx, SLV_LITERAL(SLV_REGISTRY_HEAD_KEY), &listed_at, err));
    slv_pb_write_bytes(payload, 3, listed_at);
    return SLV_OK;
}

typedef struct registry_function {
    const char *name;
    size_t min_args;
    size_t max_args;
    slv_status (*run)(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                      slv_error *err);
} registry_function;

static const registry_function functions[] = {
    {SLV_REGISTRY_PUT, 1, SLV_REGISTRY_BATCH_MAX, put},
    {SLV_REGISTRY_HEAD, 0, 0, head},
    {SLV_REGISTRY_GET, 1, SLV_REGISTRY_BATCH_MAX, get},
    {SLV_REGISTRY_LIST, 1, 2, list},
};

static slv_status check_arg_count(const registry_function *called, size_t count, slv_error *err)
{
    if (called->max_args == 0 && count > 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s takes no arguments", called->name);
    }
    if (count < called->min_args || count > called->max_args) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "%s takes %zu to %zu arguments, not %zu",
                        called->name, called->min_args, called->max_args, count);
    }
    return SLV_OK;
}

slv_status slv_registry_chaincode(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                                  void *user, slv_error *err)
{
    (void)user;
    for (size_t i = 0; i < SLV_COUNT(functions); i++) {
        if (slv_view_is(call->function, functions[i].name)) {
            SLV_TRY(check_arg_count(&functions[i], call->arg_count, err));
            return functions[i].run(tx, call, payload, err);
        }
    }
    return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("it has put, head, get and list"),
                    "the Selvage registry has no function '%.*s'", SLV_SHOW(call->function));
}
