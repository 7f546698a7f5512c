/* From a name to a socket: racing its addresses, and which names go through a proxy. */
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>

#include "base/file.h"
#include "net/dial.h"
#include "net/transport.h"
#include "net/tunnel.h"
#include "support/grpc.h"

#define NAME "several.test"

static const char *const *addresses_of_name;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names */
__typeof__(getaddrinfo) __real_getaddrinfo, __wrap_getaddrinfo;

int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found)
{
    if (strcmp(host, NAME) != 0) {
        return __real_getaddrinfo(host, port, hints, found);
    }
    for (const char *const *one = addresses_of_name; *one; one++, found = &(*found)->ai_next) {
        if (__real_getaddrinfo(*one, port, hints, found) != 0) {
            abort();
        }
    }
    return 0;
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

typedef struct outcome {
    bool done;
    int fd;
    slv_error failure;
} outcome;

static void on_dialled(int fd, const slv_error *failure, void *user)
{
    *(outcome *)user = (outcome){true, fd, failure ? *failure : (slv_error){0}};
}

static outcome dial_name(uint16_t port)
{
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_AUTO(slv_dial_freep) slv_dial *dial = NULL;
    const slv_address address = {.host = NAME, .port = port};
    outcome got = {0};
    assert_ok(slv_loop_new(&loop, &test_error));
    assert_ok(slv_dial_new(loop, &address, on_dialled, &got, &dial, &test_error));
    test_wait(loop, got.done);
    return got;
}

/* Linux drops the packets for a listener whose queue is full, and would try for two minutes. */
TEST(takes_the_second_address_when_the_first_drops_packets)
{
    SLV_AUTO(slv_fd_close) int working = -1;
    SLV_AUTO(slv_fd_close) int full = -1;
    slv_address address = test_any_port();
    assert_ok(slv_address_listen(&address, &working, &address, &test_error));
    slv_address other = {.host = "127.0.0.2", .port = address.port};
    assert_ok(slv_address_listen(&other, &full, &other, &test_error));
    assert_int_equal(listen(full, 0), 0);
    addresses_of_name = (const char *const[]){"127.0.0.2", NULL};
    SLV_AUTO(slv_fd_close) int filler = dial_name(address.port).fd;
    assert_int_equal(poll(&(struct pollfd){full, .events = POLLIN}, 1, TEST_PATIENCE_MS), 1);

    addresses_of_name = (const char *const[]){"127.0.0.2", "127.0.0.3", "127.0.0.1", NULL};
    SLV_AUTO(slv_fd_close) int fd = dial_name(address.port).fd;
    struct sockaddr_storage remote;
    socklen_t len = sizeof remote;
    assert_int_equal(getpeername(fd, (struct sockaddr *)&remote, &len), 0);
    assert_string_equal(slv_address_of_socket((struct sockaddr *)&remote, len).host, "127.0.0.1");

    addresses_of_name = (const char *const[]){"127.0.0.3", "127.0.0.4", NULL};
    assert_string_equal(dial_name(address.port).failure.message, "Connection refused");
}

TEST(the_two_families_take_turns)
{
    addresses_of_name = (const char *const[]){"::1", "::2", "::3", "127.0.0.1", NULL};
    const char *const expected[] = {"::1", "127.0.0.1", "::2", "::3"};
    slv_endpoints found;
    assert_ok(slv_address_resolve(&(slv_address){.host = NAME}, &found, &test_error));
    assert_int_equal(found.count, SLV_COUNT(expected));
    for (size_t i = 0; i < found.count; i++) {
        const struct sockaddr *socket = (const struct sockaddr *)&found.at[i].socket;
        assert_string_equal(slv_address_of_socket(socket, found.at[i].len).host, expected[i]);
    }
}

TEST(a_client_gives_up_on_bytes_that_nobody_acknowledges)
{
    SLV_AUTO(slv_transport_clear) slv_transport transport = {.fd = -1};
    assert_ok(
        slv_transport_init(&transport, socket(AF_INET, SOCK_STREAM, 0), NULL, NAME, &test_error));
    int timeout_ms = 0;
    socklen_t len = sizeof timeout_ms;
    assert_int_equal(getsockopt(transport.fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, &len), 0);
    assert_int_equal(timeout_ms, 20000);
}

static slv_status plan(const char *proxy, const char *exempt, const char *to, slv_tunnel *tunnel)
{
    slv_address target;
    assert_ok(slv_address_parse(to, &target, &test_error));
    assert_true(setenv("HTTPS_PROXY", proxy, 1) == 0 && setenv("no_proxy", exempt, 1) == 0);
    slv_tunnel_clear(tunnel);
    return slv_tunnel_plan(&target, tunnel, &test_error);
}

TEST(no_proxy_reads_as_it_does_to_fabric)
{
    static const struct {
        const char *exempt, *target;
        bool direct;
    } cases[] = {
        {"", "a.test:1", false},
        {"", "localhost:1", true},
        {"", "[::1]:1", true},
        {"", "unix:/s", true},
        {"*", "10.0.0.1:1", true},
        {"x.test, A.test ,", "a.test:1", true},
        {"x.test a.test", "a.test:1", true},
        {"a.test.", "a.test:1", true},
        {"a.test", "b.a.test.:1", true},
        {".", "a.test.:1", false},
        {"a.test", "b.a.test:1", true},
        {"a.test", "ba.test:1", false},
        {".a.test", "a.test:1", false},
        {".a.test", "b.a.test:1", true},
        {"*.a.test", "b.a.test:1", true},
        {"a.test:1", "a.test:1", true},
        {"a.test:2", "a.test:1", false},
        {":1", "a.test:1", false},
        {"10.0.0.1", "10.0.0.1:1", true},
        {"0.0.1", "10.0.0.1:1", false},
        {"10.0.0.0/9", "10.127.0.1:1", true},
        {"10.0.0.0/9", "10.128.0.1:1", false},
        {"10.0.0.0/33", "10.0.0.0:1", false},
        {"0.0.0.0/0", "a.test:1", false},
        {"fd00::/8", "[fd12::1]:1", true},
        {"fd00:0::1", "[fd00::1]:1", true},
        {"[fd00::1]:1", "[fd00::1]:1", true},
    };
    SLV_AUTO(slv_tunnel_clear) slv_tunnel tunnel = {0};
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_ok(plan("proxy.test:3128", cases[i].exempt, cases[i].target, &tunnel));
        if (tunnel.needed == cases[i].direct) {
            fail_msg("NO_PROXY=%s, for %s", cases[i].exempt, cases[i].target);
        }
    }
}

