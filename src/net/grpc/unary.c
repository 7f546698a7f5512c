#include "net/grpc/unary.h"

#include <stdlib.h>

typedef struct unary_call {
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
static slv_status start(slv_grpc_channel *channel, const slv_grpc_request *request,
                        slv_grpc_done *done, void *user, unary_call **started, slv_error *err)
{
    static const slv_grpc_events events = {.message = on_reply, .closed = on_closed};
    SLV_AUTO(free_callp) unary_call *call = malloc(sizeof *call);
    if (!call) {
        return slv_fail_memory(err);
    }
    *call = (unary_call){.done = done, .user = user};
    SLV_TRY(slv_grpc_call(channel, request->path, request->timeout_ms, &call->stream, err));
    slv_grpc_watch(call->stream, &events, call);
    slv_grpc_send(call->stream, request->message);
    slv_grpc_half_close(call->stream);
    *started = SLV_TAKE(call);
    return SLV_OK;
}

slv_status slv_grpc_unary(slv_grpc_channel *channel, const slv_grpc_request *request,
                          slv_grpc_done *done, void *user, slv_error *err)
{
    unary_call *call = NULL;
    return start(channel, request, done, user, &call, err);
}

void slv_grpc_reply_clear(slv_grpc_reply *reply)
{
    slv_arena_clear(&reply->memory);
    *reply = (slv_grpc_reply){0};
}

typedef struct waiter {
    slv_grpc_reply *reply;
    bool done;
    slv_status status;
    slv_error *err;
} waiter;

static slv_status keep(const slv_grpc_result *result, slv_view message, slv_grpc_reply *reply,
                       slv_error *err)
{
    slv_view hint;
    reply->result = (slv_grpc_result){.code = result->code, .local = result->local};
    SLV_TRY(slv_arena_copy(&reply->memory, message, &reply->message, err));
    SLV_TRY(slv_arena_copy(&reply->memory, result->message, &reply->result.message, err));
    SLV_TRY(slv_arena_copy(&reply->memory, result->details, &reply->result.details, err));
    SLV_TRY(slv_arena_copy(&reply->memory, slv_view_text(result->hint), &hint, err));
    reply->result.hint = (const char *)hint.data;
    return slv_grpc_result_check(result, err);
}

static void on_done(const slv_grpc_result *result, slv_view message, void *user)
{
    waiter *wait = user;
    wait->status = keep(result, message, wait->reply, wait->err);
    wait->done = true;
}

slv_status slv_grpc_unary_wait(slv_grpc_channel *channel, const slv_grpc_request *request,
                               slv_grpc_reply *reply, slv_error *err)
{
    slv_grpc_reply_clear(reply);
    reply->result = (slv_grpc_result){.code = SLV_GRPC_CANCELLED, .local = true};
    slv_loop *loop = slv_grpc_channel_loop(channel);
    slv_loop_poll(loop); /* the server may have hung up since the loop last ran */

    waiter wait = {.reply = reply, .err = err};
    unary_call *call = NULL;
    SLV_TRY(start(channel, request, on_done, &wait, &call, err));
    slv_status status = slv_loop_run_until(loop, &wait.done, err);
    if (!wait.done) {
        slv_grpc_cancel(call->stream);
        free_call(call);
        return status;
    }
    return wait.status;
}
