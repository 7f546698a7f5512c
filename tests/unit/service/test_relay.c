/* A client, a relay and a server on one loop. */
#include "service/relay.h"
#include "support/grpc.h"

#define PATH "/test/Call"
#define TEXT SLV_LITERAL

enum {
    BLOCK_BYTES = 256 << 10,
    FLOOD_BLOCKS = 80,
    BUFFERED_BLOCKS_MAX = 28
};

typedef struct party {
    slv_grpc_stream *stream;
    slv_writer messages; /* the short ones, joined */
    size_t count;
    bool half_closed;
    bool closed;
    bool has_headers;
    slv_grpc_code code;
    slv_writer text, details, headers, trailers;
} party;

static struct fixture {
    test_link back; /* the server, and the relay's channel to it */
    slv_grpc_server *front;
    slv_grpc_channel *channel;
    slv_relay_hooks hooks;
    slv_relay *relay;
    size_t relays_closed;
    size_t calls; /* that reached the server */
    size_t held;
    party client, server;
} f;

static void on_message(slv_grpc_stream *stream, slv_view message, void *user)
{
    (void)stream;
    party *p = user;
    p->count++;
    slv_write(&p->messages, message.len < BLOCK_BYTES ? message : SLV_EMPTY);
}

static void on_half_closed(slv_grpc_stream *stream, void *user)
{
    (void)stream;
    ((party *)user)->half_closed = true;
}

static void on_headers(slv_grpc_stream *stream, slv_view metadata, void *user)
{
    (void)stream;
    party *p = user;
    p->has_headers = true;
    slv_write(&p->headers, metadata);
}

static void on_closed(const slv_grpc_result *result, void *user)
{
    party *p = user;
    p->closed = true;
    p->code = result->code;
    slv_write(&p->text, result->message);
    slv_write(&p->details, result->details);
    slv_write(&p->trailers, result->metadata);
}

static const slv_grpc_events events = {on_message, on_half_closed, NULL, on_closed, on_headers};

static void serve(slv_grpc_stream *stream, void *user)
{
    (void)user;
    f.calls++;
    f.server.stream = stream;
    slv_grpc_watch(stream, &events, &f.server);
}

static void relay_call(slv_grpc_stream *stream, void *user)
{
    (void)user;
    assert_ok(slv_relay_new(stream, &f.hooks, NULL, &f.relay, &test_error));
    assert_ok(slv_relay_connect(f.relay, f.back.channel, &test_error));
}

static void count_closed(const slv_grpc_result *result, void *user)
{
    (void)result, (void)user;
    f.relays_closed++;
}

static int set_up(void **state)
{
    (void)state;
    static const slv_grpc_method served[] = {{PATH, .open = serve}, {0}};
    static const slv_grpc_method relayed[] = {{PATH, .open = relay_call}, {0}};
    f = (struct fixture){.hooks.closed = count_closed};
    test_link_open(&f.back, (slv_grpc_server_config){.methods = served},
                   (slv_grpc_channel_config){0});
    const slv_grpc_server_config front = {test_any_port(), .methods = relayed};
    assert_ok(slv_grpc_server_new(f.back.loop, &front, &f.front, &test_error));
    const slv_grpc_channel_config client = {.address = *slv_grpc_server_address(f.front)};
    assert_ok(slv_grpc_channel_new(f.back.loop, &client, &f.channel, &test_error));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    slv_grpc_channel_free(f.channel);
    slv_grpc_server_free(f.front);
    test_link_clear(&f.back);
    party *both[] = {&f.client, &f.server};
    for (size_t i = 0; i < SLV_COUNT(both); i++) {
        slv_writer_clear(&both[i]->messages);
        slv_writer_clear(&both[i]->text);
        slv_writer_clear(&both[i]->details);
        slv_writer_clear(&both[i]->headers);
        slv_writer_clear(&both[i]->trailers);
    }
    return 0;
}

#define await(condition)           test_wait(f.back.loop, condition)
#define assert_holds(writer, view) assert_true(slv_view_equal(slv_writer_view(&(writer)), view))

static void start(int64_t timeout_ms, slv_view metadata)
{
    const slv_grpc_head head = {PATH, timeout_ms, .metadata = metadata};
    assert_ok(slv_grpc_call_with(f.channel, &head, &f.client.stream, &test_error));
    slv_grpc_watch(f.client.stream, &events, &f.client);
}

static void connect_through(void)
{
    start(0, SLV_EMPTY);
    await(f.server.stream);
}

