#include "inspect/layout.h"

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

/* `text` is UTF-8, and is cut between two characters. Says whether all of it was written. */
static bool write_start(slv_writer *out, slv_view text, size_t max_bytes)
{
    size_t len = text.len < max_bytes ? text.len : max_bytes;
    while (len && len < text.len && (text.data[len] & 0xc0) == 0x80) {
        len--;
    }
    slv_write_escaped(out, slv_view_head(text, len));
    return len == text.len;
}

/* What slv_describe_value made: its text or its hex. NULL for any other description. */
static const json_t *content_of(const json_t *value)
{
    const json_t *text = json_object_get(value, "text");
    return text ? text : json_object_get(value, "hex");
}

static void write_value(slv_writer *out, const json_t *value, bool full)
{
    bool is_hex = json_object_get(value, "hex");
    size_t max_bytes = is_hex ? HEX_SHOWN_DIGITS : TEXT_SHOWN_BYTES;
    slv_write_text(out, is_hex ? "0x" : "\"");
    if (write_start(out, slv_json_view(content_of(value)), full ? SIZE_MAX : max_bytes)) {
        slv_write_text(out, is_hex ? "" : "\"");
    } else {
        slv_write_format(out, "%s... (%lld bytes)", is_hex ? "" : "\"",
                         (long long)json_integer_value(json_object_get(value, "size")));
    }
}

static void write_scalar(slv_writer *out, const json_t *value, size_t max_bytes)
{
    if (json_is_integer(value)) {
        slv_write_format(out, "%lld", (long long)json_integer_value(value));
    } else if (!json_is_string(value)) {
        slv_write_text(out, json_is_true(value) ? "yes" : "none");
    } else if (!write_start(out, slv_json_view(value), max_bytes)) {
        slv_write_format(out, "... (%zu bytes)", json_string_length(value));
    }
}

static bool is_left_out(const json_t *value)
{
    return json_is_false(value) || (json_is_array(value) && !json_array_size(value)) ||
           (json_is_string(value) && !json_string_length(value));
}

static bool fits_a_line(const json_t *value)
{
    return !json_is_array(value) && (!json_is_object(value) || content_of(value));
}

static void write_line(slv_writer *out, const json_t *value, bool full)
{
    if (json_is_object(value)) {
        write_value(out, value, full);
    } else {
        write_scalar(out, value, full ? SIZE_MAX : TEXT_SHOWN_BYTES);
    }
    slv_write_u8(out, '\n');
}

static size_t label_width(const json_t *object)
{
    size_t width = 0;
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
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
static void write_members(slv_writer *out, const json_t *object, size_t indent, bool begun,
                          bool full);

static void write_list(slv_writer *out, const json_t *list, size_t indent, bool full)
{
    size_t count = json_array_size(list);
    bool cut = !full && count > HASHES_SHOWN && json_is_string(json_array_get(list, 0));
    for (size_t i = 0; i < (cut ? HASHES_SHOWN : count); i++) {
        const json_t *item = json_array_get(list, i);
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
static void write_members(slv_writer *out, const json_t *object, size_t indent, bool begun,
                          bool full)
{
    size_t width = label_width(object);
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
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
        if (json_is_array(value)) {
            write_list(out, value, indent + INDENT, full);
        } else {
            write_members(out, value, indent + INDENT, false, full);
        }
    }
    slv_write_text(out, begun ? "none\n" : "");
}
/* NOLINTEND(misc-no-recursion) */

void slv_write_outline(slv_writer *out, const json_t *object, bool full)
{
    write_members(out, object, 0, false, full);
}

/* Where the path ends early at a part that could not be read, gives that part. */
static const json_t *follow(const json_t *value, const char *path)
{
    while (value && *path) {
        size_t len = strcspn(path, ".");
        const json_t *next = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                                  : json_object_getn(value, path, len);
        if (!next && json_object_get(value, "error")) {
            break;
        }
        value = next;
        path += len + (path[len] == '.');
    }
    return value;
}

static void write_cell(slv_writer *out, const slv_column *column, const json_t *row)
{
    const json_t *value = follow(row, column->path);
    if (!row) {
        slv_write_text(out, column->title);
    } else if (!value || json_is_null(value) || is_left_out(value)) {
        slv_write_text(out, "-");
    } else if (!fits_a_line(value)) {
        slv_write_text(out, "unreadable");
    } else {
        write_scalar(out, json_is_object(value) ? content_of(value) : value, CELL_SHOWN_BYTES);
    }
}

void slv_columns_fit(slv_column *columns, const json_t *row)
{
    SLV_AUTO(slv_writer_clear) slv_writer cell = {0};
    for (slv_column *column = columns; column->title; column++) {
        slv_writer_truncate(&cell, 0);
        write_cell(&cell, column, row);
        column->width = cell.len > column->width ? cell.len : column->width;
    }
}

void slv_write_table_row(slv_writer *out, const slv_column *columns, const json_t *row)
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
