/* selvage gate */
#include "services/gate/gate.h"
#include "base/log.h"
#include "cli/args.h"
#include "cli/options/sidecar.h"
#include "report/output.h"

static slv_status run_gate(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_gate_config_clear) slv_gate_config config = {0};
    SLV_TRY(slv_gate_config_read(slv_args_value(args, "config"), &config, err));
    if (!slv_args_has(args, "check")) {
        slv_log_as_service("gate");
        return slv_gate_serve(&config, err);
    }
    SLV_TRY(slv_gate_check(&config, err));
    slv_print_line("mode       %s", config.enforces ? "enforce" : "observe");
    slv_sidecar_describe(&config.sidecar, "orderer");
    slv_print_line("others     %s", config.passes_unknown_channels ? "pass" : "refuse");
    slv_print_line("state      %s", config.state);
    slv_print_line("ages       envelopes %" PRId64 " s, view %" PRId64
                   " s, unproven signatures %" PRId64 " s",
                   config.max_envelope_age_ms / 1000, config.max_view_age_ms / 1000,
                   config.post_after_ms / 1000);
    return SLV_OK;
}

static const slv_option gate_options[] = {
    {.name = "config", .value = "FILE", .help = "the gate's configuration", .required = true},
    {.name = "check", .help = "read all the files, say what they mean, and start nothing"},
    {0},
};

const slv_command slv_gate_commands[] = {
    {
        .name = "gate",
        .summary = "Stand in front of an orderer, and refuse what is not sealed",
        .options = {gate_options},
        .details =
            "It relays Deliver, and checks each envelope of a Broadcast against the trust file of\n"
            "its channel. In the mode `observe` it only counts and names who would be refused.",
        .example = "selvage gate --config gate.yaml",
        .run = run_gate,
    },
    {0},
};
