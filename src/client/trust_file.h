/* Reading a trust file from disk. */
#ifndef SLV_CLIENT_TRUST_FILE_H
#define SLV_CLIENT_TRUST_FILE_H

#include "evidence/formats/trust.h"

/* Errors name the file. */
SLV_MUST_CHECK slv_status slv_trust_file_read(const char *path, slv_trust *trust, slv_error *err);

#endif
