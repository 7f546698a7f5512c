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

/* A key with a value, known by their hash. A read has the empty value. */
typedef struct key_access {
    uint8_t name[SLV_SHA256_BYTES];
    bool is_absent;  /* the call read the key and found nothing, which Fabric holds it to */
    bool is_written; /* by the call */
    bool is_due;     /* the registry would have written it too */
} key_access;

/* Adds it if it is new. `found` lasts until the next call. */
static slv_status find_access(slv_table *all, slv_view key, slv_view value, key_access **found,
                              slv_error *err)
{
    key_access fresh = {0};
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add_prefixed(&hash, key);
    slv_hash_add(&hash, value);
    SLV_TRY(slv_hash_finish(&hash, fresh.name, err));
    *found = slv_table_find(all, fresh.name);
    if (!*found) {
        SLV_TRY(slv_table_add(all, &fresh, err));
        *found = slv_table_at(all, all->count - 1);
    }
    return SLV_OK;
}

static slv_status fail_about(const char *deed, slv_view key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer shown = {0};
    slv_write_escaped(&shown, slv_view_head(key, KEY_SHOWN_BYTES));
    return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                    "it %s the registry's key '%s', as the registry never would", deed,
                    slv_writer_text(&shown));
}

static slv_status note_reads(slv_pb_list reads, slv_table *all, slv_error *err)
{
    for (slv_view item; slv_pb_list_next(&reads, &item);) {
        slv_view key = SLV_EMPTY;
        slv_pb_list version;
        key_access *found = NULL;
        if (SLV_PB_PARSE(item, "KVRead", NULL, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_LIST(2, "version", &version)) != SLV_OK) {
            return fail_about("encodes a read of", key, err);
        }
        if (!version.count) {
            SLV_TRY(find_access(all, key, SLV_EMPTY, &found, err));
            found->is_absent = true;
        }
    }
    return SLV_OK;
}

static slv_status find_write(slv_view write, slv_table *all, slv_view *key, key_access **found,
                             slv_error *err)
{
    slv_view value;
    uint64_t is_delete;
    if (SLV_PB_PARSE(write, "KVWrite", NULL, SLV_PB_BYTES(1, "key", key),
                     SLV_PB_NUMBER(2, "is_delete", &is_delete),
                     SLV_PB_BYTES(3, "value", &value)) != SLV_OK) {
        return fail_about("encodes a write to", *key, err);
    }
    return is_delete ? fail_about("deletes", *key, err) : find_access(all, *key, value, found, err);
}

static slv_status require_write(slv_table *all, const char *key, slv_view value, slv_error *err)
{
    key_access *found = NULL;
    SLV_TRY(find_access(all, slv_view_text(key), value, &found, err));
    found->is_due = true;
    return found->is_written ? SLV_OK
                             : fail_about("stores a record without", slv_view_text(key), err);
}

/* Readers of the state find a record by the index, date it from there, and look only when `head`
 * has moved. A forger who stored a revocation without those, or stored it again, would hide it or
 * put it off. */
static slv_status check_stored(slv_view bytes, slv_view tx_id, slv_table *all, slv_error *err)
{
    slv_record record;
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    key_access *found = NULL;
    if (slv_record_parse(bytes, &record, NULL) != SLV_OK ||
        record.kind >= SLV_RECORD_FIRST_UNSTORED) {
        return SLV_OK;
    }
    SLV_TRY(slv_record_hash(&record, hash, err));
    const slv_registry_key key = slv_registry_record_key(SLV_VIEW_OF(hash));
    SLV_TRY(find_access(all, slv_view_text(key.text), bytes, &found, err));
    if (!found->is_written) {
        return SLV_OK; /* a repeat */
    }
    found->is_due = true;
    SLV_TRY(find_access(all, slv_view_text(key.text), SLV_EMPTY, &found, err));
    if (!found->is_absent) {
        return fail_about("overwrites", slv_view_text(key.text), err);
    }
    SLV_TRY(require_write(all, slv_registry_index_key(record.kind, SLV_VIEW_OF(hash), "").text,
                          tx_id, err));
    return require_write(all, SLV_REGISTRY_HEAD_KEY, tx_id, err);
}

static slv_status check_rwset(const slv_rwset *rwset, slv_posting posting, slv_error *err)
{
    if (rwset->metadata_writes || rwset->private_writes || rwset->has_private_data) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it writes metadata or private data in the registry, which has neither");
    }
    SLV_AUTO(slv_table_clear) slv_table all = {0};
    const slv_table_shape shape = {"reads and writes", sizeof(key_access), SLV_SHA256_BYTES};
    SLV_TRY(slv_table_init(&all, shape, NULL, err));
    SLV_TRY(note_reads(rwset->reads, &all, err));
    slv_view item;
    slv_view key = SLV_EMPTY;
    key_access *found = NULL;
    for (slv_pb_list rest = rwset->writes; slv_pb_list_next(&rest, &item);) {
        SLV_TRY(find_write(item, &all, &key, &found, err));
        found->is_written = true;
    }
    while (slv_posting_next(&posting, &item)) {
        SLV_TRY(check_stored(item, posting.tx_id, &all, err));
    }
    for (slv_pb_list rest = rwset->writes; slv_pb_list_next(&rest, &item);) {
        SLV_TRY(find_write(item, &all, &key, &found, err));
        if (!found->is_due) {
            return fail_about("writes", key, err);
        }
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
    slv_rwset written = {0};
    size_t copies = 0;
    slv_pb_list rest = effects->namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&rest, &rwset);) {
        if (slv_view_is(rwset.name, registry)) {
            copies++;
            written = slv_rwset_changes_state(&rwset) ? rwset : written;
        }
    }
    if (!slv_rwset_changes_state(&written)) {
        return SLV_OK;
    }
    if (copies > 1) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "its results have the registry's namespace more than once");
    }
    return check_rwset(&written, slv_posting_of_call(header, transaction, registry), err);
}
