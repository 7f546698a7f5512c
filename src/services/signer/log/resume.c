#include "services/signer/log/resume.h"

#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"

static bool is_same(const slv_log_head *a, const slv_log_head *b)
{
    return a->number == b->number && strcmp(a->hash, b->hash) == 0;
}

/* A file with entries is as far as the kept head or, after a crash, further. */
static slv_status resume_in_place(const char *path, int fd, const slv_log_tail *tail,
                                  const slv_log_head *kept, slv_log_head *head, slv_error *err)
{
    slv_log_head found;
    SLV_TRY(slv_log_tail_find(fd, tail, kept->number, &found, err));
    *head = *kept;
    if (tail->head.number < kept->number) {
        slv_log_error("the signing log %s was cut: it ends at entry %" PRIu64
                      ", and the keystore's head is entry %" PRIu64 "; going on from that head",
                      path, tail->head.number, kept->number);
    } else if (found.number && !is_same(&found, kept)) {
        slv_log_error("the signing log %s was rewritten: entry %" PRIu64
                      " is not the keystore's head; going on from that head",
                      path, kept->number);
    } else {
        *head = tail->head;
    }
    return SLV_OK;
}

/* Gives the end of PATH.1, as logrotate names the last file, if the kept head is in it. */
static bool find_rotated(const char *path, const slv_log_head *kept, slv_log_head *head)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_format(&name, "%s.1", path);
    SLV_AUTO(slv_fd_close) int fd = open(slv_writer_text(&name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    slv_log_tail tail;
    slv_log_head found;
    if (fd < 0 || slv_log_tail_read(fd, &tail, NULL) != SLV_OK ||
        slv_log_tail_find(fd, &tail, kept->number, &found, NULL) != SLV_OK ||
        !is_same(&found, kept)) {
        return false;
    }
    *head = tail.head;
    return true;
}

slv_status slv_log_resume(const char *path, int fd, const slv_log_tail *tail,
                          const slv_kept_head *kept, slv_log_resumption *from, slv_error *err)
{
    *from = (slv_log_resumption){.head = kept->head};
    if (tail->head.number) {
        return resume_in_place(path, fd, tail, &kept->head, &from->head, err);
    }
    if (!find_rotated(path, &kept->head, &from->head)) {
        from->recovers = kept->head.number && !kept->is_last;
    }
    if (from->head.number) {
        slv_log_info("the signing log %s goes on after entry %" PRIu64
                     ", which is in an older file",
                     path, from->head.number);
    } else {
        slv_log_info("the signing log %s starts a new chain", path);
    }
    return SLV_OK;
}
