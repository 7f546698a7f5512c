#include "services/signer/log/signing_log.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "services/signer/log/check.h"
#include "support/support.h"

#define THREADS    4
#define LINES_EACH 2000

static char path[64];

static int make_file(__attribute__((unused)) void **state)
{
    (void)snprintf(path, sizeof(path), "/tmp/selvage-log-XXXXXX");
    return close(mkstemp(path));
}

static int remove_file(__attribute__((unused)) void **state)
{
    return unlink(path);
}

/* The longest line there can be. */
static slv_status append(slv_signing_log *log, slv_error *err)
{
    slv_name name = {{0}};
    memset(name.text, 'n', SLV_NAME_MAX_BYTES);
    const uint8_t digest[SLV_SHA384_BYTES] = {0};
    slv_signing_event event = {SLV_LATEST_UNIX, "sign-prehashed",       &name, &name, INT64_MAX,
                               digest,          SLV_VIEW(name.text, 64)};
    return slv_signing_log_append(log, &event, err);
}

static void assert_chain(uint64_t entries, uint64_t signatures)
{
    SLV_AUTO(slv_log_check_clear) slv_log_check check = {0};
    assert_ok(slv_log_check_file(&check, path, &test_error));
    assert_int_equal(check.head.number, entries);
    assert_int_equal(check.signatures, signatures);
    assert_int_equal(check.torn_lines, 0);
}

static void *append_many(void *log)
{
    for (int i = 0; i < LINES_EACH && append(log, NULL) == SLV_OK; i++) {
    }
    return NULL;
}

TEST(threads_share_one_chain)
{
    SLV_AUTO(slv_signing_log_closep) slv_signing_log *log = NULL;
    assert_ok(slv_signing_log_open(path, &log, &test_error));
    assert_ok(slv_signing_log_start(log, NULL, NULL, &test_error));
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, append_many, log), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    uint64_t signatures = (uint64_t)THREADS * LINES_EACH;
    assert_chain(1 + signatures, signatures);
}

TEST(takes_back_half_a_line_and_finds_by_itself_that_there_is_room_again)
{
    SLV_AUTO(slv_signing_log_closep) slv_signing_log *log = NULL;
    assert_ok(slv_signing_log_open(path, &log, &test_error));
    assert_ok(slv_signing_log_start(log, NULL, NULL, &test_error));
    struct stat info;
    struct rlimit usual;
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);

    (void)signal(SIGXFSZ, SIG_IGN);
    struct rlimit tight = {(rlim_t)info.st_size + 100, usual.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    slv_status status = append(log, &test_error);
    bool writable = slv_signing_log_writable(log);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, SLV_E_IO, "cannot write the signing log");
    assert_false(writable);

    for (int i = 0; i < 3000 && !slv_signing_log_writable(log); i++) {
        slv_sleep_ms(10);
    }
    assert_true(slv_signing_log_writable(log));
    assert_chain(2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(threads_share_one_chain, make_file, remove_file),
        cmocka_unit_test_setup_teardown(
            takes_back_half_a_line_and_finds_by_itself_that_there_is_room_again, make_file,
            remove_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
