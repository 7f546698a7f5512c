#include "audit/follow/state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "audit/findings/acknowledged_sets.h"
#include "audit/follow/state_file.h"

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
    if (row.at[3].bytes.len != sizeof state->anchor.hash || row.at[2].number < 1) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "its last block is damaged");
    }
    state->basis_changed = !slv_view_equal(row.at[1].bytes, SLV_VIEW_OF(state->basis));
    state->anchor.height = (uint64_t)row.at[2].number;
    memcpy(state->anchor.hash, row.at[3].bytes.data, sizeof state->anchor.hash);
    return SLV_OK;
}

/* A finding that the peer contradicted itself holds under any basis, and may not arise twice. */
static slv_status change_basis(slv_follow_state *state, slv_error *err)
{
    SLV_TRY(slv_database_script(state->database, "DELETE FROM blocks; DELETE FROM held", err));
    const slv_row basis = SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis)));
    const slv_query forget = {"DELETE FROM findings WHERE basis = ?", .parameters = basis};
    const slv_query carry_over = {
        "INSERT INTO findings SELECT ?, kind, block, subject, tx_id, message FROM findings"
        " WHERE basis = (SELECT basis FROM place)"
        " AND kind IN ('rewritten_history', 'altered_history') ORDER BY rowid",
        .parameters = basis};
    const slv_query rebase = {"UPDATE place SET basis = ?, height = 0", .parameters = basis};
    SLV_TRY(slv_database_run(state->database, forget, err));
    SLV_TRY(slv_database_run(state->database, carry_over, err));
    return slv_database_run(state->database, rebase, err);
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
        return slv_database_script(state->database, slv_follow_state_kind.schema, err);
    }
    SLV_TRY(
        slv_database_open_alone(path, &slv_follow_state_kind, &state->lock, &state->database, err));
    state->path = realpath(path, NULL);
    if (!state->path) {
        return slv_fail_errno(err, "cannot resolve its path");
    }
    SLV_TRY(slv_database_script(state->database, small_cache, err));
    SLV_TRY(slv_database_begin(state->database, err));
    return slv_database_end(state->database, read_stored(state, err), err);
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
    return slv_anchor_recall_time(into->database, into->audit, err);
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

typedef struct listing {
    slv_finding_visitor *visit;
    void *context;
} listing;

static slv_status list_finding(void *context, slv_row row, slv_error *err)
{
    (void)err;
    const listing *to = context;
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
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(state->basis))), list_finding, &(listing){visit, context}};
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
    slv_anchor *anchor = &state->anchor;
    if (result->height > anchor->height) {
        anchor->height = result->height;
        memcpy(anchor->hash, result->tip_hash, sizeof anchor->hash);
    }
    SLV_AUTO(slv_writer_clear) slv_writer totals = {0};
    slv_summary_write_totals(&totals, audit);
    SLV_TRY(slv_writer_check(&totals, err));
    const slv_query replace = {
        "REPLACE INTO place VALUES (1, ?, ?, ?, ?, ?, ?)",
        .parameters =
            SLV_ROW(SLV_TEXT(state->channel), SLV_BYTES(SLV_VIEW_OF(state->basis)),
                    SLV_NUMBER((int64_t)anchor->height), SLV_BYTES(SLV_VIEW_OF(anchor->hash)),
                    SLV_NUMBER((int64_t)result->height), SLV_BYTES(slv_writer_view(&totals)))};
    return slv_database_run(state->database, replace, err);
}
