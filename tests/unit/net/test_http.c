/* The HTTP server's limits, set low, over loopback; and where the client agrees to send a token. */
#include "net/http/server.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "net/http/client.h"
#include "support/support.h"

#define LARGE_BYTES (2 * SLV_HTTP_SMALL_BODY_BYTES)

static const uint8_t zeros[LARGE_BYTES];

static bool admit_friends(void *context, const slv_http_request *request,
                          slv_http_response *response)
{
    (void)context;
    if (slv_view_is(slv_http_bearer_token(request), "friend")) {
        return true;
    }
    slv_http_respond_error(response, 403, "stranger", &(slv_error){0});
    return false;
}

static void describe(void *context, const slv_http_request *request, slv_http_response *response)
{
    (void)context;
    const char *query = slv_http_find(request->query, "q");
    response->status = 200;
    slv_write_format(&response->body, "%s %s q=%s %zu", request->method, request->path,
                     query ? query : "-", request->body.len);
}

static slv_http_server *start(slv_http_limits limits)
{
    slv_http_server_config config = {.limits = limits, .handler = {admit_friends, describe, NULL}};
    slv_http_server *server = NULL;
    assert_ok(slv_address_parse("127.0.0.1:0", &config.address, &test_error));
    assert_ok(slv_http_server_start(&config, &server, &test_error));
    return server;
}

static slv_http_client *client_of(const slv_http_server *server, const char *token)
{
    slv_address_string url = slv_address_text(slv_http_server_address(server));
    slv_http_client_config config = {url.text, .token = slv_view_text(token)};
    slv_http_client *client = NULL;
    assert_ok(slv_http_client_new(&config, &client, &test_error));
    return client;
}

static unsigned post(slv_http_client *client, const char *path, size_t len, slv_writer *reply)
{
    unsigned status = 0;
    assert_ok(slv_http_client_call(client, "POST", path, SLV_VIEW(zeros, len), &status, reply,
                                   &test_error));
    return status;
}

static void expect(slv_http_client *client, const char *path, size_t len, unsigned status,
                   const char *text)
{
    SLV_AUTO(slv_writer_clear) slv_writer reply = {0};
    assert_int_equal(post(client, path, len, &reply), status);
    assert_non_null(strstr(slv_writer_text(&reply), text));
}

TEST(unescapes_a_path_but_never_to_a_nul)
{
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(SLV_HTTP_DEFAULT_LIMITS);
    SLV_AUTO(slv_http_client_freep) slv_http_client *client = client_of(server, NULL);
    expect(client, "/a%40b?q=1", 3, 200, "POST /a@b q=1 3");
    expect(client, "/a%00b", 0, 200, "POST /a%00b q=- 0");
}

TEST(takes_a_body_up_to_the_limit)
{
    slv_http_limits limits = SLV_HTTP_DEFAULT_LIMITS;
    limits.body_bytes = 1000;
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(limits);
    SLV_AUTO(slv_http_client_freep) slv_http_client *client = client_of(server, NULL);
    expect(client, "/", 1001, 413, "\"code\":\"body_too_large\"");
    expect(client, "/", 1000, 200, " 1000");
}

TEST(reads_a_large_body_only_once_it_is_admitted)
{
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(SLV_HTTP_DEFAULT_LIMITS);
    SLV_AUTO(slv_http_client_freep) slv_http_client *stranger = client_of(server, "stranger");
    SLV_AUTO(slv_http_client_freep) slv_http_client *friend = client_of(server, "friend");
    expect(stranger, "/", SLV_HTTP_SMALL_BODY_BYTES, 200, "POST");
    expect(stranger, "/", SLV_HTTP_SMALL_BODY_BYTES + 1, 403, "stranger");
    expect(friend, "/", LARGE_BYTES, 200, " 131072");
}

