/* The keystore's tables, and the way from each earlier version of them to this one. */
#ifndef SLV_SERVICES_SIGNER_STORE_SCHEMA_H
#define SLV_SERVICES_SIGNER_STORE_SCHEMA_H

#include "base/database.h"

#define SLV_KEYSTORE_VERSION 2 /* of the file, and of its backup */

SLV_MUST_CHECK slv_status slv_keystore_schema_create(slv_database *database, slv_error *err);

/* SLV_E_FORMAT for another program's file, and SLV_E_UNSUPPORTED for a later Selvage's. */
SLV_MUST_CHECK slv_status slv_keystore_schema_version(slv_database *database, uint64_t *version,
                                                      slv_error *err);

#endif
