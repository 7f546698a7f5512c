#include "audit/statistics/tx_details.h"

#include "audit/checks/examined.h"
#include "fabric/transaction.h"

static slv_view function_of(slv_view input)
{
    slv_invocation call;
    slv_view function;
    bool named = slv_invocation_parse(input, &call, NULL) == SLV_OK &&
                 slv_pb_list_next(&call.args, &function);
    return named ? function : SLV_EMPTY;
}

static size_t signature_bytes_of(const slv_envelope *envelope, const slv_transaction *transaction)
{
    size_t sum = 0;
    slv_seal seal;
    if (slv_seal_read(transaction->proposal.input, &seal, NULL) == SLV_OK) {
        sum += seal.signature.len;
    }
    if (!slv_envelope_has_seal_fields(envelope)) {
        return sum;
    }
    if (slv_transaction_seal_read(envelope, &seal, NULL) == SLV_OK) {
        sum += seal.signature.len;
    }
    slv_endorsements rest;
    if (slv_endorsements_open(envelope, transaction, &rest, NULL) == SLV_OK) {
        for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
            sum += slv_endorsement_seal_read(&next, &seal, NULL) == SLV_OK ? seal.signature.len : 0;
        }
    }
    return sum;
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
        found.signature_bytes = signature_bytes_of(&parsed, &transaction);
        if (slv_creator_seal_read(&parsed, transaction.proposal.input, &found.seal, NULL) !=
            SLV_OK) {
            found.seal = (slv_seal){0};
        }
    }
    return found;
}

static slv_tx_details details_of_update(const slv_judged *judged)
{
    slv_envelope update;
    if (slv_envelope_parse(judged->update, &update, NULL) != SLV_OK) {
        return (slv_tx_details){0};
    }
    slv_tx_details found = {.readable = true, .header = update.header};
    found.header.type = SLV_HEADER_CONFIG;
    found.header.tx_id = slv_view_text(judged->update_id.text);
    if (slv_transaction_seal_read(&update, &found.seal, NULL) != SLV_OK) {
        found.seal = (slv_seal){0};
    }
    return found;
}

slv_tx_details slv_tx_details_as_judged(const slv_audited *audited)
{
    if (audited->judged && audited->judged->update.len) {
        return details_of_update(audited->judged);
    }
    const slv_examined *tx = audited->examined;
    slv_tx_details found = slv_tx_details_of(audited->envelope);
    if (audited->judged && slv_examined_is_call(tx) && tx->requirement.level != SLV_SEAL_REQUESTS &&
        slv_transaction_seal_read(&tx->envelope, &found.seal, NULL) != SLV_OK) {
        found.seal = (slv_seal){0};
    }
    return found;
}
