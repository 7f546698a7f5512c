#include "base/yaml_edit.h"

#include "base/text.h"
#include "base/yaml.h"

#define BYTE_ORDER_MARK "\ufeff"

/* The text from `from` up to `to` gives way to `text`. */
typedef struct splice {
    slv_view file;
    size_t from;
    size_t to;
    slv_writer text;
} splice;

static void splice_clear(splice *edit)
{
    slv_writer_clear(&edit->text);
}

/* As libyaml counts: columns in characters, and the five line breaks of YAML 1.1. */
static size_t offset_of(slv_view file, slv_yaml_mark mark)
{
    slv_view rest = file;
    if (slv_view_starts_with(rest, SLV_LITERAL(BYTE_ORDER_MARK))) {
        rest = slv_view_skip(rest, strlen(BYTE_ORDER_MARK));
    }
    for (slv_yaml_mark at = {0}; rest.len && (at.line < mark.line || at.column < mark.column);) {
        uint32_t point = 0;
        size_t len = slv_utf8_decode(rest, &point);
        len += slv_view_starts_with(rest, SLV_LITERAL("\r\n"));
        if (slv_yaml_is_line_break(point)) {
            at = (slv_yaml_mark){.line = at.line + 1};
        } else {
            at.column++;
        }
        rest = slv_view_skip(rest, len ? len : 1);
    }
    return file.len - rest.len;
}

static size_t next_line_start(slv_view file, slv_yaml_mark mark)
{
    return offset_of(file, (slv_yaml_mark){.line = mark.line + (mark.column > 0)});
}

static void write_lines(splice *edit, slv_view lines, size_t indent, bool starts_line)
{
    const char *newline = slv_view_contains(edit->file, SLV_LITERAL("\r\n")) ? "\r\n"
                          : slv_view_contains(edit->file, SLV_LITERAL("\n")) ? "\n"
                                                                             : "\r";
    for (size_t i = 0; i < lines.len; i++) {
        if (lines.data[i] == '\n') {
            slv_write_text(&edit->text, newline);
        } else if (starts_line) {
            slv_write_format(&edit->text, "%*s%c", (int)indent, "", lines.data[i]);
        } else {
            slv_write_u8(&edit->text, lines.data[i]);
        }
        starts_line = lines.data[i] == '\n';
    }
}

/* The file's last line may lack its ending. */
static void start_line_at(splice *edit, size_t offset)
{
    edit->to = offset;
    if (offset && !strchr("\r\n", edit->file.data[offset - 1])) {
        write_lines(edit, SLV_LITERAL("\n"), 0, false);
    }
}

static const slv_yaml *last_member(const slv_yaml *node)
{
    const slv_yaml *last = node->first;
    while (last && last->next) {
        last = last->next;
    }
    return last;
}

/* A collection in block style runs on to whatever follows it, over that one's comments. */
static slv_yaml_mark end_of_content(const slv_yaml *node)
{
    while (!node->flow && node->first && node->first->start.line >= node->start.line) {
        node = last_member(node);
    }
    return node->end;
}

static void add_key(splice *edit, const slv_yaml *root, const char *key, slv_yaml_addition member)
{
    size_t indent = root->first ? root->first->key_column : 0;
    if (root->flow) {
        edit->from = edit->to = offset_of(edit->file, last_member(root)->end);
        write_lines(edit, SLV_LITERAL(",\n"), 0, false);
        slv_write_format(&edit->text, "  \"%s\": [", key);
        write_lines(edit, member.flow, 2, false);
        slv_write_u8(&edit->text, ']');
        return;
    }
    edit->from = next_line_start(edit->file, root->end);
    start_line_at(edit, edit->from);
    write_lines(edit, SLV_LITERAL("\n"), 0, false);
    write_lines(edit, slv_view_text(key), indent, true);
    write_lines(edit, SLV_LITERAL(":\n"), 0, false);
    write_lines(edit, member.block, indent + 2, true);
}

