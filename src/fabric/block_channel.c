#include "fabric/block_channel.h"

#include "fabric/envelope.h"

slv_view slv_block_proven_channel(const slv_block *block)
{
    slv_block_list rest = block->envelopes;
    slv_view bytes;
    for (size_t i = 0; slv_block_list_next(&rest, &bytes); i++) {
        slv_validation_code code = slv_block_code(block, i);
        slv_envelope envelope;
        if ((code == SLV_TX_VALID ||
             (code == SLV_TX_NOT_VALIDATED && slv_block_is_config(block))) &&
            slv_envelope_parse(bytes, &envelope, NULL) == SLV_OK) {
            return envelope.header.channel;
        }
    }
    return SLV_EMPTY;
}
