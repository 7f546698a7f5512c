#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/table.h"
#include "support/support.h"

typedef struct item {
    uint64_t key[4];
    uint64_t value;
} item;

static char folder[] = "/tmp/selvage-table-XXXXXX";
static slv_writer in_folder;
static slv_table table;

static const slv_table_shape shape = {"items", sizeof(item), offsetof(item, value)};

static int on_heap(__attribute__((unused)) void **state)
{
    return slv_table_init(&table, shape, NULL, &test_error) != SLV_OK;
}

static int in_files(__attribute__((unused)) void **state)
{
    return slv_table_init(&table, shape, slv_writer_text(&in_folder), &test_error) != SLV_OK;
}

static int clear(__attribute__((unused)) void **state)
{
    slv_table_clear(&table);
    return 0;
}

/* The keys differ only at their ends. */
static item numbered(uint64_t number)
{
    return (item){{1, 2, 3, number}, ~number};
}

static slv_status add(uint64_t number)
{
    const item made = numbered(number);
    return slv_table_add(&table, &made, &test_error);
}

static const item *find(uint64_t number)
{
    const item *found = slv_table_find(&table, numbered(number).key);
    assert_true(!found || found->value == ~number);
    return found;
}

TEST(finds_what_was_added_in_its_order_and_nothing_else)
{
    const uint64_t count = 20000;
    for (uint64_t i = 0; i < count; i++) {
        assert_null(find(i));
        assert_ok(add(i));
        if (i % 1000 == 0) {
            slv_table_page_out(&table);
        }
    }
    for (uint64_t i = 0; i < count; i++) {
        assert_ptr_equal(find(i), slv_table_at(&table, i));
    }
}

TEST(a_full_disk_is_an_error_that_loses_nothing)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const struct rlimit tight = {1024 * sizeof(item), usual.rlim_max};
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    uint64_t count = 0;
    slv_status status = SLV_OK;
    while (count < 5000 && (status = add(count)) == SLV_OK) {
        count++;
    }
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, SLV_E_IO, "cannot grow a temporary file beside /tmp/selvage-table-");
    assert_int_equal(count, 1024);

    assert_ok(add(count));
    for (uint64_t i = 0; i <= count; i++) {
        assert_non_null(find(i));
    }
}

TEST(its_files_have_no_names)
{
    assert_ok(add(1));
    assert_int_equal(rmdir(folder), 0);
    assert_non_null(find(1));

    SLV_AUTO(slv_table_clear) slv_table homeless = {0};
    assert_int_not_equal(slv_table_init(&homeless, shape, slv_writer_text(&in_folder), &test_error),
                         SLV_OK);
    assert_non_null(strstr(test_error.message, folder));
}

int main(void)
{
    if (!mkdtemp(folder)) {
        return 1;
    }
    slv_write_format(&in_folder, "%s/state", folder);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(finds_what_was_added_in_its_order_and_nothing_else, on_heap,
                                        clear),
        cmocka_unit_test_setup_teardown(finds_what_was_added_in_its_order_and_nothing_else,
                                        in_files, clear),
        cmocka_unit_test_setup_teardown(a_full_disk_is_an_error_that_loses_nothing, in_files,
                                        clear),
        cmocka_unit_test_setup_teardown(its_files_have_no_names, in_files,
                                        clear), /* last: it removes the folder */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
