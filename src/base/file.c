#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/text.h"

#define READ_BYTES            (16 * SLV_KIB)
#define SECRET_LINE_MAX_BYTES (4 * SLV_KIB)

void slv_fd_close(int *fd)
{
    if (*fd >= 0) {
        close(*fd);
        *fd = -1;
    }
}

static slv_status fail_too_large(const char *path, size_t max_bytes, slv_error *err)
{
    return slv_fail(err, SLV_E_LIMIT, SLV_HINT("check that this is the right file"),
                    "%s is larger than the limit of %zu bytes", path, max_bytes);
}

static slv_status read_to_end(int fd, const char *path, size_t max_bytes, slv_writer *out,
                              slv_error *err)
{
    struct stat info;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size - lseek(fd, 0, SEEK_CUR) > (off_t)max_bytes) {
        return fail_too_large(path, max_bytes, err);
    }
    for (size_t start = out->len; out->len - start <= max_bytes;) {
        size_t before = out->len;
        uint8_t *space = slv_write_space(out, READ_BYTES);
        if (!space) {
            return slv_fail_memory(err);
        }
        ssize_t got = read(fd, space, READ_BYTES);
        slv_writer_truncate(out, before + (got > 0 ? (size_t)got : 0));
        if (got == 0) {
            return SLV_OK;
        }
        if (got < 0 && errno != EINTR) {
            return slv_fail_errno(err, "cannot read %s", path);
        }
    }
    return fail_too_large(path, max_bytes, err);
}

slv_status slv_file_read(const char *path, size_t max_bytes, slv_writer *out, slv_error *err)
{
    bool piped = strcmp(path, "-") == 0;
    SLV_AUTO(slv_fd_close) int fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    return read_to_end(fd, path, max_bytes, out, err);
}

slv_status slv_file_read_regular(const char *path, size_t max_bytes, slv_writer *out,
                                 slv_error *err)
{
    SLV_TRY_IN(slv_file_refuse_special(path, err), err, "cannot read %s", path);
    return slv_file_read(path, max_bytes, out, err);
}

slv_status slv_file_refuse_special(const char *path, slv_error *err)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        return slv_fail(err, SLV_E_IO,
                        SLV_HINT("it must be a file on disk, not a folder or a pipe"),
                        "it is not a regular file");
    }
    return SLV_OK;
}

/* Spaces on the text's own line stay, as they may be part of a passphrase. */
static slv_view without_blank_lines(slv_view text)
{
    slv_view core = slv_text_trim(text);
    size_t start = core.len ? (size_t)(core.data - text.data) : 0;
    size_t end = start + core.len;
    while (start && text.data[start - 1] != '\n') {
        start--;
    }
    while (end < text.len && text.data[end] != '\n' && text.data[end] != '\r') {
        end++;
    }
    return slv_view_skip(slv_view_head(text, end), start);
}

slv_status slv_file_read_secret_line(const char *path, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer content = {.secret = true};
    SLV_TRY(slv_file_read(path, SECRET_LINE_MAX_BYTES, &content, err));
    slv_file_warn_if_exposed(path);
    SLV_TRY(slv_utf16_convert(path, &content, err));

    slv_view line = slv_writer_view(&content);
    slv_view mark = SLV_LITERAL("\xef\xbb\xbf");
    if (slv_view_starts_with(line, mark)) {
        line = slv_view_skip(line, mark.len);
    }
    line = without_blank_lines(line);
    if (!line.len || memchr(line.data, '\n', line.len) || memchr(line.data, '\0', line.len)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("put the secret alone on one line, in UTF-8"),
                        "%s %s", path, line.len ? "is not one line of text" : "is empty");
    }
    out->secret = true;
    slv_write(out, line);
    return slv_writer_check(out, err);
}

void slv_file_warn_if_exposed(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode)) {
        return;
    }
    /* Kubernetes hands a secret to a service as root's file, readable by the service's group. */
    bool handed_over = info.st_uid == 0 && geteuid() != 0;
    if (info.st_mode & (handed_over ? S_IROTH : S_IRGRP | S_IROTH)) {
        slv_log_warning("other users can read the secret in %s; chmod 600 it", path);
    }
}

slv_status slv_fd_write(int fd, const char *path, slv_view content, slv_error *err)
{
    while (content.len) {
        ssize_t put = write(fd, content.data, content.len);
        if (put < 0 && errno != EINTR) {
            return slv_fail_errno(err, "cannot write %s", path);
        }
        content = slv_view_skip(content, put > 0 ? (size_t)put : 0);
    }
    return SLV_OK;
}

void slv_write_path_beside(slv_writer *out, const char *file, const char *path)
{
    const char *slash = strrchr(file, '/');
    if (slash && path[0] != '/') {
        slv_write(out, SLV_VIEW(file, (size_t)(slash + 1 - file)));
    }
    slv_write_text(out, path);
}

slv_status slv_file_sync_folder(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer folder = {0};
    slv_write_path_beside(&folder, path, ".");
    SLV_TRY(slv_writer_check(&folder, err));
    SLV_AUTO(slv_fd_close) int fd = open(slv_writer_text(&folder), O_RDONLY | O_CLOEXEC);
    /* A folder that can be written but not read, or a file system that cannot sync one. */
    if (fd >= 0 && fsync(fd) != 0 && errno != EINVAL) {
        return slv_fail_errno(err, "cannot make %s durable", path);
    }
    return SLV_OK;
}

