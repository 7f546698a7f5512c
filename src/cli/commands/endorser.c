/* selvage endorser */
#include "services/endorser/endorser.h"
#include "base/log.h"
#include "cli/options/sidecar.h"
#include "cli/options/signer.h"

static slv_status run_endorser(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_endorser_config_clear) slv_endorser_config config = {0};
    SLV_AUTO(slv_writer_clear) slv_writer token = {.secret = true};
    SLV_TRY(slv_endorser_config_read(slv_args_value(args, "config"), &config, err));
    SLV_TRY(slv_signer_options_complete(args, &token, &config.signers, err));
    if (slv_args_has(args, "check")) {
        SLV_TRY(slv_endorser_check(&config, err));
        slv_sidecar_describe(&config.sidecar, "peer");
        slv_signer_options_describe(&config.signers);
        return SLV_OK;
    }
    slv_log_as_service("endorser");
    return slv_endorser_serve(&config, err);
}

static const slv_option endorser_options[] = {
    {.name = "config", .value = "FILE", .help = "the endorser's configuration", .required = true},
    {.name = "mode", .value = "MODE", .help = "inline, rollup or auto (default: the key's own)"},
    {.name = "check", .help = "read all the files, say what they mean, and start nothing"},
    {0},
};

const slv_command slv_endorser_commands[] = {
    {
        .name = "endorser",
        .summary = "Stand beside a peer, and seal what it endorses",
        .options = {endorser_options, slv_signer_options},
        .details =
            "Proxies send it proposals, which it relays to its own peer. Each endorsement is\n"
            "sealed with the signer's key that is enrolled to that peer.",
        .example = "selvage endorser --config endorser.yaml",
        .run = run_endorser,
    },
    {0},
};
