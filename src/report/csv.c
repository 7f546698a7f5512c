#include "report/csv.h"

#include "base/text.h"

/* Some spreadsheets skip blanks before a formula, and some take the full-width signs too. */
static bool starts_formula(slv_view text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    text = slv_text_trim(text);
    for (size_t i = 0; i < SLV_COUNT(signs); i++) {
        if (slv_view_starts_with(text, slv_view_text(signs[i]))) {
            return true;
        }
    }
    return false;
}

/* Or a date in figures. About one key id in a million is digits around an "e". */
static bool may_be_number(const char *text)
{
    return strpbrk(text, "0123456789") && !text[strspn(text, "0123456789eE .,:/%$()+-")];
}

void slv_csv_write_text(slv_writer *out, slv_view text)
{
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    slv_write_escaped(&escaped, slv_view_head(text, SLV_CSV_TEXT_MAX_BYTES));
    slv_write_text(&escaped, text.len > SLV_CSV_TEXT_MAX_BYTES ? "..." : "");
    const char *rest = slv_writer_text(&escaped);
    out->failed |= escaped.failed;

    const char *quote = strpbrk(rest, ",\"") ? "\"" : "";
    slv_write_text(out, quote);
    if (*rest == '\'' || starts_formula(slv_view_text(rest)) || may_be_number(rest)) {
        slv_write_u8(out, '\'');
    }
    while (*rest) {
        size_t plain = strcspn(rest, "\";");
        slv_write(out, SLV_VIEW(rest, plain));
        rest += plain;
        if (*rest) {
            /* Where the decimal mark is a comma, a semicolon starts a cell, even inside quotes. */
            slv_write_text(out, *rest++ == ';' ? "\\x3b" : "\"\"");
        }
    }
    slv_write_text(out, quote);
}
