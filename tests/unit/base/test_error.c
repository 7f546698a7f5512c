#include <errno.h>

#include "support/support.h"

static slv_status inner(slv_error *err)
{
    return slv_fail(err, SLV_E_LIMIT, SLV_HINT("send less"), "%d is too many", 3);
}

static slv_status outer(const char *place, slv_error *err)
{
    SLV_TRY_IN(inner(err), err, "in %s", place);
    return SLV_OK;
}

TEST(outer_layers_add_context_and_keep_the_hint)
{
    slv_error err = {0};
    assert_int_equal(outer("block 7", &err), SLV_E_LIMIT);
    assert_int_equal(err.status, SLV_E_LIMIT);
    assert_string_equal(err.message, "in block 7: 3 is too many");
    assert_string_equal(err.hint, "send less");
    assert_int_equal(outer("block 7", NULL), SLV_E_LIMIT);
}

TEST(a_long_context_does_not_crowd_out_the_cause)
{
    char path[4096] = {0};
    memset(path, 'x', sizeof path - 1);
    assert_fails(outer(path, &test_error), SLV_E_LIMIT, "x...: 3 is too many");
    errno = ENOENT;
    assert_fails(slv_fail_errno(&test_error, "cannot open %s", path), SLV_E_NOT_FOUND,
                 "x...: No such file");
}

TEST(a_long_cause_does_not_crowd_out_the_context)
{
    slv_error err;
    slv_error_set(&err, SLV_E_FORMAT, SLV_NO_HINT, "%04000d", 0);
    slv_error_prefix(&err, "block %d", 7);
    assert_true(slv_view_starts_with(slv_view_text(err.message), SLV_LITERAL("block 7: 000")));
}

TEST(an_error_may_quote_the_one_that_it_replaces)
{
    slv_error err;
    assert_int_equal(inner(&err), SLV_E_LIMIT);
    slv_error_set(&err, SLV_E_USAGE, err.hint, "(%s)", err.message);
    assert_string_equal(err.message, "(3 is too many)");
    assert_string_equal(err.hint, "send less");
}

TEST(errno_picks_the_status)
{
    errno = EEXIST;
    assert_fails(slv_fail_errno(&test_error, "saving"), SLV_E_EXISTS, "saving: File exists");
    errno = ENOSPC;
    assert_fails(slv_fail_errno(&test_error, "saving"), SLV_E_IO, "No space");
    errno = 0;
    assert_int_equal(slv_fail_errno(NULL, "saving"), SLV_E_IO);
}

TEST(every_status_has_a_name_of_its_own)
{
    for (slv_status status = SLV_OK; status <= SLV_E_INTERNAL; status++) {
        assert_string_not_equal(slv_status_name(status), "unknown");
        for (slv_status earlier = SLV_OK; earlier < status; earlier++) {
            assert_string_not_equal(slv_status_name(status), slv_status_name(earlier));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outer_layers_add_context_and_keep_the_hint),
        cmocka_unit_test(a_long_context_does_not_crowd_out_the_cause),
        cmocka_unit_test(a_long_cause_does_not_crowd_out_the_context),
        cmocka_unit_test(an_error_may_quote_the_one_that_it_replaces),
        cmocka_unit_test(errno_picks_the_status),
        cmocka_unit_test(every_status_has_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
