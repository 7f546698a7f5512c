/* A database in a file of a known kind and version. */
#include "base/database.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>

#include "base/file.h"

static slv_status take_lock(const char *path, const slv_database_kind *kind, int *fd,
                            slv_error *err)
{
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE);
    if (*fd < 0) {
        return slv_fail_errno(err, "cannot open it");
    }
    if (flock(*fd, LOCK_EX | LOCK_NB) == 0) {
        return SLV_OK;
    }
    return errno == EWOULDBLOCK
               ? slv_fail(err, SLV_E_UNAVAILABLE, kind->in_use_hint, "%s", kind->in_use)
               : slv_fail_errno(err, "cannot lock it");
}

slv_status slv_database_create_tables(slv_database *database, const slv_database_format *format,
                                      const char *schema, slv_error *err)
{
    char marks[96];
    (void)snprintf(marks, sizeof marks,
                   "PRAGMA application_id = %" PRId32 "; PRAGMA user_version = %d",
                   format->application_id, format->version);
    SLV_TRY(slv_database_script(database, schema, err));
    return slv_database_script(database, marks, err);
}

static slv_status bring_up(slv_database *database, const slv_database_kind *kind,
                           const slv_database_format *format, bool is_blank, slv_error *err)
{
    SLV_TRY(is_blank ? SLV_OK : kind->upgrade(database, err));
    return slv_database_create_tables(database, format, is_blank ? kind->schema : "", err);
}

slv_status slv_database_open_alone(const char *path, const slv_database_kind *kind, int *lock,
                                   slv_database **database, slv_error *err)
{
    SLV_TRY(take_lock(path, kind, lock, err));
    SLV_TRY(slv_database_open(path, database, err));
    const slv_database_format format = {kind->name, "name a file of its own, which is then made",
                                        kind->application_id, kind->version};
    uint64_t version;
    bool is_blank = false;
    SLV_TRY(slv_database_check_format(*database, &format, &version, &is_blank, err));
    if (is_blank || (kind->upgrade && version < (uint64_t)kind->version)) {
        SLV_TRY(slv_database_begin(*database, err));
        SLV_TRY(
            slv_database_end(*database, bring_up(*database, kind, &format, is_blank, err), err));
    }
    SLV_TRY(slv_database_script(*database, "PRAGMA secure_delete = OFF", err));
    return slv_database_share(*database, err);
}
