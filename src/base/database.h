/* One SQLite connection that threads take turns on. Values are always bound, never spliced. */
#ifndef SLV_BASE_DATABASE_H
#define SLV_BASE_DATABASE_H

#include "base/bytes.h"

#define SLV_COLUMNS_MAX 12

typedef enum slv_cell_type {
    SLV_CELL_OTHER, /* NULL or a real number, which no table of ours holds */
    SLV_CELL_NUMBER,
    SLV_CELL_TEXT,
    SLV_CELL_BYTES,
} slv_cell_type;

typedef struct slv_cell {
    slv_cell_type type;
    int64_t number;
    slv_view bytes; /* text that was read ends in a NUL that `len` does not count */
} slv_cell;

#define SLV_NUMBER(value) ((slv_cell){SLV_CELL_NUMBER, .number = (value)})
#define SLV_TEXT(string)  ((slv_cell){SLV_CELL_TEXT, .bytes = slv_view_text(string)})
#define SLV_BYTES(view)   ((slv_cell){SLV_CELL_BYTES, .bytes = (view)})

/* The columns of a result, or the parameters of a statement. */
typedef struct slv_row {
    const slv_cell *at;
    size_t count;
} slv_row;

#define SLV_ROW(...)                                                                               \
    ((slv_row){(const slv_cell[]){__VA_ARGS__}, SLV_COUNT(((const slv_cell[]){__VA_ARGS__}))})

/* A cell as a C string; empty unless it holds text. */
const char *slv_cell_text(slv_cell cell);

/* `row` lasts until the call returns. */
typedef slv_status slv_row_visitor(void *context, slv_row row, slv_error *err);

typedef struct slv_query {
    const char *sql; /* a literal: it is prepared once, and found again by its address */
    slv_row parameters;
    slv_row_visitor *visit; /* may be NULL */
    void *context;
} slv_query;

typedef struct slv_database slv_database;

/* Opens a file that exists or, for NULL, a new database in memory. */
SLV_MUST_CHECK slv_status slv_database_open(const char *path, slv_database **database,
                                            slv_error *err);
/* Opens, for reading, what slv_database_image gave. `image` outlives the database. */
SLV_MUST_CHECK slv_status slv_database_open_image(slv_view image, slv_database **database,
                                                  slv_error *err);
void slv_database_close(slv_database *database);
SLV_DEFINE_AUTO(slv_database, slv_database_close)
/* Absolute; empty for one in memory. */
const char *slv_database_path(const slv_database *database);

/* SLV_E_EXISTS when a value that must be unique is taken. */
SLV_MUST_CHECK slv_status slv_database_run(slv_database *database, slv_query query, slv_error *err);
/* The same for `sql` that is not a literal. */
SLV_MUST_CHECK slv_status slv_database_run_once(slv_database *database, slv_query query,
                                                slv_error *err);
/* For a statement whose rows, if any, are not needed. */
SLV_MUST_CHECK slv_status slv_database_execute(slv_database *database, const char *sql,
                                               slv_row parameters, slv_error *err);
/* The number in the first column of the last row, or 0 if there is no row. */
SLV_MUST_CHECK slv_status slv_database_ask(slv_database *database, const char *sql,
                                           slv_row parameters, uint64_t *number, slv_error *err);
/* A visitor that appends the first column to an slv_writer. */
slv_row_visitor slv_copy_first_column;
/* Several statements, without parameters or results. */
SLV_MUST_CHECK slv_status slv_database_script(slv_database *database, const char *sql,
                                              slv_error *err);

/* Between these two the calling thread has the connection to itself. `end` commits when `outcome`
 * is SLV_OK and otherwise rolls back; it gives the first failure. */
SLV_MUST_CHECK slv_status slv_database_begin(slv_database *database, slv_error *err);
SLV_MUST_CHECK slv_status slv_database_end(slv_database *database, slv_status outcome,
                                           slv_error *err);

/* Puts a file in write-ahead mode, where readers and a writer, of any process, work side by side.
 */
SLV_MUST_CHECK slv_status slv_database_share(slv_database *database, slv_error *err);

/* Takes a shared file's connection for the calling thread, unless another has it. Until the release
 * its queries share a read transaction, which is renewed after any commit, so that each still sees
 * the latest. Hold it briefly, as the write-ahead log cannot be emptied meanwhile. */
bool slv_database_try_hold(slv_database *database);
void slv_database_release(slv_database *database);

/* A kind of file, as SQLite's header marks it. */
typedef struct slv_database_format {
    const char *name; /* as in "it is not ..." */
    const char *hint; /* for a file of another kind */
    int32_t application_id;
    int version; /* the latest */
} slv_database_format;

/* Runs `schema`, and marks the database as of the format's latest version. */
SLV_MUST_CHECK slv_status slv_database_create_tables(slv_database *database,
                                                     const slv_database_format *format,
                                                     const char *schema, slv_error *err);
/* SLV_E_FORMAT for a file of another kind, and SLV_E_UNSUPPORTED for a later Selvage's. A file with
 * no mark and no table is SLV_E_FORMAT too, unless there is an `is_blank` to say so. */
SLV_MUST_CHECK slv_status slv_database_check_format(slv_database *database,
                                                    const slv_database_format *format,
                                                    uint64_t *version, bool *is_blank,
                                                    slv_error *err);

/* Appends the bytes of a file that holds the whole database, as it is at one moment. */
SLV_MUST_CHECK slv_status slv_database_image(slv_database *database, slv_writer *image,
                                             slv_error *err);

/* A file that one process has to itself. */
typedef struct slv_database_kind {
    const char *name; /* as in "it is not ..." */
    int32_t application_id;
    int version;
    const char *schema;
    /* Brings a file of an earlier version up to `schema`, within a transaction. NULL at 1. */
    slv_status (*upgrade)(slv_database *database, slv_error *err);
    const char *in_use; /* what to say, and to advise, when another process has it */
    const char *in_use_hint;
} slv_database_kind;

/* Makes the file if it is missing or empty, and writes nothing to one that is not of this kind. It
 * is for what the ledger holds anyway, so deleted pages are not wiped. Even after a failure the
 * caller closes both, the database first: closing any descriptor releases SQLite's own locks. */
SLV_MUST_CHECK slv_status slv_database_open_alone(const char *path, const slv_database_kind *kind,
                                                  int *lock, slv_database **database,
                                                  slv_error *err);

#endif
