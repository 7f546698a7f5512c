/* Typed access to the tree of yaml.h. */
#include "base/yaml.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/format_version.h"
#include "base/text.h"

static bool is_among(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (strcasecmp(text, *words) == 0) {
            return true;
        }
    }
    return false;
}

static slv_status fail_unknown_key(const slv_yaml *member, const char *const *allowed,
                                   slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer hint = {0};
    for (const char *const *key = allowed; *key; key++) {
        slv_write_format(&hint, "%s%s", key == allowed ? "the keys here are: " : ", ", *key);
    }
    return slv_fail(err, SLV_E_FORMAT, slv_writer_text(&hint), "line %zu: unknown key '%.80s'",
                    member->line, member->key);
}

slv_status slv_yaml_check_keys(const slv_yaml *node, const char *const *allowed, slv_error *err)
{
    if (node->kind != SLV_YAML_MAP) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check the indentation"),
                        "line %zu: %s: expected keys such as '%s:'", node->line, node->key,
                        allowed[0]);
    }
    for (const slv_yaml *member = node->first; member; member = member->next) {
        if (!is_among(member->key, allowed)) {
            return fail_unknown_key(member, allowed, err);
        }
        for (const slv_yaml *earlier = node->first; earlier != member; earlier = earlier->next) {
            if (strcmp(earlier->key, member->key) == 0) {
                return slv_fail(err, SLV_E_FORMAT, SLV_HINT("keep one of them"),
                                "line %zu: '%s' is already set on line %zu", member->line,
                                member->key, earlier->line);
            }
        }
    }
    return SLV_OK;
}

const slv_yaml *slv_yaml_find(const slv_yaml *map, const char *key)
{
    const slv_yaml *member = map && map->kind == SLV_YAML_MAP ? map->first : NULL;
    for (; member; member = member->next) {
        if (strcmp(member->key, key) == 0) {
            return member->kind == SLV_YAML_NULL ? NULL : member;
        }
    }
    return NULL;
}

slv_yaml_items slv_yaml_list(const slv_yaml *map, const char *key)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (!node || node->kind != SLV_YAML_LIST) {
        return (slv_yaml_items){node, node != NULL};
    }
    slv_yaml_items items = {node->first, 0};
    for (node = node->first; node; node = node->next) {
        items.count++;
    }
    return items;
}

slv_status slv_yaml_scalar(const slv_yaml *node, const char **text, slv_error *err)
{
    if (node->kind != SLV_YAML_SCALAR || !*node->text) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: %s: expected one value",
                        node->line, node->key);
    }
    *text = node->text;
    return SLV_OK;
}

slv_status slv_yaml_require_text(const slv_yaml *map, const char *key, const char **text,
                                 slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (!node) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("add it, with a value"),
                        "line %zu: '%s' is missing from %s", map->line, key, map->key);
    }
    return slv_yaml_scalar(node, text, err);
}

slv_status slv_yaml_get_text(const slv_yaml *map, const char *key, const char **value,
                             slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    return node ? slv_yaml_scalar(node, value, err) : SLV_OK;
}

slv_status slv_yaml_get_u64(const slv_yaml *map, const char *key, uint64_t *value, slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (node) {
        const char *text;
        SLV_TRY(slv_yaml_scalar(node, &text, err));
        SLV_TRY_AT(slv_u64_parse(slv_view_text(text), value, err), node, err);
    }
    return SLV_OK;
}

/* Another program's file may have a version such as 1.0.0. Its unknown keys say more than that. */
slv_status slv_yaml_check_versioned(const slv_yaml *root, const char *name, uint64_t newest,
                                    const char *const *allowed, slv_error *err)
{
    uint64_t version = 1;
    if (slv_yaml_get_u64(root, "version", &version, NULL) == SLV_OK) {
        SLV_TRY(slv_format_version_check(name, version, newest, err));
    }
    SLV_TRY(slv_yaml_check_keys(root, allowed, err));
    return slv_yaml_get_u64(root, "version", &version, err);
}

slv_status slv_yaml_get_bool(const slv_yaml *map, const char *key, bool *value, slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (!node) {
        return SLV_OK;
    }
    const char *text;
    SLV_TRY(slv_yaml_scalar(node, &text, err));
    *value = is_among(text, SLV_YAML_KEYS("true", "yes", "on", "1"));
    if (!*value && !is_among(text, SLV_YAML_KEYS("false", "no", "off", "0"))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("write true or false"),
                        "line %zu: %s: '%.80s' is neither true nor false", node->line, key, text);
    }
    return SLV_OK;
}

slv_status slv_yaml_get_duration(const slv_yaml *map, const char *key, int64_t *value_ms,
                                 slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (node) {
        const char *text;
        SLV_TRY(slv_yaml_scalar(node, &text, err));
        SLV_TRY_AT(slv_duration_parse(text, value_ms, err), node, err);
    }
    return SLV_OK;
}

static bool can_stand_unquoted(slv_view text)
{
    bool plain = text.len > 0 && (isalpha(text.data[0]) || text.data[0] == '/');
    for (size_t i = 0; plain && i < text.len; i++) {
        plain = isalnum(text.data[i]) || (text.data[i] && strchr("-_./@", text.data[i]));
    }
    return plain && !slv_text_is_word(text, "null");
}

/* What YAML forbids in a file, or reads as a line break, and the no-break space, which the reader
 * takes for a slip of pasting. */
static bool needs_escape(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point <= 0xa0) || point == 0x2028 || point == 0x2029 ||
           point == 0xfeff || point == 0xfffe || point == 0xffff;
}

void slv_yaml_write_scalar(slv_writer *out, slv_view text)
{
    if (can_stand_unquoted(text)) {
        slv_write(out, text);
    } else {
        slv_yaml_write_quoted(out, text);
    }
}

void slv_yaml_write_quoted(slv_writer *out, slv_view text)
{
    slv_write_u8(out, '"');
    while (text.len) {
        uint32_t point;
        size_t len = slv_utf8_decode(text, &point);
        if (!len) {
            slv_write_format(out, "\\\\x%02x",
                             text.data[0]); /* YAML cannot hold it: spell it out */
        } else if (needs_escape(point)) {
            slv_write_format(out, "\\u%04x", point);
        } else {
            slv_write_text(out, point == '"' || point == '\\' ? "\\" : "");
            slv_write(out, slv_view_head(text, len));
        }
        text = slv_view_skip(text, len ? len : 1);
    }
    slv_write_u8(out, '"');
}
