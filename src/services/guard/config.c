#include "services/guard/config.h"

#include <strings.h>

#include "base/file.h"
#include "service/config_file.h"

enum {
    MAX_SEAL_AGE_MS = 5 * 60 * 1000, /* well inside the 15 minutes that a peer allows */
    MAX_VIEW_AGE_MS = 10 * 1000,
    POLLS_IN_VIEW_AGE = 5,
    POLL_INTERVAL_MIN_MS = 10,
};

static const char *const mode_names[] = {
    [SLV_GUARD_OBSERVE] = "observe", [SLV_GUARD_ENFORCE] = "enforce"};

const char *slv_guard_mode_name(slv_guard_mode mode)
{
    return mode_names[mode];
}

slv_status slv_guard_mode_parse(const char *name, slv_guard_mode *mode, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(mode_names); i++) {
        if (strcasecmp(name, mode_names[i]) == 0) {
            *mode = (slv_guard_mode)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("the modes are observe and enforce"),
                    "unknown mode '%.80s'", name);
}

static slv_status read_listen(const slv_config_file *file, const slv_yaml *top,
                              slv_guard_side *side, slv_error *err)
{
    SLV_TRY(slv_config_require_address(top, "listen", &side->address, err));
    SLV_TRY(slv_yaml_require_text(top, "package_id", &side->package_id, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_cert", &side->tls.cert, err));
    SLV_TRY(slv_config_get_path(file, top, "tls_key", &side->tls.key, err));
    return slv_config_get_path(file, top, "tls_client_ca", &side->tls.ca, err);
}

static slv_status read_upstream(const slv_config_file *file, const slv_yaml *top,
                                slv_guard_side *side, slv_error *err)
{
    const slv_yaml *map = slv_yaml_find(top, "upstream");
    if (!map || map->kind == SLV_YAML_SCALAR) {
        return slv_config_require_address(top, "upstream", &side->address, err);
    }
    SLV_TRY(slv_yaml_check_keys(map,
                                SLV_YAML_KEYS("address", "package_id", "tls_ca", "tls_server_name",
                                              "tls_client_cert", "tls_client_key"),
                                err));
    SLV_TRY(slv_config_require_address(map, "address", &side->address, err));
    SLV_TRY(slv_yaml_get_text(map, "package_id", &side->package_id, err));
    SLV_TRY(slv_yaml_get_text(map, "tls_server_name", &side->tls_server_name, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_ca", &side->tls.ca, err));
    SLV_TRY(slv_config_get_path(file, map, "tls_client_cert", &side->tls.cert, err));
    return slv_config_get_path(file, map, "tls_client_key", &side->tls.key, err);
}

static slv_status read_times(const slv_yaml *top, slv_guard_config *config, slv_error *err)
{
    config->max_seal_age_ms = MAX_SEAL_AGE_MS;
    config->max_view_age_ms = MAX_VIEW_AGE_MS;
    SLV_TRY(slv_yaml_get_duration(top, "max_seal_age", &config->max_seal_age_ms, err));
    SLV_TRY(slv_yaml_get_duration(top, "max_view_age", &config->max_view_age_ms, err));
    config->poll_interval_ms = config->max_view_age_ms / POLLS_IN_VIEW_AGE;
    SLV_TRY(slv_yaml_get_duration(top, "poll_interval", &config->poll_interval_ms, err));
    if (config->max_seal_age_ms < 1000 || config->poll_interval_ms < POLL_INTERVAL_MIN_MS ||
        config->max_view_age_ms < 2 * config->poll_interval_ms) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "max_seal_age must be at least 1s, poll_interval at least %dms, and "
                        "max_view_age at least twice poll_interval",
                        POLL_INTERVAL_MIN_MS);
    }
    return SLV_OK;
}

static slv_status read_channels(const slv_config_file *file, const slv_yaml *top,
                                slv_guard_config *config, slv_error *err)
{
    slv_yaml_items items = slv_yaml_list(top, "channels");
    if (!items.count || items.count > SLV_GUARD_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("each has a 'trust' file and a 'profile'"),
                        "'channels' must list 1 to %d channels", SLV_GUARD_CHANNELS_MAX);
    }
    config->channels = SLV_ARENA_NEW(file->arena, slv_guard_channel, items.count);
    if (!config->channels) {
        return slv_fail_memory(err);
    }
    config->channel_count = items.count;
    for (size_t i = 0; i < items.count; i++, items.node = items.node->next) {
        SLV_TRY(slv_yaml_check_keys(items.node, SLV_YAML_KEYS("trust", "profile"), err));
        SLV_TRY(
            slv_config_require_path(file, items.node, "trust", &config->channels[i].trust, err));
        SLV_TRY(slv_config_require_path(file, items.node, "profile", &config->channels[i].profile,
                                        err));
    }
    return slv_yaml_get_bool(top, "pass_other_channels", &config->pass_other_channels, err);
}

static slv_status check_sides(const slv_guard_config *config, slv_error *err)
{
    const slv_guard_side *upstream = &config->upstream;
    if (slv_config_addresses_overlap(&config->listen.address, &upstream->address)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("move the chaincode to another address"),
                        "'listen' and 'upstream' are the same, so the guard would call itself");
    }
    if (config->has_operations &&
        (slv_config_addresses_overlap(&config->operations, &config->listen.address) ||
         slv_config_addresses_overlap(&config->operations, &upstream->address))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "'operations' needs a port of its own");
    }
    if (!upstream->address.is_unix && !upstream->address.port) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the port that the chaincode listens on"),
                        "'upstream' has port 0");
    }
    if (!upstream->tls.ca &&
        (upstream->tls_server_name || upstream->tls.cert || upstream->tls.key)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name the CA of the chaincode's certificate"),
                        "'upstream' has TLS settings, but no 'tls_ca'");
    }
    return SLV_OK;
}

