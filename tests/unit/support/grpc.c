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

void test_echo(slv_grpc_stream *stream, slv_view request, void *user)
{
    (void)user;
    slv_grpc_send(stream, request);
    slv_grpc_finish(stream, NULL);
}

slv_status test_call_echo(const test_link *link, slv_view message)
{
    SLV_AUTO(slv_grpc_reply_clear) slv_grpc_reply reply = {0};
    const slv_grpc_request request = {"/test/Echo", message, TEST_PATIENCE_MS};
    SLV_TRY(slv_grpc_unary_wait(link->channel, &request, &reply, &test_error));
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
