#include "client/key_store_parts.h"

#include <stdio.h>

#include "evidence/formats/draft.h"

slv_status slv_key_store_insert(slv_key_store *store, slv_view genesis, const char *registry,
                                const slv_stored_record *record, slv_error *err)
{
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, record->bytes, hash, err));
    slv_draft draft;
    slv_status status = slv_draft_of_record(record->bytes, &draft, err);
    if (status == SLV_E_MEMORY || status == SLV_E_INTERNAL) {
        return status;
    }
    bool readable = status == SLV_OK;
    bool general = !readable || draft.enrolment.role == SLV_ROLE_ISSUER;
    bool revokes = readable && !slv_draft_enrols(&draft);
    return slv_database_execute(
        store->writer,
        "INSERT INTO records (genesis, registry, hash, msp_id, key_id, revoker, general, block,"
        " placed, tx_id, record, holder) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET lost = 0 WHERE lost",
        SLV_ROW(SLV_BYTES(genesis), SLV_TEXT(registry), SLV_BYTES(SLV_VIEW_OF(hash)),
                SLV_BYTES(readable ? draft.origin.msp_id : SLV_EMPTY),
                SLV_BYTES(readable ? SLV_VIEW_OF(draft.key_id) : SLV_EMPTY),
                SLV_BYTES(revokes ? draft.origin.signer_id : SLV_EMPTY), SLV_NUMBER(general),
                SLV_NUMBER((int64_t)record->block), SLV_NUMBER(!record->before_snapshot),
                SLV_BYTES(record->tx_id), SLV_BYTES(record->bytes),
                SLV_NUMBER(readable ? slv_enrolment_holder_index(&draft.enrolment) : 0)),
        err);
}

slv_status slv_key_store_add(slv_key_store *store, const slv_trust *trust,
                             const slv_stored_record *record, slv_error *err)
{
    return slv_key_store_insert(store, SLV_VIEW_OF(trust->genesis), trust->registry, record, err);
}

slv_status slv_key_store_place(slv_key_store *store, const slv_trust *trust,
                               const slv_stored_record *record, slv_error *err)
{
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, record->bytes, hash, err));
    return slv_database_execute(store->writer,
                                "UPDATE OR REPLACE records SET block = ?1, placed = 1, tx_id = ?2"
                                " WHERE hash = ?3 AND genesis = ?4 AND NOT placed AND block >= ?1",
                                SLV_ROW(SLV_NUMBER((int64_t)record->block),
                                        SLV_BYTES(record->tx_id), SLV_BYTES(SLV_VIEW_OF(hash)),
                                        SLV_BYTES(SLV_VIEW_OF(trust->genesis))),
                                err);
}

typedef struct reading {
    slv_stored_record_visitor *visit;
    void *context;
} reading;

/* No signature is checked again, so a damaged record must not pass for another. */
static slv_status read_record(void *context, slv_row row, slv_error *err)
{
    const reading *reader = context;
    const slv_stored_record record = {.bytes = row.at[0].bytes,
                                      .block = (uint64_t)row.at[1].number,
                                      .before_snapshot = !row.at[2].number,
                                      .lost = row.at[4].number};
    uint8_t hash[SLV_RECORD_HASH_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, record.bytes, hash, err));
    if (!slv_view_equal(SLV_VIEW_OF(hash), row.at[3].bytes)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("remove the file; the ledger has it all"),
                        "a stored record is damaged");
    }
    return reader->visit(reader->context, &record, err);
}

#define RECORDS_WHERE(condition)                                                                   \
    "SELECT record, block, placed, hash, lost FROM records"                                        \
    " WHERE +genesis = ?1 AND registry IN (?2, '')"                                                \
    " AND " condition " ORDER BY lost, placed, block, sequence"

