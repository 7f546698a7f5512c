/* selvage signer: the service. */
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/keystore_options.h"
#include "cli/signer_options.h"
#include "crypto/process.h"
#include "net/loop.h"
#include "signer/service.h"
#include "signer/stored_tokens.h"

static const slv_option service_options[] = {
    {.name = "listen",
     .value = "ADDRESS",
     .help = "a loopback HOST:PORT or unix:PATH (default " SLV_SIGNER_DEFAULT_ADDRESS ")"},
    {.name = "signing-log",
     .value = "FILE",
     .help = "where each signature is logged (default: the keystore's name and .log)"},
    {.name = "dev", .help = "keep keys in memory, and take the admin token from SELVAGE_TOKEN"},
    {0},
};

static slv_status open_dev_keystore(const slv_args *args, slv_keystore **store, slv_error *err)
{
    for (const slv_option *option = slv_keystore_options; option->name; option++) {
        if (slv_args_has(args, option->name)) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                            "--dev keeps its keys in memory, and takes no --%s", option->name);
        }
    }
    slv_view token = slv_text_trim(slv_view_text(getenv("SELVAGE_TOKEN")));
    if (!token.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("set SELVAGE_TOKEN to a token of your choice"),
                        "--dev needs an admin token");
    }
    slv_log_warning("--dev: keys are lost on exit, and seal for anyone until they are enrolled");
    SLV_TRY(slv_keystore_new(store, err));
    return slv_keystore_add_admin_token(*store, SLV_FIRST_TOKEN_NAME, token, err);
}

/* Only --dev, which has no keystore to put one beside, can run without a log. */
static slv_status open_signing_log(const slv_args *args, slv_signing_log **log, slv_error *err)
{
    if (slv_args_has(args, "signing-log")) {
        return slv_signing_log_open(slv_args_value(args, "signing-log"), log, err);
    }
    if (slv_args_has(args, "dev")) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_format(&path, "%s.log", slv_args_value(args, "keystore"));
    SLV_TRY(slv_writer_check(&path, err));
    return slv_signing_log_open(slv_writer_text(&path), log, err);
}

static slv_status serve(const slv_signer_config *config, slv_error *err)
{
    SLV_AUTO(slv_loop_freep) slv_loop *loop = NULL;
    SLV_AUTO(slv_signer_stopp) slv_signer_service *service = NULL;
    SLV_TRY(slv_loop_new(&loop, err));
    SLV_TRY(slv_loop_stop_on_signals(loop, err));
    SLV_TRY(slv_signer_start(config, &service, err));
    slv_address_announce(slv_signer_address(service));
    SLV_TRY(slv_loop_run(loop, err));
    slv_log_info("stopping");
    return SLV_OK;
}

static slv_status run_signer(const slv_args *args, slv_error *err)
{
    slv_signer_config config = {.dev = slv_args_has(args, "dev")};
    const char *listen = slv_args_value(args, "listen");
    listen = listen ? listen : SLV_SIGNER_DEFAULT_ADDRESS;
    SLV_TRY(slv_args_blame("listen", slv_address_parse(listen, &config.address, err), err));

    slv_log_as_service("signer");
    SLV_TRY(slv_process_seclude(err));
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(config.dev ? open_dev_keystore(args, &store, err)
                       : slv_args_open_keystore(args, &store, err));
    SLV_AUTO(slv_signing_log_closep) slv_signing_log *log = NULL;
    SLV_TRY(open_signing_log(args, &log, err));
    config.store = store;
    config.log = log;
    return serve(&config, err);
}

const slv_command slv_signer_commands[] = {
    {
        .name = "signer",
        .summary = "Run the signing service, which holds keys and seals proposals",
        .options = {slv_keystore_options, service_options},
        .details = "`selvage signer init` makes the keystore. `selvage --help` lists the commands\n"
                   "that manage its keys and tokens.",
        .example = "selvage signer --keystore signer.db --passphrase-file passphrase.txt",
        .run = run_signer,
    },
    {0},
};
