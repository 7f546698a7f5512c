#include "report/html.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/text.h"
#include "crypto/hash.h"

/* As slv_write_escaped, and safe in an element or a quoted attribute. */
static void write_text(slv_writer *out, slv_view text)
{
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    slv_write_escaped(&escaped, text);
    for (const char *rest = slv_writer_text(&escaped); *rest;) {
        size_t plain = strcspn(rest, "<>&\"'");
        slv_write(out, SLV_VIEW(rest, plain));
        rest += plain;
        if (*rest) {
            slv_write_format(out, "&#%d;", *rest++);
        }
    }
    out->failed |= escaped.failed;
}

SLV_PRINTF(2, 0) static void write_formatted(slv_writer *out, const char *format, va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0) {
        out->failed = true;
        return;
    }
    write_text(out, slv_view_text(text));
    free(text);
}

slv_status slv_html_begin(slv_writer *out, slv_view title, const char *style, slv_error *err)
{
    uint8_t style_hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA256, slv_view_text(style), style_hash, err));
    slv_write_text(out, SLV_HTML_START
                   " " SLV_VERSION "\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "base-uri 'none'; form-action 'none'; style-src 'sha256-");
    slv_write_base64(out, SLV_VIEW_OF(style_hash));
    slv_write_text(out,
                   "'\">\n<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                   "<title>");
    write_text(out, title);
    slv_write_format(out, "</title>\n<style>%s</style>\n</head>\n<body>\n<main>\n", style);
    return SLV_OK;
}

void slv_html_end(slv_writer *out)
{
    slv_write_text(out, "</main>\n</body>\n</html>\n");
}

void slv_html(slv_writer *out, const char *tag, const char *format, ...)
{
    slv_write_format(out, "<%s>", tag);
    va_list args;
    va_start(args, format);
    write_formatted(out, format, args);
    va_end(args);
    slv_write_format(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

slv_html_table slv_html_table_begin(slv_writer *out, const slv_html_column *columns)
{
    slv_write_text(out, "<table>\n<thead><tr>");
    for (const slv_html_column *column = columns; column->name; column++) {
        slv_write_format(out, "<th class=%s>%s</th>", column->class_name, column->name);
    }
    slv_write_text(out, "</tr></thead>\n<tbody>\n");
    return (slv_html_table){out, columns, 0};
}

void slv_html_cell(slv_html_table *table, const char *format, ...)
{
    const slv_html_column *column = &table->columns[table->next];
    /* A narrow screen shows a row as a list, and the label beside each cell. */
    slv_write_format(table->out, "%s<td class=%s data-label=\"%s\">", table->next ? "" : "<tr>",
                     column->class_name, column->name);
    va_list args;
    va_start(args, format);
    write_formatted(table->out, format, args);
    va_end(args);
    table->next = column[1].name ? table->next + 1 : 0;
    slv_write_text(table->out, table->next ? "</td>" : "</td></tr>\n");
}

void slv_html_table_end(slv_html_table *table)
{
    slv_write_text(table->out, "</tbody>\n</table>\n");
}

slv_count_string slv_count_text(uint64_t count)
{
    slv_count_string grouped = {0};
    char digits[sizeof grouped.text];
    int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *to = grouped.text;
    for (int i = 0; i < len; i++) {
        if (i > 0 && (len - i) % 3 == 0) {
            *to++ = ',';
        }
        *to++ = digits[i];
    }
    return grouped;
}
