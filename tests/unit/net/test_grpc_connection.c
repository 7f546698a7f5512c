/* Connecting, losing the connection, and other sides that are not gRPC at all. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "support/grpc.h"

static const slv_grpc_method methods[] = {{"/test/Echo", .request = test_echo}, {0}};

static int connect_raw(const test_link *link)
{
    slv_endpoints to;
    assert_ok(slv_address_resolve(slv_grpc_server_address(link->server), &to, &test_error));
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&to.at[0].socket, to.at[0].len), 0);
    return fd;
}

static bool was_hung_up_on(int fd)
{
    uint8_t ignored[256];
    ssize_t count = recv(fd, ignored, sizeof ignored, MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno == ECONNRESET);
}

TEST(a_channel_reconnects_on_the_next_call)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    slv_grpc_server_config config = {.methods = methods};
    test_link_open(&link, config, (slv_grpc_channel_config){0});
    config.address = *slv_grpc_server_address(link.server);
    assert_ok(test_call_echo(&link, SLV_LITERAL("first")));

    slv_grpc_server_free(SLV_TAKE(link.server)); /* a restart that the client sleeps through */
    assert_ok(slv_grpc_server_new(link.loop, &config, &link.server, &test_error));
    assert_ok(test_call_echo(&link, SLV_LITERAL("second")));

    slv_grpc_server_free(SLV_TAKE(link.server));
    assert_fails(test_call_echo(&link, SLV_EMPTY), SLV_E_UNAVAILABLE, "Connection refused");
    assert_fails(test_call_echo(&link, SLV_EMPTY), SLV_E_UNAVAILABLE,
                 slv_address_text(&config.address).text);
    assert_ok(slv_grpc_server_new(link.loop, &config, &link.server, &test_error));
    assert_ok(test_call_echo(&link, SLV_LITERAL("third")));
}

TEST(serves_a_unix_socket_and_removes_it)
{
    char folder[] = "/tmp/selvage-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    slv_grpc_server_config config = {.address.is_unix = true, .methods = methods};
    (void)snprintf(config.address.host, sizeof config.address.host, "%s/s", folder);
    test_link link = {0};
    test_link_open(&link, config, (slv_grpc_channel_config){0});
    assert_ok(test_call_echo(&link, SLV_LITERAL("local")));
    test_link_clear(&link);
    assert_int_equal(rmdir(folder), 0);
}

TEST(a_server_drops_a_client_that_never_greets_it)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    test_link_open(&link, (slv_grpc_server_config){.methods = methods, .handshake_timeout_ms = 50},
                   (slv_grpc_channel_config){0});
    SLV_AUTO(slv_fd_close) int silent = connect_raw(&link);
    test_wait(link.loop, was_hung_up_on(silent));
}

TEST(a_server_drops_http_1_and_carries_on)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    test_link_open(
        &link,
        (slv_grpc_server_config){.methods = methods, .handshake_timeout_ms = 2 * TEST_PATIENCE_MS},
        (slv_grpc_channel_config){0});
    SLV_AUTO(slv_fd_close) int browser = connect_raw(&link);
    assert_ok(slv_fd_write(browser, "socket", SLV_LITERAL("GET / HTTP/1.1\r\n\r\n"), &test_error));
    test_wait(link.loop, was_hung_up_on(browser));
    assert_ok(test_call_echo(&link, SLV_EMPTY));
}

TEST(a_full_server_refuses_until_a_place_is_free)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    test_link_open(&link, (slv_grpc_server_config){.methods = methods, .max_connections = 1},
                   (slv_grpc_channel_config){0});
    int first = connect_raw(&link);
    assert_fails(test_call_echo(&link, SLV_EMPTY), SLV_E_UNAVAILABLE, "hung up");
    close(first);
    assert_ok(test_call_echo(&link, SLV_EMPTY));
}

/* A channel to a socket that listens and no more. */
static int open_with(test_link *link, slv_grpc_channel_config config)
{
    slv_address any = test_any_port();
    int listener = -1;
    assert_ok(slv_address_listen(&any, &listener, &config.address, &test_error));
    assert_ok(slv_loop_new(&link->loop, &test_error));
    assert_ok(slv_grpc_channel_new(link->loop, &config, &link->channel, &test_error));
    return listener;
}