static void carries_a_unary_call_with_all_its_metadata(void **state)
{
    (void)state;
    const slv_view sent =
        TEXT("authorization\0Bearer x\0twice\0a\0empty\0\0twice\0b\0id-bin\0AAE\0");
    start(0, sent);
    slv_grpc_send(f.client.stream, TEXT("question"));
    slv_grpc_half_close(f.client.stream);
    await(f.server.half_closed);
    assert_holds(f.server.messages, TEXT("question"));
    assert_true(slv_view_equal(slv_grpc_head_of(f.server.stream).metadata, sent));
    assert_int_equal(slv_grpc_head_of(f.server.stream).timeout_ms, 0);

    slv_grpc_send_headers(f.server.stream, TEXT("first\0one\0"));
    await(f.client.has_headers); /* with no message behind them */
    slv_grpc_send(f.server.stream, TEXT("answer"));
    slv_grpc_finish(f.server.stream, &(slv_grpc_result){.metadata = TEXT("last\0two\0")});
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_OK);
    assert_holds(f.client.messages, TEXT("answer"));
    assert_holds(f.client.headers, TEXT("first\0one\0"));
    assert_holds(f.client.trailers, TEXT("last\0two\0"));
    assert_int_equal(f.relays_closed, 1);
}

static void carries_a_bare_status_with_its_message_and_details(void **state)
{
    (void)state;
    connect_through();
    const slv_grpc_result sent = {SLV_GRPC_ABORTED, TEXT(" 100% \xc3\xa9\n"), TEXT("\0\xff\x01"),
                                  .metadata = TEXT("retry\0no\0")};
    slv_grpc_finish(f.server.stream, &sent);
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_ABORTED);
    assert_holds(f.client.text, sent.message);
    assert_holds(f.client.details, sent.details);
    assert_holds(f.client.trailers, sent.metadata);
    assert_false(f.client.has_headers); /* gRPC clients retry only such a call */
}

static void write_entries(slv_writer *metadata, size_t count)
{
    for (size_t i = 0; i < count; i++) { /* each counts for 64 bytes */
        slv_write_grpc_metadata(metadata, TEXT("sixteen-letters-"), TEXT("sixteen-letters-"));
    }
}

static void carries_metadata_up_to_the_limit_and_refuses_more(void **state)
{
    (void)state;
    SLV_AUTO(slv_writer_clear) slv_writer metadata = {0};
    write_entries(&metadata, SLV_GRPC_METADATA_MAX_BYTES / 64);
    start(0, slv_writer_view(&metadata));
    await(f.server.stream);
    assert_holds(metadata, slv_grpc_head_of(f.server.stream).metadata);

    write_entries(&metadata, 1);
    slv_grpc_finish(f.server.stream, &(slv_grpc_result){.metadata = slv_writer_view(&metadata)});
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_RESOURCE_EXHAUSTED);

    f.client.closed = false;
    start(0, slv_writer_view(&metadata));
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_RESOURCE_EXHAUSTED);
    assert_int_equal(f.calls, 1);
}

static void gives_the_server_the_time_that_is_left(void **state)
{
    (void)state;
    const int64_t hour_ms = 3600000;
    start(hour_ms, SLV_EMPTY);
    await(f.server.stream);
    int64_t left_ms = slv_grpc_head_of(f.server.stream).timeout_ms;
    assert_in_range(left_ms, hour_ms - TEST_PATIENCE_MS, hour_ms);
    await(slv_grpc_head_of(f.server.stream).timeout_ms < left_ms);
}

static void ends_both_sides_at_the_deadline(void **state)
{
    (void)state;
    start(50, SLV_EMPTY);
    await(f.client.closed && (f.server.closed || !f.server.stream));
    assert_int_equal(f.client.code, SLV_GRPC_DEADLINE_EXCEEDED);
}

static void cancels_the_servers_call_with_the_clients(void **state)
{
    (void)state;
    connect_through();
    slv_grpc_cancel(f.client.stream);
    await(f.server.closed);
    assert_false(f.server.half_closed);
    assert_int_equal(f.relays_closed, 1);
}

static void reports_a_server_that_is_lost(void **state)
{
    (void)state;
    connect_through();
    slv_grpc_server_free(SLV_TAKE(f.back.server));
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_UNAVAILABLE);
}

/* Sends as fast as `from` may. All of it would pass into a relay that never held back. */
static void assert_held_back(party *from, party *to)
{
    static const uint8_t block[BLOCK_BYTES];
    size_t sent = 0;
    slv_grpc_pause(to->stream);
    for (size_t turn = 0; turn < FLOOD_BLOCKS; turn++) {
        if (!slv_grpc_is_congested(from->stream)) {
            slv_grpc_send(from->stream, SLV_VIEW_OF(block));
            sent++;
        }
        test_turn(f.back.loop);
    }
    assert_in_range(sent, 1, BUFFERED_BLOCKS_MAX);
    slv_grpc_resume(to->stream);
    await(to->count == sent);
}

