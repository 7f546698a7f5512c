/* Each channel's latest configuration, which says where its orderers are once no peer can. */
#include "client/key_store_parts.h"

slv_status slv_key_store_add_configuration(slv_key_store *store, const slv_trust *trust,
                                           slv_view envelope, uint64_t block, slv_error *err)
{
    return slv_database_execute(store->writer,
                                "INSERT INTO configurations VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
                                " SET block = excluded.block, envelope = excluded.envelope"
                                " WHERE excluded.block >= block",
                                SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis)),
                                        SLV_NUMBER((int64_t)block), SLV_BYTES(envelope)),
                                err);
}

slv_status slv_key_store_configuration(slv_key_store *store, const slv_trust *trust,
                                       slv_writer *envelope, slv_error *err)
{
    const slv_query query = {"SELECT envelope FROM configurations WHERE genesis = ?",
                             SLV_ROW(SLV_BYTES(SLV_VIEW_OF(trust->genesis))), slv_copy_first_column,
                             envelope};
    return slv_database_run(store->reader, query, err);
}
