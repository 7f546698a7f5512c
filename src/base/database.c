#include "base/database.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <sqlite3.h>

#include "base/file.h"
#include "base/format_version.h"

#define STATEMENTS_MAX  48
#define BUSY_TIMEOUT_MS 5000

/* sqlite.org/walformat.html: the shared index comes in blocks of 32 KiB. It starts with a header
 * that each commit rewrites, and that has its checksum in the two 32-bit words from byte 40. */
#define INDEX_BLOCK_BYTES   32768
#define INDEX_CHECKSUM_WORD 10

/* sqlite.org/fileformat.html, 1.3.3 */
#define HEADER_WRITE_VERSION 18
#define HEADER_READ_VERSION  19
#define VERSION_WITHOUT_LOG  1

struct slv_database {
    sqlite3 *sqlite;
    pthread_mutex_t turn; /* recursive, so that a transaction can run statements */
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[STATEMENTS_MAX];
    size_t statement_count;
    const volatile uint32_t *shared_index; /* mapped until the connection closes */
    bool held;
    sqlite3_stmt *pin; /* while it stands on its row, the read transaction stays open */
    uint64_t pinned_commit;
};

const char *slv_cell_text(slv_cell cell)
{
    return cell.type == SLV_CELL_TEXT && cell.bytes.data ? (const char *)cell.bytes.data : "";
}

static slv_status check(const slv_database *database, int result, slv_error *err)
{
    const char *cause = result == SQLITE_OK ? "" : sqlite3_errmsg(database->sqlite);
    switch (result) {
    case SQLITE_OK:
        return SLV_OK;
    case SQLITE_NOMEM:
        return slv_fail_memory(err);
    case SQLITE_CONSTRAINT:
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "%s", cause);
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check the path, or restore a backup"), "%s",
                        cause);
    case SQLITE_BUSY:
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("another program is writing to it"), "%s",
                        cause);
    default:
        return slv_fail(err, SLV_E_IO,
                        SLV_HINT("check the free space, and the rights on the file and its folder"),
                        "%s", cause);
    }
}

static slv_status connect_to(slv_database *database, const char *name, slv_error *err)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    SLV_TRY(check(database, sqlite3_open_v2(name, &database->sqlite, flags, NULL), err));
    SLV_TRY(check(database, sqlite3_busy_timeout(database->sqlite, BUSY_TIMEOUT_MS), err));
    /* FULL: a commit is on the disk before it returns, also with a write-ahead log. */
    return slv_database_script(database,
                               "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                               "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;",
                               err);
}

