/* selvage sandbox */
#include "tools/sandbox/sandbox.h"
#include "base/log.h"
#include "cli/args.h"

#define DEFAULT_ADDRESS "127.0.0.1:7051"
#define MAX_CHAINCODES  64
#define MAX_CHANNELS    64

static slv_status parse_chaincode(const char *text, slv_sandbox_chaincode *chaincode,
                                  slv_error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("for example: asset=127.0.0.1:9999"),
                        "'%s' is not NAME=ADDRESS", text);
    }
    chaincode->name = SLV_VIEW(text, (size_t)(equals - text));
    return slv_address_parse(equals + 1, &chaincode->address, err);
}

static slv_status read_chaincodes(const slv_args *args, slv_sandbox_chaincode *chaincodes,
                                  size_t *count, slv_error *err)
{
    for (const char *text; (text = slv_args_nth(args, "chaincode", *count)); ++*count) {
        if (*count == MAX_CHAINCODES) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the limit is %d", MAX_CHAINCODES);
        }
        SLV_TRY(parse_chaincode(text, &chaincodes[*count], err));
    }
    return SLV_OK;
}

static slv_status read_channels(const slv_args *args, const char **channels, size_t *count,
                                slv_error *err)
{
    for (const char *name; (name = slv_args_nth(args, "channel", *count)); ++*count) {
        if (*count == MAX_CHANNELS) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the limit is %d", MAX_CHANNELS);
        }
        channels[*count] = name;
    }
    return SLV_OK;
}

static slv_status run_sandbox(const slv_args *args, slv_error *err)
{
    slv_sandbox_chaincode chaincodes[MAX_CHAINCODES];
    const char *channels[MAX_CHANNELS];
    slv_sandbox_config config = {
        .dir = slv_args_value(args, "dir"), .chaincodes = chaincodes, .channels = channels};
    SLV_TRY(slv_args_address(args, "listen", DEFAULT_ADDRESS, &config.listen, err));
    slv_address orderer;
    if (slv_args_has(args, "orderer")) {
        SLV_TRY(slv_args_address(args, "orderer", NULL, &orderer, err));
        config.orderer = &orderer;
    }
    SLV_TRY(slv_args_blame("chaincode",
                           read_chaincodes(args, chaincodes, &config.chaincode_count, err), err));
    SLV_TRY(
        slv_args_blame("channel", read_channels(args, channels, &config.channel_count, err), err));
    SLV_TRY(slv_args_duration(args, "batch-timeout", &config.batch_timeout_ms, err));
    SLV_TRY(slv_args_timeout(args, "execute-timeout", &config.execute_timeout_ms, err));

    slv_log_as_service("sandbox");
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_TRY(slv_loop_new(&loop, err));
    SLV_TRY(slv_loop_stop_on_signals(loop, err));
    SLV_AUTO(slv_sandbox_freep) slv_sandbox *sandbox = NULL;
    SLV_TRY(slv_sandbox_new(loop, &config, &sandbox, err));
    slv_address_announce(slv_sandbox_address(sandbox));
    return slv_loop_run(loop, err);
}

static const slv_option options[] = {
    {"dir", "DIR", "where it keeps identities, profiles and blocks", .required = true},
    {.name = "listen", .value = "ADDRESS", .help = "on loopback (default " DEFAULT_ADDRESS ")"},
    {.name = "orderer", .value = "ADDRESS", .help = "where its Gateway submits, such as a gate"},
    {"chaincode", "NAME=ADDRESS", "a chaincode, and where its service listens", .repeatable = true},
    {"channel", "NAME", "a further channel, besides mychannel", .repeatable = true},
    {.name = "batch-timeout", .value = "DURATION", .help = "for a block to fill (default 0s)"},
    {.name = "execute-timeout", .value = "DURATION", .help = "for one call (default 30s)"},
    {0},
};

const slv_command slv_sandbox_commands[] = {
    {
        .name = "sandbox",
        .summary = "Run a small stand-in for a Fabric network",
        .options = {options},
        .details = "One peer that speaks Fabric's protocols and writes its block files. It has no\n"
                   "consensus, rich queries or private data. Clients use DIR/org1-user1.yaml.",
        .example = "selvage sandbox --dir sandbox --chaincode asset=127.0.0.1:9999",
        .run = run_sandbox,
    },
    {0},
};
