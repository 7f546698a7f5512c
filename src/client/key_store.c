#include "client/key_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/database.h"
#include "base/file.h"
#include "evidence/formats/draft.h"

/* A file has two connections, so that no lookup waits for a write. Memory has one. */
struct slv_key_store {
    slv_database *writer;
    slv_database *reader;
};

static const slv_database_format format = {
    "a store of key records", "name a file that does not exist yet", 0x534c5647 /* "SLVG" */, 2};

/* clang-format off */
static const char schema[] =
    "CREATE TABLE records ("
    "  sequence INTEGER PRIMARY KEY, genesis BLOB, registry TEXT, hash BLOB, msp_id BLOB,"
    "  key_id BLOB, revoker BLOB, general INTEGER, block INTEGER, placed INTEGER,"
    "  lost INTEGER DEFAULT 0, tx_id BLOB, record BLOB, holder INTEGER,"
    "  UNIQUE (hash, block, genesis, registry)) STRICT;"
    "CREATE INDEX records_by_key ON records (key_id, msp_id);"
    "CREATE INDEX records_by_block ON records (block);"
    "CREATE INDEX records_by_holder ON records (holder, genesis);"
    "CREATE INDEX revocations ON records (revoker) WHERE revoker != x'';"
    "CREATE INDEX general_records ON records (genesis, key_id, msp_id) WHERE general;"
    "CREATE TABLE blocks ("
    "  genesis BLOB, number INTEGER, hash BLOB, PRIMARY KEY (genesis, number)) STRICT;"
    "CREATE TABLE positions ("
    "  sequence INTEGER PRIMARY KEY, genesis BLOB, roots BLOB, first INTEGER, next INTEGER,"
    "  hash BLOB, UNIQUE (genesis, roots, first, next)) STRICT;"
    "CREATE TABLE heights (genesis BLOB PRIMARY KEY, height INTEGER) STRICT;"
    "CREATE TABLE packages ("
    "  genesis BLOB, chaincode BLOB, msp_id BLOB, sequence INTEGER, block INTEGER, package_id BLOB,"
    "  PRIMARY KEY (genesis, chaincode, msp_id, sequence)) STRICT;"
    "CREATE TABLE package_uses (package_id BLOB PRIMARY KEY, use INTEGER) STRICT;"
    "CREATE TABLE configurations (genesis BLOB PRIMARY KEY, block INTEGER, envelope BLOB) STRICT;";
/* clang-format on */

slv_status slv_key_store_begin(slv_key_store *store, slv_error *err)
{
    return slv_database_begin(store->writer, err);
}

slv_status slv_key_store_end(slv_key_store *store, slv_status outcome, slv_error *err)
{
    return slv_database_end(store->writer, outcome, err);
}

/* As slv_key_store_add. An empty `registry` stands for any. */
static slv_status insert_record(slv_key_store *store, slv_view genesis, const char *registry,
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
    bool general = !readable || draft.enrolment.role == SLV_ROLE_ISSUER ||
                   draft.enrolment.role == SLV_ROLE_ENDORSER;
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
    return insert_record(store, SLV_VIEW_OF(trust->genesis), trust->registry, record, err);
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

typedef struct record_reading {
    slv_stored_record_visitor *visit;
    void *context;
} record_reading;

/* No signature is checked again, so a damaged record must not pass for another. */
static slv_status read_record(void *context, slv_row row, slv_error *err)
{
    const record_reading *reader = context;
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
        &(record_reading){visit, context}};
    SLV_TRY_IN(slv_database_run(store->reader, query, err), err, "cannot read the stored keys");
    return SLV_OK;
}

typedef struct holder_step {
    slv_holder_cursor *cursor;
    uint8_t key_id[SLV_KEY_ID_BYTES];
} holder_step;

static slv_status note_holding(void *context, slv_row row, slv_error *err)
{
    (void)err;
    holder_step *found = context;
    found->cursor->position = row.at[0].number;
    memcpy(found->key_id, row.at[1].bytes.data, SLV_KEY_ID_BYTES);
    return SLV_OK;
}

