#include "service/config_file.h"

#include <strings.h>

#include "base/file.h"
#include "client/peer/connection.h"

slv_status slv_config_path_of(const slv_config_file *file, const slv_yaml *node, const char **path,
                              slv_error *err)
{
    SLV_TRY(slv_yaml_scalar(node, path, err));
    SLV_AUTO(slv_writer_clear) slv_writer joined = {0};
    slv_write_path_beside(&joined, file->path, *path);
    SLV_TRY(slv_writer_check(&joined, err));
    return slv_arena_copy_text(file->arena, slv_writer_view(&joined), path, err);
}

slv_status slv_config_get_path(const slv_config_file *file, const slv_yaml *map, const char *key,
                               const char **path, slv_error *err)
{
    const char *text = NULL;
    SLV_TRY(slv_yaml_get_text(map, key, &text, err));
    return text ? slv_config_path_of(file, slv_yaml_find(map, key), path, err) : SLV_OK;
}

slv_status slv_config_require_path(const slv_config_file *file, const slv_yaml *map,
                                   const char *key, const char **path, slv_error *err)
{
    SLV_TRY(slv_yaml_require_text(map, key, path, err));
    return slv_config_get_path(file, map, key, path, err);
}

slv_status slv_config_require_address(const slv_yaml *map, const char *key, slv_address *address,
                                      slv_error *err)
{
    const char *text;
    SLV_TRY(slv_yaml_require_text(map, key, &text, err));
    slv_status status = slv_address_parse(text, address, err) == SLV_OK ? SLV_OK : SLV_E_FORMAT;
    SLV_TRY_AT(status, slv_yaml_find(map, key), err);
    return SLV_OK;
}

slv_status slv_config_get_client_tls(const slv_config_file *file, const slv_yaml *map,
                                     slv_tls_files *tls, slv_error *err)
{
    SLV_TRY(slv_config_get_path(file, map, "tls_ca", &tls->ca, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_client_cert", &tls->cert, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_client_key", &tls->key, err));
    if (!tls->cert != !tls->key) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "line %zu: 'tls_client_cert' and 'tls_client_key' go together", map->line);
    }
    return SLV_OK;
}

slv_status slv_config_get_timeout(const slv_yaml *map, const char *key, int64_t *timeout_ms,
                                  slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(map, key);
    if (node) {
        SLV_TRY(slv_yaml_get_duration(map, key, timeout_ms, err));
        SLV_TRY_AT(slv_connection_check_timeout(*timeout_ms, err), node, err);
    }
    return SLV_OK;
}

/* A wildcard takes in loopback too. */
static bool is_localhost(const slv_address *address)
{
    return strcasecmp(address->host, "localhost") == 0 || strcmp(address->host, "0.0.0.0") == 0 ||
           strcmp(address->host, "::") == 0;
}

bool slv_config_addresses_overlap(const slv_address *a, const slv_address *b)
{
    if (a->is_unix || b->is_unix) {
        return a->is_unix == b->is_unix && strcmp(a->host, b->host) == 0;
    }
    bool aliases = (is_localhost(a) && (is_localhost(b) || slv_address_is_loopback(b))) ||
                   (is_localhost(b) && slv_address_is_loopback(a));
    return a->port && a->port == b->port && (aliases || strcasecmp(a->host, b->host) == 0);
}
