#include "services/proxy/config.h"

#include "base/file.h"
#include "net/grpc/client.h"
#include "service/config_file.h"
#include "service/service.h"

/* A client's certificate is classical, so it cannot take the token's place. */
slv_status slv_proxy_listener_check(const slv_proxy_listener_config *listener, slv_error *err)
{
    if (!slv_address_is_loopback(&listener->address) &&
        !(listener->token_file && listener->tls.cert)) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("listen on 127.0.0.1 or unix:PATH, or give the listener "
                                 "token_file, tls_cert and tls_key in a configuration file"),
                        "other machines can reach %s, and the proxy seals for whoever reaches it",
                        slv_address_text(&listener->address).text);
    }
    return SLV_OK;
}

slv_status slv_proxy_config_check_node(const slv_proxy_config *config, const slv_connection *node,
                                       slv_error *err)
{
    for (size_t i = 0; node->peer && i <= node->fallback_count; i++) {
        slv_address address;
        SLV_TRY(slv_address_parse(i ? node->fallbacks[i - 1].address : node->peer, &address, err));
        for (size_t j = 0; j < config->listener_count; j++) {
            if (slv_config_addresses_overlap(&address, &config->listeners[j].address)) {
                return slv_fail(
                    err, SLV_E_FORMAT,
                    SLV_HINT(
                        "name the node's own address there; only the application dials the proxy"),
                    "the proxy listens on %s, so it would call itself",
                    slv_address_text(&address).text);
            }
        }
    }
    return SLV_OK;
}

static slv_status read_node_address(const slv_yaml *item, const char **text, slv_error *err)
{
    slv_address address;
    SLV_TRY(slv_yaml_scalar(item, text, err));
    SLV_TRY_AT(slv_address_parse(*text, &address, err), item, err);
    if (!address.is_unix && !address.port) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the port that the node listens on"),
                        "line %zu: '%s' has port 0", item->line, item->key);
    }
    return SLV_OK;
}

static slv_status read_node_addresses(const slv_config_file *file, const slv_yaml *map,
                                      const char *key, slv_connection *node, slv_error *err)
{
    slv_yaml_items items;
    SLV_TRY(slv_connection_list_addresses(map, key, file->arena, &items, err));
    if (!items.count || items.count > SLV_GRPC_TARGETS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "line %zu: '%s' must have 1 to %d addresses", map->line, key,
                        SLV_GRPC_TARGETS_MAX);
    }
    slv_fallback_peer *all = SLV_ARENA_NEW(file->arena, slv_fallback_peer, items.count);
    if (!all) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_node_address(items.node, &all[i].address, err));
        all[i].tls_server_name = node->tls_server_name;
    }
    node->peer = all->address;
    node->fallbacks = all + 1;
    node->fallback_count = items.count - 1;
    return SLV_OK;
}

/* One address or several, or a map that adds TLS. */
static slv_status read_node(const slv_config_file *file, const slv_yaml *listener, const char *key,
                            slv_connection *node, slv_error *err)
{
    const slv_yaml *map = slv_yaml_find(listener, key);
    if (!map || map->kind != SLV_YAML_MAP) {
        return map ? read_node_addresses(file, listener, key, node, err) : SLV_OK;
    }
    slv_tls_files tls = {0};
    SLV_TRY(slv_yaml_check_keys(
        map,
        SLV_YAML_KEYS("address", "tls_ca", "tls_server_name", "tls_client_cert", "tls_client_key"),
        err));
    SLV_TRY(slv_yaml_get_text(map, "tls_server_name", &node->tls_server_name, err));
    SLV_TRY(slv_config_get_client_tls(file, map, &tls, err));
    if (!tls.ca && (tls.cert || node->tls_server_name)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the CA of the node's certificate"),
                        "line %zu: '%s' has TLS settings, but no 'tls_ca'", map->line, key);
    }
    node->tls_ca = tls.ca;
    node->tls_client_cert = tls.cert;
    node->tls_client_key = tls.key;
    return read_node_addresses(file, map, "address", node, err);
}

