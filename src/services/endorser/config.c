#include "services/endorser/config.h"

#include "base/file.h"

slv_status slv_endorser_config_parse(slv_view text, const char *path, slv_endorser_config *config,
                                     slv_error *err)
{
    static const slv_sidecar_words words = {"endorser", "peer",
                                            "the endorser seals whatever answers there"};
    const slv_config_file file = {path, &config->arena};
    const slv_yaml *top;
    SLV_TRY(slv_yaml_parse(text, file.arena, &top, err));
    SLV_TRY(slv_yaml_check_versioned(
        top, "configuration", 1,
        SLV_YAML_KEYS(SLV_SIDECAR_KEYS, "peer", "signers", "mode", "signer_timeout", "version"),
        err));
    SLV_TRY(slv_sidecar_config_read(&file, top, &words, &config->sidecar, err));
    return slv_signers_config_read(&file, top, &config->signers, err);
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
