/* selvage guard */
#include "services/guard/guard.h"
#include "base/log.h"
#include "cli/args.h"
#include "report/output.h"

static void describe_side(const char *label, const slv_guard_side *side, bool serves)
{
    bool tls = side->tls.ca || side->tls.cert;
    bool mutual = serves ? side->tls.ca != NULL : side->tls.cert != NULL;
    slv_print_line("%-10s %s, %s%s, as %s", label, slv_address_text(&side->address).text,
                   mutual ? "mutual " : "", tls ? "TLS" : "no TLS", side->package_id);
}

static void describe(const slv_guard_config *config)
{
    slv_print_line("chaincode  %s, in %s mode", config->chaincode,
                   slv_guard_mode_name(config->mode));
    describe_side("listen", &config->listen, true);
    describe_side("upstream", &config->upstream, false);
    for (size_t i = 0; i < config->channel_count; i++) {
        slv_print_line("channel    %s, through %s", config->channels[i].trust,
                       config->channels[i].profile);
    }
}

static slv_status run_guard(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_guard_config_clear) slv_guard_config config = {0};
    SLV_TRY(slv_guard_config_read(slv_args_value(args, "config"), &config, err));
    const char *mode = slv_args_value(args, "mode");
    if (mode) {
        SLV_TRY(slv_args_blame("mode", slv_guard_mode_parse(mode, &config.mode, err), err));
    }
    if (slv_args_has(args, "check")) {
        SLV_TRY(slv_guard_check(&config, err));
        describe(&config);
        return SLV_OK;
    }
    slv_log_as_service("guard");
    return slv_guard_serve(&config, err);
}

static const slv_option guard_options[] = {
    {.name = "config", .value = "FILE", .help = "the guard's configuration", .required = true},
    {.name = "mode",
     .value = "MODE",
     .help = "observe or enforce (default: the file's, or observe)"},
    {.name = "check", .help = "read all the files, say what they mean, and start nothing"},
    {0},
};

const slv_command slv_guard_commands[] = {
    {
        .name = "guard",
        .summary = "Stand in front of a chaincode, and refuse writes that are not sealed",
        .options = {guard_options},
        .details = "It takes the address that peers dial, and relays to the chaincode service. In\n"
                   "observe mode it refuses nothing, and names the callers that it would refuse.",
        .example = "selvage guard --config guard.yaml --mode enforce",
        .run = run_guard,
    },
    {0},
};
