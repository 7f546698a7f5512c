/* libFuzzer's way in: fuzzer --target=NAME [--seeds=FOLDER] [--cpu-seconds=N] ITS_OWN_ARGUMENTS */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/fuzz.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len);

static const fuzz_target *target;
static const char *seed_folder;
static uint64_t input_max_bytes = UINT64_MAX;

static const char *option(int argc, char **argv, const char *prefix)
{
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], prefix, strlen(prefix)) == 0) {
            return argv[i] + strlen(prefix);
        }
    }
    return NULL;
}

static void write_seed(const fuzz_seed *seed)
{
    static unsigned count;
    REQUIRE(seed->stencil.len <= input_max_bytes); /* libFuzzer would cut it short in silence */
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_format(&path, "%s/%u", seed_folder, ++count);
    MUST(slv_file_replace(slv_writer_text(&path), seed->stencil, SLV_MODE_PUBLIC, ERR));
}

/* libFuzzer's own limit is on the wall clock, which means little on a busy machine. It ends in good
 * order on SIGUSR1. */
static void stop_after(const char *cpu_seconds)
{
    uint64_t seconds;
    MUST(slv_u64_parse(slv_view_text(cpu_seconds), &seconds, ERR));
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    const struct itimerspec when = {.it_value.tv_sec = (time_t)seconds};
    REQUIRE(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
            timer_settime(timer, 0, &when, NULL) == 0);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *name = option(*argc, *argv, "--target=");
    const char *cpu_seconds = option(*argc, *argv, "--cpu-seconds=");
    const char *max_len = option(*argc, *argv, "-max_len=");
    if (max_len) {
        MUST(slv_u64_parse(slv_view_text(max_len), &input_max_bytes, ERR));
    }
    target = fuzz_find_target(name ? name : "");
    seed_folder = option(*argc, *argv, "--seeds=");
    if (seed_folder) {
        fuzz_each_seed(target, write_seed);
    }
    if (cpu_seconds) {
        stop_after(cpu_seconds);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    (void)fuzz_run(target, SLV_VIEW(data, len), NULL);
    return 0;
}
