#include "enrol/cached_view.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/log.h"
#include "client/stored_keyring.h"

struct slv_cached_view {
    slv_key_view_config config;
    bool in_memory;
    slv_writer path;
    slv_key_store *store;
    slv_key_view *view;
};

slv_status slv_cached_view_new(const slv_connection *connection, const slv_trust *trust,
                               bool in_memory, slv_cached_view **cache, slv_error *err)
{
    *cache = malloc(sizeof **cache);
    if (!*cache) {
        return slv_fail_memory(err);
    }
    **cache = (slv_cached_view){.config = {.trust = trust, .connection = connection, .quiet = true},
                                .in_memory = in_memory};
    return SLV_OK;
}

static void stop(slv_cached_view *cache)
{
    slv_key_view_free(SLV_TAKE(cache->view));
    slv_key_store_close(SLV_TAKE(cache->store));
}

void slv_cached_view_free(slv_cached_view *cache)
{
    if (cache) {
        stop(cache);
        slv_writer_clear(&cache->path);
        free(cache);
    }
}

void slv_known_keys_clear(slv_known_keys *known)
{
    slv_keyring_free(known->keyring);
    *known = (slv_known_keys){0};
}

/* The XDG Base Directory Specification ignores a path that is not absolute. */
static const char *absolute_path_in(const char *variable)
{
    const char *path = getenv(variable);
    return path && *path == '/' ? path : NULL;
}

static slv_status open_file(slv_cached_view *cache, slv_error *err)
{
    const char *folder = absolute_path_in("XDG_CACHE_HOME");
    const char *home = absolute_path_in("HOME");
    if (!folder && !home) {
        cache->in_memory = true;
        return slv_key_store_open(NULL, &cache->store, err);
    }
    slv_writer *path = &cache->path;
    slv_writer_clear(path);
    slv_write_format(path, "%s/%sselvage", SLV_OR(folder, home), folder ? "" : ".cache/");
    SLV_TRY(slv_writer_check(path, err));
    SLV_TRY(slv_folder_make(slv_writer_text(path), err));
    slv_write_format(path, "/keys-%s.db", slv_hex(SLV_VIEW_OF(cache->config.trust->genesis)).text);
    SLV_TRY(slv_writer_check(path, err));
    return slv_key_store_open(slv_writer_text(path), &cache->store, err);
}

static slv_status open_store(slv_cached_view *cache, slv_error *err)
{
    if (cache->store) {
        return SLV_OK;
    }
    return cache->in_memory ? slv_key_store_open(NULL, &cache->store, err) : open_file(cache, err);
}

static slv_status start_view(slv_cached_view *cache, slv_error *err)
{
    SLV_AUTO(slv_key_view_freep) slv_key_view *view = NULL;
    SLV_TRY(slv_key_view_new(&cache->config, &view, err));
    SLV_TRY(slv_key_view_start(view, cache->store, err));
    cache->view = SLV_TAKE(view);
    return SLV_OK;
}

static slv_status read_keys(slv_cached_view *cache, const slv_view *key_ids, size_t count,
                            int64_t limit_ms, slv_known_keys *known, slv_error *err)
{
    SLV_TRY(open_store(cache, err));
    SLV_TRY(cache->view ? SLV_OK : start_view(cache, err));
    SLV_TRY(slv_key_view_await(cache->view, limit_ms, err));
    known->view = cache->view;
    known->height = slv_key_view_read_status(cache->view).height;
    return slv_key_view_copy(cache->view, key_ids, count, &known->keyring, err);
}

static bool is_from_peer(slv_status status)
{
    return status == SLV_E_UNAVAILABLE || status == SLV_E_TIMEOUT || status == SLV_E_DENIED ||
           status == SLV_E_NOT_FOUND || status == SLV_E_REJECTED;
}

/* So that the next command starts a good one, to which SQLite must not apply the old journal. */
static void remove_file(slv_cached_view *cache)
{
    static const char *const endings[] = {"-wal", "-shm", ""};
    for (size_t i = 0; i < SLV_COUNT(endings); i++) {
        char path[PATH_MAX + sizeof "-wal"];
        (void)snprintf(path, sizeof path, "%s%s", slv_writer_text(&cache->path), endings[i]);
        (void)unlink(path);
    }
}

slv_status slv_cached_view_read(slv_cached_view *cache, const slv_view *key_ids, size_t count,
                                int64_t limit_ms, slv_known_keys *known, slv_error *err)
{
    slv_error why;
    slv_status status = read_keys(cache, key_ids, count, limit_ms, known, &why);
    if (status == SLV_OK) {
        return SLV_OK;
    }
    if (cache->in_memory || (cache->view && is_from_peer(status))) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    stop(cache);
    cache->in_memory = true;
    SLV_TRY(read_keys(cache, key_ids, count, limit_ms, known, err));
    slv_log_warning("the keys were read without the cache: %s", why.message);
    if (status == SLV_E_FORMAT || status == SLV_E_VERIFY) {
        remove_file(cache);
    }
    return SLV_OK;
}

slv_status slv_cached_view_list_keys(slv_cached_view *cache, const char *msp_id,
                                     slv_writer *key_ids, slv_error *err)
{
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    SLV_TRY(slv_cached_view_read(cache, NULL, 0, 0, &known, err));
    return slv_key_store_list_keys(cache->store, cache->config.trust, msp_id, key_ids, err);
}

slv_status slv_cached_view_recall(slv_cached_view *cache, slv_view key_id, slv_known_keys *known,
                                  slv_error *err)
{
    SLV_TRY(open_store(cache, err));
    SLV_AUTO(slv_stored_keyring_clear)
    slv_stored_keyring keys = {.store = cache->store, .trust = cache->config.trust};
    SLV_TRY(slv_key_store_height(keys.store, keys.trust, &known->height, err));
    SLV_TRY(slv_stored_keyring_load(&keys, key_id, known->height, err));
    known->keyring = SLV_TAKE(keys.keyring);
    return SLV_OK;
}

slv_status slv_cached_view_configuration(slv_cached_view *cache, slv_writer *envelope,
                                         slv_error *err)
{
    SLV_TRY(open_store(cache, err));
    return slv_key_store_configuration(cache->store, cache->config.trust, envelope, err);
}
