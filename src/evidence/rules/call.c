#include "evidence/rules/call.h"

#include "base/text.h"
#include "fabric/loose.h"

enum {
    NAME_SHOWN_BYTES = 40
};

slv_status slv_call_check_channel(const slv_header *header, slv_view channel, slv_error *err)
{
    if (!slv_view_equal(header->channel, channel)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it was made for channel '%.*s', not for '%.*s'", SLV_SHOW(header->channel),
                        SLV_SHOW(channel));
    }
    return SLV_OK;
}

/* A peer checks the endorsements against the action's copy, and a seal covers the payload's. */
slv_status slv_call_check_action_header(const slv_header *header,
                                        const slv_transaction *transaction, slv_error *err)
{
    if (!slv_view_equal(transaction->action_header, header->signature_header)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "its action names another creator or nonce than its envelope");
    }
    return SLV_OK;
}

/* A peer checks a chaincode's name only when it endorses the definition. Its database joins
 * namespace and key with a NUL, puts private data under NAME$$pCOLLECTION, and on CouchDB writes a
 * capital or a dot with a $. So a name with other characters can reach another chaincode's keys. */
slv_status slv_call_check_namespaces(const slv_effects *effects, slv_error *err)
{
    slv_pb_list rest = effects->namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&rest, &rwset);) {
        if (slv_rwset_changes_state(&rwset) && !slv_is_chaincode_name(rwset.name) &&
            !slv_view_is(rwset.name, "_lifecycle")) {
            SLV_AUTO(slv_writer_clear) slv_writer name = {0};
            slv_write_escaped(&name, slv_view_head(rwset.name, NAME_SHOWN_BYTES));
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "it writes to the namespace '%s', which no chaincode can have and which"
                            " may stand for another's keys",
                            slv_writer_text(&name));
        }
    }
    return SLV_OK;
}

/* Every chaincode that it touches counts, not the one that it names: a forger can write anywhere.
 */
static void add_demand(slv_demand *demand, const slv_trust *trust, const slv_creator *creator,
                       slv_effects rest, uint64_t block)
{
    for (slv_view chaincode; slv_effects_next_chaincode(&rest, &chaincode);) {
        slv_demand_add(demand, trust, chaincode, block, creator);
    }
}

slv_demand slv_call_demand(const slv_trust *trust, const slv_header *header,
                           const slv_transaction *transaction, const slv_effects *effects,
                           uint64_t block)
{
    slv_demand demand = {0};
    add_demand(&demand, trust, &header->creator, *effects, block);
    /* The chaincode ran for the action's creator, who must not hide behind an exempt sender. */
    slv_creator other;
    if (!slv_view_equal(transaction->action_header, header->signature_header) &&
        slv_loose_read_creator(transaction->action_header, &other)) {
        add_demand(&demand, trust, &other, *effects, block);
    }
    return demand;
}
