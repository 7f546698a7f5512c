#include "fabric/genesis.h"

#include <inttypes.h>

#include "fabric/block_file.h"
#include "fabric/envelope.h"

#define HOW_TO_GET_IT "use the block that the channel was made from, or `peer channel fetch 0`"

slv_status slv_genesis_of(const slv_block *block, slv_genesis *genesis, slv_error *err)
{
    if (block->number != 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_GET_IT),
                        "this is block %" PRIu64 ", not the genesis block", block->number);
    }
    bool intact;
    SLV_TRY(slv_block_check_data(block, &intact, err));
    if (!intact) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_GET_IT),
                        "the block's data does not have the hash that its header records");
    }
    slv_view channel = slv_block_channel(block);
    if (!slv_block_is_config(block) || !channel.len || channel.len > SLV_CHANNEL_NAME_MAX_CHARS ||
        memchr(channel.data, '\0', channel.len)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_GET_IT),
                        "the block does not hold a channel's configuration");
    }
    *genesis = (slv_genesis){0};
    memcpy(genesis->channel, channel.data, channel.len);
    return slv_block_hash_header(block, genesis->hash, err);
}

slv_status slv_genesis_read(const char *path, slv_genesis *genesis, slv_error *err)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    SLV_TRY(slv_block_file_open(path, &file, err));
    SLV_TRY(slv_block_file_refuse_json(file, err));
    const slv_block *block = NULL;
    if (slv_block_file_is_plausible(file)) {
        SLV_TRY(slv_block_file_next(file, &block, err));
    }
    if (!block) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT(HOW_TO_GET_IT), "%s does not hold a block",
                        path);
    }
    SLV_TRY_IN(slv_genesis_of(block, genesis, err), err, "%s", path);
    return SLV_OK;
}