slv_status slv_database_open(const char *path, slv_database **database, slv_error *err)
{
    SLV_TRY(path ? slv_file_refuse_special(path, err) : SLV_OK);
    SLV_AUTO(slv_database_closep) slv_database *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->turn = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    /* After "./" no name is special to SQLite, as ":memory:" and "file:x" are. */
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_format(&name, "%s%s", path && *path != '/' ? "./" : "", path ? path : ":memory:");
    SLV_TRY(slv_writer_check(&name, err));
    SLV_TRY(connect_to(made, slv_writer_text(&name), err));
    *database = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_database_open_image(slv_view image, slv_database **database, slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *made = NULL;
    SLV_TRY(slv_database_open(NULL, &made, err));
    sqlite3_int64 len = (sqlite3_int64)image.len;
    int result = sqlite3_deserialize(made->sqlite, "main", (uint8_t *)image.data, len, len,
                                     SQLITE_DESERIALIZE_READONLY);
    SLV_TRY(check(made, result, err));
    *database = SLV_TAKE(made);
    return SLV_OK;
}

void slv_database_close(slv_database *database)
{
    if (!database) {
        return;
    }
    for (size_t i = 0; i < database->statement_count; i++) {
        sqlite3_finalize(database->statements[i].prepared);
    }
    sqlite3_close(database->sqlite);
    pthread_mutex_destroy(&database->turn);
    free(database);
}

const char *slv_database_path(const slv_database *database)
{
    return sqlite3_db_filename(database->sqlite, "main");
}

static slv_status compile(slv_database *database, const char *sql, sqlite3_stmt **statement,
                          slv_error *err)
{
    return check(database, sqlite3_prepare_v2(database->sqlite, sql, -1, statement, NULL), err);
}

static slv_status prepare(slv_database *database, const char *sql, sqlite3_stmt **statement,
                          slv_error *err)
{
    for (size_t i = 0; i < database->statement_count; i++) {
        if (database->statements[i].sql == sql) {
            *statement = database->statements[i].prepared;
            return SLV_OK;
        }
    }
    assert(database->statement_count < STATEMENTS_MAX);
    SLV_TRY(compile(database, sql, statement, err));
    database->statements[database->statement_count].sql = sql;
    database->statements[database->statement_count++].prepared = *statement;
    return SLV_OK;
}

static int bind_cell(sqlite3_stmt *statement, int index, slv_cell cell)
{
    const void *data = cell.bytes.data ? (const void *)cell.bytes.data : "";
    switch (cell.type) {
    case SLV_CELL_TEXT:
        return sqlite3_bind_text64(statement, index, data, cell.bytes.len, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SLV_CELL_BYTES:
        return sqlite3_bind_blob64(statement, index, data, cell.bytes.len, SQLITE_STATIC);
    default:
        return sqlite3_bind_int64(statement, index, cell.number);
    }
}

static slv_cell read_cell(sqlite3_stmt *statement, int index)
{
    int type = sqlite3_column_type(statement, index);
    if (type == SQLITE_INTEGER) {
        return SLV_NUMBER(sqlite3_column_int64(statement, index));
    }
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) {
        return (slv_cell){.type = SLV_CELL_OTHER};
    }
    const void *data = type == SQLITE_TEXT ? (const void *)sqlite3_column_text(statement, index)
                                           : sqlite3_column_blob(statement, index);
    size_t len = data ? (size_t)sqlite3_column_bytes(statement, index) : 0;
    return (slv_cell){type == SQLITE_TEXT ? SLV_CELL_TEXT : SLV_CELL_BYTES,
                      .bytes = SLV_VIEW(data, len)};
}

static slv_status visit_row(sqlite3_stmt *statement, slv_query query, slv_error *err)
{
    slv_cell cells[SLV_COLUMNS_MAX];
    int count = sqlite3_column_count(statement);
    assert(count <= SLV_COLUMNS_MAX);
    for (int i = 0; i < count; i++) {
        cells[i] = read_cell(statement, i);
    }
    return query.visit(query.context, (slv_row){cells, (size_t)count}, err);
}

static slv_status step_through(slv_database *database, sqlite3_stmt *statement, slv_query query,
                               slv_error *err)
{
    for (size_t i = 0; i < query.parameters.count; i++) {
        SLV_TRY(check(database, bind_cell(statement, (int)i + 1, query.parameters.at[i]), err));
    }
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
        SLV_TRY(query.visit ? visit_row(statement, query, err) : SLV_OK);
    }
    return result == SQLITE_DONE ? SLV_OK : check(database, result, err);
}

static slv_status run_prepared(slv_database *database, sqlite3_stmt *statement, slv_query query,
                               slv_error *err)
{
    slv_status status = step_through(database, statement, query, err);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return status;
}

/* Differs after each commit, by any process. PRAGMA data_version says the same, but only once the
 * read transaction has ended, and the two file locks that a new one takes are what is to be saved.
 */
static uint64_t last_commit(const slv_database *database)
{
    const volatile uint32_t *index = database->shared_index;
    uint64_t checksum = (uint64_t)index[INDEX_CHECKSUM_WORD] << 32 | index[INDEX_CHECKSUM_WORD + 1];
    atomic_thread_fence(memory_order_acquire);
    return checksum;
}

/* Where the pin is not set, the query that follows has a transaction of its own. */
static void pin_last_commit(slv_database *database)
{
    uint64_t commit = last_commit(database);
    if (commit != database->pinned_commit) {
        sqlite3_reset(database->pin);
    }
    /* A query whose row is being visited keeps the old transaction open. */
    if (sqlite3_txn_state(database->sqlite, NULL) == SQLITE_TXN_NONE) {
        database->pinned_commit = commit;
        (void)sqlite3_step(database->pin);
    }
}

bool slv_database_try_hold(slv_database *database)
{
    assert(database->shared_index);
    if (pthread_mutex_trylock(&database->turn) != 0) {
        return false;
    }
    database->held = true;
    return true;
}

void slv_database_release(slv_database *database)
{
    sqlite3_reset(database->pin);
    database->held = false;
    pthread_mutex_unlock(&database->turn);
}

slv_status slv_database_run(slv_database *database, slv_query query, slv_error *err)
{
    pthread_mutex_lock(&database->turn);
    if (database->held) {
        pin_last_commit(database);
    }
    sqlite3_stmt *statement = NULL;
    slv_status status = prepare(database, query.sql, &statement, err);
    if (status == SLV_OK) {
        status = run_prepared(database, statement, query, err);
    }
    pthread_mutex_unlock(&database->turn);
    return status;
}

slv_status slv_database_run_once(slv_database *database, slv_query query, slv_error *err)
{
    pthread_mutex_lock(&database->turn);
    sqlite3_stmt *statement = NULL;
    slv_status status = compile(database, query.sql, &statement, err);
    if (status == SLV_OK) {
        status = run_prepared(database, statement, query, err);
    }
    sqlite3_finalize(statement);
    pthread_mutex_unlock(&database->turn);
    return status;
}

