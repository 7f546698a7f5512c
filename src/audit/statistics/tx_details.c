#include "audit/statistics/tx_details.h"

#include "fabric/transaction.h"

static slv_view function_of(slv_view input)
{
    slv_invocation call;
    slv_view function;
    bool named = slv_invocation_parse(input, &call, NULL) == SLV_OK &&
                 slv_pb_list_next(&call.args, &function);
    return named ? function : SLV_EMPTY;
}

slv_tx_details slv_tx_details_of(slv_view envelope)
{
    slv_envelope parsed;
    if (slv_envelope_parse(envelope, &parsed, NULL) != SLV_OK) {
        return (slv_tx_details){0};
    }
    slv_tx_details found = {.readable = true, .header = parsed.header};
    slv_transaction transaction;
    if (slv_transaction_parse(&parsed, &transaction, NULL) == SLV_OK) {
        found.function = function_of(transaction.proposal.input);
        if (slv_creator_seal_read(&parsed, transaction.proposal.input, &found.seal, NULL) !=
            SLV_OK) {
            found.seal = (slv_seal){0};
        }
    }
    return found;
}
