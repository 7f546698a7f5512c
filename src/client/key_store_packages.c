/* Which package each organisation has approved for a chaincode. Only a peer's administrator may ask
 * it that, but every reader of blocks can see it. A row without an MSP id is a commit. */
#include "client/key_store_parts.h"

slv_status slv_key_store_add_step(slv_key_store *store, const slv_trust *trust,
                                  const slv_lifecycle_step *step, uint64_t block, slv_error *err)
{
    return slv_database_execute(
        store->writer,
        "INSERT INTO packages VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET block = excluded.block, package_id = excluded.package_id"
        " WHERE excluded.block >= block",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_BYTES(step->chaincode),
                SLV_BYTES(step->msp_id), SLV_NUMBER((int64_t)step->sequence),
                SLV_NUMBER((int64_t)block), SLV_BYTES(step->package_id)),
        err);
}

void slv_approved_packages_clear(slv_approved_packages *packages)
{
    slv_writer_clear(&packages->current);
    slv_writer_clear(&packages->coming);
}

static slv_status note_package(void *context, slv_row row, slv_error *err)
{
    slv_approved_packages *packages = context;
    slv_writer *id = row.at[1].number ? &packages->current : &packages->coming;
    slv_writer_truncate(id, 0);
    slv_write(id, row.at[0].bytes);
    return slv_writer_check(id, err);
}

slv_status slv_key_store_packages(slv_key_store *store, const slv_trust *trust,
                                  const char *chaincode, const char *msp_id, uint64_t height,
                                  slv_approved_packages *packages, slv_error *err)
{
    const slv_query query = {
        "SELECT package_id, sequence = committed FROM packages,"
        " (SELECT ifnull(max(sequence), 0) AS committed FROM packages"
        "  WHERE genesis = ?1 AND chaincode = ?2 AND msp_id = x'' AND block < ?4)"
        " WHERE genesis = ?1 AND chaincode = ?2 AND msp_id = ?3 AND sequence >= committed"
        " AND block < ?4 ORDER BY sequence",
        SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)), SLV_BYTES(slv_view_text(chaincode)),
                SLV_BYTES(slv_view_text(msp_id)), SLV_NUMBER((int64_t)height)),
        note_package, packages};
    return slv_database_run(store->reader, query, err);
}

slv_status slv_key_store_set_package_use(slv_key_store *store, slv_view package_id,
                                         slv_package_use use, slv_error *err)
{
    return slv_database_execute(store->writer,
                                "INSERT INTO package_uses VALUES (?, ?)"
                                " ON CONFLICT DO UPDATE SET use = max(use, excluded.use)",
                                SLV_ROW(SLV_BYTES(package_id), SLV_NUMBER(use)), err);
}

slv_status slv_key_store_package_use(slv_key_store *store, slv_view package_id,
                                     slv_package_use *use, slv_error *err)
{
    uint64_t number;
    SLV_TRY(slv_database_ask(store->reader, "SELECT use FROM package_uses WHERE package_id = ?",
                             SLV_ROW(SLV_BYTES(package_id)), &number, err));
    *use = (slv_package_use)number;
    return SLV_OK;
}
