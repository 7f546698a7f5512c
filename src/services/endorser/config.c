#include "services/endorser/config.h"

#include "base/file.h"

static slv_status read_listen(const slv_config_file *file, const slv_yaml *top,
                              slv_endorser_config *config, slv_error *err)
{
    SLV_TRY(slv_config_require_address(top, "listen", &config->listen, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_cert", &config->tls.cert, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_key", &config->tls.key, err));
    return slv_config_get_path(file, top, "tls_client_ca", &config->tls.ca, err);
}

static slv_status read_peer_map(const slv_config_file *file, const slv_yaml *map,
                                slv_endorser_config *config, bool *is_protected, slv_error *err)
{
    SLV_TRY(
        slv_yaml_check_keys(map,
                            SLV_YAML_KEYS("address", "link_is_protected", "tls_ca",
                                          "tls_server_name", "tls_client_cert", "tls_client_key"),
                            err));
    SLV_TRY(slv_config_require_address(map, "address", &config->peer, err));
    SLV_TRY(slv_yaml_get_bool(map, "link_is_protected", is_protected, err));
    SLV_TRY(slv_yaml_get_text(map, "tls_server_name", &config->peer_tls_server_name, err));
    SLV_TRY(slv_config_get_client_tls(file, map, &config->peer_tls, err));
    if (!config->peer_tls.ca && (config->peer_tls.cert || config->peer_tls_server_name)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the CA of the peer's certificate"),
                        "line %zu: 'peer' has TLS settings, but no 'tls_ca'", map->line);
    }
    return SLV_OK;
}

/* A seal says "my peer answered this". TLS cannot show that: its certificates are classical. */
static slv_status read_peer(const slv_config_file *file, const slv_yaml *top,
                            slv_endorser_config *config, slv_error *err)
{
    const slv_yaml *node = slv_yaml_find(top, "peer");
    bool is_protected = false;
    SLV_TRY(node && node->kind == SLV_YAML_MAP
                ? read_peer_map(file, node, config, &is_protected, err)
                : slv_config_require_address(top, "peer", &config->peer, err));
    if (!config->peer.is_unix && !config->peer.port) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the port that the peer listens on"),
                        "'peer' has port 0");
    }
    if (!slv_address_is_loopback(&config->peer) && !is_protected) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("use 127.0.0.1 or unix:PATH; or protect the link with a "
                                 "pre-shared key, and set the peer's link_is_protected"),
                        "the peer at %s is not on loopback, and the endorser seals whatever "
                        "answers there",
                        slv_address_text(&config->peer).text);
    }
    return SLV_OK;
}

static slv_status read_trust_files(const slv_config_file *file, const slv_yaml *top,
                                   slv_endorser_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "trust");
    if (!items.count || items.count > SLV_ENDORSER_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the trust file of each channel"),
                        "'trust' must list 1 to %d files", SLV_ENDORSER_CHANNELS_MAX);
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

static slv_status check_addresses(const slv_endorser_config *config, slv_error *err)
{
    if (slv_config_addresses_overlap(&config->listen, &config->peer)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("give the endorser a port of its own"),
                        "'listen' and 'peer' are the same, so the endorser would call itself");
    }
    if (config->has_operations &&
        (slv_config_addresses_overlap(&config->operations, &config->listen) ||
         slv_config_addresses_overlap(&config->operations, &config->peer))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "'operations' needs a port of its own");
    }
    return SLV_OK;
}

slv_status slv_endorser_config_parse(slv_view text, const char *path, slv_endorser_config *config,
                                     slv_error *err)
{
    const slv_config_file file = {path, &config->arena};
    const slv_yaml *top;
    SLV_TRY(slv_yaml_parse(text, file.arena, &top, err));
    SLV_TRY(slv_yaml_check_versioned(top, "configuration", 1,
                                     SLV_YAML_KEYS("listen", "tls_cert", "tls_key", "tls_client_ca",
                                                   "peer", "trust", "signers", "mode",
                                                   "signer_timeout", "operations", "version"),
                                     err));
    SLV_TRY(read_listen(&file, top, config, err));
    SLV_TRY(read_peer(&file, top, config, err));
    SLV_TRY(read_trust_files(&file, top, config, err));
    SLV_TRY(slv_signers_config_read(&file, top, &config->signers, err));
    config->has_operations = slv_yaml_find(top, "operations");
    if (config->has_operations) {
        SLV_TRY(slv_config_require_address(top, "operations", &config->operations, err));
    }
    return check_addresses(config, err);
}

slv_status slv_endorser_config_read(const char *path, slv_endorser_config *config, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(slv_endorser_config_parse(slv_writer_view(&text), path, config, err), err, "%s",
               path);
    return SLV_OK;
}

void slv_endorser_config_clear(slv_endorser_config *config)
{
    slv_arena_clear(&config->arena);
    *config = (slv_endorser_config){0};
}
