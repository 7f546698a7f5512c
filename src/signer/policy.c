#include "signer/policy.h"

#include "signer/name.h"

#define OPERATIONS_HINT                                                                            \
    "the operations are seal, sign, verify, read, create, rotate, import, enrol and admin"

static const char *const operation_names[SLV_OP_COUNT] = {
    [SLV_OP_SEAL] = "seal",     [SLV_OP_READ] = "read",     [SLV_OP_CREATE] = "create",
    [SLV_OP_IMPORT] = "import", [SLV_OP_ENROL] = "enrol",   [SLV_OP_ADMIN] = "admin",
    [SLV_OP_SIGN] = "sign",     [SLV_OP_VERIFY] = "verify", [SLV_OP_ROTATE] = "rotate",
};

const char *slv_operation_name(slv_operation operation)
{
    return operation_names[operation];
}

json_t *slv_policy_admin(void)
{
    return json_pack("{s:[s], s:[s]}", "operations", operation_names[SLV_OP_ADMIN], "keys", "*");
}

static bool list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (slv_view_is(slv_json_view(json_array_get(list, i)), text)) {
            return true;
        }
    }
    return false;
}

/* Takes the '*' off the end of a pattern, and says whether there was one. */
static bool strip_wildcard(slv_view *pattern)
{
    bool wild = pattern->len && pattern->data[pattern->len - 1] == '*';
    pattern->len -= wild;
    return wild;
}

static slv_status check_operation(slv_view name, slv_error *err)
{
    for (size_t i = 0; i < SLV_OP_COUNT; i++) {
        if (slv_view_is(name, operation_names[i])) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT(OPERATIONS_HINT), "unknown operation '%.*s'",
                    SLV_SHOW(name));
}

static slv_status check_pattern(slv_view pattern, slv_error *err)
{
    slv_name name;
    bool everything = strip_wildcard(&pattern) && !pattern.len;
    return everything ? SLV_OK : slv_name_parse(pattern, &name, err);
}

static slv_status check_list(const json_t *policy, const char *member, size_t max,
                             slv_status (*check_entry)(slv_view, slv_error *), slv_error *err)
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

slv_status slv_policy_check(const json_t *policy, slv_error *err)
{
    SLV_TRY(check_list(policy, "operations", SLV_OP_COUNT, check_operation, err));
    SLV_TRY(check_list(policy, "keys", SLV_POLICY_KEYS_MAX, check_pattern, err));
    if (json_object_size(policy) != 2) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("a newer Selvage may know the other members"),
                        "a policy has only 'operations' and 'keys'");
    }
    if (slv_policy_allows(policy, SLV_OP_ADMIN, NULL) &&
        !list_has(json_object_get(policy, "keys"), "*")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give it the key '*', or other operations"),
                        "an admin token cannot be held to some keys: it can make other tokens");
    }
    return SLV_OK;
}

static bool covers(const json_t *patterns, slv_view key)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        slv_view pattern = slv_json_view(json_array_get(patterns, i));
        bool wild = strip_wildcard(&pattern);
        if (wild ? slv_view_starts_with(key, pattern) : slv_view_equal(key, pattern)) {
            return true;
        }
    }
    return false;
}

bool slv_policy_allows(const json_t *policy, slv_operation operation, const char *key)
{
    const json_t *operations = json_object_get(policy, "operations");
    bool listed = list_has(operations, operation_names[operation]) ||
                  list_has(operations, operation_names[SLV_OP_ADMIN]);
    return listed && (!key || covers(json_object_get(policy, "keys"), slv_view_text(key)));
}
