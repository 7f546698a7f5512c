#include "net/grpc/unary.h"

#include <stdlib.h>

typedef struct slv_grpc_pending {
    slv_grpc_done *done;
    void *user;
    slv_grpc_stream *stream;
    slv_writer reply;
    size_t reply_count;
} unary_call;

static void free_call(unary_call *call)
{
    slv_writer_clear(&call->reply);
    free(call);
}
SLV_DEFINE_AUTO(unary_call, free_call)

static void on_reply(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    unary_call *call = user;
    if (call->reply_count++ == 0) {
        slv_write(&call->reply, message);
    }
}

static slv_status check_reply(const unary_call *call, slv_error *err)
{
    if (call->reply_count != 1) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "the server sent %zu replies, not one",
                        call->reply_count);
    }
    return slv_writer_check(&call->reply, err);
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    SLV_AUTO(free_callp) unary_call *call = user;
    slv_error err;
    if (result->code != SLV_GRPC_OK) {
        call->done(result, SLV_EMPTY, call->user);
    } else if (check_reply(call, &err) != SLV_OK) {
        slv_grpc_result failure = slv_grpc_result_of(&err);
        call->done(&failure, SLV_EMPTY, call->user);
    } else {
        call->done(result, slv_writer_view(&call->reply), call->user);
    }
}

/* The call frees itself when it ends. */
slv_status slv_grpc_unary(slv_grpc_channel *channel, const slv_grpc_request *request,
                          slv_grpc_done *done, void *user, slv_grpc_pending **pending,
                          slv_error *err)
{
    static const slv_grpc_events events = {.message = on_reply, .closed = on_closed};
    SLV_AUTO(free_callp) unary_call *call = malloc(sizeof *call);
    if (!call) {
        return slv_fail_memory(err);
    }
    *call = (unary_call){.done = done, .user = user};
    const slv_grpc_head head = {request->path, request->timeout_ms,
                                .repeatable = request->repeatable};
    SLV_TRY(slv_grpc_call_with(channel, &head, &call->stream, err));
    slv_grpc_watch(call->stream, &events, call);
    slv_grpc_send(call->stream, request->message);
    slv_grpc_half_close(call->stream);
    if (pending) {
        *pending = call;
    }
    call = NULL;
    return SLV_OK;
}

void slv_grpc_unary_cancel(slv_grpc_pending *call)
{
    if (call) {
        slv_grpc_cancel(call->stream);
        free_call(call);
    }
}
