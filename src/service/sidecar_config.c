#include "service/sidecar_config.h"

static slv_status read_listen(const slv_config_file *file, const slv_yaml *top,
                              slv_sidecar_config *config, slv_error *err)
{
    SLV_TRY(slv_config_require_address(top, "listen", &config->listen, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_cert", &config->tls.cert, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_key", &config->tls.key, err));
    return slv_config_get_path(file, top, "tls_client_ca", &config->tls.ca, err);
}

static slv_status read_node_map(const slv_config_file *file, const slv_yaml *map, const char *name,
                                slv_sidecar_config *config, bool *is_protected, slv_error *err)
{
    SLV_TRY(
        slv_yaml_check_keys(map,
                            SLV_YAML_KEYS("address", "link_is_protected", "tls_ca",
                                          "tls_server_name", "tls_client_cert", "tls_client_key"),
                            err));
    SLV_TRY(slv_config_require_address(map, "address", &config->node, err));
    SLV_TRY(slv_yaml_get_bool(map, "link_is_protected", is_protected, err));
    SLV_TRY(slv_yaml_get_text(map, "tls_server_name", &config->node_tls_server_name, err));
    SLV_TRY(slv_config_get_client_tls(file, map, &config->node_tls, err));
    if (!config->node_tls.ca && (config->node_tls.cert || config->node_tls_server_name)) {
        slv_error_set(err, SLV_E_FORMAT, SLV_NO_HINT,
                      "line %zu: '%s' has TLS settings, but no 'tls_ca'", map->line, name);
        slv_error_hint(err, "name the CA of the %s's certificate", name);
        return SLV_E_FORMAT;
    }
    return SLV_OK;
}

/* The service takes its node's word. TLS cannot show whose that is: its certificates are classical.
 */
static slv_status read_node(const slv_config_file *file, const slv_yaml *top,
                            const slv_sidecar_words *words, slv_sidecar_config *config,
                            slv_error *err)
{
    const char *name = words->node;
    const slv_yaml *node = slv_yaml_find(top, name);
    bool is_protected = false;
    SLV_TRY(node && node->kind == SLV_YAML_MAP
                ? read_node_map(file, node, name, config, &is_protected, err)
                : slv_config_require_address(top, name, &config->node, err));
    if (!config->node.is_unix && !config->node.port) {
        slv_error_set(err, SLV_E_FORMAT, SLV_NO_HINT, "'%s' has port 0", name);
        slv_error_hint(err, "name the port that the %s listens on", name);
        return SLV_E_FORMAT;
    }
    if (!slv_address_is_loopback(&config->node) && !is_protected) {
        slv_error_set(err, SLV_E_FORMAT, SLV_NO_HINT, "the %s at %s is not on loopback, and %s",
                      name, slv_address_text(&config->node).text, words->risk);
        slv_error_hint(err,
                       "use 127.0.0.1 or unix:PATH; or protect the link with a pre-shared key, and "
                       "set the %s's link_is_protected",
                       name);
        return SLV_E_FORMAT;
    }
    return SLV_OK;
}

static slv_status read_trust_files(const slv_config_file *file, const slv_yaml *top,
                                   slv_sidecar_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "trust");
    if (!items.count || items.count > SLV_SIDECAR_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the trust file of each channel"),
                        "'trust' must list 1 to %d files", SLV_SIDECAR_CHANNELS_MAX);
    }
    config->trust_files = SLV_ARENA_NEW(file->arena, const char *, items.count);
    if (!config->trust_files) {
        return slv_fail_memory(err);
    }
    config->channel_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(slv_config_path_of(file, items.node, &config->trust_files[i], err));
    }
    return SLV_OK;
}

static slv_status check_addresses(const slv_sidecar_config *config, const slv_sidecar_words *words,
                                  slv_error *err)
{
    if (slv_config_addresses_overlap(&config->listen, &config->node)) {
        slv_error_set(err, SLV_E_FORMAT, SLV_NO_HINT,
                      "'listen' and '%s' are the same, so the %s would call itself", words->node,
                      words->service);
        slv_error_hint(err, "give the %s a port of its own", words->service);
        return SLV_E_FORMAT;
    }
    if (config->has_operations &&
        (slv_config_addresses_overlap(&config->operations, &config->listen) ||
         slv_config_addresses_overlap(&config->operations, &config->node))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "'operations' needs a port of its own");
    }
    return SLV_OK;
}

slv_status slv_sidecar_config_read(const slv_config_file *file, const slv_yaml *top,
                                   const slv_sidecar_words *words, slv_sidecar_config *config,
                                   slv_error *err)
{
    SLV_TRY(read_listen(file, top, config, err));
    SLV_TRY(read_node(file, top, words, config, err));
    SLV_TRY(read_trust_files(file, top, config, err));
    config->has_operations = slv_yaml_find(top, "operations");
    if (config->has_operations) {
        SLV_TRY(slv_config_require_address(top, "operations", &config->operations, err));
    }
    return check_addresses(config, words, err);
}
