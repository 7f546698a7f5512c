#include "base/database.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "support/support.h"

static char folder[] = P_tmpdir "/selvage-database-XXXXXX";
static char path[sizeof folder + sizeof "/db"];
static slv_database *writer;
static slv_database *reader;

static int set_up(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/db", folder);
    assert_ok(slv_file_create(path, SLV_EMPTY, SLV_MODE_PRIVATE, &test_error));
    assert_ok(slv_database_open(path, &writer, &test_error));
    assert_ok(
        slv_database_script(writer, "CREATE TABLE t (n); INSERT INTO t VALUES (0)", &test_error));
    assert_ok(slv_database_share(writer, &test_error));
    assert_ok(slv_database_open(path, &reader, &test_error));
    assert_ok(slv_database_share(reader, &test_error));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    slv_database_close(reader);
    slv_database_close(writer);
    return unlink(path) || rmdir(folder);
}

static uint64_t ask(slv_database *database, const char *sql)
{
    uint64_t number;
    assert_ok(slv_database_ask(database, sql, (slv_row){0}, &number, &test_error));
    return number;
}

static uint64_t add_one(void)
{
    return ask(writer, "UPDATE t SET n = n + 1 RETURNING n");
}

TEST(a_held_connection_sees_each_commit_of_another)
{
    assert_true(slv_database_try_hold(reader));
    for (int i = 0; i < 3; i++) {
        uint64_t written = add_one();
        assert_int_equal(ask(reader, "SELECT n FROM t"), written);
        assert_int_equal(ask(reader, "SELECT n FROM t"), written);
    }
    slv_database_release(reader);
}

static slv_status commit_and_ask(void *written, slv_row row, slv_error *err)
{
    (void)row;
    (void)err;
    *(uint64_t *)written = add_one();
    (void)ask(reader, "SELECT max(n) FROM t");
    return SLV_OK;
}

TEST(a_query_within_a_query_does_not_hide_a_commit_from_the_next)
{
    uint64_t written = 0;
    assert_true(slv_database_try_hold(reader));
    const slv_query outer = {"SELECT n FROM t", .visit = commit_and_ask, .context = &written};
    assert_ok(slv_database_run(reader, outer, &test_error));
    assert_int_equal(ask(reader, "SELECT n FROM t"), written);
    slv_database_release(reader);
}

TEST(the_log_can_be_emptied_only_after_the_release)
{
    assert_ok(slv_database_script(writer, "PRAGMA busy_timeout = 0", &test_error));
    uint64_t written = add_one();
    assert_true(slv_database_try_hold(reader));
    assert_int_equal(ask(reader, "SELECT n FROM t"), written);
    assert_int_equal(ask(writer, "PRAGMA wal_checkpoint(TRUNCATE)"), 1); /* busy */
    slv_database_release(reader);
    assert_int_equal(ask(writer, "PRAGMA wal_checkpoint(TRUNCATE)"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_held_connection_sees_each_commit_of_another),
        cmocka_unit_test(a_query_within_a_query_does_not_hide_a_commit_from_the_next),
        cmocka_unit_test(the_log_can_be_emptied_only_after_the_release),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
