/* Framing and headers: the parts of gRPC that need no socket. */
#include "net/grpc/frame.h"
#include "net/grpc/headers.h"
#include "support/support.h"

/* "abc", an empty message, "de". */
#define THREE_FRAMES                                                                               \
    "0000000003616263"                                                                             \
    "0000000000"                                                                                   \
    "00000000026465"

static void feed(slv_grpc_inbox *inbox, slv_view chunk, slv_writer *seen)
{
    slv_grpc_inbox_add(inbox, chunk);
    for (;;) {
        slv_view message;
        assert_ok(slv_grpc_inbox_take(inbox, 3, &message, &test_error));
        if (!message.data) {
            return;
        }
        slv_write_format(seen, "<%.*s>", SLV_SHOW(message));
    }
}

TEST(finds_the_same_messages_wherever_the_bytes_are_cut)
{
    slv_view wire = test_hex(THREE_FRAMES);
    for (size_t first = 0; first <= wire.len; first++) {
        for (size_t second = first; second <= wire.len; second++) {
            SLV_AUTO(slv_grpc_inbox_clear) slv_grpc_inbox inbox = {0};
            SLV_AUTO(slv_writer_clear) slv_writer seen = {0};
            feed(&inbox, slv_view_head(wire, first), &seen);
            feed(&inbox, slv_view_skip(slv_view_head(wire, second), first), &seen);
            feed(&inbox, slv_view_skip(wire, second), &seen);
            assert_string_equal(slv_writer_text(&seen), "<abc><><de>");
            assert_true(slv_grpc_inbox_is_empty(&inbox));
        }
    }
}

static slv_status take_from(const char *hex, size_t max_bytes)
{
    SLV_AUTO(slv_grpc_inbox_clear) slv_grpc_inbox inbox = {0};
    slv_view message;
    slv_grpc_inbox_add(&inbox, test_hex(hex));
    return slv_grpc_inbox_take(&inbox, max_bytes, &message, &test_error);
}

TEST(refuses_a_message_on_its_prefix_alone)
{
    assert_ok(take_from("0000000100", 256));
    assert_fails(take_from("0000000101", 256), SLV_E_LIMIT, "257 bytes; the limit is 256");
    assert_fails(take_from("0100000001", 256), SLV_E_UNSUPPORTED, "compressed");
    assert_fails(take_from("8000000001", 256), SLV_E_FORMAT, "starts with 128");
}

TEST(takes_memory_for_what_has_come_and_gives_it_back)
{
    SLV_AUTO(slv_grpc_inbox_clear) slv_grpc_inbox inbox = {0};
    static const uint8_t body[1 << 20];
    slv_view message;
    slv_grpc_inbox_add(&inbox, test_hex("0000100000"));
    assert_ok(slv_grpc_inbox_take(&inbox, sizeof body, &message, &test_error));
    assert_true(inbox.bytes.capacity < 4096);

    slv_grpc_inbox_add(&inbox, SLV_VIEW_OF(body));
    assert_ok(slv_grpc_inbox_take(&inbox, sizeof body, &message, &test_error));
    assert_int_equal(message.len, sizeof body);
    assert_ok(slv_grpc_inbox_take(&inbox, sizeof body, &message, &test_error));
    assert_int_equal(inbox.bytes.capacity, 0);
}

TEST(writes_a_big_endian_prefix)
{
    slv_grpc_prefix prefix;
    assert_ok(slv_grpc_prefix_of(0x01020304, SIZE_MAX, &prefix, &test_error));
    assert_view_equal(SLV_VIEW_OF(prefix.bytes), test_hex("0001020304"));
    assert_fails(slv_grpc_prefix_of(5, 4, &prefix, &test_error), SLV_E_LIMIT, "limit is 4");
}

static void add(slv_grpc_headers *headers, const char *name, const char *value)
{
    slv_grpc_headers_add(headers, slv_view_text(name), slv_view_text(value));
}

TEST(reads_timeouts_in_every_unit_and_rounds_up)
{
    static const struct {
        const char *text;
        int64_t ms;
    } cases[] = {{"2H", 7200000}, {"2M", 120000}, {"2S", 2000},      {"2m", 2},
                 {"1001u", 2},    {"1n", 1},      {"0m", 1},         {"5", 0},
                 {"5x", 0},       {"-5S", 0},     {"100000000S", 0}, {"", 0}};
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        slv_grpc_headers headers = {0};
        add(&headers, "grpc-timeout", cases[i].text);
        assert_int_equal(headers.timeout_ms, cases[i].ms);
    }
}

TEST(writes_timeouts_in_eight_digits)
{
    assert_string_equal(slv_grpc_timeout_text(99999999).text, "99999999m");
    assert_string_equal(slv_grpc_timeout_text(100000000).text, "100001S");
    assert_string_equal(slv_grpc_timeout_text(INT64_MAX).text, "99999999S");
}

TEST(escapes_what_a_header_cannot_hold)
{
    SLV_AUTO(slv_grpc_trailers_clear) slv_grpc_trailers trailers = {0};
    slv_grpc_trailers_set(&trailers, &(slv_grpc_result){.code = SLV_GRPC_ABORTED,
                                                        .message = SLV_LITERAL(" 5% é\r\nx ")});
    assert_string_equal(trailers.code, "10");
    assert_string_equal(slv_writer_text(&trailers.message), "%205%25 %C3%A9%0D%0Ax%20");
}

TEST(reads_a_malformed_status_as_far_as_it_goes)
{
    SLV_AUTO(slv_grpc_headers_clear) slv_grpc_headers headers = {0};
    add(&headers, "grpc-status", "99");
    add(&headers, "grpc-message", "a%20b %zz 100%");
    add(&headers, "grpc-status-details-bin", "AAAA*");
    slv_grpc_result result = slv_grpc_headers_result(&headers);
    assert_int_equal(result.code, SLV_GRPC_UNKNOWN);
    assert_view_equal(result.message, SLV_LITERAL("a b %zz 100%"));
    assert_int_equal(result.details.len, 0);
}

TEST(a_response_without_a_status_is_never_a_success)
{
    SLV_AUTO(slv_grpc_headers_clear) slv_grpc_headers headers = {0};
    add(&headers, ":status", "200");
    slv_grpc_result result = slv_grpc_headers_result(&headers);
    assert_fails(slv_grpc_result_check(&result, &test_error), SLV_E_IO, "HTTP 200 with no gRPC");
    add(&headers, ":status", "503");
    assert_int_equal(slv_grpc_headers_result(&headers).code, SLV_GRPC_UNAVAILABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_same_messages_wherever_the_bytes_are_cut),
        cmocka_unit_test(refuses_a_message_on_its_prefix_alone),
        cmocka_unit_test(takes_memory_for_what_has_come_and_gives_it_back),
        cmocka_unit_test(writes_a_big_endian_prefix),
        cmocka_unit_test(reads_timeouts_in_every_unit_and_rounds_up),
        cmocka_unit_test(writes_timeouts_in_eight_digits),
        cmocka_unit_test(escapes_what_a_header_cannot_hold),
        cmocka_unit_test(reads_a_malformed_status_as_far_as_it_goes),
        cmocka_unit_test(a_response_without_a_status_is_never_a_success),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
