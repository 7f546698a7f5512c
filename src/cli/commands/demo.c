/* selvage demo, selvage demo chaincode */
#include <stdio.h>

#include "base/log.h"
#include "cli/args.h"
#include "evidence/formats/seal.h"
#include "report/output.h"
#include "tools/demo/asset.h"
#include "tools/demo/deployment.h"
#include "tools/demo/story.h"

enum {
    TRANSACTIONS_DEFAULT = 3,
    TRANSACTIONS_MAX = 100000,
};

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    interrupted = number;
}

static slv_status check_network_options(const slv_args *args, slv_error *err)
{
    static const char *const companions[] = {"ledger", "listen", "upstream", "package-id"};
    for (size_t i = 0; i < SLV_COUNT(companions); i++) {
        if (slv_args_has(args, companions[i]) != slv_args_has(args, "profile")) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("make demo-fabric sets all of this up"),
                            "--profile and --%s go together", companions[i]);
        }
    }
    return SLV_OK;
}

static slv_status run_demo(const slv_args *args, slv_error *err)
{
    slv_story_config config = {
        .dir = slv_args_value(args, "dir"),
        .profile = slv_args_value(args, "profile"),
        .ledger = slv_args_value(args, "ledger"),
        .addresses = {.listen = slv_args_value(args, "listen"),
                      .upstream = slv_args_value(args, "upstream"),
                      .package_id = slv_args_value(args, "package-id")},
        .transactions = TRANSACTIONS_DEFAULT,
        .mode = slv_args_value(args, "mode"),
        .interrupted = &interrupted,
        .say = slv_print_line,
    };
    SLV_TRY(slv_args_u64(args, "transactions", 1, TRANSACTIONS_MAX, &config.transactions, err));
    SLV_TRY(check_network_options(args, err));
    if (config.mode) {
        slv_seal_mode mode;
        SLV_TRY(slv_seal_mode_parse(slv_view_text(config.mode), &mode, err));
    }
    (void)signal(SIGINT, note_interrupt);
    (void)signal(SIGTERM, note_interrupt);
    (void)setvbuf(stdout, NULL, _IOLBF, 0); /* a story is read as it happens, also through make */
    return slv_story_tell(&config, err);
}

static slv_status run_chaincode(const slv_args *args, slv_error *err)
{
    const char *id = slv_args_value(args, "id");
    slv_shim_config config = {.package_id = id ? id : SLV_DEMO_PACKAGE_ID,
                              .chaincode = slv_asset_chaincode};
    slv_address address;
    SLV_TRY(slv_args_address(args, "listen", NULL, &address, err));
    if (!slv_address_is_loopback(&address)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("use 127.0.0.1:PORT"),
                        "the demo's chaincode has no TLS, and listens on loopback only");
    }
    SLV_AUTO(slv_service_clear) slv_service service = {.name = "asset"};
    slv_log_as_service(service.name);
    return slv_shim_serve(&service, &address, &config, err);
}

static const slv_option demo_options[] = {
    {.name = "dir",
     .value = "DIR",
     .help = "keep the ledger and the trust file in this new folder"},
    {.name = "transactions", .value = "N", .help = "how many to seal (default: 3; at most 100000)"},
    {.name = "mode", .value = "MODE", .help = "inline (the default) or rollup"},
    {.name = "profile",
     .value = "FILE",
     .help = "use real Fabric, where `asset` and the registry run"},
    {.name = "ledger",
     .value = "DIR",
     .help = "with --profile: the folder of that peer's block files"},
    {.name = "listen",
     .value = "HOST:PORT",
     .help = "with --profile: where peers dial `asset`, left free for the guard"},
    {.name = "upstream", .value = "HOST:PORT", .help = "with --profile: where `asset` listens now"},
    {.name = "package-id", .value = "ID", .help = "with --profile: the package id of `asset`"},
    {0},
};

static const slv_option chaincode_options[] = {
    {.name = "listen", .value = "HOST:PORT", .help = "where peers dial it", .required = true},
    {.name = "id", .value = "PACKAGE_ID", .help = "its package id; the sandbox needs none"},
    {0},
};

const slv_command slv_demo_commands[] = {
    {
        .name = "demo",
        .summary = "Seal, guard, audit, forge and be caught, on a built-in sandbox",
        .options = {demo_options},
        .example = "selvage demo --dir demo",
        .run = run_demo,
    },
    {
        .name = "demo chaincode",
        .summary = "Run the demo's asset chaincode as a service",
        .options = {chaincode_options},
        .details = "Functions: CreateAsset ID OWNER DATA, ReadAsset ID, UpdateAsset ID DATA,\n"
                   "TransferAsset ID NEW_OWNER, DeleteAsset ID.",
        .example = "selvage demo chaincode --listen 127.0.0.1:9999",
        .run = run_chaincode,
    },
    {0},
};
