#include "report/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct slv_report_file {
    const char *name; /* for messages */
    char *target;     /* without symbolic links; NULL for a stream, a pipe or a device */
    mode_t mode;
    int fd;
    bool is_stdout;
    slv_writer draft; /* its path, while it exists */
};

void slv_report_file_free(slv_report_file *file)
{
    if (file) {
        if (file->draft.len) {
            unlink(slv_writer_text(&file->draft));
        }
        slv_fd_close(&file->fd);
        slv_writer_clear(&file->draft);
        free(file->target);
        free(file);
    }
}

static slv_status refuse(const char *path, const char *reason, slv_error *err)
{
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("give the report another name"),
                    "will not write to %s: %s", path, reason);
}

static slv_status check_replaceable(const char *path, slv_view signature, slv_error *err)
{
    SLV_AUTO(slv_fd_close) int fd = open(path, O_RDWR | O_CLOEXEC);
    uint8_t start[256];
    ssize_t got = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (got < 0) {
        return slv_fail_errno(err, "cannot write %s", path);
    }
    if (got > 0 && !slv_view_starts_with(SLV_VIEW(start, (size_t)got), signature)) {
        return refuse(path, "it exists, and is not an earlier report of this kind", err);
    }
    return SLV_OK;
}

/* As realpath, for a file that does not exist yet. */
static char *resolve_new(const char *path)
{
    SLV_AUTO(slv_writer_clear) slv_writer beside = {0};
    slv_write_path_beside(&beside, path, ".");
    char *folder = realpath(slv_writer_text(&beside), NULL);
    char *whole = NULL;
    if (folder && asprintf(&whole, "%s/%s", folder, basename(path)) < 0) {
        whole = NULL;
    }
    free(folder);
    return whole;
}

static slv_status aim_at_file(slv_report_file *file, bool exists, slv_error *err)
{
    file->target = exists ? realpath(file->name, NULL) : resolve_new(file->name);
    if (!file->target) {
        return slv_fail_errno(err, "cannot create %s", file->name);
    }
    /* A node's newest block file may be empty, or not there yet. */
    const char *name = basename(file->target);
    if (fnmatch("blockfile_[0-9][0-9][0-9][0-9][0-9][0-9]", name, 0) == 0 ||
        fnmatch("*.block", name, FNM_CASEFOLD) == 0) {
        return refuse(file->name, "that is the name of a block file", err);
    }
    /* Only a trial: an audit may take hours, and one that is interrupted should leave nothing. */
    return slv_file_try_replace(file->target, err);
}

static bool goes_to(int fd, const struct stat *named)
{
    struct stat stream;
    return fstat(fd, &stream) == 0 && stream.st_dev == named->st_dev &&
           stream.st_ino == named->st_ino;
}

static slv_status aim_at_stream(slv_report_file *file, int fd, slv_error *err)
{
    file->fd = fd;
    return fd < 0 ? slv_fail_errno(err, "cannot write %s", file->name) : SLV_OK;
}

static slv_status aim(slv_report_file *file, slv_view signature, slv_error *err)
{
    const char *path = file->name;
    struct stat info;
    bool dash = strcmp(path, "-") == 0;
    if (!dash && stat(path, &info) != 0) {
        return errno == ENOENT && *path ? aim_at_file(file, false, err)
                                        : slv_fail_errno(err, "cannot create '%s'", path);
    }
    /* Nothing can get mixed up in /dev/null. */
    if (dash ||
        (goes_to(STDOUT_FILENO, &info) && (!S_ISCHR(info.st_mode) || isatty(STDOUT_FILENO)))) {
        file->name = "to standard output";
        file->is_stdout = true;
        return aim_at_stream(file, dup(STDOUT_FILENO), err);
    }
    if (goes_to(STDERR_FILENO, &info)) {
        return aim_at_stream(file, dup(STDERR_FILENO), err);
    }
    if (S_ISFIFO(info.st_mode) || S_ISCHR(info.st_mode)) {
        return aim_at_stream(file, open(path, O_WRONLY | O_CLOEXEC), err);
    }
    if (!S_ISREG(info.st_mode)) {
        return refuse(path, S_ISDIR(info.st_mode) ? "it is a folder" : "it is not a file", err);
    }
    SLV_TRY(check_replaceable(path, signature, err));
    file->mode &= info.st_mode;
    return aim_at_file(file, true, err);
}

slv_status slv_report_file_open(const char *path, const char *signature, slv_report_file **file,
                                slv_error *err)
{
    SLV_AUTO(slv_report_file_freep) slv_report_file *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_report_file){.name = path, .mode = SLV_MODE_PUBLIC, .fd = -1};
    SLV_TRY(aim(made, slv_view_text(signature), err));
    *file = SLV_TAKE(made);
    return SLV_OK;
}

bool slv_report_file_is_stdout(const slv_report_file *file)
{
    return file->is_stdout;
}

bool slv_report_files_collide(const slv_report_file *a, const slv_report_file *b)
{
    return a->target && b->target ? strcmp(a->target, b->target) == 0
                                  : a->is_stdout && b->is_stdout;
}

slv_status slv_report_file_scratch(const slv_report_file *file, FILE **scratch, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer folder = {0};
    const char *chosen = getenv("TMPDIR");
    slv_write_format(&folder, "%s/", chosen && *chosen ? chosen : "/tmp");
    SLV_TRY(slv_writer_check(&folder, err));
    int fd = -1;
    SLV_TRY(slv_file_open_unnamed(SLV_OR(file->target, slv_writer_text(&folder)), &fd, err));
    *scratch = fdopen(fd, "w+");
    if (!*scratch) {
        slv_fd_close(&fd);
        return slv_fail_memory(err);
    }
    return SLV_OK;
}

slv_status slv_report_file_drain(slv_report_file *file, slv_writer *pending, slv_error *err)
{
    SLV_TRY(slv_writer_check(pending, err));
    if (file->fd < 0) {
        SLV_TRY(slv_file_start_draft(file->target, file->mode, &file->draft, &file->fd, err));
    }
    SLV_TRY(slv_fd_write(file->fd, file->name, slv_writer_view(pending), err));
    slv_writer_truncate(pending, 0);
    return SLV_OK;
}

slv_status slv_report_file_publish(slv_report_file *file, slv_error *err)
{
    if (file->target &&
        (fsync(file->fd) != 0 || rename(slv_writer_text(&file->draft), file->target) != 0)) {
        return slv_fail_errno(err, "cannot create %s", file->name);
    }
    slv_writer_truncate(&file->draft, 0);
    return SLV_OK;
}
