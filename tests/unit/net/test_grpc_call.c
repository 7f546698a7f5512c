/* Calls from start to end: results, deadlines, limits, and who may free what. */
#include <stdlib.h>

#include "support/grpc.h"

typedef struct fixture {
    test_link link;
    slv_grpc_stream *held; /* the server's side of "/test/Hold" */
    test_heard served;
    size_t done;
} fixture;

static void fail_with_request(slv_grpc_stream *stream, slv_view request, void *user)
{
    (void)user;
    slv_grpc_finish(stream, &(slv_grpc_result){SLV_GRPC_ABORTED, request, .details = request});
}

static void send_thrice_then_fail(slv_grpc_stream *stream, slv_view request, void *user)
{
    for (int i = 0; i < 3; i++) {
        slv_grpc_send(stream, request);
    }
    fail_with_request(stream, request, user);
}

static void hold(slv_grpc_stream *stream, void *user)
{
    fixture *f = user;
    f->held = stream;
    slv_grpc_watch(stream, &test_recorder, &f->served);
}

static void free_the_server(slv_grpc_stream *stream, slv_view request, void *user)
{
    fixture *f = user;
    test_echo(stream, request, NULL);
    slv_grpc_server_free(SLV_TAKE(f->link.server));
}

static const slv_grpc_method methods[] = {
    {"/test/Echo", .request = test_echo},
    {"/test/Fail", .request = fail_with_request},
    {"/test/Thrice", .request = send_thrice_then_fail},
    {"/test/Quit", .request = free_the_server},
    {"/test/Hold", .open = hold},
    {0},
};

static void fixture_open(fixture *f, size_t server_max_bytes, size_t client_max_bytes)
{
    test_link_open(&f->link,
                   (slv_grpc_server_config){
                       .methods = methods, .user = f, .max_message_bytes = server_max_bytes},
                   (slv_grpc_channel_config){.max_message_bytes = client_max_bytes});
}

static void fixture_clear(fixture *f)
{
    test_link_clear(&f->link);
}

#define FIXTURE(f)                                                                                 \
    SLV_AUTO(fixture_clear) fixture f = {0};                                                       \
    fixture_open(&(f), 0, 0)

static slv_status call(fixture *f, const char *path, slv_view message, test_reply *reply)
{
    const slv_grpc_request request = {path, message, .timeout_ms = TEST_PATIENCE_MS};
    return test_unary_wait(f->link.channel, &request, reply, &test_error);
}

TEST(carries_messages_from_none_to_100_mib)
{
    FIXTURE(f);
    uint8_t *large = malloc(SLV_GRPC_MAX_MESSAGE_BYTES + 1);
    assert_non_null(large);
    for (size_t i = 0; i <= SLV_GRPC_MAX_MESSAGE_BYTES; i++) {
        large[i] = (uint8_t)(i % 251);
    }
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
    assert_ok(test_call_echo(&f.link, SLV_VIEW(large, SLV_GRPC_MAX_MESSAGE_BYTES)));
    assert_fails(test_call_echo(&f.link, SLV_VIEW(large, SLV_GRPC_MAX_MESSAGE_BYTES + 1)),
                 SLV_E_LIMIT, "the limit is 104857600");
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("still here")));
    free(large);
}

TEST(a_servers_limit_costs_the_call_and_not_the_connection)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f, 4, 0);
    static const uint8_t large[4 << 20];
    test_heard heard = {0};
    test_call(&f.link, "/test/Hold", 0, &heard);
    assert_fails(test_call_echo(&f.link, SLV_VIEW_OF(large)), SLV_E_LIMIT, "the limit is 4");
    assert_ok(test_call_echo(&f.link, SLV_LITERAL("four")));
    assert_false(heard.closed);
    slv_grpc_channel_free(SLV_TAKE(f.link.channel));
}

TEST(a_client_refuses_a_reply_over_its_limit)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f, 0, 4);
    test_heard heard = {0};
    test_call(&f.link, "/test/Hold", 0, &heard);
    test_wait(f.link.loop, f.held);
    slv_grpc_send(f.held, SLV_LITERAL("large"));
    test_wait(f.link.loop, heard.closed && f.served.closed);
    assert_int_equal(heard.code, SLV_GRPC_RESOURCE_EXHAUSTED);
    assert_int_equal(heard.messages, 0);
}

