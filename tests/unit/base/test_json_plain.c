/* The short cuts against Jansson, which defines the answer. */
#include "base/json.h"
#include "support/support.h"

#define LONG "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/0123456789"

TEST(whatever_it_reads_jansson_reads_alike)
{
    const char plain[] = "{\"a\": \"" LONG "\", \"b\":\"\"}";
    size_t taken = 0;
    for (size_t at = 0; at < sizeof(plain) - 1; at++) {
        assert_null(slv_json_load_plain(SLV_VIEW(plain, at)));
        for (unsigned byte = 0; byte < 256; byte++) {
            char text[sizeof(plain) - 1];
            memcpy(text, plain, sizeof(text));
            text[at] = (char)byte;
            json_auto_t *ours = slv_json_load_plain(SLV_VIEW_OF(text));
            json_auto_t *theirs = json_loadb(text, sizeof(text), JSON_REJECT_DUPLICATES, NULL);
            assert_true(!ours || json_equal(ours, theirs));
            taken += ours != NULL;
        }
    }
    assert_true(taken > strlen(LONG) * 90);
    assert_null(slv_json_load_plain(SLV_LITERAL("{\"a\":\"b\",}")));
    assert_null(slv_json_load_plain(SLV_LITERAL("{\"a\":\"b\"}x")));
}

TEST(writes_what_jansson_writes)
{
    for (size_t at = 0; at < strlen(LONG); at++) {
        for (unsigned byte = 0; byte < 128; byte++) {
            char text[] = LONG;
            text[at] = (char)byte;
            json_auto_t *value = json_pack("{s:[s#, i, b, n, {}, []], s:s}", text, text,
                                           (int)strlen(LONG), -1, true, "\xc3\xa9", "\xe2\x82\xac");
            SLV_AUTO(slv_writer_clear) slv_writer ours = {0};
            SLV_AUTO(slv_writer_clear) slv_writer theirs = {0};
            slv_write_json_compact(&ours, value);
            slv_write_json(&theirs, value, JSON_COMPACT);
            assert_ok(slv_writer_check(&ours, &test_error));
            assert_view_equal(slv_writer_view(&ours), slv_writer_view(&theirs));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whatever_it_reads_jansson_reads_alike),
        cmocka_unit_test(writes_what_jansson_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
