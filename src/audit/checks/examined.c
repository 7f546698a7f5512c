#include "audit/checks/examined.h"

#include "base/encoding.h"
#include "evidence/rules/call.h"
#include "fabric/loose.h"

static slv_status parse(slv_examined *tx, slv_error *why)
{
    SLV_TRY(slv_envelope_parse(tx->bytes, &tx->envelope, why));
    if (tx->envelope.header.type == SLV_HEADER_CONFIG) {
        return SLV_OK;
    }
    SLV_TRY(slv_transaction_parse(&tx->envelope, &tx->transaction, why));
    return slv_effects_parse(&tx->transaction, &tx->effects, why);
}

slv_status slv_examined_explain(const slv_examined *tx, slv_error *why)
{
    return parse(&(slv_examined){.bytes = tx->bytes}, why);
}

bool slv_examined_is_call(const slv_examined *tx)
{
    return tx->parsed && tx->envelope.header.type != SLV_HEADER_CONFIG;
}

static bool touches(const slv_examined *tx, const char *chaincode)
{
    slv_effects rest = tx->effects;
    for (slv_view name; slv_effects_next_chaincode(&rest, &name);) {
        if (slv_view_is(name, chaincode)) {
            return true;
        }
    }
    return slv_view_is(tx->envelope.header.chaincode, chaincode);
}

/* Of one that is not `parsed`. A peer's index has the id of each envelope that Go can decode. */
static bool read_header(slv_examined *tx)
{
    return tx->code != SLV_TX_NOT_VALIDATED && slv_loose_read_envelope(tx->bytes, &tx->envelope) &&
           slv_loose_is_decodable(tx->bytes, &tx->envelope);
}

/* Endorsers wrote the response, and a member cannot change its form. */
static bool read_effects(slv_examined *tx)
{
    slv_loose_endorsements endorsements;
    return slv_loose_read_transaction(&tx->envelope, &tx->transaction, &endorsements) &&
           tx->transaction.response.len &&
           slv_effects_parse(&tx->transaction, &tx->effects, NULL) == SLV_OK;
}

void slv_examine(slv_examined *tx, const slv_trust *trust, bool with_leaf)
{
    tx->well_encoded = slv_envelope_check_encoding(tx->bytes, NULL) == SLV_OK;
    tx->parsed = tx->code == SLV_TX_VALID && parse(tx, NULL) == SLV_OK;
    tx->has_header = tx->parsed ? slv_examined_is_call(tx) : read_header(tx);
    tx->is_loose = tx->code == SLV_TX_VALID && !tx->parsed && tx->has_header && read_effects(tx);
    tx->may_post = trust && (!slv_examined_is_call(tx) || touches(tx, trust->registry));
    tx->failed = with_leaf && slv_transaction_leaf(tx->bytes, tx->block, tx->index,
                                                   tx->valid_in_history, &tx->leaf, NULL) != SLV_OK;
    tx->id_is_true = false;
    if (tx->has_header) {
        const slv_header *header = &tx->envelope.header;
        if (slv_tx_id_hash(header->nonce, header->creator_bytes, tx->id, NULL) != SLV_OK) {
            tx->failed = true;
        }
        tx->id_is_true = slv_view_is(header->tx_id, slv_hex(SLV_VIEW_OF(tx->id)).text);
    }
    tx->namespaces_are_sound =
        slv_examined_has_effects(tx) && slv_call_check_namespaces(&tx->effects, NULL) == SLV_OK;
    tx->requirement = (slv_requirement){0};
    if (trust && slv_examined_has_effects(tx)) {
        tx->requirement = slv_call_requirement(trust, &tx->envelope.header, &tx->transaction,
                                               &tx->effects, tx->namespaces_are_sound, tx->block);
    }
}
