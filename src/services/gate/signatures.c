#include "services/gate/signatures.h"

#include "base/clock.h"
#include "base/file.h"

/* `seal` names the key and the digest. `variant` is empty for a verified signature, and otherwise
 * the record's hash, so that junk cannot take a good one's place. */
const slv_database_kind slv_gate_signatures_kind = {
    "a gate's store of signatures",
    .application_id = 0x534c5650, /* SLVP */
    .version = 1,
    .schema = "CREATE TABLE signatures (id INTEGER PRIMARY KEY AUTOINCREMENT, seal BLOB NOT NULL,"
              " variant BLOB NOT NULL, genesis BLOB NOT NULL, sealer BLOB NOT NULL,"
              " block INTEGER NOT NULL, kept_s INTEGER NOT NULL, retry_s INTEGER NOT NULL,"
              " record BLOB NOT NULL, UNIQUE (seal, variant));"
              "CREATE INDEX by_turn ON signatures (genesis, retry_s);"
              "CREATE INDEX by_sealer ON signatures (genesis, sealer) WHERE retry_s = 0;"
              "CREATE INDEX unverified ON signatures (id) WHERE variant != x''",
    .in_use = "another gate is using it",
    .in_use_hint = "give each gate a state folder of its own",
};

slv_status slv_gate_signatures_open(slv_gate_signatures *signatures, const char *path,
                                    slv_error *err)
{
    SLV_TRY(slv_database_open_alone(path, &slv_gate_signatures_kind, &signatures->lock,
                                    &signatures->database, err));
    /* Those whose last try could not be written down. On a full disk the same batch would otherwise
     * go to the ledger again and again, and no other would get its turn. */
    SLV_TRY(slv_database_script(
        signatures->database,
        "PRAGMA temp_store = MEMORY;"
        "CREATE TEMP TABLE unsettled (id INTEGER PRIMARY KEY, until_s INTEGER NOT NULL)",
        err));
    return slv_file_sync_folder(path, err);
}

void slv_gate_signatures_clear(slv_gate_signatures *signatures)
{
    slv_database_close(SLV_TAKE(signatures->database));
    slv_fd_close(&signatures->lock);
    slv_gate_recent_clear(&signatures->proven);
}

static slv_status name_seal(const slv_rollup *proof, slv_view digest, slv_gate_name *name,
                            slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add_prefixed(&hash, proof->origin.genesis);
    slv_hash_add_prefixed(&hash, proof->origin.msp_id);
    slv_hash_add_prefixed(&hash, slv_rollup_sealer_id(proof));
    slv_hash_add(&hash, digest);
    return slv_hash_finish(&hash, name->bytes, err);
}

static slv_status add_one(slv_gate_signatures *signatures, slv_view bytes, bool is_verified,
                          uint64_t block, int64_t now_s, slv_error *err)
{
    slv_record record;
    slv_rollup posted;
    slv_gate_name seal;
    uint8_t variant[SLV_SHA256_BYTES] = {0};
    SLV_TRY(slv_record_parse(bytes, &record, err));
    SLV_TRY(slv_rollup_parse(&record, &posted, err));
    SLV_TRY(name_seal(&posted, posted.digests, &seal, err));
    if (slv_gate_recent_has(&signatures->proven, &seal)) {
        return SLV_OK;
    }
    SLV_TRY(is_verified ? SLV_OK : slv_hash_once(SLV_SHA256, bytes, variant, err));
    SLV_AUTO(slv_writer_clear) slv_writer sealer = {0};
    slv_write(&sealer, posted.origin.signer_id);
    slv_write(&sealer, posted.origin.msp_id);
    SLV_TRY(slv_writer_check(&sealer, err));
    return slv_database_execute(
        signatures->database,
        "INSERT INTO signatures VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(seal.bytes)),
                SLV_BYTES(SLV_VIEW(variant, is_verified ? 0 : sizeof variant)),
                SLV_BYTES(posted.origin.genesis), SLV_BYTES(slv_writer_view(&sealer)),
                SLV_NUMBER((int64_t)block), SLV_NUMBER(now_s), SLV_BYTES(bytes)),
        err);
}

