#include <stdlib.h>
#include <unistd.h>

#include <sqlite3.h>

#include "audit/follow/state.h"
#include "support/support.h"

enum {
    BLOCKS = 3000,
    SUMMARY_BYTES = 1000,
    MOST_GROWTH_BYTES = 512 * 1024,
};

static char path[] = "/tmp/selvage-state-XXXXXX";
static slv_follow_state stored = {.lock = -1};

static int make_file(__attribute__((unused)) void **state)
{
    return close(mkstemp(path));
}

static int remove_file(__attribute__((unused)) void **state)
{
    slv_follow_state_clear(&stored);
    return unlink(path);
}

TEST(memory_does_not_fill_with_what_was_written)
{
    static const uint8_t summary[SUMMARY_BYTES];
    assert_ok(slv_follow_state_open(&stored, path, "mychannel", NULL, false, &test_error));
    sqlite3_int64 before = sqlite3_memory_used();
    assert_true(before > 0); /* this SQLite does count */

    assert_ok(slv_database_begin(stored.database, &test_error));
    for (uint64_t number = 0; number < BLOCKS; number++) {
        assert_ok(slv_follow_state_add_block(&stored, number, SLV_VIEW_OF(summary), &test_error));
    }
    assert_ok(slv_database_end(stored.database, SLV_OK, &test_error));
    assert_in_range(sqlite3_memory_used(), 0, before + MOST_GROWTH_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(memory_does_not_fill_with_what_was_written, make_file,
                                        remove_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
