/* Opening the journal: its lock, its format and its tables. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "signer/rollups/journal.h"

#define APPLICATION_ID 1397511754 /* "SLVJ" */
#define FORMAT_VERSION 1

#define QUOTE(text)     #text
#define DECIMAL(number) QUOTE(number)

/* clang-format off */
static const char schema[] =
    "PRAGMA application_id = " DECIMAL(APPLICATION_ID) ";"
    "PRAGMA user_version = " DECIMAL(FORMAT_VERSION) ";"
    "CREATE TABLE lanes ("
    "  id INTEGER PRIMARY KEY, key TEXT, version INTEGER, genesis BLOB, msp_id BLOB,"
    "  key_id BLOB) STRICT;"
    "CREATE TABLE digests ("
    "  lane INTEGER, stamp INTEGER, digest BLOB, tag BLOB,"
    "  PRIMARY KEY (lane, stamp)) STRICT, WITHOUT ROWID;"
    "CREATE TABLE rollups ("
    "  lane INTEGER, stamp INTEGER, seals INTEGER, record BLOB, UNIQUE (lane, stamp)) STRICT;";
/* clang-format on */

static slv_status lock(const char *path, int *fd, slv_error *err)
{
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE);
    if (*fd < 0) {
        return slv_fail_errno(err, "cannot open it");
    }
    if (flock(*fd, LOCK_EX | LOCK_NB) == 0) {
        return SLV_OK;
    }
    return errno == EWOULDBLOCK ? slv_fail(err, SLV_E_UNAVAILABLE,
                                           SLV_HINT("give each replica its own --rollup-journal"),
                                           "another signer is writing to it")
                                : slv_fail_errno(err, "cannot lock it");
}

static slv_status check_format(void *context, slv_row row, slv_error *err)
{
    bool *blank = context;
    *blank = !row.at[0].number && !row.at[2].number;
    if (!*blank && row.at[0].number != APPLICATION_ID) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name a file of its own, which is then made"),
                        "it is not a Selvage journal");
    }
    if (!*blank && row.at[1].number != FORMAT_VERSION) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("drain it with a newer Selvage"),
                        "it has format version %" PRId64 ", and this Selvage reads version %d",
                        row.at[1].number, FORMAT_VERSION);
    }
    return SLV_OK;
}

/* Nothing is written to the file before it is known to be ours. */
slv_status slv_journal_open(const char *path, slv_journal *journal, slv_error *err)
{
    SLV_TRY(lock(path, &journal->lock, err));
    SLV_TRY(slv_database_open(path, &journal->database, err));
    slv_database *database = journal->database;
    bool blank = false;
    slv_query format = {"SELECT *, (SELECT count(*) FROM sqlite_schema) "
                        "FROM pragma_application_id, pragma_user_version",
                        .visit = check_format, .context = &blank};
    SLV_TRY(slv_database_run(database, format, err));
    if (blank) {
        SLV_TRY(slv_database_begin(database, err));
        SLV_TRY(slv_database_end(database, slv_database_script(database, schema, err), err));
    }
    /* It holds nothing that the ledger will not, so deleted pages need no wiping. */
    SLV_TRY(slv_database_script(database, "PRAGMA secure_delete = OFF", err));
    return slv_database_share(database, err);
}

/* In this order: closing any descriptor of the file would release SQLite's own locks. */
void slv_journal_close(slv_journal *journal)
{
    slv_database_close(SLV_TAKE(journal->database));
    slv_fd_close(&journal->lock);
}
