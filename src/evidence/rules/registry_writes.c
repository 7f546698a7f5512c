#include "evidence/rules/registry_writes.h"

#include "base/table.h"
#include "base/text.h"
#include "evidence/formats/posting.h"
#include "evidence/formats/record.h"
#include "evidence/formats/registry.h"

enum {
    KEY_SHOWN_BYTES = 60
};

bool slv_call_is_posting(const slv_header *header, const slv_transaction *transaction,
                         const slv_effects *effects, const char *registry)
{
    if (!slv_view_is(header->chaincode, registry) ||
        slv_posting_of_call(header, transaction, registry).from_writes) {
        return false;
    }
    slv_effects rest = *effects;
    for (slv_view chaincode; slv_effects_next_chaincode(&rest, &chaincode);) {
        if (!slv_view_is(chaincode, registry)) {
            return false;
        }
    }
    return true;
}

/* A write is known by the hash of its key and its value. */
static slv_status name_write(slv_view key, slv_view value, uint8_t name[SLV_SHA256_BYTES],
                             slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add_prefixed(&hash, key);
    slv_hash_add(&hash, value);
    return slv_hash_finish(&hash, name, err);
}

static slv_status allow(slv_table *allowed, const char *key, slv_view value, slv_error *err)
{
    uint8_t name[SLV_SHA256_BYTES];
    SLV_TRY(name_write(slv_view_text(key), value, name, err));
    return slv_table_find(allowed, name) ? SLV_OK : slv_table_add(allowed, name, err);
}

static slv_status list_allowed(slv_posting posting, slv_table *allowed, slv_error *err)
{
    const slv_table_shape shape = {"writes", SLV_SHA256_BYTES, SLV_SHA256_BYTES};
    SLV_TRY(slv_table_init(allowed, shape, NULL, err));
    for (slv_view bytes; slv_posting_next(&posting, &bytes);) {
        slv_record record;
        uint8_t hash[SLV_RECORD_HASH_BYTES];
        if (slv_record_parse(bytes, &record, NULL) != SLV_OK ||
            record.kind >= SLV_RECORD_FIRST_UNSTORED) {
            continue;
        }
        SLV_TRY(slv_record_hash(&record, hash, err));
        SLV_TRY(allow(allowed, slv_registry_record_key(SLV_VIEW_OF(hash)).text, bytes, err));
        SLV_TRY(allow(allowed, slv_registry_index_key(record.kind, SLV_VIEW_OF(hash), "").text,
                      posting.tx_id, err));
        SLV_TRY(allow(allowed, SLV_REGISTRY_HEAD_KEY, posting.tx_id, err));
    }
    return SLV_OK;
}

static slv_status check_writes(slv_pb_list writes, const slv_table *allowed, slv_error *err)
{
    for (slv_view write; slv_pb_list_next(&writes, &write);) {
        slv_view key = SLV_EMPTY;
        slv_view value;
        uint64_t is_delete = 0;
        uint8_t name[SLV_SHA256_BYTES];
        if (SLV_PB_PARSE(write, "KVWrite", NULL, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_NUMBER(2, "is_delete", &is_delete),
                         SLV_PB_BYTES(3, "value", &value)) == SLV_OK &&
            !is_delete) {
            SLV_TRY(name_write(key, value, name, err));
            if (slv_table_find(allowed, name)) {
                continue;
            }
        }
        SLV_AUTO(slv_writer_clear) slv_writer shown = {0};
        slv_write_escaped(&shown, slv_view_head(key, KEY_SHOWN_BYTES));
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it %s the registry's key '%s', as the registry never would",
                        is_delete ? "deletes" : "writes", slv_writer_text(&shown));
    }
    return SLV_OK;
}

slv_status slv_call_check_registry_writes(const slv_header *header,
                                          const slv_transaction *transaction,
                                          const slv_effects *effects, const char *registry,
                                          slv_error *err)
{
    if (effects->has_event && slv_view_is(effects->event_chaincode, registry)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it has an event of the registry, which emits none");
    }
    SLV_AUTO(slv_table_clear) slv_table allowed = {0};
    bool is_listed = false;
    slv_pb_list rest = effects->namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&rest, &rwset);) {
        if (!slv_view_is(rwset.name, registry) || !slv_rwset_changes_state(&rwset)) {
            continue;
        }
        if (rwset.metadata_writes || rwset.private_writes || rwset.has_private_data) {
            return slv_fail(
                err, SLV_E_VERIFY, SLV_NO_HINT,
                "it writes metadata or private data in the registry, which has neither");
        }
        if (!is_listed) {
            SLV_TRY(
                list_allowed(slv_posting_of_call(header, transaction, registry), &allowed, err));
            is_listed = true;
        }
        SLV_TRY(check_writes(rwset.writes, &allowed, err));
    }
    return SLV_OK;
}
