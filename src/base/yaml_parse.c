/* From libyaml's events to the tree of yaml.h. */
#include "base/yaml.h"

#include <ctype.h>
#include <strings.h>

#include <yaml.h>

#include "base/text.h"

enum {
    ANCHORS_MAX = 256
};

typedef struct extent {
    size_t values;
    size_t text_bytes;
} extent;

typedef struct builder {
    yaml_parser_t parser;
    yaml_event_t event;
    slv_arena *arena;
    struct {
        slv_view name;
        const slv_yaml *node;
        extent size;
    } anchors[ANCHORS_MAX];
    size_t anchor_count;
    extent size; /* of all that was read so far */
} builder;

static void builder_clear(builder *b)
{
    yaml_event_delete(&b->event);
    yaml_parser_delete(&b->parser);
}

static size_t line_of(const builder *b)
{
    return b->event.start_mark.line + 1;
}

static slv_yaml_mark mark_of(yaml_mark_t mark)
{
    return (slv_yaml_mark){mark.line, mark.column};
}

static slv_status advance(builder *b, slv_error *err)
{
    yaml_event_delete(&b->event);
    if (yaml_parser_parse(&b->parser, &b->event)) {
        return SLV_OK;
    }
    if (b->parser.error == YAML_MEMORY_ERROR) {
        return slv_fail_memory(err);
    }
    if (b->parser.error == YAML_READER_ERROR) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("save the file as UTF-8 text"),
                        "byte %zu: not YAML: %s", b->parser.problem_offset, b->parser.problem);
    }
    return slv_fail(err, SLV_E_FORMAT,
                    SLV_HINT("indent with spaces, not tabs, and put a space after each colon"),
                    "line %zu: not YAML: %s", b->parser.problem_mark.line + 1, b->parser.problem);
}

static slv_status grow(builder *b, extent more, slv_error *err)
{
    b->size.values += more.values;
    b->size.text_bytes += more.text_bytes;
    if (b->size.values > SLV_YAML_MAX_VALUES || b->size.text_bytes > SLV_YAML_MAX_TEXT_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("an alias counts as all that it stands for"),
                        "line %zu: more than %d values, or %zu bytes in them", line_of(b),
                        SLV_YAML_MAX_VALUES, SLV_YAML_MAX_TEXT_BYTES);
    }
    return SLV_OK;
}

/* `before` is the builder's size where the node began. */
static slv_status remember_anchor(builder *b, slv_view name, const slv_yaml *node, extent before,
                                  slv_error *err)
{
    if (!name.len) {
        return SLV_OK;
    }
    if (b->anchor_count == ANCHORS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "line %zu: more than %d anchors", node->line,
                        ANCHORS_MAX);
    }
    b->anchors[b->anchor_count].name = name;
    b->anchors[b->anchor_count].size =
        (extent){b->size.values - before.values, b->size.text_bytes - before.text_bytes};
    b->anchors[b->anchor_count++].node = node;
    return SLV_OK;
}

/* An alias shares its anchor's members, so a file cannot make the tree larger than itself. */
static slv_status read_alias(builder *b, slv_yaml *node, slv_error *err)
{
    const char *name = (const char *)b->event.data.alias.anchor;
    for (size_t i = b->anchor_count; i-- > 0;) {
        if (slv_view_is(b->anchors[i].name, name)) {
            node->kind = b->anchors[i].node->kind;
            node->text = b->anchors[i].node->text;
            node->first = b->anchors[i].node->first;
            return grow(b, b->anchors[i].size, err);
        }
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("quote a value that starts with *"),
                    "line %zu: no anchor is named '%s'", node->line, name);
}

