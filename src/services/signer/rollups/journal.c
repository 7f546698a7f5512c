#include "services/signer/rollups/journal.h"

#include "base/database.h"
#include "base/file.h"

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

typedef struct visiting {
    slv_journal *journal;
    slv_lane_visitor *lane;
    slv_digest_visitor *digest;
    slv_rollup_visitor *rollup;
    void *context;
} visiting;

static slv_status visit_lane(void *context, slv_row row, slv_error *err)
{
    const visiting *visit = context;
    slv_lane_state lane = {
        .row = {.id = row.at[0].number,
                .version = row.at[2].number,
                .origin = {row.at[3].bytes, row.at[4].bytes, row.at[5].bytes}},
        .loose = {(uint64_t)row.at[6].number, row.at[7].number},
        .rolled = {(uint64_t)row.at[8].number, row.at[9].number},
        .last_stamp = row.at[10].number,
        .lost = (uint64_t)row.at[11].number,
    };
    SLV_TRY(slv_name_parse(row.at[1].bytes, &lane.row.key, err));
    SLV_AUTO(slv_writer_clear) slv_writer cert_issuer = {0};
    const slv_query query = {"SELECT name FROM cert_issuers WHERE lane = ?",
                             SLV_ROW(SLV_NUMBER(lane.row.id)), slv_copy_first_column, &cert_issuer};
    SLV_TRY(slv_database_run(visit->journal->database, query, err));
    lane.row.cert_issuer = slv_writer_view(&cert_issuer);
    return visit->lane(visit->context, &lane, err);
}

slv_status slv_journal_recover(slv_journal *journal, slv_lane_visitor *visit, void *context,
                               slv_error *err)
{
    SLV_TRY(slv_database_script(journal->database,
                                "DELETE FROM losses WHERE lane NOT IN (SELECT id FROM lanes);"
                                "DELETE FROM lanes"
                                " WHERE NOT EXISTS (SELECT 1 FROM digests WHERE lane = id)"
                                " AND NOT EXISTS (SELECT 1 FROM rollups WHERE lane = id)"
                                " AND NOT EXISTS (SELECT 1 FROM losses WHERE lane = id)",
                                err));
    slv_query query = {"SELECT id, key, version, genesis, msp_id, key_id,"
                       " (SELECT count(*) FROM digests WHERE lane = id),"
                       " (SELECT min(stamp) FROM digests WHERE lane = id),"
                       " (SELECT sum(seals) FROM rollups WHERE lane = id),"
                       " (SELECT min(stamp) FROM rollups WHERE lane = id),"
                       " coalesce((SELECT max(stamp) FROM digests WHERE lane = id),"
                       "          (SELECT max(stamp) FROM rollups WHERE lane = id)),"
                       " (SELECT sum(seals) FROM losses WHERE lane = id)"
                       " FROM lanes ORDER BY id",
                       .visit = visit_lane,
                       .context = &(visiting){journal, .lane = visit, .context = context}};
    return slv_database_run(journal->database, query, err);
}

slv_status slv_journal_add_lane(slv_journal *journal, const slv_lane_row *lane, slv_error *err)
{
    SLV_TRY(slv_database_execute(journal->database, "REPLACE INTO cert_issuers VALUES (?, ?)",
                                 SLV_ROW(SLV_NUMBER(lane->id), SLV_BYTES(lane->cert_issuer)), err));
    return slv_database_execute(
        journal->database, "INSERT OR IGNORE INTO lanes VALUES (?, ?, ?, ?, ?, ?)",
        SLV_ROW(SLV_NUMBER(lane->id), SLV_TEXT(lane->key.text), SLV_NUMBER(lane->version),
                SLV_BYTES(lane->origin.genesis), SLV_BYTES(lane->origin.msp_id),
                SLV_BYTES(lane->origin.signer_id)),
        err);
}

slv_status slv_journal_add_digest(slv_journal *journal, int64_t lane, slv_journal_digest digest,
                                  slv_error *err)
{
    return slv_database_execute(journal->database, "INSERT INTO digests VALUES (?, ?, ?, ?)",
                                SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(digest.stamp),
                                        SLV_BYTES(digest.digest), SLV_BYTES(digest.tag)),
                                err);
}

static slv_status visit_digest(void *context, slv_row row, slv_error *err)
{
    const visiting *visit = context;
    slv_journal_digest digest = {row.at[0].number, row.at[1].bytes, row.at[2].bytes};
    return visit->digest(visit->context, digest, err);
}

