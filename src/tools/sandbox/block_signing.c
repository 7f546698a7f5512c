#include "tools/sandbox/block_signing.h"

#include "base/pb.h"

slv_status slv_block_signatures_write(slv_writer *out, const slv_identity *orderer,
                                      const slv_block *block, slv_error *err)
{
    slv_view value = SLV_LITERAL("\x0a\x00"); /* OrdererBlockMetadata{LastConfig{index: 0}} */
    slv_pb_write_bytes(out, 1, value);
    if (block->number == 0) {
        return slv_writer_check(out, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    slv_pb_write_bytes(&header, 1, slv_identity_creator(orderer));
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, value);
    slv_write(&message, slv_writer_view(&header));
    slv_block_write_header_der(&message, block);
    SLV_TRY(slv_writer_check(&message, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_identity_sign(orderer, slv_writer_view(&message), &signature, err));

    SLV_AUTO(slv_writer_clear) slv_writer item = {0};
    slv_pb_write_nested(&item, 1, &header);
    slv_pb_write_nested(&item, 2, &signature);
    slv_pb_write_nested(out, 2, &item);
    return slv_writer_check(out, err);
}
