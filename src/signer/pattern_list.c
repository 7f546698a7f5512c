#include "signer/pattern_list.h"

slv_status slv_pattern_list_check(const json_t *policy, const char *member, size_t max,
                                  slv_entry_check *check_entry, slv_error *err)
{
    const json_t *list = json_object_get(policy, member);
    size_t count = json_array_size(list);
    bool valid = count > 0 && count <= max;
    for (size_t i = 0; valid && i < count; i++) {
        slv_view entry = slv_json_view(json_array_get(list, i));
        valid = entry.data != NULL;
        SLV_TRY_IN(valid ? check_entry(entry, err) : SLV_OK, err, "%s", member);
    }
    if (!valid) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("for example {\"operations\": [\"seal\"], \"keys\": [\"app-*\"]}"),
                        "'%s' must be a list of 1 to %zu strings", member, max);
    }
    return SLV_OK;
}

bool slv_pattern_list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (slv_view_is(slv_json_view(json_array_get(list, i)), text)) {
            return true;
        }
    }
    return false;
}

bool slv_pattern_strip_wildcard(slv_view *pattern)
{
    bool wild = pattern->len && pattern->data[pattern->len - 1] == '*';
    pattern->len -= wild;
    return wild;
}

static bool matches(slv_view pattern, slv_view name)
{
    if (!slv_pattern_strip_wildcard(&pattern)) {
        return slv_view_equal(name, pattern);
    }
    return slv_view_starts_with(name, pattern) &&
           !slv_view_contains(slv_view_skip(name, pattern.len), SLV_LITERAL(":"));
}

bool slv_pattern_list_covers(const json_t *list, slv_view name)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (matches(slv_json_view(json_array_get(list, i)), name)) {
            return true;
        }
    }
    return false;
}
