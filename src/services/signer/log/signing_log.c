#include "services/signer/log/signing_log.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "services/signer/log/file.h"
#include "services/signer/log/resume.h"

#define UPKEEP_INTERVAL_S 1

struct slv_signing_log {
    char *path;
    pthread_mutex_t turn; /* guards `file`, `head` and `closing` */
    slv_log_file file;    /* only the upkeep replaces it */
    slv_log_head head;
    atomic_bool failing;
    slv_log_tail found; /* when the file was opened */

    /* These are the upkeep's. */
    slv_keystore *store; /* may be NULL */
    slv_writer name;     /* in the keystore */
    uint64_t saved_number;
    bool save_failed;

    pthread_t upkeep;
    pthread_cond_t wake;
    bool running;
    bool closing;
};

/* The caller has the turn. The head moves only with a line that was written. */
static slv_status write_line(slv_signing_log *log, slv_log_file *file, const slv_writer *fields,
                             slv_error *err)
{
    SLV_TRY(slv_writer_check(fields, err));
    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    slv_log_head next = log->head;
    SLV_TRY(slv_log_line_write(&next, slv_writer_view(fields), &line, err));
    SLV_TRY(slv_log_file_append(file, slv_writer_view(&line), err));
    log->head = next;
    return SLV_OK;
}

/* A line about the log itself. It repeats the hash before it, so a check can start there. */
static slv_status write_marker(slv_signing_log *log, slv_log_file *file, const char *event,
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
    SLV_AUTO(slv_log_file_close) slv_log_file other = {.fd = -1};
    slv_log_tail tail = {0};
    SLV_TRY(slv_log_file_open(log->path, &other, &tail, err));
    if (tail.head.number) {
        return slv_fail(err, SLV_E_EXISTS, SLV_NO_HINT, "another log has taken its place");
    }
    pthread_mutex_lock(&log->turn);
    slv_status status = write_marker(log, &other, "rotate", 0, err);
    if (status == SLV_OK) {
        slv_log_file old = log->file;
        log->file = other;
        other = old;
    }
    pthread_mutex_unlock(&log->turn);
    return status;
}

/* The keystore learns of a line only once that is on the disk, so no crash leaves it ahead. */
static slv_status save(slv_signing_log *log, bool is_last, slv_error *err)
{
    pthread_mutex_lock(&log->turn);
    slv_kept_head kept = {log->head, is_last};
    pthread_mutex_unlock(&log->turn);
    if ((kept.head.number == log->saved_number && !is_last) || !slv_log_file_sync(&log->file)) {
        return SLV_OK;
    }
    if (log->store) {
        SLV_TRY_IN(slv_keystore_put_log_head(log->store, slv_writer_text(&log->name), &kept, err),
                   err, "cannot keep its head in the keystore");
    }
    log->saved_number = kept.head.number;
    return SLV_OK;
}

static void tend(slv_signing_log *log, bool is_last)
{
    slv_error err = {0};
    if (!slv_log_file_is_at(&log->file, log->path) && move_to_new_file(log, &err) != SLV_OK) {
        slv_log_error("the signing log %s goes on in its renamed file: %s", log->path, err.message);
    }
    /* A signer that is not ready gets no requests, so none would find that there is room again. */
    if (log->failing) {
        pthread_mutex_lock(&log->turn);
        log->failing = write_marker(log, &log->file, "resume", 0, &err) != SLV_OK;
        pthread_mutex_unlock(&log->turn);
    }
    bool failed = save(log, is_last, &err) != SLV_OK;
    if (failed && !log->save_failed) {
        slv_log_error("the signing log %s: %s", log->path, err.message);
    }
    log->save_failed = failed;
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
        tend(log, !more);
    }
    return NULL;
}

static slv_status start(slv_signing_log *log, const char *keystore_path, slv_error *err)
{
    slv_kept_head kept = {.head = slv_log_origin()};
    if (log->store) {
        SLV_TRY(slv_write_log_name(&log->name, keystore_path, log->path, err));
        SLV_TRY(slv_keystore_get_log_head(log->store, slv_writer_text(&log->name), &kept, err));
    }
    slv_log_resumption from;
    SLV_TRY(slv_log_resume(log->path, log->file.fd, &log->found, &kept, &from, err));
    log->head = from.head;
    /* Before any line follows it, the head must stop claiming to be the last. */
    if (kept.is_last) {
        kept.is_last = false;
        SLV_TRY(slv_keystore_put_log_head(log->store, slv_writer_text(&log->name), &kept, err));
    }
    SLV_TRY(write_marker(log, &log->file, from.recovers ? SLV_LOG_RECOVER : "start",
                         log->found.torn_bytes, err));
    SLV_TRY(save(log, false, err));
    log->running = pthread_create(&log->upkeep, NULL, keep_up, log) == 0;
    return log->running ? SLV_OK
                        : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start its thread");
}

slv_status slv_signing_log_start(slv_signing_log *log, slv_keystore *store,
                                 const char *keystore_path, slv_error *err)
{
    log->store = store;
    SLV_TRY_IN(start(log, keystore_path, err), err, "the signing log %s", log->path);
    return SLV_OK;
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
    SLV_TRY_IN(slv_log_file_open(path, &made->file, &made->found, err), err, "the signing log %s",
               path);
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
    slv_log_file_close(&log->file);
    pthread_cond_destroy(&log->wake);
    pthread_mutex_destroy(&log->turn);
    slv_writer_clear(&log->name);
    free(log->path);
    free(log);
}