/* The span of their ids is never less than their number, and is quick to learn. */
static slv_status check_room_for_unverified(slv_gate_signatures *signatures, slv_error *err)
{
    uint64_t count;
    SLV_TRY(slv_database_ask(signatures->database,
                             "SELECT (SELECT max(id) FROM signatures WHERE variant != x'') -"
                             " (SELECT min(id) FROM signatures WHERE variant != x'')",
                             (slv_row){0}, &count, err));
    if (count >= SLV_GATE_UNVERIFIED_MAX) {
        SLV_TRY(slv_database_ask(signatures->database,
                                 "SELECT count(*) FROM signatures WHERE variant != x''",
                                 (slv_row){0}, &count, err));
    }
    if (count >= SLV_GATE_UNVERIFIED_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("mend what /refusals shows"),
                        "the gate holds %d signatures of envelopes that it would have refused",
                        SLV_GATE_UNVERIFIED_MAX);
    }
    return SLV_OK;
}

slv_status slv_gate_signatures_add(slv_gate_signatures *signatures, slv_view records,
                                   bool are_verified, uint64_t block, slv_error *err)
{
    const int64_t now_s = slv_clock_unix_s(); /* one for all, so that they come due together */
    SLV_TRY(are_verified ? SLV_OK : check_room_for_unverified(signatures, err));
    for (slv_reader in = slv_reader_of(records); !slv_reader_done(&in);) {
        slv_view record;
        SLV_TRY(slv_read_delimited(&in, &record, err));
        SLV_TRY(add_one(signatures, record, are_verified, block, now_s, err));
    }
    return SLV_OK;
}

static slv_status release_each(slv_gate_signatures *signatures, const slv_rollup *proof,
                               slv_error *err)
{
    uint64_t has_any;
    SLV_TRY(slv_database_ask(signatures->database, "SELECT 1 FROM signatures LIMIT 1", (slv_row){0},
                             &has_any, err));
    for (slv_reader in = slv_reader_of(proof->digests); !slv_reader_done(&in);) {
        slv_view digest;
        slv_gate_name seal;
        SLV_TRY(slv_read_view(&in, SLV_SEAL_DIGEST_BYTES, &digest, err));
        SLV_TRY(name_seal(proof, digest, &seal, err));
        SLV_TRY(slv_gate_recent_add(&signatures->proven, &seal, err));
        if (has_any) {
            SLV_TRY(slv_database_execute(signatures->database,
                                         "DELETE FROM signatures WHERE seal = ?",
                                         SLV_ROW(SLV_BYTES(SLV_VIEW_OF(seal.bytes))), err));
        }
    }
    return SLV_OK;
}

slv_status slv_gate_signatures_release(slv_gate_signatures *signatures, const slv_rollup *proof,
                                       slv_error *err)
{
    SLV_TRY(slv_database_begin(signatures->database, err));
    return slv_database_end(signatures->database, release_each(signatures, proof, err), err);
}

void slv_gate_batch_clear(slv_gate_batch *batch)
{
    slv_arena_clear(&batch->arena);
    batch->count = 0;
}

typedef struct filling {
    const slv_gate_signatures *signatures;
    slv_gate_batch *batch;
} filling;

#define SELECT_KEPT "SELECT id, record, variant = x'', seal FROM signatures"
#define IS_SETTLED  " id NOT IN (SELECT id FROM unsettled)"

static slv_status add_to_batch(void *context, slv_row row, slv_error *err)
{
    const filling *fill = context;
    struct slv_gate_kept *kept = &fill->batch->each[fill->batch->count++];
    slv_gate_name seal = {0};
    if (row.at[3].bytes.len == sizeof seal.bytes) {
        memcpy(seal.bytes, row.at[3].bytes.data, sizeof seal.bytes);
    }
    kept->id = row.at[0].number;
    kept->was_verified = row.at[2].number != 0;
    kept->is_proven = slv_gate_recent_has(&fill->signatures->proven, &seal);
    return slv_arena_copy(&fill->batch->arena, row.at[1].bytes, &kept->record, err);
}

/* Ids rise with the time and the height, so only the oldest need be looked at. */
slv_status slv_gate_signatures_find_due(slv_gate_signatures *signatures, const slv_gate_due *due,
                                        slv_gate_batch *batch, slv_error *err)
{
    filling fill = {signatures, batch};
    SLV_TRY(slv_database_execute(signatures->database, "DELETE FROM unsettled WHERE until_s <= ?",
                                 SLV_ROW(SLV_NUMBER(due->now_s)), err));
    const slv_query untried = {
        SELECT_KEPT " WHERE (kept_s <= ? OR block <= ?) AND id IN (SELECT id FROM signatures"
                    " WHERE genesis = ? AND retry_s = 0 AND" IS_SETTLED " ORDER BY id LIMIT ?)",
        SLV_ROW(SLV_NUMBER(due->kept_by_s), SLV_NUMBER(due->kept_by_block), SLV_BYTES(due->genesis),
                SLV_NUMBER(SLV_GATE_BATCH_MAX)),
        add_to_batch, &fill};
    SLV_TRY(slv_database_run(signatures->database, untried, err));
    const slv_query tried = {
        SELECT_KEPT " WHERE genesis = ? AND retry_s BETWEEN 1 AND ? AND" IS_SETTLED " LIMIT ?",
        SLV_ROW(SLV_BYTES(due->genesis), SLV_NUMBER(due->now_s),
                SLV_NUMBER((int64_t)(SLV_GATE_BATCH_MAX - batch->count))),
        add_to_batch, &fill};
    return slv_database_run(signatures->database, tried, err);
}

