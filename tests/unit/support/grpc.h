/* A gRPC server and a channel to it on one loop, and a record of what a stream heard. */
#ifndef TEST_GRPC_H
#define TEST_GRPC_H

#include "base/arena.h"
#include "base/clock.h"
#include "net/grpc/server.h"
#include "net/grpc/unary.h"
#include "support/support.h"

#define TEST_PATIENCE_MS 60000

typedef struct test_link {
    slv_loop *loop;
    slv_grpc_server *server;
    slv_grpc_channel *channel;
} test_link;

/* Port 0 of 127.0.0.1. */
slv_address test_any_port(void);

/* A server with no address gets test_any_port, and the channel gets the server's. */
void test_link_open(test_link *link, slv_grpc_server_config server, slv_grpc_channel_config client);
void test_link_clear(test_link *link);

/* Start from {0}. The views are into `memory`. */
typedef struct test_reply {
    slv_view message;
    slv_grpc_result result;
    slv_arena memory;
} test_reply;

void test_reply_clear(test_reply *reply);
/* Runs the channel's loop until the call ends, and fails as slv_grpc_result_check does. */
slv_status test_unary_wait(slv_grpc_channel *channel, const slv_grpc_request *request,
                           test_reply *reply, slv_error *err);

/* Answers with the request. */
void test_echo(slv_grpc_stream *stream, slv_view request, void *user);
/* Calls "/test/Echo", and checks the reply if there is one. */
slv_status test_call_echo(const test_link *link, slv_view message);

/* Runs the loop for a moment. */
void test_turn(slv_loop *loop);
#define test_wait(loop, condition)                                                                 \
    for (int64_t until_ = slv_clock_steady_ms() + TEST_PATIENCE_MS; !(condition); test_turn(loop)) \
    assert_true(slv_clock_steady_ms() < until_)

/* Watch a stream with test_recorder and one of these. */
typedef struct test_heard {
    size_t messages;
    size_t bytes;
    size_t drains;
    bool half_closed;
    bool closed;
    slv_grpc_code code;
    char text[256];
} test_heard;

extern const slv_grpc_events test_recorder;

/* Starts a call that is recorded in `heard`. */
slv_grpc_stream *test_call(const test_link *link, const char *path, int64_t timeout_ms,
                           test_heard *heard);

#endif
