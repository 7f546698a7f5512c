#include "support/grpc.h"

#include <stdio.h>

slv_address test_any_port(void)
{
    return (slv_address){.host = "127.0.0.1"};
}

void test_link_open(test_link *link, slv_grpc_server_config server, slv_grpc_channel_config client)
{
    if (!*server.address.host) {
        server.address = test_any_port();
    }
    assert_ok(slv_loop_new(&link->loop, &test_error));
    assert_ok(slv_grpc_server_new(link->loop, &server, &link->server, &test_error));
    client.address = *slv_grpc_server_address(link->server);
    assert_ok(slv_grpc_channel_new(link->loop, &client, &link->channel, &test_error));
}

void test_link_clear(test_link *link)
{
    slv_grpc_channel_free(link->channel);
    slv_grpc_server_free(link->server);
    slv_loop_free(link->loop);
    *link = (test_link){0};
}

void test_reply_clear(test_reply *reply)
{
    slv_arena_clear(&reply->memory);
    *reply = (test_reply){0};
}

typedef struct waiter {
    test_reply *reply;
    bool done;
    slv_status status;
    slv_error *err;
} waiter;

static slv_status keep(const slv_grpc_result *result, slv_view message, test_reply *reply,
                       slv_error *err)
{
    slv_view hint;
    reply->result = (slv_grpc_result){
        .code = result->code, .local = result->local, .unprocessed = result->unprocessed};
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

slv_status test_unary_wait(slv_grpc_channel *channel, const slv_grpc_request *request,
                           test_reply *reply, slv_error *err)
{
    test_reply_clear(reply);
    reply->result = (slv_grpc_result){.code = SLV_GRPC_CANCELLED, .local = true};
    slv_loop *loop = slv_grpc_channel_loop(channel);
    slv_loop_poll(loop); /* the server may have hung up since the loop last ran */

    waiter wait = {.reply = reply, .err = err};
    slv_grpc_pending *call = NULL;
    SLV_TRY(slv_grpc_unary(channel, request, on_done, &wait, &call, err));
    slv_status status = slv_loop_run_until(loop, &wait.done, err);
    if (!wait.done) {
        slv_grpc_unary_cancel(call);
        return status;
    }
    return wait.status;
}

void test_echo(slv_grpc_stream *stream, slv_view request, void *user)
{
    (void)user;
    slv_grpc_send(stream, request);
    slv_grpc_finish(stream, NULL);
}

slv_status test_call_echo(const test_link *link, slv_view message)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    const slv_grpc_request request = {"/test/Echo", message, .timeout_ms = TEST_PATIENCE_MS};
    SLV_TRY(test_unary_wait(link->channel, &request, &reply, &test_error));
    assert_true(slv_view_equal(reply.message, message));
    return SLV_OK;
}

static void on_moment_passed(evutil_socket_t fd, short what, void *passed)
{
    (void)fd;
    (void)what;
    *(bool *)passed = true;
}

void test_turn(slv_loop *loop)
{
    bool passed = false;
    struct event *timer = evtimer_new(slv_loop_base(loop), on_moment_passed, &passed);
    assert_non_null(timer);
    slv_timer_start(timer, 1);
    assert_ok(slv_loop_run_until(loop, &passed, &test_error));
    slv_event_free(timer);
}

static void on_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    test_heard *heard = user;
    heard->messages++;
    heard->bytes += message.len;
}

static void on_half_closed(slv_grpc_stream *stream, void *user)
{
    (void)stream;
    ((test_heard *)user)->half_closed = true;
}

static void on_drained(slv_grpc_stream *stream, void *user)
{
    (void)stream;
    ((test_heard *)user)->drains++;
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    test_heard *heard = user;
    assert_false(heard->closed);
    heard->closed = true;
    heard->code = result->code;
    (void)snprintf(heard->text, sizeof heard->text, "%.*s", SLV_SHOW(result->message));
}

const slv_grpc_events test_recorder = {on_message, on_half_closed, on_drained, .closed = on_closed};

slv_grpc_stream *test_call(const test_link *link, const char *path, int64_t timeout_ms,
                           test_heard *heard)
{
    slv_grpc_stream *stream = NULL;
    assert_ok(slv_grpc_call(link->channel, path, timeout_ms, &stream, &test_error));
    slv_grpc_watch(stream, &test_recorder, heard);
    return stream;
}
