/* The file of a store of keys: its tables, and the way there from version 1. */
#include "client/key_store_parts.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#define APPLICATION_ID 1397511751 /* "SLVG" */
#define FORMAT_VERSION 2

#define QUOTED(text)   #text
#define DECIMAL(macro) QUOTED(macro)

/* clang-format off */
static const char schema[] =
    "PRAGMA application_id = " DECIMAL(APPLICATION_ID) ";"
    "PRAGMA user_version = " DECIMAL(FORMAT_VERSION) ";"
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

/* The file appears whole or not at all, and the first of two programs to start wins. */
static slv_status create(const char *path, slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *draft = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer image = {0};
    SLV_TRY(slv_database_open(NULL, &draft, err));
    SLV_TRY(slv_database_script(draft, schema, err));
    SLV_TRY(slv_database_image(draft, &image, err));
    slv_status status = slv_file_create(path, slv_writer_view(&image), SLV_MODE_PUBLIC, err);
    return status == SLV_E_EXISTS ? SLV_OK : status;
}

static slv_status read_version(slv_database *database, uint64_t *version, slv_error *err)
{
    static const slv_database_format format = {"a store of key records",
                                               "name a file that does not exist yet",
                                               APPLICATION_ID, FORMAT_VERSION};
    return slv_database_check_format(database, &format, version, NULL, err);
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
    return slv_key_store_insert(context, row.at[0].bytes, "", &record, err);
}

static slv_status migrate(slv_key_store *store, slv_error *err)
{
    uint64_t version = 0;
    SLV_TRY(read_version(store->writer, &version, err));
    if (version == FORMAT_VERSION) {
        return SLV_OK; /* another program was first */
    }
    SLV_TRY(slv_database_script(store->writer, "ALTER TABLE records RENAME TO old", err));
    SLV_TRY(slv_database_script(store->writer, schema, err));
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
    SLV_TRY(read_version(store->writer, &version, err));
    SLV_TRY(slv_database_script(store->writer, "PRAGMA secure_delete = OFF", err));
    SLV_TRY(slv_database_share(store->writer, err));
    if (version < FORMAT_VERSION) {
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
        SLV_TRY(slv_database_script(made->writer, schema, err));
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
        SLV_TRY_IN(read_version(opened, &version, err), err, "%s", path);
    }
    return SLV_OK;
}

slv_status slv_key_store_begin(slv_key_store *store, slv_error *err)
{
    return slv_database_begin(store->writer, err);
}

slv_status slv_key_store_end(slv_key_store *store, slv_status outcome, slv_error *err)
{
    return slv_database_end(store->writer, outcome, err);
}
