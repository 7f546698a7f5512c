#include "tools/load/commits.h"

#include "base/pb.h"
#include "client/peer/gateway_failure.h"

static slv_status report(const slv_commits *commits, uint64_t number, slv_pb_list transactions,
                         bool valid, slv_error *err)
{
    for (slv_view item; slv_pb_list_next(&transactions, &item);) {
        slv_view tx_id;
        uint64_t code;
        SLV_TRY(SLV_PB_PARSE(item, "FilteredTransaction", err, SLV_PB_BYTES(1, "txid", &tx_id),
                             SLV_PB_NUMBER(3, "tx_validation_code", &code)));
        if ((code == SLV_TX_VALID) == valid) {
            commits->commit(commits->context, tx_id, number,
                            code < UINT8_MAX ? (uint8_t)code : UINT8_MAX);
        }
    }
    return SLV_OK;
}

/* The valid ones go first: an invalid transaction can claim the id of a later one in its block. */
static slv_status read_block(slv_commits *commits, slv_view response, slv_error *err)
{
    uint64_t number;
    slv_pb_list transactions;
    SLV_TRY(slv_deliver_read_filtered(response, &number, &transactions, err));
    SLV_TRY(report(commits, number, transactions, true, err));
    SLV_TRY(report(commits, number, transactions, false, err));
    commits->next_block = number + 1;
    return SLV_OK;
}

static void on_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    slv_commits *commits = user;
    commits->answered = true;
    commits->failure.status = read_block(commits, message, &commits->failure);
    if (commits->failure.status != SLV_OK) {
        slv_commits_stop(commits);
    }
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    slv_commits *commits = user;
    commits->answered = true;
    commits->stream = NULL;
    if (slv_gateway_check_result(result, &commits->failure) == SLV_OK) {
        slv_error_set(&commits->failure, SLV_E_UNAVAILABLE, SLV_NO_HINT, "the peer hung up");
    }
}

static slv_status open_stream(slv_commits *commits, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_message, .closed = on_closed};
    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    SLV_TRY(slv_gateway_write_seek(
        commits->gateway, (slv_seek){commits->next_block, SLV_DELIVER_ONWARDS}, &request, err));
    SLV_TRY(slv_grpc_call(slv_gateway_grpc(commits->gateway), SLV_DELIVER_FILTERED_PATH, 0,
                          &commits->stream, err));
    slv_grpc_watch(commits->stream, &events, commits);
    slv_grpc_send(commits->stream, slv_writer_view(&request));
    slv_grpc_half_close(commits->stream);
    return SLV_OK;
}

slv_status slv_commits_start(slv_commits *commits, slv_error *err)
{
    const slv_error *failure = &commits->failure;
    SLV_TRY(slv_gateway_height(commits->gateway, &commits->next_block, err));
    commits->next_block--;
    SLV_TRY(open_stream(commits, err));
    slv_loop *loop = slv_grpc_channel_loop(slv_gateway_grpc(commits->gateway));
    SLV_TRY(slv_loop_run_until(loop, &commits->answered, err));
    return commits->stream ? SLV_OK
                           : slv_fail(err, failure->status, failure->hint,
                                      "cannot read filtered blocks: %s", failure->message);
}

void slv_commits_keep_open(slv_commits *commits)
{
    if (!commits->stream) {
        commits->failure.status = open_stream(commits, &commits->failure);
    }
}

void slv_commits_stop(slv_commits *commits)
{
    slv_grpc_cancel(SLV_TAKE(commits->stream));
}