/* Word processors and chat tools turn "..." into typographic quotes, which YAML does not know. */
static slv_view without_curly_quotes(slv_view text)
{
    static const char *const pairs[][2] = {{"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < SLV_COUNT(pairs); i++) {
        size_t len = strlen(pairs[i][0]);
        if (text.len >= 2 * len && slv_view_is(slv_view_head(text, len), pairs[i][0]) &&
            slv_view_is(slv_view_skip(text, text.len - len), pairs[i][1])) {
            return slv_view_head(slv_view_skip(text, len), text.len - 2 * len);
        }
    }
    return text;
}

static slv_status read_scalar(builder *b, slv_yaml *node, slv_error *err)
{
    slv_view text = SLV_VIEW(b->event.data.scalar.value, b->event.data.scalar.length);
    if (memchr(text.data, '\0', text.len)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: a value holds a NUL character",
                        node->line);
    }
    bool plain = b->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    text = slv_text_trim(text);
    SLV_TRY(slv_arena_copy(b->arena, plain ? without_curly_quotes(text) : text, &text, err));
    node->text = (const char *)text.data;
    bool null = !text.len || slv_view_is(text, "~") || strcasecmp(node->text, "null") == 0;
    node->kind = plain && null ? SLV_YAML_NULL : SLV_YAML_SCALAR;
    return SLV_OK;
}

static slv_status read_key(builder *b, const char **key, slv_error *err)
{
    if (b->event.type != YAML_SCALAR_EVENT) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: a key must be plain text",
                        line_of(b));
    }
    slv_yaml scalar = {.line = line_of(b)};
    SLV_TRY(read_scalar(b, &scalar, err));
    size_t len = strlen(scalar.text);
    char *folded = SLV_ARENA_NEW(b->arena, char, len + 1);
    if (!folded) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < len; i++) {
        folded[i] = (char)(scalar.text[i] == '-' ? '_' : tolower((unsigned char)scalar.text[i]));
    }
    *key = folded;
    return advance(b, err);
}

