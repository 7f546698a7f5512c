#include "services/signer/store/states.h"

#include "services/signer/store/rows.h"

#define STATES "states"

static slv_status copy_state(void *state, slv_row row, slv_error *err)
{
    (void)err;
    *(slv_version_state *)state =
        (slv_version_state){true, row.at[2].number, row.at[3].number != 0};
    return SLV_OK;
}

slv_status slv_keystore_read_state(slv_keystore *store, const slv_name *key, int64_t version,
                                   slv_version_state *state, slv_error *err)
{
    *state = (slv_version_state){0};
    slv_query query = {
        "SELECT name, version, stopped_s, revoked, tag FROM states WHERE name = ? AND version = ?",
        SLV_ROW(SLV_TEXT(key->text), SLV_NUMBER(version)), copy_state, state};
    return slv_keystore_select(store, STATES, query, err);
}

slv_status slv_keystore_put_state(slv_keystore *store, const slv_name *key, int64_t version,
                                  slv_version_state state, slv_error *err)
{
    slv_row row = SLV_ROW(SLV_TEXT(key->text), SLV_NUMBER(version), SLV_NUMBER(state.stopped_s),
                          SLV_NUMBER(state.revoked));
    return slv_keystore_put(store, STATES, "INSERT OR REPLACE INTO states VALUES (?, ?, ?, ?, ?)",
                            row, err);
}

static slv_status stop(slv_keystore *store, const slv_name *key, int64_t version, int64_t now_s,
                       slv_error *err)
{
    slv_version_state state;
    SLV_TRY(slv_keystore_read_state(store, key, version, &state, err));
    if (state.stopped_s) {
        return SLV_OK;
    }
    state.stopped_s = now_s;
    return slv_keystore_put_state(store, key, version, state, err);
}

slv_status slv_keystore_stop_version(slv_keystore *store, const slv_name *key, int64_t version,
                                     int64_t now_s, slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, stop(store, key, version, now_s, err), err);
}