TEST(reads_the_proxy_and_never_quotes_its_password)
{
    SLV_AUTO(slv_tunnel_clear) slv_tunnel tunnel = {0};
    assert_ok(plan(" http://[fd00::1]\r", "", "a.test:1", &tunnel));
    assert_string_equal(slv_address_text(&tunnel.proxy.address).text, "[fd00::1]:443");
    assert_ok(plan("HTTP://D\\u:p@s#/%41@p.test:8/", "", "a.test:1", &tunnel));
    assert_string_equal(slv_address_text(&tunnel.proxy.address).text, "p.test:8");
    assert_non_null(strstr(slv_writer_text(&tunnel.request), "Basic RFx1OnBAcyMvQQ==\r\n"));
    static const char *const refused[] = {"ftp://u:secret@p.test", "u:secret", "u:secret@",
                                          "\"http://u:secret@p.test\""};
    for (size_t i = 0; i < SLV_COUNT(refused); i++) {
        assert_int_equal(plan(refused[i], "", "a.test:1", &tunnel), SLV_E_USAGE);
        assert_string_equal(test_error.message, "HTTPS_PROXY is not a proxy's URL");
    }
    assert_fails(plan("socks5://p.test", "", "a.test:1", &tunnel), SLV_E_USAGE, "SOCKS");
    assert_fails(plan("https://u:secret@p.test", "", "a.test:1", &tunnel), SLV_E_USAGE,
                 "would go in clear text");
}

TEST(refuses_an_endless_answer)
{
    SLV_AUTO(slv_tunnel_clear) slv_tunnel tunnel = {0};
    bool open = false;
    for (size_t i = 0; i < SLV_TUNNEL_ANSWER_MAX_BYTES; i++) {
        assert_ok(slv_tunnel_take(&tunnel, 'x', &open, &test_error));
    }
    assert_fails(slv_tunnel_take(&tunnel, 'x', &open, &test_error), SLV_E_LIMIT, "are over");
}

static int forget_proxies(void **state)
{
    (void)state;
    return unsetenv("HTTPS_PROXY") | unsetenv("https_proxy") | unsetenv("NO_PROXY");
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup(name, forget_proxies)
    const struct CMUnitTest tests[] = {
        CASE(takes_the_second_address_when_the_first_drops_packets),
        CASE(the_two_families_take_turns),
        CASE(a_client_gives_up_on_bytes_that_nobody_acknowledges),
        CASE(no_proxy_reads_as_it_does_to_fabric),
        CASE(reads_the_proxy_and_never_quotes_its_password),
        CASE(refuses_an_endless_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
