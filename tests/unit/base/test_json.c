#include "base/json.h"
#include "support/support.h"

static void assert_written(const cJSON *value, unsigned flags, const char *expected)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_json(&text, value, flags);
    assert_string_equal(slv_writer_text(&text), expected);
}

TEST(refuses_what_is_not_strictly_json)
{
    static const char *const cases[][2] = {
        {"", "line 1, column 1: invalid syntax"},
        {"{\n \"a\": tru}", "line 2, column 7: invalid syntax"},
        {"[1,]", "invalid syntax"},
        {"[1-2]", "invalid syntax"},
        {"[1e]", "invalid syntax"},
        {"[\"\\ud800\"]", "invalid syntax"},
        {"[\"\\x\"]", "invalid syntax"},
        {"[\"a\\", "premature end"},
        {"{} {}", "column 4: end of input expected"},
        {"1 2", "end of input expected"},
        {"[{\"a\": 1, \"b\": 2, \"\\u0061\": 3}]", "duplicate"},
        {"[\"\xff\"]", "invalid UTF-8"},
        {"[\"" SLV_JSON_NUL "\"]", "invalid UTF-8"},
        {"[\"\t\"]", "control character"},
        {"[\"\\u0000\"]", "not allowed"},
        {"[\"\\u00zz\"]", "invalid escape"},
        {"[\f]", "invalid token"},
        {"[01]", "invalid number"},
        {"[1.]", "invalid number"},
        {"[-.5]", "invalid number"},
        {"[9223372036854775808]", "too big"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        cJSON *value = NULL;
        slv_status status = slv_json_parse(slv_view_text(cases[i][0]), 9, &value, &test_error);
        assert_int_equal(status, SLV_E_FORMAT);
        if (!strstr(test_error.message, cases[i][1])) {
            fail_msg("%s gave: %s", cases[i][0], test_error.message);
        }
    }
    cJSON *value = NULL;
    assert_int_equal(slv_json_parse(SLV_LITERAL("[\"a\0\"]"), 9, &value, NULL), SLV_E_FORMAT);
    assert_int_equal(slv_json_parse(SLV_LITERAL("{}\0"), 9, &value, NULL), SLV_E_FORMAT);
    assert_int_equal(slv_json_parse(SLV_LITERAL("[1,2,3]"), 2, &value, NULL), SLV_E_LIMIT);
}

TEST(keeps_every_digit_of_an_integer)
{
    const char *text = "[9223372036854775807,{\"7\":-9223372036854775808},1e3,9007199254740993]";
    SLV_AUTO(slv_json_freep) cJSON *value = NULL;
    assert_ok(slv_json_parse(slv_view_text(text), 9, &value, &test_error));
    assert_true(slv_json_integer_value(slv_json_at(value, 0)) == INT64_MAX);
    assert_true(slv_json_integer_value(slv_json_get(slv_json_at(value, 1), "7")) == INT64_MIN);
    assert_false(slv_json_is_integer(slv_json_at(value, 2)));
    assert_written(value, SLV_JSON_COMPACT, text);
}

TEST(carries_nul_through_what_it_wrote)
{
    SLV_AUTO(slv_json_freep) cJSON *made = slv_json_text(SLV_LITERAL("\0a\0"));
    assert_written(made, SLV_JSON_COMPACT, "\"\\u0000a\\u0000\"");
    slv_view text = SLV_LITERAL("[\"\\u0000a\\\\u0000\"]\n{}");
    SLV_AUTO(slv_json_freep) cJSON *read = NULL;
    assert_ok(slv_json_parse_next(&text, 9, &read, &test_error));
    assert_view_equal(text, SLV_LITERAL("\n{}"));
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_write_json_string(&bytes, slv_json_first(read));
    assert_view_equal(slv_writer_view(&bytes), SLV_LITERAL("\0a\\u0000"));
    assert_written(read, 0, "[\"\\u0000a\\\\u0000\"]");
}

TEST(lays_out_members_in_their_order)
{
    SLV_AUTO(slv_json_freep)
    cJSON *value = slv_json_pack("{s:i, s:[f, b, {}, []], s:s?, s:o*, s:s}", "z", 0, "a", 2.0, true,
                                 "n", NULL, "gone", NULL, "t", "\"{,:\xc3\xa9\xf0\x9f\x98\x80\\");
    assert_int_equal(slv_json_merge(value, slv_json_pack("{s:I}", "z", (int64_t)-1)), 0);
    assert_written(value, 0,
                   "{\"z\": -1, \"a\": [2.0, true, {}, []], \"n\": null, "
                   "\"t\": \"\\\"{,:\xc3\xa9\xf0\x9f\x98\x80\\\\\"}");
    assert_written(value, SLV_JSON_INDENTED | SLV_JSON_ASCII,
                   "{\n  \"z\": -1,\n  \"a\": [\n    2.0,\n    true,\n    {},\n    []\n  ],\n"
                   "  \"n\": null,\n  \"t\": \"\\\"{,:\\u00E9\\uD83D\\uDE00\\\\\"\n}");
    SLV_AUTO(slv_json_freep) cJSON *control = slv_json_string("\x1a\\u001a");
    assert_written(control, SLV_JSON_ASCII, "\"\\u001A\\\\u001a\"");
    assert_null(slv_json_pack("{s:s, s:o}", "a", NULL, "released", cJSON_CreateNull()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_what_is_not_strictly_json),
        cmocka_unit_test(keeps_every_digit_of_an_integer),
        cmocka_unit_test(carries_nul_through_what_it_wrote),
        cmocka_unit_test(lays_out_members_in_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
