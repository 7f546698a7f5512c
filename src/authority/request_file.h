/* A docket as a file that can be carried to an offline root and back. See docs/formats.md. */
#ifndef SLV_AUTHORITY_REQUEST_FILE_H
#define SLV_AUTHORITY_REQUEST_FILE_H

#include "authority/docket.h"

/* Never overwrites a file. */
SLV_MUST_CHECK slv_status slv_request_file_create(const char *path, const slv_docket *docket,
                                                  slv_error *err);

/* Fills an empty docket with one item or more. Either all of them are signed, or none is. */
SLV_MUST_CHECK slv_status slv_request_file_read(const char *path, slv_docket *docket,
                                                slv_error *err);

#endif