static slv_status parse(const slv_config_file *file, slv_view text, slv_guard_config *config,
                        slv_error *err)
{
    const slv_yaml *top;
    SLV_TRY(slv_yaml_parse(text, file->arena, &top, err));
    SLV_TRY(slv_yaml_check_versioned(
        top, "configuration", 1,
        SLV_YAML_KEYS("chaincode", "mode", "listen", "package_id", "tls_cert", "tls_key",
                      "tls_client_ca", "upstream", "channels", "pass_other_channels", "state",
                      "operations", "max_seal_age", "max_view_age", "poll_interval", "version"),
        err));
    SLV_TRY(slv_yaml_require_text(top, "chaincode", &config->chaincode, err));
    const char *mode = NULL;
    SLV_TRY(slv_yaml_get_text(top, "mode", &mode, err));
    if (mode) {
        SLV_TRY_AT(slv_guard_mode_parse(mode, &config->mode, err), slv_yaml_find(top, "mode"), err);
    }
    SLV_TRY(read_listen(file, top, &config->listen, err));
    config->upstream.package_id = config->listen.package_id;
    SLV_TRY(read_upstream(file, top, &config->upstream, err));
    SLV_TRY(read_channels(file, top, config, err));
    SLV_TRY(slv_config_require_path(file, top, "state", &config->state, err));
    config->has_operations = slv_yaml_find(top, "operations");
    if (config->has_operations) {
        SLV_TRY(slv_config_require_address(top, "operations", &config->operations, err));
    }
    SLV_TRY(check_sides(config, err));
    return read_times(top, config, err);
}

slv_status slv_guard_config_read(const char *path, slv_guard_config *config, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    const slv_config_file file = {path, &config->arena};
    SLV_TRY_IN(parse(&file, slv_writer_view(&text), config, err), err, "%s", path);
    return SLV_OK;
}

void slv_guard_config_clear(slv_guard_config *config)
{
    slv_arena_clear(&config->arena);
    *config = (slv_guard_config){0};
}
