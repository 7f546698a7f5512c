#include "client/peer/channel.h"

slv_status slv_channel_fetch_genesis(slv_gateway *gateway, slv_genesis *genesis, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_block block;
    SLV_TRY(slv_gateway_fetch_block(gateway, 0, &bytes, err));
    SLV_TRY_IN(slv_block_parse(slv_writer_view(&bytes), &block, err), err, "the peer's block 0");
    return slv_genesis_of(&block, genesis, err);
}