/* The list takes the place of nothing, `null` or `[]`. A comment on that line stays. */
static void fill_key(splice *edit, const slv_yaml *root, const slv_yaml *node,
                     slv_yaml_addition member)
{
    size_t start = offset_of(edit->file, node->start);
    size_t end = offset_of(edit->file, node->end);
    if (root->flow || node->start.line != node->end.line) {
        bool is_list = node->kind == SLV_YAML_LIST;
        edit->from = is_list ? end - 1 : start;
        edit->to = end;
        slv_write_text(&edit->text, is_list ? "" : " [");
        write_lines(edit, member.flow, node->key_column + 2, false);
        slv_write_u8(&edit->text, ']');
        return;
    }
    size_t next = next_line_start(edit->file, node->end);
    edit->from = start;
    slv_write(&edit->text, slv_view_skip(slv_view_head(edit->file, next), end));
    start_line_at(edit, next);
    write_lines(edit, member.block, node->key_column + 2, true);
}

static void extend_list(splice *edit, const slv_yaml *list, slv_yaml_addition member)
{
    if (list->flow) {
        edit->from = edit->to = offset_of(edit->file, last_member(list)->end);
        slv_write_text(&edit->text, ", ");
        write_lines(edit, member.flow, list->key_column + 2, false);
        return;
    }
    edit->from = next_line_start(edit->file, end_of_content(list));
    start_line_at(edit, edit->from);
    write_lines(edit, member.block, list->start.column, true);
}

static slv_status plan(splice *edit, const char *key, slv_yaml_addition member, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    const slv_yaml *root;
    SLV_TRY(slv_yaml_parse(edit->file, &arena, &root, err));
    const slv_yaml *node = root->first;
    if (!node) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the file is empty");
    }
    while (node && strcmp(node->key, key) != 0) {
        node = node->next;
    }
    if (!node) {
        add_key(edit, root, key, member);
    } else if (node->kind == SLV_YAML_NULL || (node->kind == SLV_YAML_LIST && !node->first)) {
        fill_key(edit, root, node, member);
    } else if (node->kind == SLV_YAML_LIST) {
        extend_list(edit, node, member);
    } else {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("put '- ' before what is there, and indent it"),
                        "line %zu: %s: only a list can be added to", node->line, key);
    }
    return slv_writer_check(&edit->text, err);
}

static slv_status decode(slv_view saved, slv_writer *text, slv_error *err)
{
    slv_write(text, saved);
    SLV_TRY(slv_writer_check(text, err));
    return slv_utf16_convert("the file", text, err);
}

/* The result has the encoding of `saved`. */
static slv_status apply(const splice *edit, slv_view saved, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer after = {0};
    slv_write(&after, slv_view_head(edit->file, edit->from));
    slv_write(&after, slv_writer_view(&edit->text));
    slv_write(&after, slv_view_skip(edit->file, edit->to));
    SLV_TRY(slv_writer_check(&after, err));
    if (slv_view_equal(saved, edit->file)) {
        slv_write(out, slv_writer_view(&after));
        return slv_writer_check(out, err);
    }
    slv_write(out, slv_view_head(saved, 2)); /* the byte-order mark */
    return slv_text_convert(slv_writer_view(&after), "UTF-8",
                            saved.data[0] == 0xff ? "UTF-16LE" : "UTF-16BE", out, err);
}

slv_status slv_yaml_append(slv_view saved, const char *key, slv_yaml_addition member,
                           slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer before = {0};
    SLV_TRY(decode(saved, &before, err));
    SLV_AUTO(splice_clear) splice edit = {.file = slv_writer_view(&before)};
    SLV_TRY(plan(&edit, key, member, err));
    return apply(&edit, saved, out, err);
}

slv_status slv_yaml_replace(slv_view saved, const char *key, const char *value, slv_writer *out,
                            slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer before = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    const slv_yaml *root;
    SLV_TRY(decode(saved, &before, err));
    SLV_AUTO(splice_clear) splice edit = {.file = slv_writer_view(&before)};
    SLV_TRY(slv_yaml_parse(edit.file, &arena, &root, err));
    const slv_yaml *node = slv_yaml_find(root, key);
    if (!node) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it has no '%s'", key);
    }
    edit.from = offset_of(edit.file, node->start);
    edit.to = offset_of(edit.file, node->end);
    slv_write_text(&edit.text, value);
    SLV_TRY(slv_writer_check(&edit.text, err));
    return apply(&edit, saved, out, err);
}
