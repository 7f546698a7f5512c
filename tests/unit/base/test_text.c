#include "base/text.h"
#include "support/support.h"

TEST(knows_utf8_to_its_edges)
{
    const char *good[] = {"", "007f", "c280", "e0a080", "ed9fbf", "ee8080", "f0908080", "f48fbfbf"};
    const char *bad[] = {"80",     "c1bf",     "c2",       "c241", "e09fbf",
                         "eda080", "f08fbfbf", "f4908080", "ff"};
    for (size_t i = 0; i < SLV_COUNT(good); i++) {
        assert_true(slv_is_utf8(test_hex(good[i])));
    }
    for (size_t i = 0; i < SLV_COUNT(bad); i++) {
        assert_false(slv_is_utf8(test_hex(bad[i])));
    }
}

TEST(trims_what_cannot_be_seen)
{
    assert_view_equal(slv_text_trim(SLV_LITERAL("\ufeff\u00a0 a b\t\u200b\r\n")),
                      SLV_LITERAL("a b"));
    assert_view_equal(slv_text_trim(SLV_LITERAL(" \xa0 ")), SLV_LITERAL("\xa0"));
    assert_view_equal(slv_text_trim(SLV_LITERAL(" \n")), SLV_EMPTY);
    assert_view_equal(slv_text_trim(SLV_EMPTY), SLV_EMPTY);
}

TEST(reads_only_whole_numbers_that_fit)
{
    uint64_t value;
    assert_ok(slv_u64_parse(SLV_LITERAL("18446744073709551615"), &value, &test_error));
    assert_int_equal(value, UINT64_MAX);
    assert_ok(slv_u64_parse(SLV_LITERAL("010"), &value, &test_error));
    assert_int_equal(value, 10);
    const char *bad[] = {"", "-1", "+1", " 1", "1.0", "0x1", "18446744073709551616"};
    for (size_t i = 0; i < SLV_COUNT(bad); i++) {
        assert_fails(slv_u64_parse(slv_view_text(bad[i]), &value, &test_error), SLV_E_FORMAT,
                     "not a whole number");
    }
}

TEST(escapes_whatever_could_mislead_a_reader)
{
    const char *cases[][2] = {
        {"Zo\u00eb \u65e5 \U0001f511", "Zo\u00eb \u65e5 \U0001f511"},
        {"a\r\n\x1b[2J\x7f", "a\\x0d\\x0a\\x1b[2J\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},
        {"\xff-", "\\xff-"},
        {"\u2028", "\\xe2\\x80\\xa8"},
        {"\u00ad", "\\xc2\\xad"},
        {"\U000e0041", "\\xf3\\xa0\\x81\\x81"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        slv_write_escaped(&out, slv_view_text(cases[i][0]));
        assert_string_equal(slv_writer_text(&out), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_utf8_to_its_edges),
        cmocka_unit_test(trims_what_cannot_be_seen),
        cmocka_unit_test(reads_only_whole_numbers_that_fit),
        cmocka_unit_test(escapes_whatever_could_mislead_a_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
