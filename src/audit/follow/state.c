#include "audit/follow/state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "audit/findings/acknowledged.h"
#include "base/database.h"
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
static const slv_database_kind file_kind = {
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

/* In KiB. Summaries are not read again before the next start, and SQLite would keep 2,000 KiB of
 * them. This holds those of a full batch: some 900 transactions, at 160 bytes each. */
static const char small_cache[] = "PRAGMA cache_size = -256";

static slv_status read_place(void *context, slv_row row, slv_error *err)
{
    slv_follow_state *state = context;
    if (!slv_view_is(row.at[0].bytes, state->channel)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give each channel its own --state"),
                        "it is of channel '%.*s', not of '%s'", SLV_SHOW(row.at[0].bytes),
                        state->channel);
    }
    if (row.at[3].bytes.len != sizeof state->seen.hash || row.at[2].number < 1) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "its last block is damaged");
    }
    state->basis_changed = !slv_view_equal(row.at[1].bytes, SLV_VIEW_OF(state->basis));
    state->seen.height = (uint64_t)row.at[2].number;
    memcpy(state->seen.hash, row.at[3].bytes.data, sizeof state->seen.hash);
    return SLV_OK;
}

/* A finding that the peer contradicted itself holds under any basis, and may not arise twice. */
static slv_status change_basis(slv_follow_state *state, slv_error *err)
{
    static const char carry_over[] =
        "INSERT INTO findings SELECT ?, kind, block, subject, tx_id, message FROM findings"
        " WHERE basis = (SELECT basis FROM place)"
        " AND kind IN ('rewritten_history', 'altered_history') ORDER BY rowid";
    slv_database *file = state->database;
    const slv_row basis = SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis)));
    SLV_TRY(slv_database_script(file, "DELETE FROM blocks; DELETE FROM held", err));
    SLV_TRY(slv_database_execute(file, "DELETE FROM findings WHERE basis = ?", basis, err));
    SLV_TRY(slv_database_execute(file, carry_over, basis, err));
    return slv_database_execute(file, "UPDATE place SET basis = ?, height = 0", basis, err);
}

static slv_status note_row(void *context, slv_row row, slv_error *err)
{
    (void)row;
    (void)err;
    ++*(uint64_t *)context;
    return SLV_OK;
}

static slv_status read_stored(slv_follow_state *state, slv_error *err)
{
    const slv_query place = {"SELECT channel, basis, anchor_height, anchor_hash FROM place",
                             .visit = read_place, .context = state};
    SLV_TRY(slv_database_run(state->database, place, err));
    return state->basis_changed ? change_basis(state, err) : SLV_OK;
}

slv_status slv_follow_state_open(slv_follow_state *state, const char *path, const char *channel,
                                 const slv_trust *trust, bool classical, slv_error *err)
{
    state->channel = channel;
    state->basis[SLV_SHA384_BYTES] = classical;
    if (trust) {
        memcpy(state->basis, trust->file_hash, SLV_SHA384_BYTES);
    }
    if (!path) {
        SLV_TRY(slv_database_open(NULL, &state->database, err));
        return slv_database_script(state->database, file_kind.schema, err);
    }
    SLV_TRY(slv_database_open_alone(path, &file_kind, &state->lock, &state->database, err));
    state->path = realpath(path, NULL);
    if (!state->path) {
        return slv_fail_errno(err, "cannot resolve its path");
    }
    SLV_TRY(slv_database_script(state->database, small_cache, err));
    SLV_TRY(slv_database_begin(state->database, err));
    return slv_database_end(state->database, read_stored(state, err), err);
}

slv_status slv_follow_state_change_trust(slv_follow_state *state, const slv_trust *trust,
                                         slv_error *err)
{
    memcpy(state->basis, trust->file_hash, SLV_SHA384_BYTES);
    state->basis_changed = true;
    SLV_TRY(slv_database_begin(state->database, err));
    return slv_database_end(state->database, change_basis(state, err), err);
}

void slv_follow_state_clear(slv_follow_state *state)
{
    slv_database_closep(&state->database);
    slv_fd_close(&state->lock);
    free(SLV_TAKE(state->path));
}

typedef struct replay {
    slv_database *database;
    slv_audit *audit;
    slv_classical *classical;
} replay;

static slv_status check_height(const replay *into, int64_t height, slv_error *err)
{
    uint64_t reached = into->audit->result->height;
    return (uint64_t)height == reached
               ? SLV_OK
               : slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it lacks block %" PRIu64, reached);
}

static slv_status replay_block(void *context, slv_row row, slv_error *err)
{
    const replay *into = context;
    SLV_TRY(check_height(into, row.at[0].number, err));
    SLV_TRY_IN(slv_summary_replay_block(row.at[1].bytes, into->audit, into->classical, err), err,
               "block %" PRId64, row.at[0].number);
    return slv_seen_ledger_recall_time(into->database, into->audit, err);
}

static slv_status replay_totals(void *context, slv_row row, slv_error *err)
{
    const replay *into = context;
    SLV_TRY(check_height(into, row.at[0].number, err));
    return row.at[0].number ? slv_summary_replay_totals(row.at[1].bytes, into->audit, err) : SLV_OK;
}

static slv_status replay_held(void *result, slv_row row, slv_error *err)
{
    const slv_finding finding = {slv_cell_text(row.at[1]),
                                 {(uint64_t)row.at[2].number, row.at[3].bytes},
                                 .message = slv_cell_text(row.at[4]),
                                 .fingerprint = row.at[0].bytes};
    return slv_acknowledged_sets_hold(result, &finding)
               ? SLV_OK
               : slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a finding is damaged");
}