slv_status slv_key_store_next_of_holder(slv_key_store *store, const slv_trust *trust,
                                        slv_holder_cursor *cursor, uint8_t key_id[SLV_KEY_ID_BYTES],
                                        slv_error *err)
{
    holder_step found = {.cursor = cursor};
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

typedef struct record_search {
    bool found;
    char tx_id[SLV_TX_ID_CHARS + 1];
} record_search;

static slv_status note_found(void *context, slv_row row, slv_error *err)
{
    (void)err;
    record_search *result = context;
    result->found = true;
    (void)snprintf(result->tx_id, sizeof result->tx_id, "%.*s", SLV_SHOW(row.at[0].bytes));
    return SLV_OK;
}

slv_status slv_key_store_find(slv_key_store *store, const slv_trust *trust, slv_view hash,
                              bool *found, char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err)
{
    record_search result = {0};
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

static slv_status append_id(void *key_ids, slv_row row, slv_error *err)
{
    slv_write(key_ids, row.at[0].bytes);
    return slv_writer_check(key_ids, err);
}

slv_status slv_key_store_list_keys(slv_key_store *store, const slv_trust *trust, const char *msp_id,
                                   slv_writer *key_ids, slv_error *err)
{
    const slv_query all = {
        "SELECT key_id FROM records WHERE genesis = ? AND msp_id = ? AND length(key_id) = ?"
        " GROUP BY key_id ORDER BY max(general) DESC, min(sequence)",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_BYTES(slv_view_text(msp_id)),
                SLV_NUMBER(SLV_KEY_ID_BYTES)),
        append_id, key_ids};
    return slv_database_run(store->reader, all, err);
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

slv_status slv_key_store_add_block(slv_key_store *store, const slv_trust *trust, uint64_t number,
                                   slv_view hash, slv_error *err)
{
    return slv_database_execute(store->writer, "REPLACE INTO blocks VALUES (?, ?, ?)",
                                SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                        SLV_NUMBER((int64_t)number), SLV_BYTES(hash)),
                                err);
}

slv_status slv_key_store_has_other_block(slv_key_store *store, const slv_trust *trust,
                                         uint64_t number, slv_view hash, bool *found,
                                         slv_error *err)
{
    uint64_t differs;
    SLV_TRY(slv_database_ask(store->reader,
                             "SELECT hash != ? FROM blocks WHERE genesis = ? AND number = ?",
                             SLV_ROW(SLV_BYTES(hash), SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                     SLV_NUMBER((int64_t)number)),
                             &differs, err));
    *found = differs;
    return SLV_OK;
}

slv_status slv_key_store_lose_block(slv_key_store *store, const slv_trust *trust, uint64_t number,
                                    slv_error *err)
{
    static const char *const steps[] = {
        "UPDATE records SET lost = 1 WHERE genesis = ? AND block = ? AND placed",
        "DELETE FROM packages WHERE genesis = ? AND block = ?",
        "DELETE FROM configurations WHERE genesis = ? AND block = ?",
        "DELETE FROM blocks WHERE genesis = ? AND number = ?",
        "DELETE FROM positions WHERE genesis = ? AND next > ?",
    };
    const slv_row block =
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_NUMBER((int64_t)number));
    for (size_t i = 0; i < SLV_COUNT(steps); i++) {
        SLV_TRY(slv_database_execute(store->writer, steps[i], block, err));
    }
    return SLV_OK;
}

enum {
    POSITIONS_KEPT = 64, /* for each reading: minutes of a busy channel */
};

slv_status slv_key_store_add_position(slv_key_store *store, const slv_trust *trust,
                                      const slv_position *position, slv_error *err)
{
    const slv_cell genesis = SLV_BYTES(SLV_VIEW_OF(trust->genesis));
    const slv_cell roots = SLV_BYTES(position->roots);
    const slv_cell first = SLV_NUMBER((int64_t)position->first);
    const slv_cell next = SLV_NUMBER((int64_t)position->next);
    const slv_query steps[] = {
        {"REPLACE INTO positions (genesis, roots, first, next, hash) VALUES (?, ?, ?, ?, ?)",
         .parameters =
             SLV_ROW(genesis, roots, first, next, SLV_BYTES(SLV_VIEW_OF(position->hash)))},

        {"DELETE FROM positions WHERE sequence IN (SELECT sequence FROM positions"
         " WHERE genesis = ? AND roots = ? AND first = ? ORDER BY sequence DESC LIMIT -1 OFFSET ?)",
         .parameters = SLV_ROW(genesis, roots, first, SLV_NUMBER(POSITIONS_KEPT))},
        {"INSERT INTO heights VALUES (?, ?)"
         " ON CONFLICT DO UPDATE SET height = max(height, excluded.height)",
         .parameters = SLV_ROW(genesis, next)},
    };
    for (size_t i = 0; i < SLV_COUNT(steps); i++) {
        SLV_TRY(slv_database_run(store->writer, steps[i], err));
    }
    return SLV_OK;
}

typedef struct position_list {
    slv_arena *arena;
    slv_writer found; /* an array of slv_position */
} position_list;

static void position_list_clear(position_list *list)
{
    slv_writer_clear(&list->found);
}

