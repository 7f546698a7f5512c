#include "guard/state.h"

#include <unistd.h>

#include "base/file.h"
#include "base/format_version.h"

#define APPLICATION_ID 1397511751 /* "SLVG" */
#define FORMAT_VERSION 1

#define QUOTED(text)   #text
#define DECIMAL(macro) QUOTED(macro)

/* `block` is -1 for a record from before the peer's snapshot. */
/* clang-format off */
static const char schema[] =
    "PRAGMA application_id = " DECIMAL(APPLICATION_ID) ";"
    "PRAGMA user_version = " DECIMAL(FORMAT_VERSION) ";"
    "CREATE TABLE records ("
    "  sequence INTEGER PRIMARY KEY, genesis BLOB, hash BLOB, block INTEGER, record BLOB,"
    "  UNIQUE (genesis, hash)) STRICT;";
/* clang-format on */

/* The file appears whole or not at all, and the first of two guards to start wins. */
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

static slv_status check_format(void *context, slv_row row, slv_error *err)
{
    (void)context;
    if (row.at[0].number != APPLICATION_ID) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name a file that does not exist yet"),
                        "it is not a guard's state");
    }
    return slv_format_version_check("file", (uint64_t)row.at[1].number, FORMAT_VERSION, err);
}

static slv_status open_existing(const char *path, slv_database **state, slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *opened = NULL;
    SLV_TRY(slv_database_open(path, &opened, err));
    const slv_query format = {"SELECT * FROM pragma_application_id, pragma_user_version",
                              .visit = check_format};
    SLV_TRY(slv_database_run(opened, format, err));
    *state = SLV_TAKE(opened);
    return SLV_OK;
}

slv_status slv_guard_state_open(const char *path, slv_database **state, slv_error *err)
{
    if (access(path, F_OK) != 0) {
        SLV_TRY(create(path, err));
    }
    SLV_AUTO(slv_database_closep) slv_database *opened = NULL;
    SLV_TRY_IN(open_existing(path, &opened, err), err, "%s", path);
    SLV_TRY_IN(slv_database_share(opened, err), err, "%s", path);
    *state = SLV_TAKE(opened);
    return SLV_OK;
}

/* SQLite keeps its journal beside the file, so the folder must be writable too. */
slv_status slv_guard_state_check(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer folder = {0};
    slv_write_path_beside(&folder, path, ".");
    SLV_TRY(slv_writer_check(&folder, err));
    if (access(slv_writer_text(&folder), W_OK) != 0) {
        return slv_fail_errno(err, "cannot write in the folder of %s", path);
    }
    SLV_AUTO(slv_database_closep) slv_database *opened = NULL;
    if (access(path, F_OK) == 0) {
        SLV_TRY_IN(open_existing(path, &opened, err), err, "%s", path);
    }
    return SLV_OK;
}

slv_status slv_guard_state_keep(slv_database *state, slv_view genesis,
                                const slv_kept_record *record, slv_error *err)
{
    const slv_query insert = {
        "INSERT OR IGNORE INTO records (genesis, hash, block, record) VALUES (?, ?, ?, ?)",
        .parameters = SLV_ROW(SLV_BYTES(genesis), SLV_BYTES(record->hash),
                              SLV_NUMBER((int64_t)record->block), SLV_BYTES(record->bytes))};
    SLV_TRY_IN(slv_database_run(state, insert, err), err, "cannot store a record");
    return SLV_OK;
}

typedef struct reading {
    slv_kept_visitor *visit;
    void *context;
} reading;

static slv_status read_row(void *context, slv_row row, slv_error *err)
{
    const reading *reader = context;
    const slv_kept_record record = {row.at[0].bytes, row.at[1].bytes, (uint64_t)row.at[2].number};
    return reader->visit(reader->context, &record, err);
}

slv_status slv_guard_state_read(slv_database *state, slv_view genesis, slv_kept_visitor *visit,
                                void *context, slv_error *err)
{
    const slv_query all = {
        "SELECT hash, record, block FROM records WHERE +genesis = ? ORDER BY sequence",
        SLV_ROW(SLV_BYTES(genesis)), read_row, &(reading){visit, context}};
    return slv_database_run(state, all, err);
}