static void holds_back_each_side_for_the_other(void **state)
{
    (void)state;
    connect_through();
    assert_held_back(&f.client, &f.server);
    assert_held_back(&f.server, &f.client);
}

static void answer_here(slv_relay *relay, slv_view message, void *user)
{
    (void)user;
    slv_relay_send(relay, SLV_RELAY_CLIENT, message);
}

static void holds_back_a_client_that_does_not_read_the_policys_answers(void **state)
{
    (void)state;
    f.hooks.request = answer_here;
    connect_through();
    assert_held_back(&f.client, &f.client);
    assert_int_equal(f.server.count, 0);
}

static void change_or_refuse(slv_relay *relay, slv_view message, void *user)
{
    (void)user;
    if (slv_view_is(message, "bad")) {
        slv_relay_finish(relay, &(slv_grpc_result){.code = SLV_GRPC_PERMISSION_DENIED});
    } else {
        slv_relay_send(relay, SLV_RELAY_SERVER, TEXT("changed"));
    }
}

static void lets_a_policy_change_and_refuse(void **state)
{
    (void)state;
    f.hooks.request = change_or_refuse;
    connect_through();
    slv_grpc_send(f.client.stream, TEXT("good"));
    await(f.server.count == 1);
    slv_grpc_send(f.client.stream, TEXT("bad"));
    slv_grpc_send(f.client.stream, TEXT("good"));
    await(f.client.closed && f.server.closed);
    assert_int_equal(f.client.code, SLV_GRPC_PERMISSION_DENIED);
    assert_holds(f.server.messages, TEXT("changed"));
    assert_int_equal(f.relays_closed, 0);
}

static void hold_response(slv_relay *relay, slv_view message, void *user)
{
    (void)message, (void)user;
    f.held++;
    slv_relay_pause(relay, SLV_RELAY_SERVER);
}

static void keeps_the_status_behind_a_response_that_a_policy_holds(void **state)
{
    (void)state;
    f.hooks.response = hold_response;
    connect_through();
    slv_grpc_send(f.server.stream, TEXT("plain"));
    slv_grpc_finish(f.server.stream, NULL);
    await(f.held == 1 && f.client.has_headers);
    assert_int_equal(f.relays_closed, 0);
    slv_relay_send(f.relay, SLV_RELAY_CLIENT, TEXT("sealed"));
    slv_relay_resume(f.relay, SLV_RELAY_SERVER);
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_OK);
    assert_holds(f.client.messages, TEXT("sealed"));
}

static void try_again(slv_relay *relay, const slv_grpc_result *result, void *user)
{
    (void)user;
    if (result->code == SLV_GRPC_UNAVAILABLE) {
        assert_ok(slv_relay_connect(relay, f.back.channel, &test_error));
    } else {
        slv_relay_finish(relay, result);
    }
}

static void lets_a_policy_try_another_server(void **state)
{
    (void)state;
    f.hooks.server_ended = try_again;
    connect_through();
    slv_grpc_finish(f.server.stream, &(slv_grpc_result){.code = SLV_GRPC_UNAVAILABLE});
    await(f.calls == 2);
    slv_grpc_finish(f.server.stream, &(slv_grpc_result){.code = SLV_GRPC_NOT_FOUND});
    await(f.client.closed);
    assert_int_equal(f.client.code, SLV_GRPC_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(carries_a_unary_call_with_all_its_metadata, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(carries_a_bare_status_with_its_message_and_details, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(carries_metadata_up_to_the_limit_and_refuses_more, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(gives_the_server_the_time_that_is_left, set_up, tear_down),
        cmocka_unit_test_setup_teardown(ends_both_sides_at_the_deadline, set_up, tear_down),
        cmocka_unit_test_setup_teardown(cancels_the_servers_call_with_the_clients, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(reports_a_server_that_is_lost, set_up, tear_down),
        cmocka_unit_test_setup_teardown(holds_back_each_side_for_the_other, set_up, tear_down),
        cmocka_unit_test_setup_teardown(holds_back_a_client_that_does_not_read_the_policys_answers,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(lets_a_policy_change_and_refuse, set_up, tear_down),
        cmocka_unit_test_setup_teardown(keeps_the_status_behind_a_response_that_a_policy_holds,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(lets_a_policy_try_another_server, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
