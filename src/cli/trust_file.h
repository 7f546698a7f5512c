/* How a command reads a trust file. */
#ifndef SLV_CLI_TRUST_FILE_H
#define SLV_CLI_TRUST_FILE_H

#include "evidence/trust.h"

/* Errors name the file. */
SLV_MUST_CHECK slv_status slv_trust_file_read(const char *path, slv_trust *trust, slv_error *err);

#endif
