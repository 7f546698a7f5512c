/* Opening the journal: its lock, its format and its tables. */
#include "base/database_file.h"
#include "base/file.h"
#include "services/signer/rollups/journal.h"

#define ADDED_IN_VERSION_2                                                                         \
    "CREATE TABLE IF NOT EXISTS losses (lane INTEGER, seals INTEGER) STRICT;"                      \
    "CREATE TABLE IF NOT EXISTS cert_issuers (lane INTEGER PRIMARY KEY, name BLOB) STRICT;"        \
    "CREATE TABLE IF NOT EXISTS rollup_tags ("                                                     \
    "  lane INTEGER, stamp INTEGER, tag BLOB, PRIMARY KEY (lane, stamp)) STRICT, WITHOUT ROWID;"   \
    "CREATE TRIGGER IF NOT EXISTS forget_cert_issuer AFTER DELETE ON lanes"                        \
    "  BEGIN DELETE FROM cert_issuers WHERE lane = old.id; END;"                                   \
    "CREATE TRIGGER IF NOT EXISTS forget_rollup_tag AFTER DELETE ON rollups"                       \
    "  BEGIN DELETE FROM rollup_tags WHERE lane = old.lane AND stamp = old.stamp; END;"

/* The roll-ups get their tags in upgrade.c, where the keystore decides: anyone who can write this
 * file can set its version. */
static slv_status upgrade(slv_database *database, slv_error *err)
{
    return slv_database_script(database, ADDED_IN_VERSION_2, err);
}

static const slv_database_kind file_kind = {
    .name = "a Selvage journal",
    .application_id = 0x534c564a, /* "SLVJ" */
    .version = 2,
    .schema = "CREATE TABLE lanes ("
              "  id INTEGER PRIMARY KEY, key TEXT, version INTEGER, genesis BLOB, msp_id BLOB,"
              "  key_id BLOB) STRICT;"
              "CREATE TABLE digests ("
              "  lane INTEGER, stamp INTEGER, digest BLOB, tag BLOB,"
              "  PRIMARY KEY (lane, stamp)) STRICT, WITHOUT ROWID;"
              "CREATE TABLE rollups ("
              "  lane INTEGER, stamp INTEGER, seals INTEGER, record BLOB, UNIQUE (lane, stamp)) "
              "STRICT;" ADDED_IN_VERSION_2,
    .upgrade = upgrade,
    .in_use = "another signer is writing to it",
    .in_use_hint = "give each replica its own --rollup-journal",
};

slv_status slv_journal_open(const char *path, slv_journal *journal, slv_error *err)
{
    return slv_database_open_alone(path, &file_kind, &journal->lock, &journal->database, err);
}

void slv_journal_close(slv_journal *journal)
{
    slv_database_close(SLV_TAKE(journal->database));
    slv_fd_close(&journal->lock);
}
