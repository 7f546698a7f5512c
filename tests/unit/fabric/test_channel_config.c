#include "base/pb.h"
#include "fabric/channel_config.h"
#include "support/support.h"

/* Makes `value` the entry with that key in one of a group's maps. */
static void enter(slv_writer *value, uint32_t map, const char *key)
{
    slv_pb_wrap(value, 2);
    slv_pb_write_bytes(value, 1, slv_view_text(key));
    slv_pb_wrap(value, map);
}

static slv_status read_timeout(const char *text, int64_t *timeout_ms)
{
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_pb_write_bytes(&bytes, 1, slv_view_text(text));
    slv_pb_wrap(&bytes, 2); /* ConfigValue */
    enter(&bytes, 3, "BatchTimeout");
    enter(&bytes, 2, "Orderer");
    slv_pb_wrap(&bytes, 2); /* Config */
    slv_pb_wrap(&bytes, 1); /* ConfigEnvelope */
    slv_pb_wrap(&bytes, 2); /* Payload */
    slv_pb_write_number(&header, 1, 1);
    slv_pb_wrap(&header, 1);
    slv_pb_write_nested(&bytes, 1, &header);
    slv_pb_wrap(&bytes, 1); /* Envelope */
    return slv_config_batch_timeout(slv_writer_view(&bytes), timeout_ms, &test_error);
}

TEST(reads_a_batch_timeout_as_go_writes_it)
{
    const struct {
        const char *text;
        int64_t ms;
    } cases[] = {
        {"2s", 2000}, {"250ms", 250}, {"1m2.5s", 62500}, {"1h0m0s", 3600000}, {"2500\u00b5s", 2}};
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        int64_t timeout_ms = -1;
        assert_ok(read_timeout(cases[i].text, &timeout_ms));
        assert_int_equal(timeout_ms, cases[i].ms);
    }
}

TEST(refuses_any_other_batch_timeout)
{
    const char *const cases[] = {"", "2", "s", "-1s", "nans", "1e300s", "2s "};
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_fails(read_timeout(cases[i], &(int64_t){0}), SLV_E_FORMAT, "no BatchTimeout");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_batch_timeout_as_go_writes_it),
        cmocka_unit_test(refuses_any_other_batch_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
