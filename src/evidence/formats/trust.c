/* What a trust file says about a key. */
#include "evidence/formats/trust.h"

#include <strings.h>

void slv_trust_clear(slv_trust *trust)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        slv_key_free(trust->roots[i].key);
    }
    slv_arena_clear(&trust->arena);
    *trust = (slv_trust){0};
}

void slv_trust_borrow_terms(slv_trust *copy, const slv_trust *next)
{
    memcpy(copy->file_hash, next->file_hash, sizeof copy->file_hash);
    copy->version = next->version;
    copy->rollup_deadline_blocks = next->rollup_deadline_blocks;
    copy->has_gates = next->has_gates;
    copy->gated = next->gated;
    copy->roots = next->roots;
    copy->root_count = next->root_count;
    copy->rules = next->rules;
    copy->rule_count = next->rule_count;
    copy->acknowledged = next->acknowledged;
}

slv_algorithm_names slv_algorithms_list(slv_algorithms algorithms)
{
    slv_algorithm_names list = {0};
    for (unsigned algorithm = 1; algorithm <= SLV_COUNT(list.names); algorithm++) {
        if (algorithms & SLV_ALGORITHM_BIT(algorithm)) {
            list.names[list.count++] = slv_algorithm_name((slv_algorithm)algorithm);
        }
    }
    return list;
}

static const char *const level_names[] = {
    [SLV_SEAL_REQUESTS] = "requests",
    [SLV_SEAL_TRANSACTIONS] = "transactions",
    [SLV_SEAL_EVERYTHING] = "everything",
};

const char *slv_seal_level_name(slv_seal_level level)
{
    return level_names[level];
}

slv_status slv_seal_level_parse(slv_view name, slv_seal_level *level, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(level_names); i++) {
        if (name.len == strlen(level_names[i]) &&
            !strncasecmp((const char *)name.data, level_names[i], name.len)) {
            *level = (slv_seal_level)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE,
                    SLV_HINT("seals can be due on requests, transactions or everything"),
                    "unknown kind of seals '%.*s'", SLV_SHOW(name));
}

const char *slv_trust_find_msp(const slv_trust *trust, slv_view msp_id)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        if (slv_view_is(msp_id, trust->roots[i].msp_id)) {
            return trust->roots[i].msp_id;
        }
    }
    return NULL;
}

bool slv_trust_covers_channel(const slv_trust *trust, uint64_t block)
{
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (slv_rule_is_whole_channel(&trust->rules[i]) &&
            slv_block_range_has(trust->rules[i].blocks, block)) {
            return true;
        }
    }
    return false;
}

bool slv_trust_has_rule(const slv_trust *trust, slv_view chaincode)
{
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (slv_view_is(chaincode, trust->rules[i].chaincode)) {
            return true;
        }
    }
    return false;
}

const slv_root *slv_trust_find_root(const slv_trust *trust, slv_view msp_id, slv_view key_id,
                                    uint64_t block)
{
    const slv_root *found = NULL;
    for (size_t i = 0; i < trust->root_count; i++) {
        const slv_root *root = &trust->roots[i];
        if (slv_view_is(msp_id, root->msp_id) && slv_view_equal(key_id, slv_key_id(root->key)) &&
            (!found || slv_block_range_has(root->blocks, block))) {
            found = root;
        }
    }
    return found;
}