/* Gives a finished draft its name. link() refuses to overwrite where renameat2 is not supported. */
static int publish(const char *draft, const char *path, bool overwrite)
{
    int result = renameat2(AT_FDCWD, draft, AT_FDCWD, path, overwrite ? 0 : RENAME_NOREPLACE);
    if (result != 0 && !overwrite && (errno == EINVAL || errno == ENOSYS)) {
        result = link(draft, path) == 0 ? unlink(draft) : -1;
    }
    return result;
}

slv_status slv_file_open_unnamed(const char *beside, int *fd, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_path_beside(&name, beside, "");
    slv_write_text(&name, name.len ? "" : "./");
    int folder_len = (int)name.len;
    slv_write(&name, SLV_VIEW_OF(".selvage-XXXXXX"));
    SLV_TRY(slv_writer_check(&name, err));
    char *path = (char *)name.data;
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd >= 0 && unlink(path) == 0) {
        return SLV_OK;
    }
    slv_status status =
        slv_fail_errno(err, "cannot create a temporary file in %.*s", folder_len, path);
    slv_fd_close(fd);
    return status;
}

slv_status slv_file_start_draft(const char *path, mode_t mode, slv_writer *draft, int *fd,
                                slv_error *err)
{
    uint8_t suffix[6];
    SLV_TRY(slv_random(suffix, sizeof suffix, err));
    slv_write_path_beside(draft, path, ".selvage-");
    slv_write_hex(draft, SLV_VIEW_OF(suffix));
    SLV_TRY(slv_writer_check(draft, err));
    *fd = open(slv_writer_text(draft), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (*fd < 0) {
        slv_writer_truncate(draft, 0);
        return slv_fail_errno(err, "cannot create %s", path);
    }
    return SLV_OK;
}

static slv_status write_whole(const char *path, slv_view content, mode_t mode, bool overwrite,
                              slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    SLV_AUTO(slv_fd_close) int fd = -1;
    SLV_TRY(slv_file_start_draft(path, mode, &name, &fd, err));
    const char *draft = slv_writer_text(&name);
    slv_status status = slv_fd_write(fd, path, content, err);
    if (status == SLV_OK && (fsync(fd) != 0 || publish(draft, path, overwrite) != 0)) {
        status = slv_fail_errno(err, "cannot create %s", path);
    }
    if (status != SLV_OK) {
        unlink(draft);
        return status;
    }
    return slv_file_sync_folder(path, err);
}

slv_status slv_file_create(const char *path, slv_view content, mode_t mode, slv_error *err)
{
    return write_whole(path, content, mode, false, err);
}

/* Standard output or standard error if `path` is where it goes, else -1. */
static int stream_at(const char *path)
{
    struct stat named;
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        if (stat(path, &named) == 0 && fstat(fd, &stream) == 0 && named.st_dev == stream.st_dev &&
            named.st_ino == stream.st_ino) {
            return fd;
        }
    }
    return -1;
}

slv_status slv_file_replace(const char *path, slv_view content, mode_t mode, slv_error *err)
{
    struct stat info;
    if (lstat(path, &info) != 0) {
        return write_whole(path, content, mode, true, err);
    }
    /* /dev/stdout may lead to a file that the shell is appending to. */
    int stream = stream_at(path);
    if (stream >= 0) {
        return slv_fd_write(stream, path, content, err);
    }
    /* A device or a pipe is written to and never replaced. */
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode)) {
        SLV_AUTO(slv_fd_close) int fd = open(path, O_WRONLY | O_CLOEXEC);
        return fd < 0 ? slv_fail_errno(err, "cannot open %s", path)
                      : slv_fd_write(fd, path, content, err);
    }
    /* Through a symbolic link, replace what it points to. */
    char *target = realpath(path, NULL);
    slv_status status = target ? write_whole(target, content, mode & info.st_mode, true, err)
                               : slv_fail_errno(err, "cannot follow %s", path);
    free(target);
    return status;
}

static slv_status try_draft(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    SLV_AUTO(slv_fd_close) int fd = -1;
    SLV_TRY(slv_file_start_draft(path, SLV_MODE_PRIVATE, &draft, &fd, err));
    unlink(slv_writer_text(&draft));
    return SLV_OK;
}

slv_status slv_file_try_create(const char *path, slv_error *err)
{
    struct stat info;
    if (lstat(path, &info) == 0) {
        errno = EEXIST;
        return slv_fail_errno(err, "cannot create %s", path);
    }
    return try_draft(path, err);
}

slv_status slv_file_try_replace(const char *path, slv_error *err)
{
    char *target = realpath(path, NULL);
    slv_status status = try_draft(target ? target : path, err);
    free(target);
    return status;
}

slv_status slv_folder_make(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer parent = {0};
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        slv_writer_truncate(&parent, 0);
        slv_write(&parent, SLV_VIEW(path, (size_t)(end - path)));
        SLV_TRY(slv_writer_check(&parent, err));
        if (mkdir(slv_writer_text(&parent), 0777) != 0 && errno != EEXIST) {
            return slv_fail_errno(err, "cannot create the folder %s", path);
        }
    }
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode)) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("name a folder"), "'%s' is not a folder", path);
    }
    return SLV_OK;
}
