#include "services/signer/log/signing_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "services/signer/log/tail.h"

/* Start from {.fd = -1}. */
typedef struct log_file {
    int fd;
    size_t stray_bytes; /* of a line that failed, and could not be taken back yet */
} log_file;

static slv_status lock_and_mend(int fd, const char *path, slv_log_tail *tail, slv_error *err)
{
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? slv_fail(err, SLV_E_UNAVAILABLE,
                                               SLV_HINT("give each replica its own --signing-log"),
                                               "another signer is writing to it")
                                    : slv_fail_errno(err, "cannot lock it");
    }
    SLV_TRY(slv_log_tail_read(fd, tail, err));
    if (tail->torn_bytes && ftruncate(fd, tail->kept_bytes) != 0) {
        return slv_fail_errno(err, "cannot cut off its torn last line");
    }
    return tail->lacks_newline ? slv_fd_write(fd, path, SLV_LITERAL("\n"), err) : SLV_OK;
}

/* Creates it if need be, and leaves it ending in a whole line. `tail` says how it was found. */
static slv_status log_file_open(const char *path, log_file *file, slv_log_tail *tail,
                                slv_error *err)
{
    *file = (log_file){.fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, SLV_MODE_PRIVATE)};
    if (file->fd < 0) {
        return slv_fail_errno(err, "cannot open it");
    }
    slv_status status = lock_and_mend(file->fd, path, tail, err);
    if (status != SLV_OK) {
        slv_fd_close(&file->fd);
    }
    return status;
}

/* These two may run beside an append. */
static void log_file_sync(const log_file *file)
{
    if (fdatasync(file->fd) != 0) {
        slv_error err = {0};
        (void)slv_error_set_errno(&err, "the signing log may not have reached the disk");
        slv_log_error("%s", err.message);
    }
}

/* Syncs it first. */
static void log_file_close(log_file *file)
{
    if (file->fd >= 0) {
        log_file_sync(file);
    }
    slv_fd_close(&file->fd);
}

static bool take_back_stray(log_file *file)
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

/* All of `line` or none of it. */
static slv_status log_file_append(log_file *file, slv_view line, slv_error *err)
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

static bool log_file_is_at(const log_file *file, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(file->fd, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

#define UPKEEP_INTERVAL_S 1

struct slv_signing_log {
    char *path;
    pthread_mutex_t turn; /* guards `file`, `head` and `closing` */
    log_file file;        /* only the upkeep replaces it */
    slv_log_head head;
    atomic_bool failing;
    atomic_bool unsynced;

    pthread_t upkeep;
    pthread_cond_t wake;
    bool running;
    bool closing;
};

/* The caller has the turn. The head moves only with a line that was written. */
static slv_status write_line(slv_signing_log *log, log_file *file, const slv_writer *fields,
                             slv_error *err)
{
    SLV_TRY(slv_writer_check(fields, err));
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    slv_log_head next = log->head;
    SLV_TRY(slv_log_line_write(&next, slv_writer_view(fields), &line, err));
    SLV_TRY(log_file_append(file, slv_writer_view(&line), err));
    log->head = next;
    log->unsynced = true;
    return SLV_OK;
}

/* A line about the log itself. It repeats the hash before it, so a check can start there. */
static slv_status write_marker(slv_signing_log *log, log_file *file, const char *event,
                               off_t torn_bytes, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
    slv_write_format(&fields, "time=%s event=%s after=%s", slv_time_text(slv_clock_unix_s()).text,
                     event, log->head.hash);
    if (torn_bytes) {
        slv_write_format(&fields, " torn_bytes=%lld", (long long)torn_bytes);
    }
    return write_line(log, file, &fields, err);
}

slv_status slv_signing_log_append(slv_signing_log *log, const slv_signing_event *event,
                                  slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
    slv_write_format(&fields, "time=%s event=%s token=%s key=%s version=%" PRId64 " digest=",
                     slv_time_text(event->time_s).text, event->event, event->token->text,
                     event->key->text, event->version);
    slv_write_hex(&fields, SLV_VIEW(event->digest, SLV_SHA384_BYTES));
    if (event->tx_id.len) {
        slv_write_text(&fields, " tx_id=");
        slv_write(&fields, event->tx_id);
    }
    pthread_mutex_lock(&log->turn);
    slv_status status = write_line(log, &log->file, &fields, err);
    log->failing = status != SLV_OK;
    pthread_mutex_unlock(&log->turn);
    return status;
}

bool slv_signing_log_writable(slv_signing_log *log)
{
    return !log->failing;
}

/* Until the new file has taken a line, the old one stays in use. */
static slv_status move_to_new_file(slv_signing_log *log, slv_error *err)
{
    SLV_AUTO(log_file_close) log_file other = {.fd = -1};
    slv_log_tail tail = {0};
    SLV_TRY(log_file_open(log->path, &other, &tail, err));
    if (tail.head.number) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "another log has taken its place");
    }
    pthread_mutex_lock(&log->turn);
    slv_status status = write_marker(log, &other, "rotate", 0, err);
    if (status == SLV_OK) {
        log_file old = log->file;
        log->file = other;
        other = old;
    }
    pthread_mutex_unlock(&log->turn);
    return status;
}