slv_status slv_gate_signatures_find_by_sealer(slv_gate_signatures *signatures, slv_view genesis,
                                              slv_view sealer, slv_gate_batch *batch,
                                              slv_error *err)
{
    filling fill = {signatures, batch};
    const slv_query query = {
        SELECT_KEPT " INDEXED BY by_sealer"
                    " WHERE genesis = ? AND sealer = ? AND retry_s = 0 AND" IS_SETTLED " LIMIT ?",
        SLV_ROW(SLV_BYTES(genesis), SLV_BYTES(sealer), SLV_NUMBER(SLV_GATE_BATCH_MAX)),
        add_to_batch, &fill};
    return slv_database_run(signatures->database, query, err);
}

slv_status slv_gate_signatures_next_sealer(slv_gate_signatures *signatures, slv_view genesis,
                                           slv_writer *sealer, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer last = *sealer;
    *sealer = (slv_writer){0};
    const slv_query query = {"SELECT sealer FROM signatures INDEXED BY by_sealer"
                             " WHERE genesis = ? AND sealer > ? AND retry_s = 0 AND" IS_SETTLED
                             " ORDER BY sealer LIMIT 1",
                             SLV_ROW(SLV_BYTES(genesis), SLV_BYTES(slv_writer_view(&last))),
                             slv_copy_first_column, sealer};
    return slv_database_run(signatures->database, query, err);
}

static slv_status settle_each(slv_database *database, const slv_gate_batch *batch, slv_error *err)
{
    for (const struct slv_gate_kept *at = batch->each; at < batch->each + batch->count; at++) {
        SLV_TRY(at->retry_s ? slv_database_execute(
                                  database, "UPDATE signatures SET retry_s = ? WHERE id = ?",
                                  SLV_ROW(SLV_NUMBER(at->retry_s), SLV_NUMBER(at->id)), err)
                            : slv_database_execute(database, "DELETE FROM signatures WHERE id = ?",
                                                   SLV_ROW(SLV_NUMBER(at->id)), err));
    }
    return SLV_OK;
}

static slv_status write_down(slv_database *database, const slv_gate_batch *batch, slv_error *err)
{
    SLV_TRY(slv_database_begin(database, err));
    return slv_database_end(database, settle_each(database, batch, err), err);
}

slv_status slv_gate_signatures_settle(slv_gate_signatures *signatures, const slv_gate_batch *batch,
                                      int64_t else_retry_s, slv_error *err)
{
    const slv_status status = write_down(signatures->database, batch, err);
    for (size_t i = 0; i < batch->count && status != SLV_OK; i++) {
        SLV_TRY(slv_database_execute(
            signatures->database, "INSERT OR REPLACE INTO unsettled VALUES (?, ?)",
            SLV_ROW(SLV_NUMBER(batch->each[i].id), SLV_NUMBER(else_retry_s)), err));
    }
    return status;
}

slv_status slv_gate_signatures_count(slv_gate_signatures *signatures, slv_view genesis,
                                     uint64_t *all, uint64_t *overdue, slv_error *err)
{
    SLV_TRY(slv_database_ask(signatures->database,
                             "SELECT count(*) FROM signatures WHERE genesis = ?",
                             SLV_ROW(SLV_BYTES(genesis)), all, err));
    return slv_database_ask(signatures->database,
                            "SELECT count(*) FROM signatures WHERE genesis = ? AND retry_s > 0",
                            SLV_ROW(SLV_BYTES(genesis)), overdue, err);
}

slv_status slv_gate_signatures_count_all(slv_gate_signatures *signatures, uint64_t *all,
                                         slv_error *err)
{
    return slv_database_ask(signatures->database, "SELECT count(*) FROM signatures", (slv_row){0},
                            all, err);
}
