/* RFC 4180, for readers that run what they read. */
#ifndef SLV_REPORT_CSV_H
#define SLV_REPORT_CSV_H

#include "base/bytes.h"

#define SLV_CSV_TEXT_MAX_BYTES 1024 /* escaped, that is well within a spreadsheet's cell */

/* Appends one cell, without a comma, that a spreadsheet takes for text: never for a formula, a
 * number or more than one cell. Longer text is cut, and ends in "...". */
void slv_csv_write_text(slv_writer *out, slv_view text);

#endif