static slv_status read_listener(const slv_config_file *file, const slv_yaml *map,
                                slv_proxy_listener_config *listener, slv_error *err)
{
    SLV_TRY(slv_yaml_check_keys(map,
                                SLV_YAML_KEYS("listen", "peer", "orderer", "token_file", "tls_cert",
                                              "tls_key", "tls_client_ca"),
                                err));
    SLV_TRY(slv_config_require_address(map, "listen", &listener->address, err));
    SLV_TRY(slv_config_get_path(file, map, "token_file", &listener->token_file, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_cert", &listener->tls.cert, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_key", &listener->tls.key, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_client_ca", &listener->tls.ca, err));
    if (!listener->tls.cert != !listener->tls.key || (listener->tls.ca && !listener->tls.cert)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "line %zu: a listener with TLS needs both 'tls_cert' and 'tls_key'",
                        map->line);
    }
    SLV_TRY(read_node(file, map, "peer", &listener->peer, err));
    SLV_TRY(read_node(file, map, "orderer", &listener->orderer, err));
    SLV_TRY_AT(slv_proxy_listener_check(listener, err), slv_yaml_find(map, "listen"), err);
    return SLV_OK;
}

static slv_status read_listeners(const slv_config_file *file, const slv_yaml *top,
                                 slv_proxy_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "listeners");
    if (!items.count || items.count > SLV_SERVICE_LISTENERS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("each has an address under 'listen'"),
                        "'listeners' must list 1 to %d listeners", SLV_SERVICE_LISTENERS_MAX);
    }
    config->listeners = SLV_ARENA_NEW(file->arena, slv_proxy_listener_config, items.count);
    if (!config->listeners) {
        return slv_fail_memory(err);
    }
    config->listener_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(read_listener(file, items.node, &config->listeners[i], err));
    }
    return SLV_OK;
}

static slv_status read_channels(const slv_config_file *file, const slv_yaml *top,
                                slv_proxy_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "channels");
    if (!items.count || items.count > SLV_PROXY_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("each has a 'trust' file and a 'profile'"),
                        "'channels' must list 1 to %d channels", SLV_PROXY_CHANNELS_MAX);
    }
    config->channels = SLV_ARENA_NEW(file->arena, slv_proxy_channel_config, items.count);
    if (!config->channels) {
        return slv_fail_memory(err);
    }
    config->channel_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        slv_proxy_channel_config *channel = &config->channels[i];
        SLV_TRY(slv_yaml_check_keys(items.node, SLV_YAML_KEYS("trust", "profile"), err));
        SLV_TRY(slv_config_require_path(file, items.node, "trust", &channel->trust, err));
        SLV_TRY(slv_config_require_path(file, items.node, "profile", &channel->profile, err));
    }
    return SLV_OK;
}

static slv_status check_addresses(const slv_proxy_config *config, slv_error *err)
{
    for (size_t i = 0; i < config->listener_count; i++) {
        const slv_proxy_listener_config *listener = &config->listeners[i];
        bool is_shared = config->has_operations &&
                         slv_config_addresses_overlap(&listener->address, &config->operations);
        for (size_t j = 0; j < i && !is_shared; j++) {
            is_shared =
                slv_config_addresses_overlap(&listener->address, &config->listeners[j].address);
        }
        if (is_shared) {
            return slv_fail(
                err, SLV_E_FORMAT,
                SLV_HINT("each listener needs a port of its own, and so does 'operations'"),
                "%s is named twice", slv_address_text(&listener->address).text);
        }
        SLV_TRY_IN(slv_proxy_config_check_node(config, &listener->peer, err), err, "peer");
        SLV_TRY_IN(slv_proxy_config_check_node(config, &listener->orderer, err), err, "orderer");
    }
    return SLV_OK;
}

slv_status slv_proxy_config_parse(slv_view text, const char *path, slv_proxy_config *config,
                                  slv_error *err)
{
    const slv_config_file file = {path, &config->arena};
    const slv_yaml *top;
    SLV_TRY(slv_yaml_parse(text, file.arena, &top, err));
    SLV_TRY(slv_yaml_check_versioned(top, "configuration", 1,
                                     SLV_YAML_KEYS("listeners", "channels", "signers", "mode",
                                                   "state", "operations", "signer_timeout",
                                                   "request_timeout", "version"),
                                     err));
    SLV_TRY(read_listeners(&file, top, config, err));
    SLV_TRY(read_channels(&file, top, config, err));
    SLV_TRY(slv_signers_config_read(&file, top, &config->signers, err));
    SLV_TRY(slv_config_get_path(&file, top, "state", &config->state, err));
    config->has_operations = slv_yaml_find(top, "operations");
    if (config->has_operations) {
        SLV_TRY(slv_config_require_address(top, "operations", &config->operations, err));
    }
    SLV_TRY(slv_config_get_timeout(top, "request_timeout", &config->request_timeout_ms, err));
    return check_addresses(config, err);
}

slv_status slv_proxy_config_read(const char *path, slv_proxy_config *config, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(slv_proxy_config_parse(slv_writer_view(&text), path, config, err), err, "%s", path);
    return SLV_OK;
}

void slv_proxy_config_clear(slv_proxy_config *config)
{
    slv_arena_clear(&config->arena);
    *config = (slv_proxy_config){0};
}
