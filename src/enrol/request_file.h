/* A list of records as a file that can be carried to an offline root and back. See docs/formats.md.
 */
#ifndef SLV_ENROL_REQUEST_FILE_H
#define SLV_ENROL_REQUEST_FILE_H

#include "enrol/record_list.h"

/* Never overwrites a file. */
SLV_MUST_CHECK slv_status slv_request_file_create(const char *path, const slv_record_list *list,
                                                  slv_error *err);

/* Fills an empty list with one item or more. Either all of them are signed, or none is. */
SLV_MUST_CHECK slv_status slv_request_file_read(const char *path, slv_record_list *list,
                                                slv_error *err);

#endif
