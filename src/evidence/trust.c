/* What a trust file says about a key and about a transaction. */
#include "evidence/trust.h"

#include "fabric/certificate.h"

void slv_trust_clear(slv_trust *trust)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        slv_key_free(trust->roots[i].key);
    }
    slv_arena_clear(&trust->arena);
    *trust = (slv_trust){0};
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

const char *slv_trust_find_msp(const slv_trust *trust, slv_view msp_id)
{
    for (size_t i = 0; i < trust->root_count; i++) {
        if (slv_view_is(msp_id, trust->roots[i].msp_id)) {
            return trust->roots[i].msp_id;
        }
    }
    return NULL;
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

static bool lists_msp(const slv_rule *rule, slv_view msp_id)
{
    for (size_t i = 0; i < rule->msp_count; i++) {
        if (slv_view_is(msp_id, rule->msp_ids[i])) {
            return true;
        }
    }
    return rule->msp_count == 0;
}

/* A certificate that cannot be read is not exempt. */
static bool exempts(const slv_rule *rule, const slv_creator *creator)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    if (!rule->exempt_count ||
        slv_certificate_parse(creator->certificate, &certificate, NULL) != SLV_OK) {
        return false;
    }
    for (size_t i = 0; i < rule->exempt_count; i++) {
        if (slv_view_is(creator->msp_id, rule->exempt[i].msp_id) &&
            slv_name_matches(&rule->exempt[i].pattern, certificate.subject)) {
            return true;
        }
    }
    return false;
}

void slv_demand_add(slv_demand *demand, const slv_trust *trust, slv_view chaincode, uint64_t block,
                    const slv_creator *creator)
{
    slv_demand_add_within(demand, trust, chaincode, (slv_block_range){block, block}, creator);
}

void slv_demand_add_within(slv_demand *demand, const slv_trust *trust, slv_view chaincode,
                           slv_block_range blocks, const slv_creator *creator)
{
    bool in_force = false;
    bool listed = false;
    for (size_t i = 0; i < trust->rule_count; i++) {
        const slv_rule *rule = &trust->rules[i];
        if (!slv_view_is(chaincode, rule->chaincode) || blocks.last < rule->blocks.first ||
            rule->blocks.last < blocks.first) {
            continue;
        }
        in_force = true;
        if (!lists_msp(rule, creator->msp_id)) {
            continue;
        }
        listed = true;
        if (exempts(rule, creator)) {
            demand->exempt = true;
        } else {
            demand->rule = demand->rule ? demand->rule : rule;
            demand->forbidden |= ~rule->algorithms;
        }
    }
    demand->unlisted_msp |= in_force && !listed;
}
