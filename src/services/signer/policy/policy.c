#include "services/signer/policy/policy.h"

#include "client/signer/name.h"
#include "services/signer/policy/pattern_list.h"
#include "services/signer/policy/scope.h"

#define OPERATIONS_HINT                                                                            \
    "the operations are seal, sign, verify, read, create, rotate, import, enrol, issue, "          \
    "checkpoint and admin"

static const char *const operation_names[SLV_OP_COUNT] = {
    [SLV_OP_SEAL] = "seal",
    [SLV_OP_READ] = "read",
    [SLV_OP_CREATE] = "create",
    [SLV_OP_IMPORT] = "import",
    [SLV_OP_ENROL] = "enrol",
    [SLV_OP_ISSUE] = "issue",
    [SLV_OP_ADMIN] = "admin",
    [SLV_OP_SIGN] = "sign",
    [SLV_OP_VERIFY] = "verify",
    [SLV_OP_ROTATE] = "rotate",
    [SLV_OP_CHECKPOINT] = "checkpoint",
};

const char *slv_operation_name(slv_operation operation)
{
    return operation_names[operation];
}

cJSON *slv_policy_admin(void)
{
    return slv_json_pack("{s:[s], s:[s]}", "operations", operation_names[SLV_OP_ADMIN], "keys",
                         "*");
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
    bool everything = slv_pattern_strip_wildcard(&pattern) && !pattern.len;
    return everything ? SLV_OK : slv_name_parse(pattern, &name, err);
}

slv_status slv_policy_check(const cJSON *policy, slv_error *err)
{
    SLV_TRY(slv_pattern_list_check(policy, "operations", SLV_OP_COUNT, check_operation, err));
    SLV_TRY(slv_pattern_list_check(policy, "keys", SLV_POLICY_KEYS_MAX, check_pattern, err));
    size_t scopes;
    SLV_TRY(slv_scope_check(policy, &scopes, err));
    if ((size_t)cJSON_GetArraySize(policy) != 2 + scopes) {
        return slv_fail(
            err, SLV_E_USAGE, SLV_HINT("a newer Selvage may know the other members"),
            "a policy has only 'operations', 'keys', 'channels', 'chaincodes' and 'functions'");
    }
    if (scopes && (slv_policy_allows(policy, SLV_OP_ADMIN, NULL) ||
                   !slv_policy_allows(policy, SLV_OP_SEAL, NULL))) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give it the operation seal, and not admin"),
                        "channels, chaincodes and functions limit only seals, and no admin token");
    }
    if (slv_policy_allows(policy, SLV_OP_ADMIN, NULL) &&
        !slv_pattern_list_has(slv_json_get(policy, "keys"), "*")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give it the key '*', or other operations"),
                        "an admin token cannot be held to some keys: it can make other tokens");
    }
    return SLV_OK;
}

bool slv_policy_allows(const cJSON *policy, slv_operation operation, const char *key)
{
    const cJSON *operations = slv_json_get(policy, "operations");
    bool listed = slv_pattern_list_has(operations, operation_names[operation]) ||
                  slv_pattern_list_has(operations, operation_names[SLV_OP_ADMIN]);
    return listed &&
           (!key || slv_pattern_list_covers(slv_json_get(policy, "keys"), slv_view_text(key)));
}
