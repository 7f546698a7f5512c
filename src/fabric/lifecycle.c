/* Any member can get a transaction committed whose arguments say anything, by endorsing a write to
 * its own organisation's collection. So each step is believed only for a write that Fabric lets
 * nobody else make. The formats are those of core/chaincode/lifecycle in Fabric. */
#include "fabric/lifecycle.h"

#define APPROVE           "ApproveChaincodeDefinitionForMyOrg"
#define OWN_COLLECTION    "_implicit_org_"
#define DEFINITION_PREFIX "namespaces/fields/"
#define SEQUENCE_SUFFIX   "/Sequence"

static bool read_commit(slv_rwset rwset, slv_lifecycle_step *step)
{
    const slv_view prefix = SLV_LITERAL(DEFINITION_PREFIX);
    const slv_view suffix = SLV_LITERAL(SEQUENCE_SUFFIX);
    for (slv_view write; slv_pb_list_next(&rwset.writes, &write);) {
        slv_view key;
        slv_view value;
        if (SLV_PB_PARSE(write, "KVWrite", NULL, SLV_PB_BYTES(1, "key", &key),
                         SLV_PB_BYTES(3, "value", &value)) != SLV_OK ||
            !slv_view_starts_with(key, prefix) || key.len <= prefix.len + suffix.len ||
            !slv_view_equal(slv_view_skip(key, key.len - suffix.len), suffix)) {
            continue;
        }
        step->chaincode = slv_view_skip(slv_view_head(key, key.len - suffix.len), prefix.len);
        return SLV_PB_PARSE(value, "StateData", NULL, SLV_PB_NUMBER(1, "Int64", &step->sequence)) ==
               SLV_OK;
    }
    return false;
}

static bool read_approval(const slv_transaction *transaction, const slv_rwset *rwset,
                          slv_view msp_id, slv_lifecycle_step *step)
{
    SLV_AUTO(slv_writer_clear) slv_writer collection = {0};
    slv_write_text(&collection, OWN_COLLECTION);
    slv_write(&collection, msp_id);
    slv_invocation call;
    slv_view function;
    slv_view arguments;
    if (!msp_id.len || !slv_rwset_writes_collection(rwset, slv_writer_view(&collection)) ||
        slv_invocation_parse(transaction->proposal.input, &call, NULL) != SLV_OK ||
        !slv_pb_list_next(&call.args, &function) || !slv_view_is(function, APPROVE) ||
        !slv_pb_list_next(&call.args, &arguments)) {
        return false;
    }
    slv_view source;
    slv_view local;
    step->msp_id = msp_id;
    return SLV_PB_PARSE(arguments, APPROVE "Args", NULL,
                        SLV_PB_NUMBER(1, "sequence", &step->sequence),
                        SLV_PB_BYTES(2, "name", &step->chaincode),
                        SLV_PB_BYTES(9, "source", &source)) == SLV_OK &&
           SLV_PB_PARSE(source, "ChaincodeSource", NULL,
                        SLV_PB_BYTES(2, "local_package", &local)) == SLV_OK &&
           SLV_PB_PARSE(local, "Local", NULL, SLV_PB_BYTES(1, "package_id", &step->package_id)) ==
               SLV_OK;
}

bool slv_lifecycle_step_of(const slv_header *header, const slv_transaction *transaction,
                           slv_lifecycle_step *step)
{
    slv_effects effects;
    if (!slv_view_is(header->chaincode, SLV_LIFECYCLE) ||
        slv_effects_parse(transaction, &effects, NULL) != SLV_OK) {
        return false;
    }
    *step = (slv_lifecycle_step){0};
    for (slv_rwset rwset; slv_rwsets_next(&effects.namespaces, &rwset);) {
        if (slv_view_is(rwset.name, SLV_LIFECYCLE)) {
            return read_commit(rwset, step) ||
                   read_approval(transaction, &rwset, header->creator.msp_id, step);
        }
    }
    return false;
}