static void tend(slv_signing_log *log)
{
    slv_error err = {0};
    if (!log_file_is_at(&log->file, log->path) && move_to_new_file(log, &err) != SLV_OK) {
        slv_log_error("the signing log %s goes on in its renamed file: %s", log->path, err.message);
    }
    /* A signer that is not ready gets no requests, so none would find that there is room again. */
    if (log->failing) {
        pthread_mutex_lock(&log->turn);
        log->failing = write_marker(log, &log->file, "resume", 0, &err) != SLV_OK;
        pthread_mutex_unlock(&log->turn);
    }
    if (atomic_exchange(&log->unsynced, false)) {
        log_file_sync(&log->file);
    }
}

static bool wait_for_next_round(slv_signing_log *log)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += UPKEEP_INTERVAL_S;
    pthread_mutex_lock(&log->turn);
    for (int waited = 0; !log->closing && waited == 0;) {
        waited = pthread_cond_clockwait(&log->wake, &log->turn, CLOCK_MONOTONIC, &until);
    }
    bool closing = log->closing;
    pthread_mutex_unlock(&log->turn);
    return !closing;
}

/* The last round comes after the close, so a rename just before it still gets its new file. */
static void *keep_up(void *log)
{
    for (bool more = true; more;) {
        more = wait_for_next_round(log);
        tend(log);
    }
    return NULL;
}

/* A log that was rotated while no signer ran left off in PATH.1, as logrotate names it. */
static slv_log_head head_before_rotation(const char *path)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    slv_write_format(&name, "%s.1", path);
    SLV_AUTO(slv_fd_close) int fd = open(slv_writer_text(&name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    slv_log_tail tail = {0};
    return fd >= 0 && slv_log_tail_read(fd, &tail, NULL) == SLV_OK ? tail.head : slv_log_origin();
}

static slv_status start(slv_signing_log *log, slv_error *err)
{
    slv_log_tail tail = {0};
    SLV_TRY(log_file_open(log->path, &log->file, &tail, err));
    log->head = tail.head.number ? tail.head : head_before_rotation(log->path);
    SLV_TRY(write_marker(log, &log->file, "start", tail.torn_bytes, err));
    log->running = pthread_create(&log->upkeep, NULL, keep_up, log) == 0;
    return log->running ? SLV_OK
                        : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start its thread");
}

slv_status slv_signing_log_open(const char *path, slv_signing_log **log, slv_error *err)
{
    SLV_AUTO(slv_signing_log_closep) slv_signing_log *made = malloc(sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_signing_log){.path = strdup(path),
                              .turn = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                              .file.fd = -1,
                              .wake = PTHREAD_COND_INITIALIZER};
    if (!made->path) {
        return slv_fail_memory(err);
    }
    SLV_TRY_IN(start(made, err), err, "the signing log %s", path);
    *log = SLV_TAKE(made);
    return SLV_OK;
}

void slv_signing_log_close(slv_signing_log *log)
{
    if (!log) {
        return;
    }
    if (log->running) {
        pthread_mutex_lock(&log->turn);
        log->closing = true;
        pthread_cond_signal(&log->wake);
        pthread_mutex_unlock(&log->turn);
        pthread_join(log->upkeep, NULL);
        slv_log_info("the signing log's head is %" PRIu64 ":%s", log->head.number, log->head.hash);
    }
    log_file_close(&log->file);
    pthread_cond_destroy(&log->wake);
    pthread_mutex_destroy(&log->turn);
    free(log->path);
    free(log);
}