static slv_status list_position(void *context, slv_row row, slv_error *err)
{
    position_list *list = context;
    slv_position position = {.first = (uint64_t)row.at[1].number,
                             .next = (uint64_t)row.at[2].number};
    if (row.at[3].bytes.len == sizeof position.hash) {
        memcpy(position.hash, row.at[3].bytes.data, sizeof position.hash);
        SLV_TRY(slv_arena_copy(list->arena, row.at[0].bytes, &position.roots, err));
        slv_write(&list->found, SLV_VIEW(&position, sizeof position));
    }
    return slv_writer_check(&list->found, err);
}

slv_status slv_key_store_positions(slv_key_store *store, const slv_trust *trust, slv_arena *arena,
                                   const slv_position **positions, size_t *count, slv_error *err)
{
    SLV_AUTO(position_list_clear) position_list list = {.arena = arena};
    const slv_query all = {"SELECT roots, first, next, hash FROM positions WHERE genesis = ? ORDER "
                           "BY next DESC, first",
                           SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), list_position, &list};
    slv_view kept;
    SLV_TRY(slv_database_run(store->reader, all, err));
    SLV_TRY(slv_arena_copy(arena, slv_writer_view(&list.found), &kept, err));
    *positions = (const slv_position *)kept.data;
    *count = kept.len / sizeof **positions;
    return SLV_OK;
}

slv_status slv_key_store_height(slv_key_store *store, const slv_trust *trust, uint64_t *height,
                                slv_error *err)
{
    return slv_database_ask(store->reader, "SELECT height FROM heights WHERE genesis = ?",
                            SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), height, err);
}

/* Which package each organisation has approved for a chaincode. Only a peer's administrator may ask
 * it that, but every reader of blocks can see it. A row without an MSP id is a commit. */

slv_status slv_key_store_add_step(slv_key_store *store, const slv_trust *trust,
                                  const slv_lifecycle_step *step, uint64_t block, slv_error *err)
{
    return slv_database_execute(
        store->writer,
        "INSERT INTO packages VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET block = excluded.block, package_id = excluded.package_id"
        " WHERE excluded.block >= block",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_BYTES(step->chaincode),
                SLV_BYTES(step->msp_id), SLV_NUMBER((int64_t)step->sequence),
                SLV_NUMBER((int64_t)block), SLV_BYTES(step->package_id)),
        err);
}

void slv_approved_packages_clear(slv_approved_packages *packages)
{
    slv_writer_clear(&packages->current);
    slv_writer_clear(&packages->coming);
}

static slv_status note_package(void *context, slv_row row, slv_error *err)
{
    slv_approved_packages *packages = context;
    slv_writer *id = row.at[1].number ? &packages->current : &packages->coming;
    slv_writer_truncate(id, 0);
    slv_write(id, row.at[0].bytes);
    return slv_writer_check(id, err);
}

slv_status slv_key_store_packages(slv_key_store *store, const slv_trust *trust,
                                  const char *chaincode, const char *msp_id, uint64_t height,
                                  slv_approved_packages *packages, slv_error *err)
{
    const slv_query query = {
        "SELECT package_id, sequence = committed FROM packages,"
        " (SELECT ifnull(max(sequence), 0) AS committed FROM packages"
        "  WHERE genesis = ?1 AND chaincode = ?2 AND msp_id = x'' AND block < ?4)"
        " WHERE genesis = ?1 AND chaincode = ?2 AND msp_id = ?3 AND sequence >= committed"
        " AND block < ?4 ORDER BY sequence",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_BYTES(slv_view_text(chaincode)),
                SLV_BYTES(slv_view_text(msp_id)), SLV_NUMBER((int64_t)height)),
        note_package, packages};
    return slv_database_run(store->reader, query, err);
}

slv_status slv_key_store_set_package_use(slv_key_store *store, slv_view package_id,
                                         slv_package_use use, slv_error *err)
{
    return slv_database_execute(store->writer,
                                "INSERT INTO package_uses VALUES (?, ?)"
                                " ON CONFLICT DO UPDATE SET use = max(use, excluded.use)",
                                SLV_ROW(SLV_BYTES(package_id), SLV_NUMBER(use)), err);
}

slv_status slv_key_store_package_use(slv_key_store *store, slv_view package_id,
                                     slv_package_use *use, slv_error *err)
{
    uint64_t number;
    SLV_TRY(slv_database_ask(store->reader, "SELECT use FROM package_uses WHERE package_id = ?",
                             SLV_ROW(SLV_BYTES(package_id)), &number, err));
    *use = (slv_package_use)number;
    return SLV_OK;
}

/* Each channel's latest configuration, which says where its orderers are once no peer can. */

slv_status slv_key_store_add_configuration(slv_key_store *store, const slv_trust *trust,
                                           slv_view envelope, uint64_t block, slv_error *err)
{
    return slv_database_execute(store->writer,
                                "INSERT INTO configurations VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                                " SET block = excluded.block, envelope = excluded.envelope"
                                " WHERE excluded.block >= block",
                                SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                        SLV_NUMBER((int64_t)block), SLV_BYTES(envelope)),
                                err);
}

