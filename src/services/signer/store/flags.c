#include "services/signer/store/flags.h"

#include "base/clock.h"
#include "services/signer/store/rows.h"

#define FLAGS    "flags"
#define RESTORED "restored"
#define UPGRADED "upgraded"
#define TAGGED   "tagged %s"

static slv_status is_set(slv_keystore *store, const char *name, bool *found, slv_error *err)
{
    slv_query query = {"SELECT name, set_s, tag FROM flags WHERE name = ?",
                       .parameters = SLV_ROW(SLV_TEXT(name))};
    slv_status status = slv_keystore_find(store, FLAGS, query, err);
    *found = status == SLV_OK;
    return status == SLV_E_NOT_FOUND ? SLV_OK : status;
}

static slv_status set(slv_keystore *store, const char *name, slv_error *err)
{
    return slv_keystore_put(store, FLAGS, "INSERT OR REPLACE INTO flags VALUES (?, ?, ?)",
                            SLV_ROW(SLV_TEXT(name), SLV_NUMBER(slv_clock_unix_s())), err);
}

slv_status slv_keystore_is_restored(slv_keystore *store, bool *restored, slv_error *err)
{
    return is_set(store, RESTORED, restored, err);
}

slv_status slv_keystore_mark_restored(slv_keystore *store, slv_error *err)
{
    return set(store, RESTORED, err);
}

slv_status slv_keystore_unmark_restored(slv_keystore *store, slv_error *err)
{
    return slv_database_execute(store->writer, "DELETE FROM flags WHERE name = ?",
                                SLV_ROW(SLV_TEXT(RESTORED)), err);
}

slv_status slv_keystore_mark_upgraded(slv_keystore *store, slv_error *err)
{
    return set(store, UPGRADED, err);
}

slv_status slv_keystore_owes_tags(slv_keystore *store, const char *journal, bool *owes,
                                  slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    bool upgraded;
    bool tagged;
    slv_write_format(&name, TAGGED, journal);
    SLV_TRY(slv_writer_check(&name, err));
    SLV_TRY(is_set(store, UPGRADED, &upgraded, err));
    SLV_TRY(is_set(store, slv_writer_text(&name), &tagged, err));
    *owes = upgraded && !tagged;
    return SLV_OK;
}

slv_status slv_keystore_mark_tagged(slv_keystore *store, const char *journal, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_format(&name, TAGGED, journal);
    SLV_TRY(slv_writer_check(&name, err));
    return set(store, slv_writer_text(&name), err);
}
