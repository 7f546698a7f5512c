#include "services/signer/policy/pattern_list.h"

slv_status slv_pattern_list_check(const cJSON *policy, const char *member, size_t max,
                                  slv_entry_check *check_entry, slv_error *err)
{
    const cJSON *list = slv_json_get(policy, member);
    size_t count = slv_json_count(list);
    bool valid = count > 0 && count <= max;
    for (size_t i = 0; valid && i < count; i++) {
        slv_view entry = slv_json_view(slv_json_at(list, i));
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

bool slv_pattern_list_has(const cJSON *list, const char *text)
{
    SLV_JSON_EACH (item, list) {
        if (slv_view_is(slv_json_view(item), text)) {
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

bool slv_pattern_list_covers(const cJSON *list, slv_view name)
{
    SLV_JSON_EACH (item, list) {
        if (matches(slv_json_view(item), name)) {
            return true;
        }
    }
    return false;
}