slv_status slv_key_store_configuration(slv_key_store *store, const slv_trust *trust,
                                       slv_writer *envelope, slv_error *err)
{
    const slv_query query = {"SELECT envelope FROM configurations WHERE genesis = ?",
                             SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), slv_copy_first_column,
                             envelope};
    return slv_database_run(store->reader, query, err);
}

/* The file appears whole or not at all, and the first of two programs to start wins. */
static slv_status create(const char *path, slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *draft = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer image = {0};
    SLV_TRY(slv_database_open(NULL, &draft, err));
    SLV_TRY(slv_database_create_tables(draft, &format, schema, err));
    SLV_TRY(slv_database_image(draft, &image, err));
    slv_status status = slv_file_create(path, slv_writer_view(&image), SLV_MODE_PUBLIC, err);
    return status == SLV_E_EXISTS ? SLV_OK : status;
}

/* Version 1 has only records. It does not name their registry, and has -1 as the block of one from
 * before a snapshot. */
static slv_status copy_version_1_record(void *context, slv_row row, slv_error *err)
{
    bool before_snapshot = row.at[1].number < 0;
    const slv_stored_record record = {
        .bytes = row.at[2].bytes,
        .block = (uint64_t)(before_snapshot ? INT64_MAX : row.at[1].number),
        .before_snapshot = before_snapshot,
    };
    return insert_record(context, row.at[0].bytes, "", &record, err);
}

static slv_status migrate(slv_key_store *store, slv_error *err)
{
    uint64_t version = 0;
    SLV_TRY(slv_database_check_format(store->writer, &format, &version, NULL, err));
    if (version == (uint64_t)format.version) {
        return SLV_OK; /* another program was first */
    }
    SLV_TRY(slv_database_script(store->writer, "ALTER TABLE records RENAME TO old", err));
    SLV_TRY(slv_database_create_tables(store->writer, &format, schema, err));
    const slv_query all = {"SELECT genesis, block, record FROM old ORDER BY sequence",
                           .visit = copy_version_1_record, .context = store};
    SLV_TRY(slv_database_run_once(store->writer, all, err));
    return slv_database_script(
        store->writer,
        "INSERT INTO heights SELECT genesis, max(block) + 1 FROM old GROUP BY genesis;"
        "DROP TABLE old",
        err);
}

static slv_status open_file(const char *path, slv_key_store *store, slv_error *err)
{
    uint64_t version = 0;
    SLV_TRY(slv_database_open(path, &store->writer, err));
    SLV_TRY(slv_database_check_format(store->writer, &format, &version, NULL, err));
    SLV_TRY(slv_database_script(store->writer, "PRAGMA secure_delete = OFF", err));
    SLV_TRY(slv_database_share(store->writer, err));
    if (version < (uint64_t)format.version) {
        SLV_TRY(slv_key_store_begin(store, err));
        SLV_TRY(slv_key_store_end(store, migrate(store, err), err));
    }
    return slv_database_open(path, &store->reader, err);
}

slv_status slv_key_store_open(const char *path, slv_key_store **store, slv_error *err)
{
    SLV_AUTO(slv_key_store_closep) slv_key_store *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    if (path) {
        SLV_TRY(access(path, F_OK) == 0 ? SLV_OK : create(path, err));
        SLV_TRY_IN(open_file(path, made, err), err, "%s", path);
    } else {
        SLV_TRY(slv_database_open(NULL, &made->writer, err));
        SLV_TRY(slv_database_create_tables(made->writer, &format, schema, err));
        made->reader = made->writer;
    }
    *store = SLV_TAKE(made);
    return SLV_OK;
}

void slv_key_store_close(slv_key_store *store)
{
    if (!store) {
        return;
    }
    if (store->reader != store->writer) {
        slv_database_close(store->reader);
    }
    slv_database_close(store->writer);
    free(store);
}

/* SQLite keeps its journal beside the file, so the folder must be writable too. */
slv_status slv_key_store_check(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer folder = {0};
    slv_write_path_beside(&folder, path, ".");
    SLV_TRY(slv_writer_check(&folder, err));
    if (access(slv_writer_text(&folder), W_OK) != 0) {
        return slv_fail_errno(err, "cannot write in the folder of %s", path);
    }
    if (access(path, F_OK) == 0) {
        uint64_t version;
        SLV_AUTO(slv_database_closep) slv_database *opened = NULL;
        SLV_TRY_IN(slv_database_open(path, &opened, err), err, "%s", path);
        SLV_TRY_IN(slv_database_check_format(opened, &format, &version, NULL, err), err, "%s",
                   path);
    }
    return SLV_OK;
}
