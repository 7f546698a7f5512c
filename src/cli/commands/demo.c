/* selvage demo, selvage demo chaincode */
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/args.h"
#include "evidence/formats/seal.h"
#include "report/output.h"
#include "tools/demo/asset.h"
#include "tools/demo/demo.h"
#include "tools/demo/setup/deployment.h"

#define DEFAULT_LAUNCHER "selvage-net"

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
    if (slv_args_has(args, "launcher") && !slv_args_has(args, "network")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--launcher needs --network");
    }
    return SLV_OK;
}

/* Only the guard's story takes --profile, so that option chooses it. */
static slv_status choose_story(const slv_args *args, bool *is_guard, slv_error *err)
{
    const bool has_profile = slv_args_has(args, "profile");
    const char *name = SLV_OR(slv_args_value(args, "story"), has_profile ? "guard" : "gate");
    *is_guard = slv_text_is_word(slv_view_text(name), "guard");
    if (!*is_guard && !slv_text_is_word(slv_view_text(name), "gate")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--story is '%.40s', not gate or guard",
                        name);
    }
    if (*is_guard ? slv_args_has(args, "network") : has_profile) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("make demo-fabric sets all of this up"),
                        "--network is for the story `gate`, and --profile for `guard`");
    }
    return SLV_OK;
}

static slv_status tell_guard_story(const slv_args *args, const slv_demo_config *config,
                                   slv_error *err)
{
    const slv_guard_story_network network = {
        .profile = slv_args_value(args, "profile"),
        .ledger = slv_args_value(args, "ledger"),
        .listen = slv_args_value(args, "listen"),
        .upstream = slv_args_value(args, "upstream"),
        .package_id = slv_args_value(args, "package-id"),
    };
    return slv_guard_story_tell(config, network.profile ? &network : NULL, err);
}

static slv_status tell_gate_story(const slv_args *args, const slv_demo_config *config,
                                  slv_error *err)
{
    const slv_gate_story_network network = {
        .dir = slv_args_value(args, "network"),
        .launcher = SLV_OR(slv_args_value(args, "launcher"), DEFAULT_LAUNCHER),
    };
    return slv_gate_story_tell(config, network.dir ? &network : NULL, err);
}

static slv_status run_demo(const slv_args *args, slv_error *err)
{
    slv_demo_config config = {
        .dir = slv_args_value(args, "dir"),
        .transactions = TRANSACTIONS_DEFAULT,
        .mode = slv_args_value(args, "mode"),
        .interrupted = &interrupted,
        .say = slv_print_line,
    };
    bool is_guard;
    SLV_TRY(slv_args_u64(args, "transactions", 1, TRANSACTIONS_MAX, &config.transactions, err));
    SLV_TRY(check_network_options(args, err));
    SLV_TRY(choose_story(args, &is_guard, err));
    if (config.mode) {
        slv_seal_mode mode;
        SLV_TRY(slv_seal_mode_parse(slv_view_text(config.mode), &mode, err));
    }
    (void)signal(SIGINT, note_interrupt);
    (void)signal(SIGTERM, note_interrupt);
    (void)setvbuf(stdout, NULL, _IOLBF, 0); /* a story is read as it happens, also through make */
    return is_guard ? tell_guard_story(args, &config, err) : tell_gate_story(args, &config, err);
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
    {.name = "story", .value = "STORY", .help = "gate (the default) or guard"},
    {.name = "dir",
     .value = "DIR",
     .help = "keep the ledger and the trust file in this new folder"},
    {.name = "transactions", .value = "N", .help = "how many to seal (default: 3; at most 100000)"},
    {.name = "mode", .value = "MODE", .help = "inline (the default) or rollup"},
    {.name = "network",
     .value = "DIR",
     .help = "tell `gate` on the reference network in this folder"},
    {.name = "launcher",
     .value = "PROGRAM",
     .help = "with --network: its launcher (default: " DEFAULT_LAUNCHER ")"},
    {.name = "profile",
     .value = "FILE",
     .help = "tell `guard` on real Fabric, where `asset` and the registry run"},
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
        .summary = "See a forger refused, and then caught, on a built-in sandbox",
        .options = {demo_options},
        .details =
            "In `gate`, an unchanged client commits through proxy, endorser and gate. A forger is\n"
            "refused, goes around the gate, and is named by the audit. In `guard`, one "
            "organisation\n"
            "seals its requests and guards its chaincode.\n\n"
            "DIR gets trust.yaml, root.key, an honest ledger/ with its checkpoint, and tampered/,\n"
            "which has the forgery. With --network, that network is left enforcing a trust file\n"
            "whose signer is gone: use one that you will take down.",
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
