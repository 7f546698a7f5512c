#include "client/trust_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/yaml.h"

slv_status slv_trust_file_read(const char *path, slv_trust *trust, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(slv_trust_parse(slv_writer_view(&text), trust, err), err, "%s", path);
    return SLV_OK;
}

slv_status slv_trust_file_lock(const char *path, int *fd, slv_error *err)
{
    SLV_TRY_IN(slv_file_refuse_special(path, err), err, "%s", path);
    for (;;) {
        struct stat locked;
        struct stat named;
        slv_fd_close(fd);
        *fd = open(path, O_RDWR | O_CLOEXEC);
        if (*fd < 0 || flock(*fd, LOCK_EX) != 0 || fstat(*fd, &locked) != 0 ||
            stat(path, &named) != 0) {
            return slv_fail_errno(err, "cannot change %s", path);
        }
        if (locked.st_dev == named.st_dev && locked.st_ino == named.st_ino) {
            return SLV_OK;
        }
    }
}

slv_status slv_trust_file_replace(const char *path, slv_view text, slv_error *err)
{
    struct stat before;
    if (stat(path, &before) != 0) {
        return slv_fail_errno(err, "cannot read its mode");
    }
    mode_t mask = umask(0);
    slv_status status = slv_file_replace(path, text, before.st_mode & ACCESSPERMS, err);
    umask(mask);
    if (status == SLV_OK && chown(path, before.st_uid, before.st_gid) != 0) {
        slv_log_warning("%s now has another owner or group", path);
    }
    return status;
}