slv_status slv_follow_state_replay(slv_follow_state *state, slv_audit *audit,
                                   slv_classical *classical, slv_error *err)
{
    replay into = {state->database, audit, classical};
    const slv_query blocks = {"SELECT number, summary FROM blocks ORDER BY number",
                              .visit = replay_block, .context = &into};
    const slv_query totals = {"SELECT height, totals FROM place", .visit = replay_totals,
                              .context = &into};
    const slv_query held = {
        "SELECT fingerprint, kind, block, tx_id, message FROM held ORDER BY rowid",
        .visit = replay_held, .context = audit->result};
    SLV_TRY(slv_database_run(state->database, held, err));
    SLV_TRY(slv_database_run(state->database, blocks, err));
    return slv_database_run(state->database, totals, err);
}

typedef struct finding_listing {
    slv_finding_visitor *visit;
    void *context;
} finding_listing;

static slv_status list_finding(void *context, slv_row row, slv_error *err)
{
    (void)err;
    const finding_listing *to = context;
    const slv_finding finding = {slv_cell_text(row.at[0]),
                                 {(uint64_t)row.at[1].number, row.at[2].bytes},
                                 .message = slv_cell_text(row.at[3])};
    to->visit(to->context, &finding);
    return SLV_OK;
}

slv_status slv_follow_state_findings(slv_follow_state *state, slv_finding_visitor *visit,
                                     void *context, slv_error *err)
{
    const slv_query all = {
        "SELECT kind, block, tx_id, message FROM findings WHERE +basis = ? ORDER BY rowid",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis))), list_finding,
        &(finding_listing){visit, context}};
    return slv_database_run(state->database, all, err);
}

slv_status slv_follow_state_add_block(slv_follow_state *state, uint64_t number, slv_view summary,
                                      slv_error *err)
{
    const slv_query insert = {"INSERT INTO blocks VALUES (?, ?)",
                              .parameters =
                                  SLV_ROW(SLV_NUMBER((int64_t)number), SLV_BYTES(summary))};
    return state->path ? slv_database_run(state->database, insert, err) : SLV_OK;
}

slv_status slv_follow_state_add_finding(slv_follow_state *state, const slv_finding *finding,
                                        slv_error *err)
{
    slv_view tx_id = finding->place.tx_id;
    slv_view subject = finding->fingerprint.len ? finding->fingerprint : tx_id;
    const slv_query insert = {
        "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)",
        .parameters = SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis)), SLV_TEXT(finding->kind),
                              SLV_NUMBER((int64_t)finding->place.block),
                              SLV_BYTES(subject.len ? subject : slv_view_text(finding->message)),
                              SLV_BYTES(tx_id), SLV_TEXT(finding->message))};
    return slv_database_run(state->database, insert, err);
}

slv_status slv_follow_state_add_held(slv_follow_state *state, const slv_finding *finding,
                                     slv_error *err)
{
    const slv_query insert = {
        "INSERT OR IGNORE INTO held VALUES (?, ?, ?, ?, ?)",
        .parameters = SLV_ROW(SLV_BYTES(finding->fingerprint), SLV_TEXT(finding->kind),
                              SLV_NUMBER((int64_t)finding->place.block),
                              SLV_BYTES(finding->place.tx_id), SLV_TEXT(finding->message))};
    return state->path ? slv_database_run(state->database, insert, err) : SLV_OK;
}

slv_status slv_follow_state_withdraw_void(slv_follow_state *state, slv_audit *audit,
                                          uint64_t *withdrawn, slv_error *err)
{
    slv_seals *seals = &audit->seals;
    *withdrawn = 0;
    for (slv_audit_place at; slv_newer_records_next_void(&seals->newer, seals->keyring, &at);) {
        const slv_query withdraw = {
            "DELETE FROM findings WHERE basis = ? AND kind = ? AND block = ? AND tx_id = ?"
            " RETURNING block",
            SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis)), SLV_TEXT(SLV_FINDING_NEWER_RECORD),
                    SLV_NUMBER((int64_t)at.block), SLV_BYTES(at.tx_id)),
            note_row, withdrawn};
        SLV_TRY(slv_database_run(state->database, withdraw, err));
    }
    return SLV_OK;
}

slv_status slv_follow_state_set_place(slv_follow_state *state, const slv_audit *audit,
                                      slv_error *err)
{
    const slv_audit_result *result = audit->result;
    slv_seen_ledger *seen = &state->seen;
    if (result->height > seen->height) {
        seen->height = result->height;
        memcpy(seen->hash, result->tip_hash, sizeof seen->hash);
    }
    SLV_AUTO(slv_writer_clear) slv_writer totals = {0};
    slv_summary_write_totals(&totals, audit);
    SLV_TRY(slv_writer_check(&totals, err));
    const slv_query replace = {
        "REPLACE INTO place VALUES (1, ?, ?, ?, ?, ?, ?)",
        .parameters =
            SLV_ROW(SLV_TEXT(state->channel), SLV_BYTES(SLV_VIEW_OF(state->basis)),
                    SLV_NUMBER((int64_t)seen->height), SLV_BYTES(SLV_VIEW_OF(seen->hash)),
                    SLV_NUMBER((int64_t)result->height), SLV_BYTES(slv_writer_view(&totals)))};
    return slv_database_run(state->database, replace, err);
}
