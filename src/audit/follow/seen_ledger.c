#include "audit/follow/state.h"

#include <inttypes.h>

#include "base/encoding.h"

static void check_hash(const slv_seen_ledger *seen, slv_audit_result *result)
{
    if (result->height == seen->height &&
        memcmp(result->tip_hash, seen->hash, sizeof seen->hash) != 0) {
        slv_audit_add_finding(
            result, SLV_FINDING_REWRITTEN_HISTORY, (slv_audit_place){.block = seen->height - 1},
            "it has the hash %s, and had %s when it was first audited",
            slv_hex(SLV_VIEW_OF(result->tip_hash)).text, slv_hex(SLV_VIEW_OF(seen->hash)).text);
    }
}

/* A bit for each transaction, from the lowest of the first byte. Honest peers may differ on why one
 * is invalid, and a configuration needs no code. False if a code is missing. */
static bool write_validity(slv_writer *bits, const slv_block *block)
{
    bool is_config = slv_block_is_config(block);
    bool has_codes = true;
    uint8_t byte = 0;
    for (size_t i = 0; i < block->envelopes.count; i++) {
        bool unvalidated = slv_block_code(block, i) == SLV_TX_NOT_VALIDATED;
        if (slv_block_code(block, i) == SLV_TX_VALID || (unvalidated && is_config)) {
            byte |= (uint8_t)(1U << i % 8);
        } else if (unvalidated) {
            has_codes = false;
        }
        if (i % 8 == 7 || i + 1 == block->envelopes.count) {
            slv_write_u8(bits, byte);
            byte = 0;
        }
    }
    return has_codes;
}

static slv_status report_other_validity(void *result, slv_row row, slv_error *err)
{
    (void)err;
    slv_audit_add_finding(result, SLV_FINDING_ALTERED_HISTORY,
                          (slv_audit_place){.block = (uint64_t)row.at[0].number},
                          "other transactions were valid in it when it was first audited");
    return SLV_OK;
}

static slv_status check_validity(slv_database *database, const slv_block *block,
                                 slv_audit_result *result, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bits = {0};
    bool has_codes = write_validity(&bits, block);
    SLV_TRY(slv_writer_check(&bits, err));
    const slv_row row =
        SLV_ROW(SLV_NUMBER((int64_t)block->number), SLV_BYTES(slv_writer_view(&bits)));
    const slv_query differs = {"SELECT block FROM validity WHERE block = ? AND bits != ?", row,
                               report_other_validity, result};
    const slv_query insert = {"INSERT OR IGNORE INTO validity VALUES (?, ?)", .parameters = row};
    SLV_TRY(slv_database_run(database, differs, err));
    return has_codes ? slv_database_run(database, insert, err) : SLV_OK;
}

static slv_status check_root(void *context, slv_row row, slv_error *err)
{
    const slv_audit *audit = context;
    slv_merkle_node root;
    SLV_TRY(slv_merkle_root(&audit->history->transactions, &root, NULL, err));
    if (!slv_view_equal(SLV_VIEW_OF(root.bytes), row.at[0].bytes)) {
        uint64_t last = audit->result->height - 1;
        slv_audit_add_finding(audit->result, SLV_FINDING_ALTERED_HISTORY,
                              (slv_audit_place){.block = last},
                              "somewhere in blocks 0 to %" PRIu64
                              ", an envelope or its validity differs from what was first audited",
                              last);
    }
    return SLV_OK;
}

slv_status slv_seen_ledger_check_block(const slv_seen_ledger *seen, slv_database *database,
                                       const slv_block *block, slv_audit *audit, slv_error *err)
{
    check_hash(seen, audit->result);
    SLV_TRY(check_validity(database, block, audit->result, err));
    const slv_query root = {"SELECT root FROM roots WHERE height = ?",
                            SLV_ROW(SLV_NUMBER((int64_t)audit->result->height)), check_root, audit};
    return audit->history ? slv_database_run(database, root, err) : SLV_OK;
}

slv_status slv_seen_ledger_add_checkpoint(slv_database *database, const slv_statement *statement,
                                          slv_error *err)
{
    const slv_query upsert = {"INSERT INTO checkpoints VALUES (?1, ?2)"
                              " ON CONFLICT (height) DO UPDATE SET time_s = max(time_s, ?2)",
                              .parameters = SLV_ROW(SLV_NUMBER((int64_t)statement->height),
                                                    SLV_NUMBER(statement->time_s))};
    return slv_database_run(database, upsert, err);
}

static slv_status take_time(void *history, slv_row row, slv_error *err)
{
    (void)err;
    const slv_statement seen = {.height = (uint64_t)row.at[0].number, .time_s = row.at[1].number};
    slv_history_note_own(history, &seen);
    return SLV_OK;
}

slv_status slv_seen_ledger_recall_time(slv_database *database, slv_audit *audit, slv_error *err)
{
    const slv_query last = {
        "SELECT height, time_s FROM checkpoints WHERE height <= ? ORDER BY height DESC LIMIT 1",
        SLV_ROW(SLV_NUMBER((int64_t)audit->result->height)), take_time, audit->history};
    return audit->history ? slv_database_run(database, last, err) : SLV_OK;
}