static slv_status read_node(builder *b, slv_yaml *node, int depth, slv_error *err);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by SLV_YAML_MAX_DEPTH */
static slv_status read_members(builder *b, slv_yaml *parent, int depth, slv_error *err)
{
    if (depth == SLV_YAML_MAX_DEPTH) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "line %zu: nested more than %d deep",
                        parent->line, SLV_YAML_MAX_DEPTH);
    }
    for (slv_yaml **link = &parent->first;; link = &(*link)->next) {
        SLV_TRY(advance(b, err));
        if (b->event.type == YAML_MAPPING_END_EVENT || b->event.type == YAML_SEQUENCE_END_EVENT) {
            return SLV_OK;
        }
        *link = SLV_ARENA_NEW(b->arena, slv_yaml, 1);
        if (!*link) {
            return slv_fail_memory(err);
        }
        **link = (slv_yaml){
            .line = line_of(b), .key = parent->key, .key_column = b->event.start_mark.column};
        if (parent->kind == SLV_YAML_MAP) {
            SLV_TRY(read_key(b, &(*link)->key, err));
        }
        SLV_TRY(read_node(b, *link, depth + 1, err));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by SLV_YAML_MAX_DEPTH */
static slv_status read_node(builder *b, slv_yaml *node, int depth, slv_error *err)
{
    node->start = mark_of(b->event.start_mark);
    node->end = mark_of(b->event.end_mark);
    if (b->event.type == YAML_ALIAS_EVENT) {
        return read_alias(b, node, err);
    }
    /* The anchor is the first member of the scalar, sequence and mapping events alike. */
    slv_view anchor = slv_view_text((const char *)b->event.data.scalar.anchor);
    if (anchor.len) {
        SLV_TRY(slv_arena_copy(b->arena, anchor, &anchor, err));
    }
    const extent before = b->size;
    if (b->event.type == YAML_SCALAR_EVENT) {
        SLV_TRY(grow(b, (extent){1, b->event.data.scalar.length}, err));
        SLV_TRY(read_scalar(b, node, err));
    } else {
        SLV_TRY(grow(b, (extent){.values = 1}, err));
        node->kind = b->event.type == YAML_MAPPING_START_EVENT ? SLV_YAML_MAP : SLV_YAML_LIST;
        node->flow = node->kind == SLV_YAML_MAP
                         ? b->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                         : b->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
        SLV_TRY(read_members(b, node, depth, err));
        node->end = mark_of(b->event.end_mark);
    }
    return remember_anchor(b, anchor, node, before, err);
}

/* Empty documents, as a stray "---" leaves them, do not count. */
static slv_status read_only_document(builder *b, slv_yaml *root, slv_error *err)
{
    SLV_TRY(advance(b, err));
    for (;;) {
        SLV_TRY(advance(b, err));
        if (b->event.type == YAML_STREAM_END_EVENT) {
            return SLV_OK;
        }
        SLV_TRY(advance(b, err));
        slv_yaml *document = SLV_ARENA_NEW(b->arena, slv_yaml, 1);
        if (!document) {
            return slv_fail_memory(err);
        }
        *document = (slv_yaml){.line = line_of(b), .key = "the file"};
        SLV_TRY(read_node(b, document, 0, err));
        if (document->kind != SLV_YAML_NULL) {
            if (root->kind != SLV_YAML_NULL) {
                return slv_fail(err, SLV_E_FORMAT, SLV_HINT("remove the '---' line above it"),
                                "line %zu: a second YAML document starts", document->line);
            }
            *root = *document;
        }
        SLV_TRY(advance(b, err));
    }
}

/* Text that was copied from a web page or a chat has no-break spaces where YAML needs plain ones,
 * and may still have its Markdown fence. Neither could be meant, and line numbers stay the same. */
static void write_unpasted(slv_writer *out, slv_view text)
{
    const slv_view no_break = SLV_LITERAL("\u00a0");
    while (text.len) {
        uint8_t last = out->len ? out->data[out->len - 1] : '\n';
        size_t taken = 1;
        if (last && strchr("\n :-", last) && slv_view_starts_with(text, no_break)) {
            slv_write_u8(out, ' ');
            taken = no_break.len;
        } else if (last == '\n' && slv_view_starts_with(text, SLV_LITERAL("```"))) {
            slv_write_u8(out, '#');
        } else {
            slv_write_u8(out, text.data[0]);
        }
        text = slv_view_skip(text, taken);
    }
}

/* Tags mean nothing here, and libyaml compares each declared one with all the others. A directive
 * starts the text or a line. */
static bool declares_tags(slv_view text)
{
    bool starts_line = true;
    while (text.len) {
        if (starts_line && (slv_view_starts_with(text, SLV_LITERAL("%TAG ")) ||
                            slv_view_starts_with(text, SLV_LITERAL("%TAG\t")))) {
            return true;
        }
        uint32_t point = 0;
        size_t len = slv_utf8_decode(text, &point);
        starts_line = slv_yaml_is_line_break(point) || (starts_line && point == 0xfeff);
        text = slv_view_skip(text, len ? len : 1);
    }
    return false;
}

slv_status slv_yaml_parse(slv_view text, slv_arena *arena, const slv_yaml **root, slv_error *err)
{
    if (text.len > SLV_YAML_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("check that this is the right file"),
                        "the file is larger than the limit of %zu bytes", SLV_YAML_MAX_BYTES);
    }
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    slv_write(&saved, text);
    SLV_TRY(slv_writer_check(&saved, err));
    SLV_TRY(slv_utf16_convert("the file", &saved, err));
    write_unpasted(&plain, slv_writer_view(&saved));
    SLV_TRY(slv_writer_check(&plain, err));
    if (declares_tags(slv_writer_view(&plain))) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("remove that line"),
                        "YAML's %%TAG directive is not supported");
    }
    SLV_AUTO(builder_clear) builder b = {.arena = arena};
    slv_yaml *top = SLV_ARENA_NEW(arena, slv_yaml, 1);
    if (!top || !yaml_parser_initialize(&b.parser)) {
        return slv_fail_memory(err);
    }
    yaml_parser_set_input_string(&b.parser, (const uint8_t *)slv_writer_text(&plain), plain.len);
    SLV_TRY(read_only_document(&b, top, err));
    if (top->kind != SLV_YAML_MAP) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check that this is the right file"), "%s",
                        top->kind == SLV_YAML_NULL ? "the file is empty"
                                                   : "expected lines of 'key: value'");
    }
    *root = top;
    return SLV_OK;
}
