#include "client/key_store_parts.h"

slv_status slv_key_store_add_block(slv_key_store *store, const slv_trust *trust, uint64_t number,
                                   slv_view hash, slv_error *err)
{
    return slv_database_execute(store->writer, "REPLACE INTO blocks VALUES (?, ?, ?)",
                                SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                        SLV_NUMBER((int64_t)number), SLV_BYTES(hash)),
                                err);
}

slv_status slv_key_store_has_other_block(slv_key_store *store, const slv_trust *trust,
                                         uint64_t number, slv_view hash, bool *found,
                                         slv_error *err)
{
    uint64_t differs;
    SLV_TRY(slv_database_ask(store->reader,
                             "SELECT hash != ? FROM blocks WHERE genesis = ? AND number = ?",
                             SLV_ROW(SLV_BYTES(hash), SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                     SLV_NUMBER((int64_t)number)),
                             &differs, err));
    *found = differs;
    return SLV_OK;
}

slv_status slv_key_store_lose_block(slv_key_store *store, const slv_trust *trust, uint64_t number,
                                    slv_error *err)
{
    static const char *const steps[] = {
        "UPDATE records SET lost = 1 WHERE genesis = ? AND block = ? AND placed",
        "DELETE FROM packages WHERE genesis = ? AND block = ?",
        "DELETE FROM configurations WHERE genesis = ? AND block = ?",
        "DELETE FROM blocks WHERE genesis = ? AND number = ?",
        "DELETE FROM positions WHERE genesis = ? AND next > ?",
    };
    const slv_row block =
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_NUMBER((int64_t)number));
    for (size_t i = 0; i < SLV_COUNT(steps); i++) {
        SLV_TRY(slv_database_execute(store->writer, steps[i], block, err));
    }
    return SLV_OK;
}
