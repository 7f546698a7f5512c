#include "services/gate/landings.h"

#include "base/clock.h"
#include "base/file.h"

enum {
    TURN_MS = 15000, /* a copy is taken to be under way for one or two of these */
    ML_DSA_65_BYTES = 3309,
    ML_DSA_87_BYTES = 4627,
};

/* How a record is on the ledger, at best. The numbers are stored. */
enum {
    NOT_LANDED = 0,
    LANDED_UNENDORSED = 1,
    LANDED_ENDORSED = 2
};

const slv_database_kind slv_gate_landings_kind = {
    "a gate's list of records",
    .application_id = 0x534c564c, /* SLVL */
    .version = 1,
    .schema = "CREATE TABLE landings (record BLOB PRIMARY KEY, landed INTEGER) WITHOUT ROWID",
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

slv_status slv_gate_landings_add(slv_gate_landings *landings, const slv_record *record,
                                 bool is_endorsed, slv_error *err)
{
    slv_gate_name name;
    if (!can_be_new(record)) {
        return SLV_OK;
    }
    SLV_TRY(name_of(record, &name, err));
    return slv_database_execute(
        landings->database,
        "INSERT INTO landings VALUES (?1, ?2)"
        " ON CONFLICT DO UPDATE SET landed = ?2 WHERE landed < ?2",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(name.bytes)),
                SLV_NUMBER(is_endorsed ? LANDED_ENDORSED : LANDED_UNENDORSED)),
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
    UNDER_WAY, /* it will be used up if the copy that was let in lands */
    NEW,
} standing;

/* One that has never landed is not counted as under way. Otherwise whoever saw it could keep it
 * out, with envelopes that the orderer refuses. */
static slv_status use(slv_gate_landings *landings, slv_view bytes, bool is_endorsed,
                      standing *stands, slv_error *err)
{
    slv_record record;
    slv_gate_name name;
    uint64_t landed;
    SLV_TRY(slv_record_parse(bytes, &record, err));
    if (!can_be_new(&record)) {
        *stands = USED_UP;
        return SLV_OK;
    }
    SLV_TRY(name_of(&record, &name, err));
    SLV_TRY(slv_database_ask(landings->database, "SELECT landed FROM landings WHERE record = ?",
                             SLV_ROW(SLV_BYTES(SLV_VIEW_OF(name.bytes))), &landed, err));
    if (landed == NOT_LANDED) {
        *stands = NEW;
    } else if (landed == LANDED_ENDORSED || !is_endorsed) {
        *stands = USED_UP;
    } else if (slv_gate_recent_has(&landings->under_way, &name)) {
        *stands = UNDER_WAY;
    } else {
        *stands = NEW;
        return slv_gate_recent_add(&landings->under_way, &name, err);
    }
    return SLV_OK;
}

slv_status slv_gate_landings_admit(slv_gate_landings *landings, slv_posting posting,
                                   bool is_endorsed, slv_gate_decision *decision)
{
    standing best = USED_UP;
    forget_old_tries(landings);
    for (slv_view record; slv_posting_next(&posting, &record);) {
        standing stands;
        SLV_TRY(slv_gate_blame(decision, SLV_GATE_STATE_UNAVAILABLE,
                               use(landings, record, is_endorsed, &stands, &decision->why)));
        best = stands > best ? stands : best;
    }
    if (best == USED_UP) {
        return slv_gate_fail(
            decision, SLV_GATE_OLD_RECORD, SLV_NO_HINT,
            "it has only posted signatures, or records that are on the ledger already");
    }
    if (best == UNDER_WAY) {
        return slv_gate_fail(decision, SLV_GATE_RECORD_UNDER_WAY, SLV_NO_HINT,
                             "its records are on the ledger, and an endorsed copy is under way");
    }
    return SLV_OK;
}
