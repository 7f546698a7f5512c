#include "audit/input.h"

#include <inttypes.h>

#include "audit/files.h"

/* Up to the height that the peer has now. */
static slv_status feed_from_peer(slv_audit *audit, const slv_audit_input *input, slv_error *err)
{
    uint64_t height;
    SLV_TRY(slv_gateway_height(input->peer, &height, err));
    height = input->height && input->height < height ? input->height : height;
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    for (uint64_t number = 0; number < height; number++) {
        slv_block block;
        slv_writer_truncate(&bytes, 0);
        SLV_TRY(slv_gateway_fetch_block(input->peer, number, &bytes, err));
        SLV_TRY_IN(slv_block_parse(slv_writer_view(&bytes), &block, err), err,
                   "the peer's block %" PRIu64, number);
        SLV_TRY(slv_audit_add_block(audit, &block, err));
        if (input->progress) {
            input->progress(number + 1, height);
        }
    }
    return SLV_OK;
}

slv_status slv_audit_run(const slv_audit_input *input, const slv_audit_basis *basis,
                         slv_audit_result *result, slv_error *err)
{
    if (!input->peer && input->path_count == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name the blocks to audit");
    }
    SLV_AUTO(slv_audit_freep) slv_audit *audit = NULL;
    SLV_TRY(slv_audit_new(basis, result, &audit, err));
    SLV_TRY(input->peer ? feed_from_peer(audit, input, err)
                        : slv_audit_feed_files(audit, input, basis->trust, result, err));
    return slv_audit_finish(audit, err);
}
