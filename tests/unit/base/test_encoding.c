#include <openssl/evp.h>

#include "base/encoding.h"
#include "support/support.h"

TEST(hex_is_written_in_lower_case_and_read_in_either)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_hex(&out, SLV_LITERAL("\x00\xaf\xff"));
    assert_string_equal(slv_writer_text(&out), "00afff");
    slv_writer_truncate(&out, 0);
    assert_ok(slv_hex_decode(SLV_LITERAL("00aFFf"), &out, &test_error));
    assert_view_equal(slv_writer_view(&out), SLV_LITERAL("\x00\xaf\xff"));
    const uint8_t too_long[100] = {0};
    assert_int_equal(strlen(slv_hex(SLV_VIEW_OF(too_long)).text), 128);
}

TEST(bad_hex_is_located_and_appends_nothing)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_text(&out, "kept");
    assert_fails(slv_hex_decode(SLV_LITERAL("414g"), &out, &test_error), SLV_E_FORMAT,
                 "character 4");
    assert_fails(slv_hex_decode(SLV_LITERAL("414"), &out, &test_error), SLV_E_FORMAT, "odd");
    assert_string_equal(slv_writer_text(&out), "kept");
}

static void assert_decodes(const char *text, slv_view wanted)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    assert_ok(slv_base64_decode(slv_view_text(text), &out, &test_error));
    assert_view_equal(slv_writer_view(&out), wanted);
}

TEST(base64_matches_rfc_4648)
{
    const char *texts[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t len = 0; len < SLV_COUNT(texts); len++) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        slv_write_base64(&out, SLV_VIEW("foobar", len));
        assert_string_equal(slv_writer_text(&out), texts[len]);
        assert_decodes(texts[len], SLV_VIEW("foobar", len));
    }
}

TEST(base64_may_be_wrapped_unpadded_or_for_urls)
{
    assert_decodes(" Zm9v\r\nYg==\n", SLV_LITERAL("foob"));
    assert_decodes("Zm9vYmE", SLV_LITERAL("fooba"));
    assert_decodes("-_8", test_hex("fbff"));
    assert_decodes("+/8=", test_hex("fbff"));
}

TEST(bad_base64_is_located_and_appends_nothing)
{
    const char *cases[][2] = {
        {"Zm9v*", "character 5"}, {"Zg==Zg==", "character 5"}, {"Zm8==", "character 5"},
        {"=", "character 1"},     {"Zm9vY", "cut short"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        assert_fails(slv_base64_decode(slv_view_text(cases[i][0]), &out, &test_error), SLV_E_FORMAT,
                     cases[i][1]);
        assert_int_equal(out.len, 0);
    }
}

TEST(base64_of_every_length_is_openssls_and_reads_back)
{
    uint8_t bytes[300];
    for (size_t i = 0; i < sizeof(bytes); i++) {
        bytes[i] = (uint8_t)(i * 167 + i / 256);
    }
    for (size_t len = 0; len <= sizeof(bytes); len++) {
        const uint8_t *start = bytes + sizeof(bytes) - len; /* a read past it meets a red zone */
        uint8_t wanted[sizeof(bytes) / 3 * 4 + 1];
        EVP_EncodeBlock(wanted, start, (int)len);
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        slv_write_base64(&text, SLV_VIEW(start, len));
        assert_string_equal(slv_writer_text(&text), (const char *)wanted);
        assert_decodes((const char *)wanted, SLV_VIEW(start, len));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hex_is_written_in_lower_case_and_read_in_either),
        cmocka_unit_test(bad_hex_is_located_and_appends_nothing),
        cmocka_unit_test(base64_matches_rfc_4648),
        cmocka_unit_test(base64_may_be_wrapped_unpadded_or_for_urls),
        cmocka_unit_test(bad_base64_is_located_and_appends_nothing),
        cmocka_unit_test(base64_of_every_length_is_openssls_and_reads_back),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