static int open_to_bare_socket(test_link *link, int64_t connect_timeout_ms)
{
    return open_with(link, (slv_grpc_channel_config){.connect_timeout_ms = connect_timeout_ms});
}

TEST(a_client_gives_up_on_a_silent_server)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, 50);
    assert_fails(test_call_echo(&link, SLV_EMPTY), SLV_E_UNAVAILABLE, "within 50 ms");
}

static void check_answer(slv_view answer, const char *cause)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, TEST_PATIENCE_MS);
    SLV_AUTO(slv_fd_close) int accepted = -1;
    test_heard heard = {0};
    test_call(&link, "/test/Echo", 0, &heard);
    test_wait(link.loop, (accepted = accept(listener, NULL, NULL)) >= 0);
    uint8_t request[1024];
    test_wait(link.loop, recv(accepted, request, sizeof request, MSG_DONTWAIT) > 0);
    assert_ok(slv_fd_write(accepted, "socket", answer, &test_error));
    test_wait(link.loop, heard.closed);
    assert_int_equal(heard.code, SLV_GRPC_UNAVAILABLE);
    assert_non_null(strstr(heard.text, cause));
}

#define EMPTY_SETTINGS "000000040000000000"

TEST(a_client_says_what_answered_instead)
{
    check_answer(SLV_LITERAL("HTTP/1.1 400 Bad Request\r\n\r\n"), "it speaks HTTP/1");
    check_answer(test_hex("15030300020246"), "it speaks TLS");
    check_answer(SLV_LITERAL("SSH-2.0-OpenSSH_9.2\r\n"), "does not follow HTTP/2");
    /* GOAWAY, having served no stream. */
    check_answer(test_hex(EMPTY_SETTINGS "000008070000000000"
                                         "0000000000000000"),
                 "it is going away");
}

/* Greets the next connection, and reads until `request` has come. */
static int accept_call(const test_link *link, int listener, slv_view request)
{
    int accepted = -1;
    test_wait(link->loop, (accepted = accept(listener, NULL, NULL)) >= 0);
    assert_ok(slv_fd_write(accepted, "socket", test_hex(EMPTY_SETTINGS), &test_error));
    uint8_t got[4096];
    ssize_t len = 0;
    test_wait(link->loop, (len = recv(accepted, got, sizeof got, MSG_DONTWAIT | MSG_PEEK)) > 0 &&
                              slv_view_contains(SLV_VIEW(got, (size_t)len), request));
    assert_int_equal(recv(accepted, got, (size_t)len, 0), len);
    return accepted;
}

#define ANSWER_502_ON_STREAM_1 "0000050105000000010803353032"
#define REFUSE_STREAM_1        "00000403000000000100000007"
#define GOAWAY_SERVING_NONE    "0000080700000000000000000000000000"
#define GOAWAY_SERVING_1       "0000080700000000000000000100000000"

TEST(a_call_beyond_a_goaway_is_sent_again_whole)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, TEST_PATIENCE_MS);
    test_heard heard = {0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("the request"));
    SLV_AUTO(slv_fd_close) int first = accept_call(&link, listener, SLV_LITERAL("the request"));
    assert_ok(slv_fd_write(first, "socket", test_hex(GOAWAY_SERVING_NONE), &test_error));
    SLV_AUTO(slv_fd_close) int second = accept_call(&link, listener, SLV_LITERAL("the request"));
    assert_false(heard.closed);
    assert_ok(slv_fd_write(second, "socket", test_hex(ANSWER_502_ON_STREAM_1), &test_error));
    test_wait(link.loop, heard.closed);
    assert_non_null(strstr(heard.text, "HTTP 502"));
}

TEST(a_refused_call_is_sent_again_on_the_same_connection)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, TEST_PATIENCE_MS);
    test_heard heard = {0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("the request"));
    SLV_AUTO(slv_fd_close) int only = accept_call(&link, listener, SLV_LITERAL("the request"));
    assert_ok(slv_fd_write(only, "socket", test_hex(REFUSE_STREAM_1), &test_error));
    uint8_t got[4096];
    ssize_t len = 0;
    test_wait(link.loop,
              (len = recv(only, got, sizeof got, MSG_DONTWAIT | MSG_PEEK)) > 0 &&
                  slv_view_contains(SLV_VIEW(got, (size_t)len), SLV_LITERAL("the request")));
    assert_false(heard.closed);
}

