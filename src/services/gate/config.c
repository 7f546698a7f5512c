#include "services/gate/config.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum {
    MAX_ENVELOPE_AGE_MS = 15 * 60 * 1000, /* a peer's own allowance for a request's time */
    MAX_VIEW_AGE_MS = 10 * 1000,
    POST_AFTER_MS = 30 * 60 * 1000,
    DURATION_MIN_MS = 1000,
    DURATION_MAX_DAYS = 30,
};

/* Leaves `*is_first` as it is when the key is absent. */
static slv_status get_either(const slv_yaml *top, const char *key, const char *first,
                             const char *second, bool *is_first, slv_error *err)
{
    const char *text = NULL;
    SLV_TRY(slv_yaml_get_text(top, key, &text, err));
    if (!text) {
        return SLV_OK;
    }
    *is_first = slv_text_is_word(slv_view_text(text), first);
    if (!*is_first && !slv_text_is_word(slv_view_text(text), second)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: %s is '%.40s', not %s or %s",
                        slv_yaml_find(top, key)->line, key, text, first, second);
    }
    return SLV_OK;
}

static slv_status read_mode(const slv_yaml *top, slv_gate_config *config, slv_error *err)
{
    const char *text = NULL;
    SLV_TRY(slv_yaml_get_text(top, "mode", &text, err));
    if (!text) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("`observe` shows who would be refused, and `enforce` refuses"),
                        "'mode' is missing, and has no default");
    }
    return get_either(top, "mode", "enforce", "observe", &config->enforces, err);
}

static slv_status get_duration(const slv_yaml *top, const char *key, int64_t default_ms,
                               int64_t *value_ms, slv_error *err)
{
    *value_ms = default_ms;
    SLV_TRY(slv_yaml_get_duration(top, key, value_ms, err));
    if (*value_ms < DURATION_MIN_MS || *value_ms > DURATION_MAX_DAYS * SLV_DAY_S * 1000) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "line %zu: %s must be from 1s to %dd",
                        slv_yaml_find(top, key)->line, key, DURATION_MAX_DAYS);
    }
    return SLV_OK;
}

slv_status slv_gate_config_parse(slv_view text, const char *path, slv_gate_config *config,
                                 slv_error *err)
{
    static const slv_sidecar_words words = {"gate", "orderer",
                                            "whoever reaches it there goes around the gate"};
    const slv_config_file file = {path, &config->arena};
    const slv_yaml *top;
    SLV_TRY(slv_yaml_parse(text, file.arena, &top, err));
    SLV_TRY(slv_yaml_check_versioned(top, "configuration", 1,
                                     SLV_YAML_KEYS(SLV_SIDECAR_KEYS, "mode", "orderer", "msp_id",
                                                   "msp_dir", "state", "unknown_channels",
                                                   "max_envelope_age", "max_view_age", "post_after",
                                                   "version"),
                                     err));
    SLV_TRY(read_mode(top, config, err));
    SLV_TRY(slv_sidecar_config_read(&file, top, &words, &config->sidecar, err));
    if (config->sidecar.node_tls.cert) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("turn the orderer's ClientAuthRequired off, and set the gate's "
                                 "tls_client_ca"),
                        "'orderer' has a client certificate, but an orderer that demands one "
                        "refuses every Deliver that a gate relays");
    }
    SLV_TRY(slv_yaml_require_text(top, "msp_id", &config->msp_id, err));
    SLV_TRY(slv_config_require_path(&file, top, "msp_dir", &config->msp_dir, err));
    SLV_TRY(slv_config_require_path(&file, top, "state", &config->state, err));
    SLV_TRY(get_either(top, "unknown_channels", "pass", "refuse", &config->passes_unknown_channels,
                       err));
    SLV_TRY(get_duration(top, "max_envelope_age", MAX_ENVELOPE_AGE_MS, &config->max_envelope_age_ms,
                         err));
    SLV_TRY(get_duration(top, "max_view_age", MAX_VIEW_AGE_MS, &config->max_view_age_ms, err));
    return get_duration(top, "post_after", POST_AFTER_MS, &config->post_after_ms, err);
}

slv_status slv_gate_config_read(const char *path, slv_gate_config *config, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(slv_gate_config_parse(slv_writer_view(&text), path, config, err), err, "%s", path);
    return SLV_OK;
}

void slv_gate_config_clear(slv_gate_config *config)
{
    slv_arena_clear(&config->arena);
    *config = (slv_gate_config){0};
}