slv_status slv_database_execute(slv_database *database, const char *sql, slv_row parameters,
                                slv_error *err)
{
    return slv_database_run(database, (slv_query){sql, .parameters = parameters}, err);
}

static slv_status note_number(void *number, slv_row row, slv_error *err)
{
    (void)err;
    *(uint64_t *)number = (uint64_t)row.at[0].number;
    return SLV_OK;
}

slv_status slv_database_ask(slv_database *database, const char *sql, slv_row parameters,
                            uint64_t *number, slv_error *err)
{
    *number = 0;
    return slv_database_run(database, (slv_query){sql, parameters, note_number, number}, err);
}

slv_status slv_copy_first_column(void *out, slv_row row, slv_error *err)
{
    slv_write(out, row.at[0].bytes);
    return slv_writer_check(out, err);
}

slv_status slv_database_script(slv_database *database, const char *sql, slv_error *err)
{
    pthread_mutex_lock(&database->turn);
    slv_status status = check(database, sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL), err);
    pthread_mutex_unlock(&database->turn);
    return status;
}

slv_status slv_database_begin(slv_database *database, slv_error *err)
{
    pthread_mutex_lock(&database->turn);
    slv_status status = slv_database_script(database, "BEGIN IMMEDIATE", err);
    if (status != SLV_OK) {
        pthread_mutex_unlock(&database->turn);
    }
    return status;
}

slv_status slv_database_end(slv_database *database, slv_status outcome, slv_error *err)
{
    if (outcome == SLV_OK) {
        outcome = slv_database_script(database, "COMMIT", err);
    }
    if (!sqlite3_get_autocommit(database->sqlite)) {
        (void)sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
    }
    pthread_mutex_unlock(&database->turn);
    return outcome;
}

slv_status slv_database_share(slv_database *database, slv_error *err)
{
    /* The read is what makes SQLite open the index. */
    SLV_TRY(slv_database_script(database, "PRAGMA journal_mode = WAL; PRAGMA schema_version", err));
    sqlite3_file *file = NULL;
    volatile void *index = NULL;
    if (sqlite3_file_control(database->sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) !=
            SQLITE_OK ||
        file->pMethods->iVersion < 2 || !file->pMethods->xShmMap ||
        file->pMethods->xShmMap(file, 0, INDEX_BLOCK_BYTES, false, &index) != SQLITE_OK || !index) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("keep it on a local disk"),
                        "its file system has no shared memory for SQLite's write-ahead log");
    }
    database->shared_index = index;
    return prepare(database, "SELECT count(*) FROM sqlite_schema WHERE 0", &database->pin, err);
}

typedef struct file_header {
    int64_t application_id;
    int64_t version;
    int64_t tables;
} file_header;

static slv_status copy_header(void *header, slv_row row, slv_error *err)
{
    (void)err;
    *(file_header *)header = (file_header){row.at[0].number, row.at[1].number, row.at[2].number};
    return SLV_OK;
}

slv_status slv_database_check_format(slv_database *database, const slv_database_format *format,
                                     uint64_t *version, bool *is_blank, slv_error *err)
{
    file_header header = {0};
    const slv_query query = {"SELECT *, (SELECT count(*) FROM sqlite_schema) "
                             "FROM pragma_application_id, pragma_user_version",
                             .visit = copy_header, .context = &header};
    SLV_TRY(slv_database_run_once(database, query, err));
    *version = (uint64_t)header.version;
    if (is_blank && !header.application_id && !header.tables) {
        *is_blank = true;
        return SLV_OK;
    }
    if (header.application_id != format->application_id) {
        return slv_fail(err, SLV_E_FORMAT, format->hint, "it is not %s", format->name);
    }
    return slv_format_version_check("file", *version, (uint64_t)format->version, err);
}

slv_status slv_database_image(slv_database *database, slv_writer *image, slv_error *err)
{
    sqlite3_int64 len = 0;
    pthread_mutex_lock(&database->turn);
    uint8_t *bytes = sqlite3_serialize(database->sqlite, "main", &len, 0);
    pthread_mutex_unlock(&database->turn);
    if (!bytes) {
        return slv_fail_memory(err);
    }
    /* An image has no write-ahead log, and SQLite reads none that claims to have one. */
    if (len > HEADER_READ_VERSION) {
        bytes[HEADER_WRITE_VERSION] = bytes[HEADER_READ_VERSION] = VERSION_WITHOUT_LOG;
    }
    slv_write(image, SLV_VIEW(bytes, (size_t)len));
    sqlite3_free(bytes);
    return slv_writer_check(image, err);
}
