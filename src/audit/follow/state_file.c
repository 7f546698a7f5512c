#include "audit/follow/state_file.h"

#include "base/log.h"
#include "base/pb.h"

/* `held` has the findings that lie in the range of an acknowledged set. The others outlast a change
 * of the basis: `validity` has a bit for each transaction, `checkpoints` the time at which the
 * ledger was seen to have a height, and `roots` stands in for `validity` where version 1 audited.
 */
#define ADDED_IN_VERSION_2                                                                         \
    "CREATE TABLE held ("                                                                          \
    "  fingerprint BLOB UNIQUE, kind TEXT, block INTEGER, tx_id BLOB, message TEXT) STRICT;"       \
    "CREATE TABLE validity (block INTEGER PRIMARY KEY, bits BLOB) STRICT;"                         \
    "CREATE TABLE checkpoints (height INTEGER PRIMARY KEY, time_s INTEGER) STRICT;"                \
    "CREATE TABLE roots (height INTEGER PRIMARY KEY, root BLOB) STRICT;"

static slv_status keep_root(void *database, slv_row row, slv_error *err)
{
    slv_view root;
    SLV_TRY(SLV_PB_PARSE(row.at[1].bytes, "Block", err, SLV_PB_BYTES(2, "root", &root)));
    const slv_query insert = {"INSERT INTO roots VALUES (?, ?)",
                              .parameters = SLV_ROW(row.at[0], SLV_BYTES(root))};
    return root.len ? slv_database_run(database, insert, err) : SLV_OK;
}

/* Version 1 judged by other rules, so the blocks are audited again, and each finding that still
 * holds is found again. Its findings become a record, under an empty basis, but for those that the
 * peer could hide from a second reading: the ones about the history and, where there was no trust
 * file and so no root, all that the rules have not changed. */
static const char audit_again[] =
    "UPDATE OR REPLACE findings SET basis = x'' WHERE basis = (SELECT basis FROM place) AND ("
    "  kind IN ('untrusted_creator', 'untrusted_endorser', 'untrusted_orderer',"
    "    'malformed_configuration')"
    "  OR substr(basis, 1, 48) != zeroblob(48) AND kind NOT IN ('broken_chain', 'bad_data_hash',"
    "    'bad_validation_codes', 'wrong_genesis', 'rewritten_history', 'malformed_envelope',"
    "    'duplicate_tx_id', 'bad_creator_signature', 'revoked_creator', 'unrelated_endorsement',"
    "    'bad_orderer_signature', 'missing_orderer_signature', 'revoked_orderer'));"
    "UPDATE place SET height = 0;"
    "DELETE FROM blocks;"
    "ALTER TABLE blocks RENAME COLUMN minutes TO summary;";

static slv_status upgrade(slv_database *database, slv_error *err)
{
    const slv_query last = {"SELECT number + 1, minutes FROM blocks ORDER BY number DESC LIMIT 1",
                            .visit = keep_root, .context = database};
    SLV_TRY(slv_database_script(database, ADDED_IN_VERSION_2, err));
    SLV_TRY(slv_database_run_once(database, last, err));
    SLV_TRY(slv_database_script(database, audit_again, err));
    slv_log_warning("an earlier release wrote this state: auditing again from block 0");
    return SLV_OK;
}

/* A finding's `subject` is its fingerprint, or else its transaction's id, or else its message.
 * Findings under an earlier basis stay as a record, until that basis is taken up again. Summaries
 * hold verdicts, so a change of the audit's rules takes a new version too. */
const slv_database_kind slv_follow_state_kind = {
    .name = "the state of an audit",
    .application_id = 0x534c5641, /* "SLVA" */
    .version = 2,
    .schema = "CREATE TABLE place ("
              "  id INTEGER PRIMARY KEY CHECK (id = 1), channel TEXT, basis BLOB,"
              "  anchor_height INTEGER, anchor_hash BLOB, height INTEGER, totals BLOB) STRICT;"
              "CREATE TABLE blocks (number INTEGER PRIMARY KEY, summary BLOB) STRICT;"
              "CREATE TABLE findings ("
              "  basis BLOB, kind TEXT, block INTEGER, subject BLOB, tx_id BLOB, message TEXT,"
              "  UNIQUE (basis, kind, block, subject)) STRICT;" ADDED_IN_VERSION_2,
    .upgrade = upgrade,
    .in_use = "another audit is writing to it",
    .in_use_hint = "give each audit its own --state",
};
