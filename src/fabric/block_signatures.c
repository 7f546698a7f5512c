#include "fabric/block_signatures.h"

slv_view slv_block_signatures_slot(const slv_block *block)
{
    _Static_assert(SLV_BLOCK_SIGNATURES == 0, "the signatures are in the first slot");
    slv_block_list slots = block->metadata;
    slv_view slot;
    return slv_block_list_next(&slots, &slot) ? slot : SLV_EMPTY;
}

slv_status slv_block_signatures_parse_slot(slv_view slot, slv_block_signatures *signatures,
                                           slv_error *err)
{
    return SLV_PB_PARSE(slot, "Metadata", err, SLV_PB_BYTES(1, "value", &signatures->value),
                        SLV_PB_LIST(2, "signatures", &signatures->items));
}

slv_status slv_block_signatures_parse(const slv_block *block, slv_block_signatures *signatures,
                                      slv_error *err)
{
    return slv_block_signatures_parse_slot(slv_block_signatures_slot(block), signatures, err);
}

slv_status slv_block_signature_parse(slv_view item, slv_block_signature *signature, slv_error *err)
{
    slv_view identifier_header;
    *signature = (slv_block_signature){0};
    SLV_TRY(SLV_PB_PARSE(item, "MetadataSignature", err,
                         SLV_PB_BYTES(1, "signature_header", &signature->header),
                         SLV_PB_BYTES(2, "signature", &signature->signature),
                         SLV_PB_BYTES(3, "identifier_header", &identifier_header)));
    signature->by_consenter = !signature->header.len && identifier_header.len;
    if (!signature->by_consenter) {
        return SLV_PB_PARSE(signature->header, "SignatureHeader", err,
                            SLV_PB_BYTES(1, "creator", &signature->creator));
    }
    signature->header = identifier_header;
    return SLV_PB_PARSE(identifier_header, "IdentifierHeader", err,
                        SLV_PB_NUMBER(1, "identifier", &signature->consenter));
}

bool slv_block_last_config(const slv_block *block, uint64_t *number)
{
    slv_block_signatures signatures;
    slv_view last;
    return slv_block_signatures_parse(block, &signatures, NULL) == SLV_OK &&
           SLV_PB_PARSE(signatures.value, "OrdererBlockMetadata", NULL,
                        SLV_PB_BYTES(1, "last_config", &last)) == SLV_OK &&
           last.data &&
           SLV_PB_PARSE(last, "LastConfig", NULL, SLV_PB_NUMBER(1, "index", number)) == SLV_OK;
}
