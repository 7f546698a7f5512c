/* Lays descriptions out for a terminal. Whatever they hold is escaped and stays on its own line. */
#ifndef SLV_REPORT_LAYOUT_H
#define SLV_REPORT_LAYOUT_H

#include "base/json.h"

/* An object as an indented outline. Empty lists and strings, and flags that are off, are left out.
 * Unless `full`, long values and long lists of hashes are cut, and say how long they are. */
void slv_write_outline(slv_writer *out, const cJSON *object, bool full);

/* A list of columns ends with {0}. */
typedef struct slv_column {
    const char *title;
    const char *path; /* to its value in a row, such as "creator.msp_id" or "args.0" */
    size_t width;
    const char *otherwise; /* the path for a row that has nothing there, or NULL */
} slv_column;

/* Widens the columns as far as `row` needs. In both, a NULL row stands for the titles. */
void slv_columns_fit(slv_column *columns, const cJSON *row);
void slv_write_table_row(slv_writer *out, const slv_column *columns, const cJSON *row);

#endif
