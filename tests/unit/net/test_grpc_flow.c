/* Flow control: a slow reader holds the sender back, and queues stay bounded. */
#include "support/grpc.h"

#define WINDOW_BYTES (1 << 20)

static const uint8_t block[64 << 10];

typedef struct fixture {
    test_link link;
    slv_grpc_stream *client, *server;
    test_heard by_client, by_server;
} fixture;

static void hold(slv_grpc_stream *stream, void *user)
{
    fixture *f = user;
    f->server = stream;
    slv_grpc_watch(stream, &test_recorder, &f->by_server);
}

static void fixture_open(fixture *f)
{
    static const slv_grpc_method methods[] = {
        {"/test/Echo", .request = test_echo}, {"/test/Hold", .open = hold}, {0}};
    test_link_open(&f->link, (slv_grpc_server_config){.methods = methods, .user = f},
                   (slv_grpc_channel_config){0});
    f->client = test_call(&f->link, "/test/Hold", 0, &f->by_client);
    test_wait(f->link.loop, f->server);
}

static void fixture_clear(fixture *f)
{
    test_link_clear(&f->link);
}

/* Sends for as long as the stream takes more. Each round trip on the same connection lets whatever
 * can move do so, and shows that the stalled stream does not stall its neighbours. */
static size_t send_until_stalled(fixture *f, slv_grpc_stream *stream)
{
    size_t sent = 0;
    for (int round = 0; round < 20; round++) {
        for (; !slv_grpc_is_congested(stream); sent += sizeof block) {
            slv_grpc_send(stream, SLV_VIEW_OF(block));
        }
        assert_ok(test_call_echo(&f->link, SLV_EMPTY));
    }
    return sent;
}

static void check_pausing(fixture *f, slv_grpc_stream *from, const test_heard *sender,
                          slv_grpc_stream *to, const test_heard *reader)
{
    slv_grpc_pause(to);
    size_t sent = send_until_stalled(f, from);
    assert_in_range(sent, WINDOW_BYTES, WINDOW_BYTES + SLV_GRPC_CONGESTED_BYTES + sizeof block);
    assert_int_equal(reader->messages, 0);

    size_t drains = sender->drains;
    slv_grpc_resume(to);
    test_wait(f->link.loop, reader->bytes == sent && sender->drains > drains);
    assert_false(slv_grpc_is_congested(from));
}

TEST(a_paused_server_holds_the_client_back_and_loses_nothing)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f);
    check_pausing(&f, f.client, &f.by_client, f.server, &f.by_server);
}

TEST(a_paused_client_holds_the_server_back_and_loses_nothing)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f);
    check_pausing(&f, f.server, &f.by_server, f.client, &f.by_client);
}

TEST(the_status_waits_behind_paused_messages)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f);
    slv_grpc_pause(f.client);
    test_echo(f.server, SLV_LITERAL("last"), NULL);
    assert_ok(test_call_echo(&f.link, SLV_EMPTY));
    assert_false(f.by_client.closed);
    slv_grpc_resume(f.client);
    test_wait(f.link.loop, f.by_client.closed);
    assert_int_equal(f.by_client.messages, 1);
    assert_int_equal(f.by_client.code, SLV_GRPC_OK);
}

TEST(a_paused_stream_still_learns_that_its_connection_is_lost)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f);
    slv_grpc_pause(f.server);
    slv_grpc_channel_free(SLV_TAKE(f.link.channel));
    test_wait(f.link.loop, f.by_server.closed);
    assert_int_equal(f.by_server.code, SLV_GRPC_UNAVAILABLE);
}

TEST(a_sender_that_ignores_congestion_loses_its_call)
{
    SLV_AUTO(fixture_clear) fixture f = {0};
    fixture_open(&f);
    for (size_t sent = 0; sent <= SLV_GRPC_MAX_QUEUED_BYTES + sizeof block; sent += sizeof block) {
        slv_grpc_send(f.client, SLV_VIEW_OF(block));
    }
    test_wait(f.link.loop, f.by_client.closed && f.by_server.closed);
    assert_int_equal(f.by_client.code, SLV_GRPC_RESOURCE_EXHAUSTED);
    assert_non_null(strstr(f.by_client.text, "is not reading"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paused_server_holds_the_client_back_and_loses_nothing),
        cmocka_unit_test(a_paused_client_holds_the_server_back_and_loses_nothing),
        cmocka_unit_test(the_status_waits_behind_paused_messages),
        cmocka_unit_test(a_paused_stream_still_learns_that_its_connection_is_lost),
        cmocka_unit_test(a_sender_that_ignores_congestion_loses_its_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
