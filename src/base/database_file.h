/* A database in a file of a known kind and version, which one process has to itself. */
#ifndef SLV_BASE_DATABASE_FILE_H
#define SLV_BASE_DATABASE_FILE_H

#include "base/database.h"

typedef struct slv_database_kind {
    const char *name; /* as in "it is not ..." */
    int32_t application_id;
    int version;
    const char *schema;
    /* Brings a file of an earlier version up to `schema`, within a transaction. NULL at 1. */
    slv_status (*upgrade)(slv_database *database, slv_error *err);
    const char *in_use; /* what to say, and to advise, when another process has it */
    const char *in_use_hint;
} slv_database_kind;

/* Makes the file if it is missing or empty, and writes nothing to one that is not of this kind. It
 * is for what the ledger holds anyway, so deleted pages are not wiped. Even after a failure the
 * caller closes both, the database first: closing any descriptor releases SQLite's own locks. */
SLV_MUST_CHECK slv_status slv_database_open_alone(const char *path, const slv_database_kind *kind,
                                                  int *lock, slv_database **database,
                                                  slv_error *err);

#endif
