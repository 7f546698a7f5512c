/* bench_audit_meter FILE PROGRAM [ARG...]
 *
 * Runs the program, writes what it cost to FILE as JSON, and exits as it did. Linux carries peak
 * memory over an exec, so a program that Python started would be charged with Python's. */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define EXIT_NOT_RUN  127 /* these two as in a shell */
#define EXIT_SIGNALED 128
#define SECTOR_BYTES  512

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        errx(EXIT_NOT_RUN, "usage: bench_audit_meter FILE PROGRAM [ARG...]");
    }
    const int64_t start_ns = slv_clock_steady_ns();
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
    }
    int status;
    struct rusage usage;
    if (child <= 0 || wait4(child, &status, 0, &usage) < 0) {
        err(EXIT_NOT_RUN, "cannot run %s", argv[2]);
    }
    const double wall_s = (double)(slv_clock_steady_ns() - start_ns) / 1e9;

    FILE *out = fopen(argv[1], "w");
    if (!out ||
        fprintf(out, "{\"wall_s\": %f, \"cpu_s\": %f, \"peak_bytes\": %ld, \"disk_bytes\": %ld}\n",
                wall_s, seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024,
                usage.ru_inblock * SECTOR_BYTES) < 0 ||
        fclose(out) != 0) {
        err(EXIT_NOT_RUN, "cannot write %s", argv[1]);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALED + WTERMSIG(status);
}
