#include "services/signer/log/tail.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* Holds a torn line and the whole one before it. */
typedef struct window {
    uint8_t bytes[4 * SLV_LOG_LINE_MAX_BYTES];
    off_t start;
    slv_view text;
} window;

/* After a power cut a file can be longer than what reached the disk, and end in any number of
 * zeros. The window ends where those begin. */
static slv_status read_window(int fd, off_t end, window *last, slv_error *err)
{
    for (;;) {
        size_t len = end < (off_t)sizeof(last->bytes) ? (size_t)end : sizeof(last->bytes);
        last->start = end - (off_t)len;
        last->text = SLV_VIEW(last->bytes, len);
        if (pread(fd, last->bytes, len, last->start) != (ssize_t)len) {
            return slv_fail_errno(err, "cannot read its end");
        }
        while (last->text.len && !last->bytes[last->text.len - 1]) {
            last->text.len--;
        }
        if (last->text.len == len) {
            return SLV_OK;
        }
        end = last->start + (off_t)last->text.len;
    }
}

static slv_view after_last_newline(slv_view text)
{
    const uint8_t *newline = text.len ? memrchr(text.data, '\n', text.len) : NULL;
    return newline ? slv_view_skip(text, (size_t)(newline + 1 - text.data)) : text;
}

slv_status slv_log_tail_read(int fd, slv_log_tail *tail, slv_error *err)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name a file"), "it is not a regular file");
    }
    window last;
    SLV_TRY(read_window(fd, info.st_size, &last, err));
    slv_log_line line = {.head = slv_log_origin()};
    slv_log_line unended;
    slv_view kept = last.text;
    slv_view rest = after_last_newline(kept);
    bool torn = slv_log_line_is_torn(rest) && slv_log_line_parse(rest, &unended, NULL) != SLV_OK;
    kept.len -= torn ? rest.len : 0;
    if (last.start || slv_text_trim(kept).len) {
        SLV_TRY_IN(slv_log_line_parse(after_last_newline(slv_text_trim(kept)), &line, err), err,
                   "its last line");
    }
    off_t kept_bytes = last.start + (off_t)kept.len;
    *tail = (slv_log_tail){line.head, kept_bytes, info.st_size - kept_bytes, !torn};
    return SLV_OK;
}

slv_status slv_log_tail_find(int fd, const slv_log_tail *tail, uint64_t number, slv_log_head *head,
                             slv_error *err)
{
    *head = slv_log_origin();
    if (!number || number > tail->head.number) {
        return SLV_OK;
    }
    window before;
    for (off_t end = tail->kept_bytes; end > 0;) {
        SLV_TRY(read_window(fd, end, &before, err));
        slv_view text = after_last_newline(before.text);
        slv_log_line line;
        if (slv_log_line_parse(text, &line, NULL) == SLV_OK && line.head.number <= number) {
            *head = line.head.number == number ? line.head : *head;
            break;
        }
        end = before.start + (off_t)(before.text.len - text.len) - 1;
    }
    return SLV_OK;
}