slv_status slv_journal_each_digest(slv_journal *journal, int64_t lane, uint64_t count,
                                   slv_digest_visitor *visit, void *context, slv_error *err)
{
    slv_query query = {
        "SELECT stamp, digest, tag FROM digests WHERE lane = ? ORDER BY stamp LIMIT ?",
        SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER((int64_t)count)), visit_digest,
        &(visiting){.digest = visit, .context = context}};
    return slv_database_run(journal->database, query, err);
}

static slv_status note_stamp(void *stamp, slv_journal_digest digest, slv_error *err)
{
    (void)err;
    *(int64_t *)stamp = digest.stamp;
    return SLV_OK;
}

static slv_status add_loss(slv_journal *journal, int64_t lane, uint64_t seals, slv_error *err)
{
    return slv_database_execute(journal->database, "INSERT INTO losses VALUES (?, ?)",
                                SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER((int64_t)seals)), err);
}

slv_status slv_journal_tag_rollup(slv_journal *journal, int64_t lane, slv_journal_rollup rollup,
                                  slv_error *err)
{
    return slv_database_execute(
        journal->database, "REPLACE INTO rollup_tags VALUES (?, ?, ?)",
        SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(rollup.stamp), SLV_BYTES(rollup.tag)), err);
}

static slv_status replace_digests(slv_journal *journal, int64_t lane, slv_journal_rollup rollup,
                                  int64_t last_stamp, int64_t *next_stamp, slv_error *err)
{
    SLV_TRY(slv_database_execute(journal->database,
                                 "DELETE FROM digests WHERE lane = ? AND stamp <= ?",
                                 SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(last_stamp)), err));
    if (rollup.seals) {
        SLV_TRY(slv_database_execute(journal->database, "INSERT INTO rollups VALUES (?, ?, ?, ?)",
                                     SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(rollup.stamp),
                                             SLV_NUMBER((int64_t)rollup.seals),
                                             SLV_BYTES(rollup.record)),
                                     err));
        SLV_TRY(slv_journal_tag_rollup(journal, lane, rollup, err));
    }
    return slv_journal_each_digest(journal, lane, 1, note_stamp, next_stamp, err);
}

slv_status slv_journal_roll_up(slv_journal *journal, int64_t lane, slv_journal_rollup rollup,
                               int64_t last_stamp, uint64_t lost, int64_t *next_stamp,
                               slv_error *err)
{
    SLV_TRY(slv_database_begin(journal->database, err));
    slv_status status = replace_digests(journal, lane, rollup, last_stamp, next_stamp, err);
    if (status == SLV_OK && lost) {
        status = add_loss(journal, lane, lost, err);
    }
    return slv_database_end(journal->database, status, err);
}

/* SLV_E_LIMIT, which the database itself never gives, ends the query. */
static slv_status visit_rollup(void *context, slv_row row, slv_error *err)
{
    (void)err;
    const visiting *visit = context;
    slv_journal_rollup rollup = {row.at[0].number, (uint64_t)row.at[1].number, row.at[2].bytes,
                                 row.at[3].bytes};
    return visit->rollup(visit->context, rollup) ? SLV_OK : SLV_E_LIMIT;
}

slv_status slv_journal_each_rollup(slv_journal *journal, int64_t lane, int64_t first_stamp,
                                   slv_rollup_visitor *visit, void *context, slv_error *err)
{
    slv_query query = {
        "SELECT stamp, seals, record, tag FROM rollups LEFT JOIN rollup_tags USING (lane, stamp)"
        " WHERE lane = ? AND stamp >= ? ORDER BY stamp",
        SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(first_stamp)), visit_rollup,
        &(visiting){.rollup = visit, .context = context}};
    slv_status status = slv_database_run(journal->database, query, err);
    return status == SLV_E_LIMIT ? SLV_OK : status;
}

slv_status slv_journal_forget_rollups(slv_journal *journal, int64_t lane, int64_t last_stamp,
                                      slv_error *err)
{
    return slv_database_execute(journal->database,
                                "DELETE FROM rollups WHERE lane = ? AND stamp <= ?",
                                SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(last_stamp)), err);
}

slv_status slv_journal_lose_rollup(slv_journal *journal, int64_t lane, int64_t stamp,
                                   uint64_t seals, slv_error *err)
{
    SLV_TRY(slv_database_begin(journal->database, err));
    slv_status status =
        slv_database_execute(journal->database, "DELETE FROM rollups WHERE lane = ? AND stamp = ?",
                             SLV_ROW(SLV_NUMBER(lane), SLV_NUMBER(stamp)), err);
    if (status == SLV_OK) {
        status = add_loss(journal, lane, seals, err);
    }
    return slv_database_end(journal->database, status, err);
}
