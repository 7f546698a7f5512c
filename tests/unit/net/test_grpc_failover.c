/* A channel with several targets, and which calls are sent again. */
#include <unistd.h>

#include "base/file.h"
#include "support/grpc.h"

#define TARGETS 2

typedef enum behaviour {
    ECHO,
    HANG_UP,
    STALL,
    SAY_UNAVAILABLE,
    HANG_UP_AFTER_HEADERS,
} behaviour;

typedef struct target {
    slv_grpc_server *server;
    slv_address address;
    behaviour does;
    size_t calls;
} target;

static struct {
    test_link link;
    target at[TARGETS];
} f;

static void serve(slv_grpc_stream *stream, slv_view request, void *user)
{
    target *self = user;
    self->calls++;
    if (self->does == ECHO) {
        test_echo(stream, request, NULL);
    } else if (self->does == SAY_UNAVAILABLE) {
        slv_grpc_finish(stream, &(slv_grpc_result){.code = SLV_GRPC_UNAVAILABLE,
                                                   .message = SLV_LITERAL("not now")});
    } else if (self->does != STALL) {
        if (self->does == HANG_UP_AFTER_HEADERS) {
            slv_grpc_send_headers(stream, SLV_EMPTY);
        }
        slv_grpc_server_free(SLV_TAKE(self->server));
    }
}

static void start(target *self)
{
    static const slv_grpc_method methods[] = {{"/test/Echo", .request = serve}, {0}};
    const slv_grpc_server_config config = {self->address, .methods = methods, .user = self};
    assert_ok(slv_grpc_server_new(f.link.loop, &config, &self->server, &test_error));
    self->address = *slv_grpc_server_address(self->server);
}

static void stop(target *self)
{
    slv_grpc_server_free(SLV_TAKE(self->server));
    slv_loop_poll(f.link.loop);
}

static void open_channel(slv_grpc_channel_config config)
{
    const slv_grpc_target second = {.address = f.at[1].address};
    config.address = f.at[0].address;
    config.fallbacks = &second;
    config.fallback_count = 1;
    slv_grpc_channel_free(SLV_TAKE(f.link.channel));
    assert_ok(slv_grpc_channel_new(f.link.loop, &config, &f.link.channel, &test_error));
}

/* Pinned while it connects, as on a loaded machine the second target could win the race. */
static void settle_on_first(void)
{
    slv_grpc_channel_pin(f.link.channel, true);
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
    slv_grpc_channel_pin(f.link.channel, false);
    f.at[0].calls = 0;
}

static int set_up(void **state)
{
    (void)state;
    memset(&f, 0, sizeof f);
    assert_ok(slv_loop_new(&f.link.loop, &test_error));
    for (size_t i = 0; i < TARGETS; i++) {
        f.at[i].address = test_any_port();
        start(&f.at[i]);
    }
    open_channel((slv_grpc_channel_config){0});
    settle_on_first();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < TARGETS; i++) {
        slv_grpc_server_free(f.at[i].server);
    }
    test_link_clear(&f.link);
    return 0;
}

static slv_status call(bool repeatable, test_reply *reply)
{
    const slv_grpc_request request = {"/test/Echo", SLV_LITERAL("once"), TEST_PATIENCE_MS,
                                      repeatable};
    return test_unary_wait(f.link.channel, &request, reply, &test_error);
}

TEST(stays_with_a_target_until_it_fails)
{
    stop(&f.at[0]);
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("to the second")));
    start(&f.at[0]);
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("still")));
    assert_int_equal(f.at[1].calls, 2);
    stop(&f.at[1]);
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("back")));
    assert_int_equal(f.at[0].calls, 1);
}

TEST(names_every_target_when_none_is_reached)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    stop(&f.at[0]);
    stop(&f.at[1]);
    assert_fails(call(false, &reply), SLV_E_UNAVAILABLE, slv_address_text(&f.at[0].address).text);
    assert_fails(call(false, &reply), SLV_E_UNAVAILABLE, slv_address_text(&f.at[1].address).text);
    assert_true(reply.result.unprocessed);
}

