#include "audit/input/input.h"

#include "audit/checked_audit.h"
#include "audit/input/files.h"

typedef struct fetching {
    const slv_audit_input *input;
    uint64_t next;
    uint64_t height;
} fetching;

static slv_status fetch(void *context, slv_batch *batch, slv_error *err)
{
    fetching *from = context;
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    for (; from->next < from->height && !slv_batch_is_full(batch); from->next++) {
        slv_block block;
        SLV_TRY(slv_gateway_await_block(from->input->peer, &bytes, &block, err));
        slv_batch_take(batch, &block, &bytes);
    }
    if (from->input->progress) {
        from->input->progress(from->next, from->height);
    }
    return SLV_OK;
}

/* Up to the height that the peer has now. */
static slv_status feed_from_peer(slv_audit *audit, const slv_audit_input *input, slv_error *err)
{
    fetching from = {.input = input};
    SLV_TRY(slv_gateway_height(input->peer, &from.height, err));
    from.height = input->height && input->height < from.height ? input->height : from.height;
    SLV_TRY(slv_gateway_subscribe(input->peer, 0, from.height - 1, err));
    return slv_audit_add_all(audit, (slv_batch_source){fetch, &from}, err);
}

slv_status slv_audit_run(const slv_audit_input *input, const slv_audit_basis *basis,
                         slv_audit_result *result, slv_error *err)
{
    if (!input->peer && input->path_count == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name the blocks to audit");
    }
    SLV_AUTO(slv_checked_audit_clear) slv_checked_audit checked = {0};
    SLV_TRY(slv_checked_audit_init(&checked, basis, input->classical, result, err));
    slv_audit *audit = checked.audit;
    SLV_TRY(input->peer ? feed_from_peer(audit, input, err)
                        : slv_audit_feed_files(audit, input, basis->trust, result, err));
    return slv_audit_finish(audit, err);
}
