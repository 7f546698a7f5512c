/* Memory for secrets is reused, and is as good as new each time. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/secret.h"
#include "support/support.h"

static const size_t sizes[] = {1, 32, 64, 65, 4096, 4097, 20000, 65536, 65537};

static void assert_filled(const uint8_t *data, size_t len, uint8_t value)
{
    assert_non_null(data);
    assert_int_equal(data[0], value);
    assert_memory_equal(data, data + 1, len - 1);
}

TEST(blocks_are_zeroed_and_apart_however_often_they_are_reused)
{
    uint8_t *held[250] = {0}; /* more seeds than a page holds, and more blocks than are kept */
    size_t len[SLV_COUNT(held)] = {0};
    for (size_t step = 0; step < 5 * SLV_COUNT(held); step++) {
        size_t i = step * 7 % SLV_COUNT(held);
        if (held[i]) {
            assert_filled(held[i], len[i], (uint8_t)(i + 1));
            slv_secret_free(held[i], len[i]);
        }
        len[i] = sizes[step % SLV_COUNT(sizes)];
        held[i] = slv_secret_alloc(len[i]);
        assert_filled(held[i], len[i], 0);
        memset(held[i], (int)i + 1, len[i]);
    }
    for (size_t i = 0; i < SLV_COUNT(held); i++) {
        slv_secret_free(held[i], len[i]);
    }
}

TEST(a_freed_block_serves_the_next_secret_of_its_size)
{
    uint8_t *first = slv_secret_alloc(20000);
    uint8_t *second = slv_secret_alloc(20000);
    slv_secret_free(first, 20000);
    slv_secret_free(second, 20000);
    assert_ptr_equal(slv_secret_alloc(19999), second);
    assert_ptr_equal(slv_secret_alloc(20001), first);
    slv_secret_free(first, 20001);
    slv_secret_free(second, 19999);
}

static long locked_kib(void)
{
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmLck:", strlen("VmLck:")) == 0) {
            kib = strtol(line + strlen("VmLck:"), NULL, 10);
        }
    }
    if (status) {
        fclose(status);
    }
    return kib;
}

static void check_in_child(size_t len)
{
    slv_secret_free(slv_secret_alloc(len), len);
    if (locked_kib() <= 0) {
        skip(); /* the limit is zero, or a sanitizer ignores mlock */
    }
    pid_t child = fork();
    if (child == 0) {
        _exit(slv_secret_alloc(len) && locked_kib() > 0 ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(a_child_process_locks_its_own_secrets)
{
    check_in_child(32);
    check_in_child(20000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_process_locks_its_own_secrets),
        cmocka_unit_test(a_freed_block_serves_the_next_secret_of_its_size),
        cmocka_unit_test(blocks_are_zeroed_and_apart_however_often_they_are_reused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
