/* Writes a page. Tags and their attributes are our own literals; everything else is escaped. */
#ifndef SLV_REPORT_HTML_H
#define SLV_REPORT_HTML_H

#include "base/bytes.h"

/* A page up to its title: how a file is known to be one of ours. */
#define SLV_HTML_START                                                                             \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"Selvage"

/* Opens a page whose policy allows `style` and nothing else: no script, and no request. */
SLV_MUST_CHECK slv_status slv_html_begin(slv_writer *out, slv_view title, const char *style,
                                         slv_error *err);
void slv_html_end(slv_writer *out);

/* A whole element. `tag` may have attributes: slv_html(out, "p class=note", "%d blocks", n). */
void slv_html(slv_writer *out, const char *tag, const char *format, ...) SLV_PRINTF(3, 4);

/* A list of columns ends with {0}. */
typedef struct slv_html_column {
    const char *name;
    const char *class_name;
} slv_html_column;

/* Takes cells, and starts each row by itself. */
typedef struct slv_html_table {
    slv_writer *out;
    const slv_html_column *columns;
    size_t next;
} slv_html_table;

slv_html_table slv_html_table_begin(slv_writer *out, const slv_html_column *columns);
void slv_html_cell(slv_html_table *table, const char *format, ...) SLV_PRINTF(2, 3);
void slv_html_table_end(slv_html_table *table);

typedef struct slv_count_string {
    char text[sizeof "18,446,744,073,709,551,615"];
} slv_count_string;

/* With commas between the thousands. */
slv_count_string slv_count_text(uint64_t count);

#endif