TEST(a_failure_keeps_its_code_text_and_details)
{
    FIXTURE(f);
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    slv_view text = SLV_LITERAL(" 100% naïve\n\0\xff ");
    assert_fails(call(&f, "/test/Fail", text, &reply), SLV_E_REJECTED, "100% naïve");
    assert_int_equal(reply.result.code, SLV_GRPC_ABORTED);
    assert_false(reply.result.local);
    assert_view_equal(reply.result.message, text);
    assert_view_equal(reply.result.details, text);
}

TEST(a_huge_failure_is_cut_and_still_arrives)
{
    FIXTURE(f);
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    static const uint8_t zeros[(16 << 10) + 1];
    assert_fails(call(&f, "/test/Fail", SLV_VIEW(zeros, 16 << 10), &reply), SLV_E_REJECTED, "");
    assert_int_equal(reply.result.message.len, 4 << 10);
    assert_int_equal(reply.result.details.len, 16 << 10);
    assert_fails(call(&f, "/test/Fail", SLV_VIEW_OF(zeros), &reply), SLV_E_REJECTED, "");
    assert_int_equal(reply.result.details.len, 0);
}

TEST(a_streams_messages_come_before_its_status)
{
    FIXTURE(f);
    test_heard heard = {0};
    slv_grpc_send(test_call(&f.link, "/test/Thrice", 0, &heard), SLV_LITERAL("again"));
    test_wait(f.link.loop, heard.closed);
    assert_int_equal(heard.messages, 3);
    assert_int_equal(heard.code, SLV_GRPC_ABORTED);
    assert_string_equal(heard.text, "again");
}

TEST(a_server_can_answer_after_the_client_has_half_closed)
{
    FIXTURE(f);
    test_heard heard = {0};
    slv_grpc_stream *stream = test_call(&f.link, "/test/Hold", 0, &heard);
    slv_grpc_send(stream, SLV_LITERAL("one"));
    slv_grpc_send(stream, SLV_LITERAL("two"));
    slv_grpc_half_close(stream);
    test_wait(f.link.loop, f.served.half_closed);
    assert_int_equal(f.served.messages, 2);
    test_echo(f.held, SLV_LITERAL("three"), NULL);
    test_wait(f.link.loop, heard.closed);
    assert_int_equal(heard.bytes, 5);
    assert_int_equal(heard.code, SLV_GRPC_OK);
    assert_false(f.served.closed);
}

TEST(refuses_an_unknown_method_and_a_missing_request)
{
    FIXTURE(f);
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    assert_fails(call(&f, "/test/Nope", SLV_EMPTY, &reply), SLV_E_UNSUPPORTED,
                 "/test/Nope: no such");
    test_heard heard = {0};
    slv_grpc_half_close(test_call(&f.link, "/test/Echo", 0, &heard));
    test_wait(f.link.loop, heard.closed);
    assert_string_equal(heard.text, "/test/Echo: the call has no request");
}

TEST(a_deadline_ends_the_call_on_both_sides)
{
    FIXTURE(f);
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
    test_heard heard = {0};
    test_call(&f.link, "/test/Hold", 200, &heard);
    test_wait(f.link.loop, heard.closed && (!f.held || f.served.closed));
    assert_int_equal(heard.code, SLV_GRPC_DEADLINE_EXCEEDED);
}

TEST(cancelling_tells_the_other_side_only)
{
    FIXTURE(f);
    test_heard heard = {0};
    slv_grpc_cancel(test_call(&f.link, "/test/Echo", 0, &heard)); /* before it has connected */
    slv_grpc_stream *stream = test_call(&f.link, "/test/Hold", 0, &heard);
    test_wait(f.link.loop, f.held);
    slv_grpc_cancel(stream);
    test_wait(f.link.loop, f.served.closed);
    assert_non_null(strstr(f.served.text, "broke off the call (CANCEL)"));
    assert_false(heard.closed);
}

static void count_success(const slv_grpc_result *result, slv_view reply, void *user)
{
    assert_int_equal(result->code, SLV_GRPC_OK);
    assert_view_equal(reply, SLV_LITERAL("many"));
    ((fixture *)user)->done++;
}

