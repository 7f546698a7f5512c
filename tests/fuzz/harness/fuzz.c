#include "harness/fuzz.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "harness/stencil.h"
#include "report/layout.h"
#include "tools/inspect/description.h"

extern const fuzz_target fuzz_protobuf, fuzz_blocks, fuzz_seals, fuzz_records, fuzz_receipts,
    fuzz_keys, fuzz_signatures, fuzz_grpc, fuzz_chaincode, fuzz_proxy, fuzz_endorser, fuzz_gate,
    fuzz_signer, fuzz_update;

slv_error fuzz_error;
static const fuzz_target *running;
static const char *wanted_goal; /* NULL once it is reached */

const fuzz_target *fuzz_find_target(const char *name)
{
    static const fuzz_target *const targets[] = {
        &fuzz_protobuf, &fuzz_blocks,     &fuzz_seals,  &fuzz_records,   &fuzz_receipts,
        &fuzz_keys,     &fuzz_signatures, &fuzz_grpc,   &fuzz_chaincode, &fuzz_proxy,
        &fuzz_endorser, &fuzz_gate,       &fuzz_signer, &fuzz_update,
    };
    for (size_t i = 0; i < SLV_COUNT(targets); i++) {
        if (strcmp(name, targets[i]->name) == 0) {
            return targets[i];
        }
    }
    fprintf(stderr, "no target is called '%s'; there are:", name);
    for (size_t i = 0; i < SLV_COUNT(targets); i++) {
        fprintf(stderr, " %s", targets[i]->name);
    }
    fprintf(stderr, "\n");
    exit(2);
}

void fuzz_each_seed(const fuzz_target *target, fuzz_seed_visitor *visit)
{
    for (const fuzz_seed *seed = target->seeds; seed->reaches; seed++) {
        visit(seed);
    }
    if (target->recorded_seeds) {
        target->recorded_seeds(visit);
    }
}

static void take_step(uint8_t letter, slv_view bytes)
{
    for (const fuzz_step *step = running->steps; step->take; step++) {
        if (step->letter == letter) {
            step->take(bytes);
        }
    }
}

bool fuzz_run(const fuzz_target *target, slv_view input, const char *goal)
{
    running = target;
    wanted_goal = goal;
    slv_describe_start();
    stencil_fill(input, take_step);
    if (target->end) {
        target->end();
    }
    return !wanted_goal;
}

void fuzz_reach(const char *goal)
{
    if (wanted_goal && strcmp(goal, wanted_goal) == 0) {
        wanted_goal = NULL;
    }
}

void fuzz_fail(const char *property, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\nthe last error: %s\n", file, line, property,
            fuzz_error.message);
    abort();
}

bool fuzz_judge(slv_status status, const char *call, const char *file, int line)
{
    if (status == SLV_E_INTERNAL || status == SLV_E_MEMORY ||
        (status != SLV_OK && !*fuzz_error.message)) {
        fprintf(stderr, "it fails with '%s'\n", slv_status_name(status));
        fuzz_fail(call, file, line);
    }
    return status == SLV_OK;
}

static fuzz_copy copy_with_room(slv_view bytes, size_t room)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): no byte of it may be read */
    fuzz_copy copy = {calloc(bytes.len + room, 1), bytes.len};
    REQUIRE(copy.data);
    if (bytes.len) {
        memcpy(copy.data, bytes.data, bytes.len);
    }
    return copy;
}

fuzz_copy fuzz_copy_of(slv_view bytes)
{
    return copy_with_room(bytes, 0);
}

fuzz_copy fuzz_copy_text(slv_view bytes)
{
    return copy_with_room(bytes, 1);
}

fuzz_copy fuzz_copy_changed(slv_view bytes, slv_view part)
{
    REQUIRE(part.len && part.data >= bytes.data && part.data + part.len <= bytes.data + bytes.len);
    size_t bit = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        bit = bit * 31 + bytes.data[i];
    }
    fuzz_copy copy = fuzz_copy_of(bytes);
    copy.data[(size_t)(part.data - bytes.data) + bit / 8 % part.len] ^= (uint8_t)(1 << bit % 8);
    return copy;
}

void fuzz_copy_clear(fuzz_copy *copy)
{
    free(copy->data);
    *copy = (fuzz_copy){0};
}

static char folder[80]; /* short enough for the path of a socket */

static void remove_folder(void)
{
    (void)unlink(fuzz_path("file"));
    (void)unlink(fuzz_path("server"));
    (void)unlink(fuzz_path("listener"));
    (void)rmdir(folder);
}

const char *fuzz_path(const char *name)
{
    static char path[sizeof folder + 16];
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/selvage-fuzz-XXXXXX", SLV_OR(getenv("TMPDIR"), "/tmp"));
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *fuzz_file(slv_view content)
{
    const char *path = fuzz_path("file");
    (void)unlink(path); /* ext4 would write a truncated file out at once */
    SLV_AUTO(slv_fd_close) int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE);
    MUST(slv_fd_write(fd, path, content, ERR));
    return path;
}

bool fuzz_is_harmless(slv_view text)
{
    for (size_t i = 0; i < text.len; i++) {
        if ((text.data[i] < ' ' && text.data[i] != '\n') || text.data[i] == 0x7f) {
            return false;
        }
    }
    return slv_is_utf8(text);
}

void fuzz_show(cJSON *description)
{
    SLV_AUTO(slv_json_freep) cJSON *owned = description;
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    REQUIRE(owned);
    slv_write_outline(&text, owned, false);
    MUST(slv_writer_check(&text, ERR));
    REQUIRE(fuzz_is_harmless(slv_writer_view(&text)));
}

/* Stands in for slv_log: the arguments are read, and nothing is printed. */
/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses the name */
void __wrap_slv_log(slv_log_level level, const char *format, ...) SLV_PRINTF(2, 3);
void __wrap_slv_log(slv_log_level level, const char *format, ...)
{
    (void)level;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(NULL, 0, format, args);
    va_end(args);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */
