/* What a trust file says about a key. */
#include "evidence/formats/trust.h"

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