TEST(holds_no_more_than_its_budget_and_gets_it_back)
{
    slv_http_limits limits = SLV_HTTP_DEFAULT_LIMITS;
    limits.held_bytes = LARGE_BYTES - 1;
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(limits);
    SLV_AUTO(slv_http_client_freep) slv_http_client *client = client_of(server, "friend");
    expect(client, "/", LARGE_BYTES - 1, 200, "POST");
    expect(client, "/", LARGE_BYTES - 1, 200, "POST");
    expect(client, "/", LARGE_BYTES, 503, "bytes in request bodies");
}

TEST(tells_a_connection_too_many_until_one_closes)
{
    slv_http_limits limits = SLV_HTTP_DEFAULT_LIMITS;
    limits.connections = 1;
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(limits);
    SLV_AUTO(slv_http_client_freep) slv_http_client *first = client_of(server, NULL);
    SLV_AUTO(slv_http_client_freep) slv_http_client *second = client_of(server, NULL);
    expect(first, "/", 0, 200, "POST");
    expect(second, "/", 0, 503, "limit of 1 connections");
    expect(first, "/", 0, 200, "POST");

    slv_http_client_free(SLV_TAKE(first));
    SLV_AUTO(slv_writer_clear) slv_writer replies = {0};
    for (int tries = 0; post(second, "/", 0, &replies) != 200; tries++) {
        assert_true(tries < 100);
        slv_sleep_ms(100);
    }
}

TEST(closes_an_idle_connection)
{
    slv_http_limits limits = SLV_HTTP_DEFAULT_LIMITS;
    limits.idle_ms = 100;
    SLV_AUTO(slv_http_server_stopp) slv_http_server *server = start(limits);
    slv_endpoints to;
    assert_ok(slv_address_resolve(slv_http_server_address(server), &to, &test_error));
    SLV_AUTO(slv_fd_close) int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct timeval patience = {.tv_sec = 30};
    assert_int_equal(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)), 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&to.at[0].socket, to.at[0].len), 0);
    char byte;
    assert_int_equal(read(fd, &byte, 1), 0);
}

TEST(will_not_listen_beyond_loopback)
{
    slv_http_server_config config = {.limits = SLV_HTTP_DEFAULT_LIMITS};
    slv_http_server *server = NULL;
    assert_ok(slv_address_parse("192.0.2.1:0", &config.address, &test_error)); /* RFC 5737 */
    assert_fails(slv_http_server_start(&config, &server, &test_error), SLV_E_USAGE, "without TLS");
}

/* Making a client connects to nothing. */
static slv_status try_client(const char *url, const char *token)
{
    SLV_AUTO(slv_http_client_freep) slv_http_client *client = NULL;
    slv_http_client_config config = {url, .token = slv_view_text(token)};
    return slv_http_client_new(&config, &client, &test_error);
}

TEST(sends_clear_text_to_this_machine_only)
{
    assert_ok(try_client(" http://LOCALHOST:1/\n", "t"));
    assert_ok(try_client("[::1]:1", "t"));
    assert_ok(try_client("https://signer.invalid", "t"));
    assert_fails(try_client("signer.invalid:1", "t"), SLV_E_USAGE, "clear text");
    assert_fails(try_client("http://127.0.0.1.invalid", "t"), SLV_E_USAGE, "clear text");
    assert_fails(try_client("http://127.0.0.1@signer.invalid", "t"), SLV_E_USAGE, "a user");
    assert_fails(try_client("ftp://127.0.0.1", "t"), SLV_E_USAGE, "not an HTTP URL");
    assert_fails(try_client("127.0.0.1:1", "t\r\nX: y"), SLV_E_USAGE, "byte 2 of the token");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unescapes_a_path_but_never_to_a_nul),
        cmocka_unit_test(takes_a_body_up_to_the_limit),
        cmocka_unit_test(reads_a_large_body_only_once_it_is_admitted),
        cmocka_unit_test(holds_no_more_than_its_budget_and_gets_it_back),
        cmocka_unit_test(tells_a_connection_too_many_until_one_closes),
        cmocka_unit_test(closes_an_idle_connection),
        cmocka_unit_test(will_not_listen_beyond_loopback),
        cmocka_unit_test(sends_clear_text_to_this_machine_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
