/* A trust file on disk. */
#ifndef SLV_CLIENT_TRUST_FILE_H
#define SLV_CLIENT_TRUST_FILE_H

#include "evidence/formats/trust.h"

/* Errors name the file. */
SLV_MUST_CHECK slv_status slv_trust_file_read(const char *path, slv_trust *trust, slv_error *err);

/* Before a change: two commands at once would each replace the file, and the first one's work would
 * be lost. The lock lasts until the caller closes `fd`, which starts as -1. */
SLV_MUST_CHECK slv_status slv_trust_file_lock(const char *path, int *fd, slv_error *err);

/* Keeps its mode and owner, since services read it under other users. */
SLV_MUST_CHECK slv_status slv_trust_file_replace(const char *path, slv_view text, slv_error *err);

#endif