TEST(sends_nothing_of_a_call_to_a_target_that_never_greets)
{
    stop(&f.at[0]);
    SLV_AUTO(slv_fd_close) int listener = -1;
    assert_ok(slv_address_listen(&f.at[0].address, &listener, &f.at[0].address, &test_error));
    open_channel((slv_grpc_channel_config){.connect_timeout_ms = 2 * TEST_PATIENCE_MS});
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("the request")));

    SLV_AUTO(slv_fd_close) int accepted = accept(listener, NULL, NULL);
    uint8_t got[4096];
    ssize_t len = recv(accepted, got, sizeof got, MSG_WAITALL);
    assert_true(len > 0);
    assert_false(slv_view_contains(SLV_VIEW(got, (size_t)len), SLV_LITERAL("the request")));
}

TEST(never_repeats_a_call_that_a_server_may_have_taken)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    f.at[0].does = HANG_UP;
    assert_fails(call(false, &reply), SLV_E_UNAVAILABLE, "lost the connection");
    assert_false(reply.result.unprocessed);
    assert_int_equal(f.at[1].calls, 0);
}

TEST(repeats_a_repeatable_call_on_the_next_target)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    f.at[0].does = HANG_UP;
    assert_ok(call(true, &reply));
    assert_view_equal(reply.message, SLV_LITERAL("once"));
    assert_int_equal(f.at[0].calls, 1);
    assert_int_equal(f.at[1].calls, 1);
}

TEST(does_not_repeat_a_call_whose_answer_has_begun)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    f.at[0].does = HANG_UP_AFTER_HEADERS;
    assert_fails(call(true, &reply), SLV_E_UNAVAILABLE, "lost the connection");
    assert_int_equal(f.at[1].calls, 0);
}

TEST(leaves_a_target_that_says_it_is_unavailable)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    f.at[0].does = SAY_UNAVAILABLE;
    assert_fails(call(false, &reply), SLV_E_UNAVAILABLE, "not now");
    assert_int_equal(f.at[1].calls, 0);
    test_wait(f.link.loop, call(false, &reply) == SLV_OK);
}

/* The ingress that this stands for would answer probes too. */
TEST(leaves_a_target_that_lets_a_call_time_out)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    open_channel((slv_grpc_channel_config){.probe_after_ms = 100});
    settle_on_first();
    f.at[0].does = STALL;
    const slv_grpc_request request = {"/test/Echo", .timeout_ms = 200};
    assert_fails(test_unary_wait(f.link.channel, &request, &reply, &test_error), SLV_E_TIMEOUT, "");
    test_wait(f.link.loop, test_unary_wait(f.link.channel, &request, &reply, NULL) == SLV_OK);
}

TEST(repeats_a_call_no_more_often_than_there_are_targets)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    f.at[0].does = f.at[1].does = SAY_UNAVAILABLE;
    assert_fails(call(true, &reply), SLV_E_UNAVAILABLE, "not now");
    assert_int_equal(f.at[0].calls + f.at[1].calls, TARGETS);
}

TEST(a_pinned_channel_uses_no_other_target)
{
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    slv_grpc_channel_pin(f.link.channel, true);
    stop(&f.at[0]);
    assert_fails(call(true, &reply), SLV_E_UNAVAILABLE, "Connection refused");
    assert_int_equal(f.at[1].calls, 0);
    slv_grpc_channel_move_on(f.link.channel);
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
    assert_int_equal(slv_grpc_channel_position(f.link.channel).index, 1);
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CASE(stays_with_a_target_until_it_fails),
        CASE(names_every_target_when_none_is_reached),
        CASE(sends_nothing_of_a_call_to_a_target_that_never_greets),
        CASE(never_repeats_a_call_that_a_server_may_have_taken),
        CASE(repeats_a_repeatable_call_on_the_next_target),
        CASE(does_not_repeat_a_call_whose_answer_has_begun),
        CASE(leaves_a_target_that_says_it_is_unavailable),
        CASE(leaves_a_target_that_lets_a_call_time_out),
        CASE(repeats_a_call_no_more_often_than_there_are_targets),
        CASE(a_pinned_channel_uses_no_other_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