TEST(calls_beyond_the_servers_stream_limit_wait_their_turn)
{
    FIXTURE(f);
    const slv_grpc_request request = {"/test/Echo", SLV_LITERAL("many"),
                                      .timeout_ms = TEST_PATIENCE_MS};
    for (int i = 0; i < 10000; i++) {
        assert_ok(slv_grpc_unary(f.link.channel, &request, count_success, &f, NULL, &test_error));
    }
    test_wait(f.link.loop, f.done == 10000);
}

TEST(a_handler_may_free_its_server)
{
    FIXTURE(f);
    test_heard heard = {0};
    test_call(&f.link, "/test/Hold", 0, &heard);
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    assert_ok(call(&f, "/test/Quit", SLV_LITERAL("bye"), &reply));
    assert_string_equal(f.served.text, "shutting down");
    test_wait(f.link.loop, heard.closed);
    assert_int_equal(heard.code, SLV_GRPC_UNAVAILABLE);
}

TEST(what_was_sent_before_a_hang_up_arrives_in_either_direction)
{
    for (int from_server = 0; from_server <= 1; from_server++) {
        FIXTURE(f);
        test_heard heard = {0};
        slv_grpc_stream *stream = test_call(&f.link, "/test/Hold", 0, &heard);
        test_wait(f.link.loop, f.held);
        assert_ok(test_call_echo(&f.link, SLV_EMPTY));
        slv_grpc_send(from_server ? f.held : stream, SLV_LITERAL("last"));
        if (from_server) {
            slv_grpc_server_free(SLV_TAKE(f.link.server));
        } else {
            slv_grpc_channel_free(SLV_TAKE(f.link.channel));
        }
        test_wait(f.link.loop, heard.closed && f.served.closed);
        assert_int_equal(from_server ? heard.messages : f.served.messages, 1);
    }
}

static void free_the_channel(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    (void)message;
    fixture *f = user;
    f->done++;
    slv_grpc_channel_free(SLV_TAKE(f->link.channel));
}

TEST(an_event_may_free_its_channel_and_no_message_follows)
{
    FIXTURE(f);
    static const slv_grpc_events events = {.message = free_the_channel};
    slv_grpc_stream *stream = test_call(&f.link, "/test/Thrice", 0, NULL);
    slv_grpc_watch(stream, &events, &f);
    slv_grpc_send(stream, SLV_LITERAL("x"));
    test_wait(f.link.loop, !f.link.channel);
    test_turn(f.link.loop);
    assert_int_equal(f.done, 1);
}

TEST(stopping_the_loop_interrupts_a_waiting_call)
{
    FIXTURE(f);
    SLV_AUTO(test_reply_clear) test_reply reply = {0};
    slv_loop_stop(f.link.loop);
    assert_fails(call(&f, "/test/Hold", SLV_EMPTY, &reply), SLV_E_UNAVAILABLE, "interrupted");
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(carries_messages_from_none_to_100_mib),
        cmocka_unit_test(a_servers_limit_costs_the_call_and_not_the_connection),
        cmocka_unit_test(a_client_refuses_a_reply_over_its_limit),
        cmocka_unit_test(a_failure_keeps_its_code_text_and_details),
        cmocka_unit_test(a_huge_failure_is_cut_and_still_arrives),
        cmocka_unit_test(a_streams_messages_come_before_its_status),
        cmocka_unit_test(a_server_can_answer_after_the_client_has_half_closed),
        cmocka_unit_test(refuses_an_unknown_method_and_a_missing_request),
        cmocka_unit_test(a_deadline_ends_the_call_on_both_sides),
        cmocka_unit_test(cancelling_tells_the_other_side_only),
        cmocka_unit_test(calls_beyond_the_servers_stream_limit_wait_their_turn),
        cmocka_unit_test(a_handler_may_free_its_server),
        cmocka_unit_test(what_was_sent_before_a_hang_up_arrives_in_either_direction),
        cmocka_unit_test(an_event_may_free_its_channel_and_no_message_follows),
        cmocka_unit_test(stopping_the_loop_interrupts_a_waiting_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
