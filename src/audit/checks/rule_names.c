#include "audit/checks/rule_names.h"

#include "base/text.h"
#include "fabric/lifecycle.h"
#include "fabric/rwset.h"

/* Fabric lets two chaincodes differ only in case, so a name that is deployed itself is right. */
static void find_misnamed(slv_audit_result *result)
{
    result->misnamed_rule = NULL;
    for (size_t i = 0; i < result->rule_name_count && !result->misnamed_rule; i++) {
        const slv_rule_name *rule = &result->rule_names[i];
        if (!rule->deployed && rule->other_case) {
            result->misnamed_rule = rule;
        }
    }
}

static void note_deployed(slv_audit_result *result, slv_view name)
{
    for (size_t i = 0; i < result->rule_name_count; i++) {
        slv_rule_name *rule = &result->rule_names[i];
        if (rule->deployed || !slv_text_is_word(name, rule->name)) {
            continue;
        }
        rule->deployed = slv_view_is(name, rule->name);
        if (!rule->deployed && !rule->other_case) {
            rule->other_case = (const char *)slv_audit_keep(result, name).data;
        }
        find_misnamed(result);
    }
}

/* The commit of a definition writes this key and then the name. An approval writes none. */
static void note_definitions(slv_audit_result *result, slv_pb_list writes)
{
    const slv_view prefix = SLV_LITERAL("namespaces/metadata/");
    for (slv_view write; slv_pb_list_next(&writes, &write);) {
        slv_view key;
        slv_view value;
        uint64_t is_delete;
        if (SLV_PB_PARSE(write, "KVWrite", NULL, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_NUMBER(2, "is_delete", &is_delete),
                         SLV_PB_BYTES(3, "value", &value)) == SLV_OK &&
            slv_view_starts_with(key, prefix)) {
            note_deployed(result, slv_view_skip(key, prefix.len));
        }
    }
}

static bool all_are_deployed(const slv_audit_result *result)
{
    for (size_t i = 0; i < result->rule_name_count; i++) {
        if (!result->rule_names[i].deployed) {
            return false;
        }
    }
    return true;
}

void slv_rule_names_add(slv_audit_result *result, const slv_effects *effects)
{
    if (all_are_deployed(result)) {
        return;
    }
    slv_effects rest = *effects;
    for (slv_view name; slv_effects_next_chaincode(&rest, &name);) {
        note_deployed(result, name);
    }
    slv_pb_list namespaces = effects->namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&namespaces, &rwset);) {
        if (slv_view_is(rwset.name, SLV_LIFECYCLE)) {
            note_definitions(result, rwset.writes);
        }
    }
}

void slv_rule_names_write_state(slv_writer *out, const slv_audit_result *result)
{
    for (size_t i = 0; i < result->rule_name_count; i++) {
        const slv_rule_name *rule = &result->rule_names[i];
        slv_write_delimited(out, slv_view_text(rule->deployed ? rule->name : rule->other_case));
    }
}

slv_status slv_rule_names_restore(slv_audit_result *result, slv_view state, slv_error *err)
{
    for (slv_reader in = slv_reader_of(state); !slv_reader_done(&in);) {
        slv_view name;
        SLV_TRY(slv_read_delimited(&in, &name, err));
        note_deployed(result, name);
    }
    return SLV_OK;
}
