/* The one refusal of a format from a later release. docs/compatibility.md lists the formats. */
#ifndef SLV_BASE_FORMAT_VERSION_H
#define SLV_BASE_FORMAT_VERSION_H

#include "base/bytes.h"

#define SLV_UPGRADE_HINT "upgrade: it takes a newer Selvage"

/* Versions count from 1, and each up to `newest` is read. SLV_E_UNSUPPORTED for a later one, and
 * SLV_E_FORMAT for 0. Call it before any other check, which a later format may well fail.
 * `name` is as in "the seal". */
SLV_MUST_CHECK slv_status slv_format_version_check(const char *name, uint64_t version,
                                                   uint64_t newest, slv_error *err);

#endif
