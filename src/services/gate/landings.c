#include "services/gate/landings.h"

#include "base/clock.h"
#include "base/file.h"

enum {
    TURN_MS = 15000, /* a copy is taken to be under way for one or two of these */
    ML_DSA_65_BYTES = 3309,
    ML_DSA_87_BYTES = 4627,
};

const slv_database_kind slv_gate_landings_kind = {
    "a gate's count of records",
    .application_id = 0x534c564c, /* SLVL */
    .version = 1,
    .schema = "CREATE TABLE landings (record BLOB, block INTEGER, position INTEGER,"
              " PRIMARY KEY (record, block, position)) WITHOUT ROWID",
    .in_use = "another gate is using it",
    .in_use_hint = "give each gate a state folder of its own",
};

/* A power cut can lose the last few, and that only lets as many more copies in. */
slv_status slv_gate_landings_open(slv_gate_landings *landings, const char *path, slv_error *err)
{
    SLV_TRY(slv_database_open_alone(path, &slv_gate_landings_kind, &landings->lock,
                                    &landings->database, err));
    return slv_database_script(landings->database, "PRAGMA synchronous = NORMAL", err);
}

void slv_gate_landings_clear(slv_gate_landings *landings)
{
    slv_database_close(SLV_TAKE(landings->database));
    slv_fd_close(&landings->lock);
    slv_gate_recent_clear(&landings->under_way);
}

/* Anyone can make a posted signature of any inline seal on the ledger. A gate hands its own
 * straight to its orderer. */
static bool can_be_new(const slv_record *record)
{
    return record->kind != SLV_RECORD_SIGNATURE;
}

/* The signature is part of it, so that nobody can use a record up by guessing its body. But not a
 * composite's second half, which a forger can make anew. */
static slv_status name_of(const slv_record *record, slv_gate_name *name, slv_error *err)
{
    const bool is_ml_dsa_87 = record->signature.len == ML_DSA_87_BYTES;
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add_prefixed(
        &hash, slv_view_head(record->bytes, (size_t)(record->body.data - record->bytes.data)));
    slv_hash_add_prefixed(&hash, record->body);
    slv_hash_add_prefixed(
        &hash, slv_view_head(record->signature, is_ml_dsa_87 ? ML_DSA_87_BYTES : ML_DSA_65_BYTES));
    slv_hash_add(&hash, record->attachment);
    return slv_hash_finish(&hash, name->bytes, err);
}

static slv_status count_copies(slv_gate_landings *landings, const slv_gate_name *name,
                               uint64_t *copies, slv_error *err)
{
    return slv_database_ask(landings->database, "SELECT count(*) FROM landings WHERE record = ?",
                            SLV_ROW(SLV_BYTES(SLV_VIEW_OF(name->bytes))), copies, err);
}

slv_status slv_gate_landings_add(slv_gate_landings *landings, const slv_record *record,
                                 uint64_t block, size_t position, slv_error *err)
{
    slv_gate_name name;
    uint64_t copies;
    if (!can_be_new(record)) {
        return SLV_OK;
    }
    SLV_TRY(name_of(record, &name, err));
    SLV_TRY(count_copies(landings, &name, &copies, err));
    if (copies >= SLV_GATE_COPIES_MAX) {
        return SLV_OK;
    }
    return slv_database_execute(landings->database,
                                "INSERT OR IGNORE INTO landings VALUES (?, ?, ?)",
                                SLV_ROW(SLV_BYTES(SLV_VIEW_OF(name.bytes)),
                                        SLV_NUMBER((int64_t)block), SLV_NUMBER((int64_t)position)),
                                err);
}

static void forget_old_tries(slv_gate_landings *landings)
{
    const int64_t turns = (slv_clock_steady_ms() - landings->turned_ms) / TURN_MS;
    for (int64_t i = 0; i < turns && i < 2; i++) {
        slv_gate_recent_turn(&landings->under_way);
    }
    landings->turned_ms += turns * TURN_MS;
}

typedef enum standing {
    USED_UP,
    UNDER_WAY, /* it will be used up if the copies that were let in all land */
    NEW,
} standing;

/* One that has never landed is not counted as under way. Otherwise whoever saw it could keep it
 * out, with envelopes that the orderer refuses. */
static slv_status use(slv_gate_landings *landings, slv_view bytes, standing *stands, slv_error *err)
{
    slv_record record;
    slv_gate_name name;
    uint64_t copies;
    SLV_TRY(slv_record_parse(bytes, &record, err));
    if (!can_be_new(&record)) {
        *stands = USED_UP;
        return SLV_OK;
    }
    SLV_TRY(name_of(&record, &name, err));
    SLV_TRY(count_copies(landings, &name, &copies, err));
    if (copies + slv_gate_recent_count(&landings->under_way, &name) >= SLV_GATE_COPIES_MAX) {
        *stands = copies >= SLV_GATE_COPIES_MAX ? USED_UP : UNDER_WAY;
        return SLV_OK;
    }
    *stands = NEW;
    return copies ? slv_gate_recent_add(&landings->under_way, &name, err) : SLV_OK;
}

slv_status slv_gate_landings_admit(slv_gate_landings *landings, slv_posting posting,
                                   slv_gate_decision *decision)
{
    standing best = USED_UP;
    forget_old_tries(landings);
    for (slv_view record; slv_posting_next(&posting, &record);) {
        standing stands;
        SLV_TRY(slv_gate_blame(decision, SLV_GATE_STATE_UNAVAILABLE,
                               use(landings, record, &stands, &decision->why)));
        best = stands > best ? stands : best;
    }
    if (best == USED_UP) {
        return slv_gate_fail(
            decision, SLV_GATE_OLD_RECORD, SLV_NO_HINT,
            "it has only posted signatures, or records that are on the ledger %d times already",
            SLV_GATE_COPIES_MAX);
    }
    if (best == UNDER_WAY) {
        return slv_gate_fail(decision, SLV_GATE_RECORD_UNDER_WAY, SLV_NO_HINT,
                             "its records are on the ledger, and further copies are under way");
    }
    return SLV_OK;
}
