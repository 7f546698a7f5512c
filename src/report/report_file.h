/* Where a report goes. It is checked before the work starts and written in pieces, and a file
 * appears whole or not at all. */
#ifndef SLV_REPORT_REPORT_FILE_H
#define SLV_REPORT_REPORT_FILE_H

#include <stdio.h>

#include "base/bytes.h"

typedef struct slv_report_file slv_report_file;

/* `path` is "-" for standard output, and outlasts the file. An existing file is replaced only if it
 * is empty or starts with `signature`, as an earlier report does. No input of an audit does, under
 * whatever name it is reached. */
SLV_MUST_CHECK slv_status slv_report_file_open(const char *path, const char *signature,
                                               slv_report_file **file, slv_error *err);
/* Discards what was not published. */
void slv_report_file_free(slv_report_file *file);
SLV_DEFINE_AUTO(slv_report_file, slv_report_file_free)

bool slv_report_file_is_stdout(const slv_report_file *file);
bool slv_report_files_collide(const slv_report_file *a, const slv_report_file *b);

/* A file without a name, on the disk that is to hold the report; for a stream, in TMPDIR. */
SLV_MUST_CHECK slv_status slv_report_file_scratch(const slv_report_file *file, FILE **scratch,
                                                  slv_error *err);

/* Writes what `pending` holds, and empties it. */
SLV_MUST_CHECK slv_status slv_report_file_drain(slv_report_file *file, slv_writer *pending,
                                                slv_error *err);
SLV_MUST_CHECK slv_status slv_report_file_publish(slv_report_file *file, slv_error *err);

#endif
