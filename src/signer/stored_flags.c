#include "signer/stored_flags.h"

#include "base/clock.h"
#include "signer/keystore_rows.h"

#define FLAGS    "flags"
#define RESTORED "restored"

static slv_status note_found(void *found, slv_row row, slv_error *err)
{
    (void)row;
    (void)err;
    *(bool *)found = true;
    return SLV_OK;
}

slv_status slv_keystore_is_restored(slv_keystore *store, bool *restored, slv_error *err)
{
    *restored = false;
    slv_query query = {"SELECT name, set_s, tag FROM flags WHERE name = ?",
                       SLV_ROW(SLV_TEXT(RESTORED)), note_found, restored};
    return slv_keystore_select(store, FLAGS, query, err);
}

slv_status slv_keystore_mark_restored(slv_keystore *store, slv_error *err)
{
    return slv_keystore_put(store, FLAGS, "INSERT OR REPLACE INTO flags VALUES (?, ?, ?)",
                            SLV_ROW(SLV_TEXT(RESTORED), SLV_NUMBER(slv_clock_unix_s())), err);
}

slv_status slv_keystore_unmark_restored(slv_keystore *store, slv_error *err)
{
    slv_query query = {"DELETE FROM flags WHERE name = ?",
                       .parameters = SLV_ROW(SLV_TEXT(RESTORED))};
    return slv_database_run(store->writer, query, err);
}
