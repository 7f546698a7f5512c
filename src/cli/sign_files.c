#include "cli/sign_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "report/output.h"

#define CHOOSE_ANOTHER_NAME "give --out another name"

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool is_same_file(const char *input, const struct stat *out)
{
    struct stat info;
    int result = is_standard(input) ? fstat(STDIN_FILENO, &info) : stat(input, &info);
    return result == 0 && info.st_dev == out->st_dev && info.st_ino == out->st_ino;
}

/* One that is encrypted, damaged or for another algorithm counts too. */
static bool holds_key(const char *path)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {.secret = true};
    if (slv_file_read(path, SLV_ENCODED_KEY_MAX_BYTES, &content, NULL) != SLV_OK) {
        return false;
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    slv_view mark = SLV_LITERAL("PRIVATE KEY");
    return slv_key_decode(slv_writer_view(&content), SLV_EMPTY, &key, NULL) != SLV_E_FORMAT ||
           memmem(content.data, content.len, mark.data, mark.len);
}

static slv_status check_out(const char *out, const char *const *inputs, size_t count,
                            slv_error *err)
{
    struct stat info;
    if (is_standard(out) || stat(out, &info) != 0 || !S_ISREG(info.st_mode)) {
        return SLV_OK;
    }
    for (size_t i = 0; i < count; i++) {
        if (inputs[i] && is_same_file(inputs[i], &info)) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT(CHOOSE_ANOTHER_NAME),
                            "--out %s would overwrite an input of this command", out);
        }
    }
    if (holds_key(out)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(CHOOSE_ANOTHER_NAME),
                        "--out %s would overwrite a key", out);
    }
    return SLV_OK;
}

slv_status slv_sign_files_check(const slv_args *args, slv_error *err)
{
    const char *inputs[] = {
        args->operands[0],
        slv_args_value(args, "key"),
        slv_args_value(args, "public"),
        slv_args_value(args, "signature"),
        slv_args_value(args, "passphrase-file"),
    };
    size_t piped = 0;
    for (size_t i = 0; i < SLV_COUNT(inputs); i++) {
        piped += inputs[i] && is_standard(inputs[i]);
    }
    /* The second would read as empty, and an empty message can be signed. */
    if (piped > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name files for the others"),
                        "only one input can be '-', standard input");
    }
    const char *out = slv_args_value(args, "out");
    return out ? check_out(out, inputs, SLV_COUNT(inputs), err) : SLV_OK;
}

slv_status slv_sign_files_stream(const char *path, slv_message *message, slv_error *err)
{
    SLV_AUTO(slv_fd_close)
    int fd = is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    uint8_t piece[64 * SLV_KIB];
    for (ssize_t got; (got = read(fd, piece, sizeof piece)) != 0;) {
        if (got > 0) {
            slv_message_add(message, SLV_VIEW(piece, (size_t)got));
        } else if (errno != EINTR) {
            return slv_fail_errno(err, "cannot read %s", path);
        }
    }
    return SLV_OK;
}

slv_status slv_sign_files_write(const slv_args *args, slv_view result, slv_error *err)
{
    const char *out = slv_args_value(args, "out");
    if (!is_standard(out)) {
        return slv_file_replace(out, result, SLV_MODE_PUBLIC, err);
    }
    if (isatty(STDOUT_FILENO)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name a file, or use a pipe"),
                        "raw bytes are not written to a terminal");
    }
    slv_print_raw(result);
    return SLV_OK;
}
