#include "base/clock.h"
#include "support/support.h"

TEST(reads_rfc_3339_and_plain_dates)
{
    const char *cases[][2] = {
        {"2028-02-29", "2028-02-29T00:00:00Z"},
        {"2030-01-31T12:00:59Z", "2030-01-31T12:00:59Z"},
        {"2030-01-31t12:00:59z", "2030-01-31T12:00:59Z"},
        {"2030-01-31 12:00:59.999+05:30", "2030-01-31T06:30:59Z"},
        {"2030-12-31T23:00:00-02:00", "2031-01-01T01:00:00Z"},
        {"1970-01-01", "1970-01-01T00:00:00Z"},
        {"9999-12-31T23:59:59Z", "9999-12-31T23:59:59Z"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        int64_t unix_s;
        assert_ok(slv_time_parse(cases[i][0], &unix_s, &test_error));
        assert_string_equal(slv_time_text(unix_s).text, cases[i][1]);
    }
}

TEST(rejects_times_that_are_vague_impossible_or_out_of_range)
{
    const char *bad[] = {
        "",
        "tomorrow",
        "30-01-31",
        "2030-02-29",
        "2030-13-01",
        "2030-01-31T12:00:00",
        "2030-01-31T24:00:00Z",
        "2030-01-31T12:00:00Zx",
        "1969-12-31",
        "1970-01-01T00:00:00+01:00",
        "9999-12-31T23:59:59-01:00",
    };
    for (size_t i = 0; i < SLV_COUNT(bad); i++) {
        int64_t unix_s;
        assert_fails(slv_time_parse(bad[i], &unix_s, &test_error), SLV_E_FORMAT, "is not a time");
    }
}

TEST(shows_a_time_out_of_range_as_its_number)
{
    assert_string_equal(slv_time_text(1000000000).text, "2001-09-09T01:46:40Z");
    assert_string_equal(slv_time_text(INT64_MIN).text, "@-9223372036854775808");
    assert_string_equal(slv_time_text(SLV_LATEST_UNIX + 1).text, "@253402300800");
}

TEST(a_duration_is_a_whole_number_and_a_unit)
{
    const struct {
        const char *text;
        int64_t ms;
    } good[] = {{"0s", 0},      {"500ms", 500},  {"30 S", 30000},
                {"5m", 300000}, {"2h", 7200000}, {"90d", 7776000000}};
    int64_t ms;
    for (size_t i = 0; i < SLV_COUNT(good); i++) {
        assert_ok(slv_duration_parse(good[i].text, &ms, &test_error));
        assert_int_equal(ms, good[i].ms);
    }
    const char *bad[] = {"", "30", "s", "-1s", "1.5h", "1h30m", "9223372036854775807d"};
    for (size_t i = 0; i < SLV_COUNT(bad); i++) {
        assert_fails(slv_duration_parse(bad[i], &ms, &test_error), SLV_E_FORMAT, "not a duration");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_rfc_3339_and_plain_dates),
        cmocka_unit_test(rejects_times_that_are_vague_impossible_or_out_of_range),
        cmocka_unit_test(shows_a_time_out_of_range_as_its_number),
        cmocka_unit_test(a_duration_is_a_whole_number_and_a_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
