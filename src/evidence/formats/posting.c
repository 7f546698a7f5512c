#include "evidence/formats/posting.h"

#include "evidence/formats/registry.h"

static bool find_arguments(const slv_transaction *transaction, slv_pb_list *records)
{
    slv_invocation call;
    slv_view function;
    if (slv_invocation_parse(transaction->proposal.input, &call, NULL) != SLV_OK ||
        !slv_pb_list_next(&call.args, &function) || !slv_view_is(function, SLV_REGISTRY_PUT)) {
        return false;
    }
    *records = call.args;
    return true;
}

static slv_pb_list find_writes(const slv_transaction *transaction, const char *registry)
{
    slv_effects effects;
    if (slv_effects_parse(transaction, &effects, NULL) == SLV_OK) {
        for (slv_rwset rwset; slv_rwsets_next(&effects.namespaces, &rwset);) {
            if (slv_view_is(rwset.name, registry)) {
                return rwset.writes;
            }
        }
    }
    return (slv_pb_list){0};
}

slv_posting slv_posting_of_call(const slv_header *header, const slv_transaction *transaction,
                                const char *registry)
{
    slv_posting posting = {.tx_id = header->tx_id};
    if (!slv_view_is(header->chaincode, registry) || !find_arguments(transaction, &posting.items)) {
        posting.items = find_writes(transaction, registry);
        posting.from_writes = true;
    }
    return posting;
}

slv_posting slv_posting_of(slv_view envelope, const char *registry)
{
    slv_envelope parsed;
    slv_transaction transaction;
    if (slv_envelope_parse(envelope, &parsed, NULL) != SLV_OK ||
        slv_transaction_parse(&parsed, &transaction, NULL) != SLV_OK) {
        return (slv_posting){0};
    }
    return slv_posting_of_call(&parsed.header, &transaction, registry);
}

static bool is_stored_record(slv_view write, slv_view *record)
{
    slv_view key;
    return SLV_PB_PARSE(write, "KVWrite", NULL, SLV_PB_BYTES(1, "key", &key),
                        SLV_PB_BYTES(3, "value", record)) == SLV_OK &&
           slv_view_starts_with(key, SLV_LITERAL(SLV_REGISTRY_RECORD_PREFIX));
}

bool slv_posting_next(slv_posting *posting, slv_view *record)
{
    while (slv_pb_list_next(&posting->items, record)) {
        if (!posting->from_writes || is_stored_record(*record, record)) {
            return true;
        }
    }
    return false;
}
