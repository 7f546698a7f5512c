#include "service/trust_watch.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "client/trust_file.h"

enum {
    LOOK_EVERY_MS = 500
};

typedef struct version {
    slv_trust trust;
    struct version *older;
} version;

/* What stat shows of a change, also through a link that was pointed elsewhere. Zero for no file. */
typedef struct stamp {
    int64_t parts[5];
} stamp;

typedef struct slv_trust_watch {
    slv_trust_use use;
    _Atomic(const slv_trust *) in_force;
    atomic_bool failed;
    version *versions;   /* but for the first */
    struct event *timer; /* NULL for a pipe, which can be read only once */
    stamp seen;
    bool is_settled; /* the file was read when it had that stamp */
    struct slv_trust_watch *next;
} watch;

static void version_free(version *v)
{
    if (v) {
        slv_trust_clear(&v->trust);
        free(v);
    }
}
SLV_DEFINE_AUTO(version, version_free)

static stamp stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        return (stamp){0};
    }
    return (stamp){{(int64_t)file.st_dev, (int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec,
                    file.st_ctim.tv_nsec}};
}

static bool is_same_file(const slv_trust *one, const slv_trust *other)
{
    return memcmp(one->file_hash, other->file_hash, sizeof one->file_hash) == 0;
}

static slv_status check_same_channel(const slv_trust *first, const slv_trust *next, slv_error *err)
{
    const char *hint = "put this channel's file back, or restart the service";
    if (strcmp(first->channel, next->channel) != 0) {
        return slv_fail(err, SLV_E_FORMAT, hint, "it is for channel %s", next->channel);
    }
    if (memcmp(first->genesis, next->genesis, sizeof first->genesis) != 0) {
        return slv_fail(err, SLV_E_FORMAT, hint, "it has another genesis hash");
    }
    if (strcmp(first->registry, next->registry) != 0) {
        return slv_fail(err, SLV_E_FORMAT, hint, "it names another registry, %s", next->registry);
    }
    return SLV_OK;
}

static void log_in_force(const watch *w)
{
    const slv_trust *trust = atomic_load(&w->in_force);
    slv_log_info("%s: the trust file in force has the SHA-384 %s", trust->channel,
                 slv_hex(SLV_VIEW_OF(trust->file_hash)).text);
}

static slv_status put_in_force(watch *w, const slv_trust *next, slv_error *err)
{
    const slv_trust_use *use = &w->use;
    SLV_TRY(use->take ? use->take(use->user, next, err) : SLV_OK);
    SLV_TRY(use->view ? slv_key_view_set_trust(use->view, next, err) : SLV_OK);
    if (use->copy) {
        slv_trust_borrow_terms(use->copy, next);
    }
    atomic_store(&w->in_force, next);
    log_in_force(w);
    return SLV_OK;
}

static slv_status read_again(watch *w, slv_error *err)
{
    SLV_AUTO(version_freep) version *read = calloc(1, sizeof *read);
    if (!read) {
        return slv_fail_memory(err);
    }
    SLV_TRY_IN(slv_file_refuse_special(w->use.path, err), err, "%s", w->use.path);
    SLV_TRY(slv_trust_file_read(w->use.path, &read->trust, err));
    if (is_same_file(&read->trust, atomic_load(&w->in_force))) {
        return SLV_OK;
    }
    SLV_TRY_IN(check_same_channel(w->use.first, &read->trust, err), err, "%s", w->use.path);
    const version *kept = w->versions;
    while (kept && !is_same_file(&kept->trust, &read->trust)) {
        kept = kept->older;
    }
    if (!kept) {
        read->older = w->versions;
        kept = w->versions = SLV_TAKE(read);
    }
    SLV_TRY_IN(put_in_force(w, &kept->trust, err), err, "%s", w->use.path);
    return SLV_OK;
}

static bool reload(watch *w)
{
    slv_error why;
    w->seen = stamp_of(w->use.path);
    w->is_settled = true;
    const bool failed = read_again(w, &why) != SLV_OK;
    if (failed) {
        slv_log_error("%s: keeping the old trust file: %s%s%s", w->use.first->channel, why.message,
                      *why.hint ? "; " : "", why.hint);
    }
    w->failed = failed;
    return !failed;
}

/* The start of a file that is still being written may parse, and lack its rules. */
static void on_timer(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    watch *w = user;
    const stamp now = stamp_of(w->use.path);
    if (memcmp(&now, &w->seen, sizeof now) != 0) {
        w->seen = now;
        w->is_settled = false;
    } else if (!w->is_settled) {
        (void)reload(w);
    }
    slv_timer_start(w->timer, LOOK_EVERY_MS);
}

slv_status slv_service_watch_trust(slv_service *service, const slv_trust_use *use, slv_error *err)
{
    watch *w = malloc(sizeof *w);
    if (!w) {
        return slv_fail_memory(err);
    }
    *w = (watch){*use, .in_force = use->first, .next = service->trust_watches};
    service->trust_watches = w;
    log_in_force(w);
    if (strcmp(use->path, "-") == 0 || slv_file_refuse_special(use->path, NULL) != SLV_OK) {
        return SLV_OK;
    }
    w->timer = evtimer_new(slv_loop_base(service->loop), on_timer, w);
    if (!w->timer) {
        return slv_fail_memory(err);
    }
    slv_timer_start(w->timer, LOOK_EVERY_MS);
    return SLV_OK;
}

bool slv_service_reload_trust(slv_service *service)
{
    bool all = true;
    for (watch *w = service->trust_watches; w; w = w->next) {
        if (w->timer && !reload(w)) {
            all = false;
        }
    }
    return all;
}

/* A registered series never goes away, and an old hash must. A channel's name needs no escaping. */
void slv_write_trust_metrics(slv_writer *out, const slv_service *service)
{
    const char *name = service->name;
    if (!service->trust_watches) {
        return;
    }
    slv_write_format(out,
                     "# HELP selvage_%s_trust_info Always 1, for the trust file in force.\n"
                     "# TYPE selvage_%s_trust_info gauge\n",
                     name, name);
    for (const watch *w = service->trust_watches; w; w = w->next) {
        const slv_trust *trust = atomic_load(&w->in_force);
        slv_write_format(out, "selvage_%s_trust_info{channel=\"%s\",sha384=\"%s\"} 1\n", name,
                         trust->channel, slv_hex(SLV_VIEW_OF(trust->file_hash)).text);
    }
    slv_write_format(
        out,
        "# HELP selvage_%s_trust_reload_failed 1 while the trust file on disk is refused.\n"
        "# TYPE selvage_%s_trust_reload_failed gauge\n",
        name, name);
    for (const watch *w = service->trust_watches; w; w = w->next) {
        slv_write_format(out, "selvage_%s_trust_reload_failed{channel=\"%s\"} %d\n", name,
                         w->use.first->channel, atomic_load(&w->failed));
    }
}

void slv_service_stop_watching_trust(slv_service *service)
{
    for (watch *w = service->trust_watches; w; w = w->next) {
        slv_event_free(SLV_TAKE(w->timer));
    }
}

void slv_service_free_trust(slv_service *service)
{
    while (service->trust_watches) {
        watch *w = service->trust_watches;
        service->trust_watches = w->next;
        while (w->versions) {
            version *newest = w->versions;
            w->versions = newest->older;
            version_free(newest);
        }
        free(w);
    }
}
