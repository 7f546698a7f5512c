/* Opening the journal: its lock, its format and its tables. */
#include "base/database_file.h"
#include "base/file.h"
#include "signer/rollups/journal.h"

static const slv_database_kind file_kind = {
    .name = "a Selvage journal",
    .application_id = 0x534c564a, /* "SLVJ" */
    .version = 1,
    .schema =
        "CREATE TABLE lanes ("
        "  id INTEGER PRIMARY KEY, key TEXT, version INTEGER, genesis BLOB, msp_id BLOB,"
        "  key_id BLOB) STRICT;"
        "CREATE TABLE digests ("
        "  lane INTEGER, stamp INTEGER, digest BLOB, tag BLOB,"
        "  PRIMARY KEY (lane, stamp)) STRICT, WITHOUT ROWID;"
        "CREATE TABLE rollups ("
        "  lane INTEGER, stamp INTEGER, seals INTEGER, record BLOB, UNIQUE (lane, stamp)) STRICT;",
    .in_use = "another signer is writing to it",
    .in_use_hint = "give each replica its own --rollup-journal",
};

/* A journal of version 1 may lack it. */
static const char losses[] =
    "CREATE TABLE IF NOT EXISTS losses (lane INTEGER, seals INTEGER) STRICT";

slv_status slv_journal_open(const char *path, slv_journal *journal, slv_error *err)
{
    SLV_TRY(slv_database_open_alone(path, &file_kind, &journal->lock, &journal->database, err));
    return slv_database_script(journal->database, losses, err);
}

void slv_journal_close(slv_journal *journal)
{
    slv_database_close(SLV_TAKE(journal->database));
    slv_fd_close(&journal->lock);
}
