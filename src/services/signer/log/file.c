#include "services/signer/log/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

static slv_status lock_and_mend(int fd, const char *path, slv_log_tail *tail, slv_error *err)
{
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? slv_fail(err, SLV_E_UNAVAILABLE,
                                               SLV_HINT("give each replica its own --signing-log"),
                                               "another signer is writing to it")
                                    : slv_fail_errno(err, "cannot lock it");
    }
    SLV_TRY(slv_log_tail_read(fd, tail, err));
    SLV_TRY(slv_file_sync_folder(path, err));
    if (tail->torn_bytes && ftruncate(fd, tail->kept_bytes) != 0) {
        return slv_fail_errno(err, "cannot cut off its torn last line");
    }
    return tail->lacks_newline ? slv_fd_write(fd, path, SLV_LITERAL("\n"), err) : SLV_OK;
}

slv_status slv_log_file_open(const char *path, slv_log_file *file, slv_log_tail *tail,
                             slv_error *err)
{
    *file =
        (slv_log_file){.fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE)};
    if (file->fd < 0) {
        return slv_fail_errno(err, "cannot open it");
    }
    slv_status status = lock_and_mend(file->fd, path, tail, err);
    if (status != SLV_OK) {
        slv_fd_close(&file->fd);
    }
    return status;
}

bool slv_log_file_sync(const slv_log_file *file)
{
    if (fdatasync(file->fd) != 0) {
        slv_error err = {0};
        (void)slv_error_set_errno(&err, "the signing log may not have reached the disk");
        slv_log_error("%s", err.message);
        return false;
    }
    return true;
}

void slv_log_file_close(slv_log_file *file)
{
    if (file->fd >= 0) {
        (void)slv_log_file_sync(file);
    }
    slv_fd_close(&file->fd);
}

static bool take_back_stray(slv_log_file *file)
{
    struct stat info;
    if (file->stray_bytes && fstat(file->fd, &info) == 0) {
        off_t whole = info.st_size - (off_t)file->stray_bytes;
        if (ftruncate(file->fd, whole > 0 ? whole : 0) == 0) {
            file->stray_bytes = 0;
        }
    }
    return !file->stray_bytes;
}

slv_status slv_log_file_append(slv_log_file *file, slv_view line, slv_error *err)
{
    if (!take_back_stray(file)) {
        return slv_fail_errno(err, "cannot cut a torn line off the signing log");
    }
    for (size_t done = 0; done < line.len;) {
        slv_view rest = slv_view_skip(line, done);
        ssize_t put = write(file->fd, rest.data, rest.len);
        if (put < 0 && errno != EINTR) {
            slv_status status = slv_fail_errno(err, "cannot write the signing log");
            file->stray_bytes = done;
            (void)take_back_stray(file);
            return status;
        }
        done += put > 0 ? (size_t)put : 0;
    }
    return SLV_OK;
}

bool slv_log_file_is_at(const slv_log_file *file, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(file->fd, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}
