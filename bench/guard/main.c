/* bench_guard_driver JOB PROFILE KEYFILE COUNT [ARG...] */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "bench/guard/driver.h"

#define FIXED_ARGS 5

static const struct job {
    const char *name;
    int arg_count;
    bench_job *run;
} jobs[] = {
    {"compare", 2, bench_compare}, {"flood", 1, bench_flood}, {"load", 0, bench_load},
    {"crowd", 2, bench_crowd},     {"junk", 2, bench_junk},   {"revoke", 2, bench_revoke},
};

static slv_status run(int argc, char **argv, slv_error *err)
{
    for (const struct job *job = jobs; job < jobs + SLV_COUNT(jobs); job++) {
        if (argc == FIXED_ARGS + job->arg_count && strcmp(argv[1], job->name) == 0) {
            SLV_AUTO(bench_client_clear) bench_client client = {0};
            uint64_t count;
            SLV_TRY(slv_u64_parse(slv_view_text(argv[4]), &count, err));
            SLV_TRY(bench_client_open(argv[2], argv[3], &client, err));
            return job->run(&client, count, argv + FIXED_ARGS, err);
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "this program is for `make bench-guard`");
}

int main(int argc, char **argv)
{
    slv_error err;
    if (run(argc, argv, &err) != SLV_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