slv_status slv_key_store_read(slv_key_store *store, const slv_trust *trust, slv_view key_id,
                              slv_stored_record_visitor *visit, void *context, slv_error *err)
{
    const slv_cell cells[] = {SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_TEXT(trust->registry),
                              SLV_BYTES(key_id)};
    const slv_query query = {
        key_id.len
            ? RECORDS_WHERE("key_id = ?3")
            : RECORDS_WHERE("(key_id, msp_id) IN"
                            " (SELECT key_id, msp_id FROM records WHERE general AND genesis = ?1)"),
        {cells, key_id.len ? 3 : 2},
        read_record,
        &(reading){visit, context}};
    SLV_TRY_IN(slv_database_run(store->reader, query, err), err, "cannot read the stored keys");
    return SLV_OK;
}

typedef struct holding {
    slv_holder_cursor *cursor;
    uint8_t key_id[SLV_KEY_ID_BYTES];
} holding;

static slv_status note_holding(void *context, slv_row row, slv_error *err)
{
    (void)err;
    holding *found = context;
    found->cursor->position = row.at[0].number;
    memcpy(found->key_id, row.at[1].bytes.data, SLV_KEY_ID_BYTES);
    return SLV_OK;
}

slv_status slv_key_store_next_of_holder(slv_key_store *store, const slv_trust *trust,
                                        slv_holder_cursor *cursor, uint8_t key_id[SLV_KEY_ID_BYTES],
                                        slv_error *err)
{
    holding found = {.cursor = cursor};
    const slv_query next = {
        "SELECT sequence, key_id FROM records WHERE holder = ? AND genesis = ? AND sequence < ?"
        " AND length(key_id) = ? ORDER BY sequence DESC LIMIT 1",
        SLV_ROW(SLV_NUMBER(cursor->holder), SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                SLV_NUMBER(cursor->position), SLV_NUMBER(SLV_KEY_ID_BYTES)),
        note_holding, &found};
    cursor->position = 0;
    SLV_TRY(slv_database_run(store->reader, next, err));
    memcpy(key_id, found.key_id, SLV_KEY_ID_BYTES);
    return SLV_OK;
}

typedef struct search {
    bool found;
    char tx_id[SLV_TX_ID_CHARS + 1];
} search;

static slv_status note_found(void *context, slv_row row, slv_error *err)
{
    (void)err;
    search *result = context;
    result->found = true;
    (void)snprintf(result->tx_id, sizeof result->tx_id, "%.*s", SLV_SHOW(row.at[0].bytes));
    return SLV_OK;
}

slv_status slv_key_store_find(slv_key_store *store, const slv_trust *trust, slv_view hash,
                              bool *found, char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err)
{
    search result = {0};
    const slv_query first = {
        "SELECT tx_id FROM records WHERE hash = ? AND genesis = ? AND registry IN (?, '')"
        " AND NOT lost ORDER BY block LIMIT 1",
        SLV_ROW(SLV_BYTES(hash), SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_TEXT(trust->registry)),
        note_found, &result};
    SLV_TRY(slv_database_run(store->reader, first, err));
    *found = result.found;
    if (tx_id) {
        memcpy(tx_id, result.tx_id, sizeof result.tx_id);
    }
    return SLV_OK;
}

slv_status slv_key_store_has_revocation(slv_key_store *store, const slv_trust *trust,
                                        slv_view signer_id, slv_block_range blocks, bool *found,
                                        slv_error *err)
{
    uint64_t exists;
    int64_t last = blocks.last > INT64_MAX ? INT64_MAX : (int64_t)blocks.last;
    SLV_TRY(
        slv_database_ask(store->reader,
                         "SELECT 1 FROM records WHERE revoker != x'' AND revoker = ?"
                         " AND genesis = ? AND +block >= ? AND (+block <= ? OR NOT placed) LIMIT 1",
                         SLV_ROW(SLV_BYTES(signer_id), SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                 SLV_NUMBER((int64_t)blocks.first), SLV_NUMBER(last)),
                         &exists, err));
    *found = exists;
    return SLV_OK;
}
