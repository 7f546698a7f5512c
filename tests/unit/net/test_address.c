#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "net/address.h"
#include "support/support.h"

static slv_address parsed(const char *text)
{
    slv_address address;
    assert_ok(slv_address_parse(text, &address, &test_error));
    return address;
}

TEST(reads_each_form_and_writes_it_back)
{
    static const char *const cases[][2] = {
        {"peer0.org1.example.com:7051", "peer0.org1.example.com:7051"},
        {" 127.0.0.1:0\r\n", "127.0.0.1:0"},
        {"[::1]:65535", "[::1]:65535"},
        {":9999", "0.0.0.0:9999"},
        {"unix:run/a.sock", "unix:run/a.sock"},
        {"unix:///run/a.sock", "unix:/run/a.sock"},
        {"unix://///run/a.sock", "unix:/run/a.sock"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        slv_address address = parsed(cases[i][0]);
        assert_string_equal(slv_address_text(&address).text, cases[i][1]);
    }
}

TEST(names_what_is_wrong_with_an_address)
{
    static const char *const cases[][2] = {
        {"", "no port"},
        {"peer0", "no port"},
        {"[::1]", "no port"},
        {"peer0:", "port is not a number"},
        {"peer0:65536", "port is not a number"},
        {"peer0:-1", "port is not a number"},
        {"::1:7051", "not a host name"},
        {"[peer0]:7051", "not a host name"},
        {"a b:7051", "not a host name"},
        {"grpcs://peer0:7051", "it is a URL"},
        {"unix:", "1 to 107 bytes"},
    };
    slv_address address;
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_fails(slv_address_parse(cases[i][0], &address, &test_error), SLV_E_FORMAT,
                     cases[i][1]);
    }
    char text[400];
    (void)snprintf(text, sizeof text, "%0256d:1", 0);
    assert_fails(slv_address_parse(text, &address, &test_error), SLV_E_FORMAT, "over 255");
    (void)snprintf(text, sizeof text, "unix:%0108d", 0);
    assert_fails(slv_address_parse(text, &address, &test_error), SLV_E_FORMAT, "1 to 107");
}

TEST(knows_loopback_from_its_lookalikes)
{
    static const char *const local[] = {"127.9.9.9:1", "LocalHost:1", "[::1]:1", "unix:a"};
    static const char *const open[] = {":1", "[::]:1", "127.0.0.1.example.com:1", "128.0.0.1:1"};
    for (size_t i = 0; i < SLV_COUNT(local); i++) {
        slv_address yes = parsed(local[i]);
        slv_address no = parsed(open[i]);
        assert_true(slv_address_is_loopback(&yes));
        assert_false(slv_address_is_loopback(&no));
    }
}

TEST(reports_the_port_it_got_and_refuses_a_taken_one)
{
    slv_address any = parsed("127.0.0.1:0");
    slv_address bound;
    SLV_AUTO(slv_fd_close) int fd = -1;
    assert_ok(slv_address_listen(&any, &fd, &bound, &test_error));
    assert_int_not_equal(bound.port, 0);
    int other = -1;
    assert_fails(slv_address_listen(&bound, &other, &any, &test_error), SLV_E_IO, "in use");
}

TEST(replaces_a_dead_socket_but_not_a_live_one_or_a_file)
{
    char folder[] = "/tmp/selvage-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    slv_address address = {.is_unix = true};
    (void)snprintf(address.host, sizeof address.host, "%s/s", folder);
    slv_address bound;
    int fd = -1;
    int other = -1;
    assert_ok(slv_address_listen(&address, &fd, &bound, &test_error));
    assert_fails(slv_address_listen(&address, &other, &bound, &test_error), SLV_E_IO, "in use");
    close(fd);
    assert_ok(slv_address_listen(&address, &fd, &bound, &test_error));
    close(fd);

    assert_int_equal(unlink(address.host), 0);
    assert_ok(slv_file_create(address.host, SLV_LITERAL("mine"), SLV_MODE_PRIVATE, &test_error));
    assert_fails(slv_address_listen(&address, &fd, &bound, &test_error), SLV_E_IO, "in use");
    assert_int_equal(unlink(address.host), 0);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_form_and_writes_it_back),
        cmocka_unit_test(names_what_is_wrong_with_an_address),
        cmocka_unit_test(knows_loopback_from_its_lookalikes),
        cmocka_unit_test(reports_the_port_it_got_and_refuses_a_taken_one),
        cmocka_unit_test(replaces_a_dead_socket_but_not_a_live_one_or_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
