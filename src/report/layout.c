#include "report/layout.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    TEXT_SHOWN_BYTES = 200, /* a certificate's name fits */
    HEX_SHOWN_DIGITS = 64,
    CELL_SHOWN_BYTES = 64, /* a transaction id fits */
    HASHES_SHOWN = 10,
    INDENT = 2,
};

static void pad(slv_writer *out, size_t count)
{
    slv_write_format(out, "%*s", (int)count, "");
}

/* A string is cut between two characters. Says whether all of it was written. */
static bool write_start(slv_writer *out, const cJSON *string, size_t max_bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_write_json_string(&bytes, string);
    out->failed |= bytes.failed;
    slv_view text = slv_writer_view(&bytes);
    size_t len = text.len < max_bytes ? text.len : max_bytes;
    while (len && len < text.len && (text.data[len] & 0xc0) == 0x80) {
        len--;
    }
    slv_write_escaped(out, slv_view_head(text, len));
    return len == text.len;
}

/* What slv_describe_value made: its text or its hex. NULL for any other description. */
static const cJSON *content_of(const cJSON *value)
{
    const cJSON *text = slv_json_get(value, "text");
    return text ? text : slv_json_get(value, "hex");
}

static void write_value(slv_writer *out, const cJSON *value, bool full)
{
    bool is_hex = slv_json_get(value, "hex");
    size_t max_bytes = is_hex ? HEX_SHOWN_DIGITS : TEXT_SHOWN_BYTES;
    slv_write_text(out, is_hex ? "0x" : "\"");
    if (write_start(out, content_of(value), full ? SIZE_MAX : max_bytes)) {
        slv_write_text(out, is_hex ? "" : "\"");
    } else {
        slv_write_format(out, "%s... (%lld bytes)", is_hex ? "" : "\"",
                         (long long)slv_json_integer_value(slv_json_get(value, "size")));
    }
}

static void write_scalar(slv_writer *out, const cJSON *value, size_t max_bytes)
{
    if (slv_json_is_integer(value)) {
        slv_write_format(out, "%lld", (long long)slv_json_integer_value(value));
    } else if (!cJSON_IsString(value)) {
        slv_write_text(out, cJSON_IsTrue(value) ? "yes" : "none");
    } else if (!write_start(out, value, max_bytes)) {
        SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
        slv_write_json_string(&bytes, value);
        slv_write_format(out, "... (%zu bytes)", bytes.len);
    }
}

static bool is_left_out(const cJSON *value)
{
    return cJSON_IsFalse(value) || (cJSON_IsArray(value) && !slv_json_first(value)) ||
           (cJSON_IsString(value) && !slv_json_view(value).len);
}

static bool fits_a_line(const cJSON *value)
{
    return !cJSON_IsArray(value) && (!cJSON_IsObject(value) || content_of(value));
}

static void write_line(slv_writer *out, const cJSON *value, bool full)
{
    if (cJSON_IsObject(value)) {
        write_value(out, value, full);
    } else {
        write_scalar(out, value, full ? SIZE_MAX : TEXT_SHOWN_BYTES);
    }
    slv_write_u8(out, '\n');
}

static size_t label_width(const cJSON *object)
{
    size_t width = 0;
    const cJSON *value;
    cJSON_ArrayForEach (value, object) {
        const char *name = value->string;
        if (fits_a_line(value) && !is_left_out(value) && strlen(name) > width) {
            width = strlen(name);
        }
    }
    return width;
}

static void write_label(slv_writer *out, const char *name)
{
    for (; *name; name++) {
        slv_write_u8(out, *name == '_' ? ' ' : (uint8_t)*name);
    }
}

/* NOLINTBEGIN(misc-no-recursion): the code that describes fixes the depth, and no input does. */
static void write_members(slv_writer *out, const cJSON *object, size_t indent, bool begun,
                          bool full);

static void write_list(slv_writer *out, const cJSON *list, size_t indent, bool full)
{
    size_t count = slv_json_count(list);
    bool cut = !full && count > HASHES_SHOWN && cJSON_IsString(slv_json_at(list, 0));
    const cJSON *item = slv_json_first(list);
    for (size_t i = 0; i < (cut ? HASHES_SHOWN : count); i++, item = item->next) {
        pad(out, indent);
        slv_write_text(out, "- ");
        if (fits_a_line(item)) {
            write_line(out, item, full);
        } else {
            write_members(out, item, indent + INDENT, true, full);
        }
    }
    if (cut) {
        pad(out, indent);
        slv_write_format(out, "... (%zu in all)\n", count);
    }
}

/* With `begun`, a list's dash has already indented the first line. */
static void write_members(slv_writer *out, const cJSON *object, size_t indent, bool begun,
                          bool full)
{
    size_t width = label_width(object);
    const cJSON *value;
    cJSON_ArrayForEach (value, object) {
        const char *name = value->string;
        if (is_left_out(value)) {
            continue;
        }
        pad(out, begun ? 0 : indent);
        begun = false;
        write_label(out, name);
        if (fits_a_line(value)) {
            pad(out, width - strlen(name) + INDENT);
            write_line(out, value, full);
            continue;
        }
        slv_write_u8(out, '\n');
        if (cJSON_IsArray(value)) {
            write_list(out, value, indent + INDENT, full);
        } else {
            write_members(out, value, indent + INDENT, false, full);
        }
    }
    slv_write_text(out, begun ? "none\n" : "");
}
/* NOLINTEND(misc-no-recursion) */

void slv_write_outline(slv_writer *out, const cJSON *object, bool full)
{
    write_members(out, object, 0, false, full);
}

/* Where the path ends early at a part that could not be read, gives that part. */
static const cJSON *follow(const cJSON *value, const char *path)
{
    while (value && *path) {
        size_t len = strcspn(path, ".");
        char name[64];
        (void)snprintf(name, sizeof(name), "%.*s", (int)len, path);
        const cJSON *next = cJSON_IsArray(value) ? slv_json_at(value, strtoul(name, NULL, 10))
                                                 : slv_json_get(value, name);
        if (!next && slv_json_get(value, "error")) {
            break;
        }
        value = next;
        path += len + (path[len] == '.');
    }
    return value;
}

static void write_cell(slv_writer *out, const slv_column *column, const cJSON *row)
{
    const cJSON *value = follow(row, column->path);
    if (!value && column->otherwise) {
        value = follow(row, column->otherwise);
    }
    if (!row) {
        slv_write_text(out, column->title);
    } else if (!value || cJSON_IsNull(value) || is_left_out(value)) {
        slv_write_text(out, "-");
    } else if (!fits_a_line(value)) {
        slv_write_text(out, "unreadable");
    } else {
        write_scalar(out, cJSON_IsObject(value) ? content_of(value) : value, CELL_SHOWN_BYTES);
    }
}

void slv_columns_fit(slv_column *columns, const cJSON *row)
{
    SLV_AUTO(slv_writer_clear) slv_writer cell = {0};
    for (slv_column *column = columns; column->title; column++) {
        slv_writer_truncate(&cell, 0);
        write_cell(&cell, column, row);
        column->width = cell.len > column->width ? cell.len : column->width;
    }
}

void slv_write_table_row(slv_writer *out, const slv_column *columns, const cJSON *row)
{
    for (const slv_column *column = columns; column->title; column++) {
        size_t start = out->len;
        write_cell(out, column, row);
        size_t len = out->len - start;
        if (column[1].title) {
            pad(out, (len < column->width ? column->width - len : 0) + INDENT);
        }
    }
    slv_write_u8(out, '\n');
}