TEST(a_call_that_a_goaway_covers_is_not_sent_again)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, TEST_PATIENCE_MS);
    test_heard heard = {0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("the request"));
    int only = accept_call(&link, listener, SLV_LITERAL("the request"));
    assert_ok(slv_fd_write(only, "socket", test_hex(GOAWAY_SERVING_1), &test_error));
    close(only);
    test_wait(link.loop, heard.closed);
    assert_non_null(strstr(heard.text, "lost the connection"));
}

TEST(a_server_that_refuses_every_try_fails_the_call)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close) int listener = open_to_bare_socket(&link, TEST_PATIENCE_MS);
    test_heard heard = {0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("the request"));
    for (size_t tries = 0; tries < 33; tries++) {
        SLV_AUTO(slv_fd_close) int next = accept_call(&link, listener, SLV_LITERAL("the request"));
        assert_ok(slv_fd_write(next, "socket", test_hex(GOAWAY_SERVING_NONE), &test_error));
    }
    test_wait(link.loop, heard.closed);
    assert_non_null(strstr(heard.text, "REFUSED_STREAM"));
}

TEST(a_silent_connection_is_dropped_and_replaced)
{
    SLV_AUTO(test_link_clear) test_link link = {0};
    SLV_AUTO(slv_fd_close)
    int listener =
        open_with(&link, (slv_grpc_channel_config){.connect_timeout_ms = TEST_PATIENCE_MS,
                                                   .probe_after_ms = 20,
                                                   .silence_timeout_ms = 60});
    test_heard heard = {0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("first"));
    SLV_AUTO(slv_fd_close) int silent = accept_call(&link, listener, SLV_LITERAL("first"));
    test_wait(link.loop, heard.closed);
    assert_non_null(strstr(heard.text, "it has been silent for 60 ms"));
    heard = (test_heard){0};
    slv_grpc_send(test_call(&link, "/test/Echo", 0, &heard), SLV_LITERAL("second"));
    SLV_AUTO(slv_fd_close) int next = accept_call(&link, listener, SLV_LITERAL("second"));
    test_wait(link.loop, heard.closed);
}

static void hold(slv_grpc_stream *stream, void *user)
{
    (void)stream, (void)user;
}

TEST(a_call_may_wait_for_as_long_as_the_server_answers_probes)
{
    static const slv_grpc_method waiting[] = {{"/test/Wait", .open = hold}, {0}};
    SLV_AUTO(test_link_clear) test_link link = {0};
    test_link_open(&link, (slv_grpc_server_config){.methods = waiting},
                   (slv_grpc_channel_config){.probe_after_ms = 10, .silence_timeout_ms = 30});
    test_heard heard = {0};
    test_call(&link, "/test/Wait", 300, &heard);
    test_wait(link.loop, heard.closed);
    assert_int_equal(heard.code, SLV_GRPC_DEADLINE_EXCEEDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_channel_reconnects_on_the_next_call),
        cmocka_unit_test(serves_a_unix_socket_and_removes_it),
        cmocka_unit_test(a_server_drops_a_client_that_never_greets_it),
        cmocka_unit_test(a_server_drops_http_1_and_carries_on),
        cmocka_unit_test(a_full_server_refuses_until_a_place_is_free),
        cmocka_unit_test(a_client_gives_up_on_a_silent_server),
        cmocka_unit_test(a_client_says_what_answered_instead),
        cmocka_unit_test(a_call_beyond_a_goaway_is_sent_again_whole),
        cmocka_unit_test(a_refused_call_is_sent_again_on_the_same_connection),
        cmocka_unit_test(a_call_that_a_goaway_covers_is_not_sent_again),
        cmocka_unit_test(a_server_that_refuses_every_try_fails_the_call),
        cmocka_unit_test(a_silent_connection_is_dropped_and_replaced),
        cmocka_unit_test(a_call_may_wait_for_as_long_as_the_server_answers_probes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
