/* selvage signer: the service. */
#include <signal.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/options/channels.h"
#include "cli/options/keystore.h"
#include "cli/options/signer.h"
#include "crypto/process.h"
#include "services/signer/service.h"
#include "services/signer/store/tokens.h"

#define WORKERS_MAX     1024
#define CONNECTIONS_MAX 100000
#define CACHED_KEYS_MAX 20000 /* each takes three of a process's 65,530 memory mappings */

static const slv_option service_options[] = {
    {.name = "listen",
     .value = "ADDRESS",
     .help = "HOST:PORT or unix:PATH (default " SLV_SIGNER_DEFAULT_ADDRESS ")"},
    {.name = "signing-log",
     .value = "FILE",
     .help = "where each signature is logged (default: the keystore's name and .log)",
     .is_output = true},
    {.name = "dev", .help = "keep keys in memory, and take the admin token from SELVAGE_TOKEN"},
    {0},
};

static const slv_option running_options[] = {
    {.name = "tls-cert",
     .value = "FILE",
     .help = "serve TLS, which any address but loopback needs"},
    {.name = "tls-key", .value = "FILE", .help = "the certificate's private key"},
    {.name = "tls-client-ca", .value = "FILE", .help = "require a client certificate from this CA"},
    {.name = "workers", .value = "N", .help = "threads (default: one for each core)"},
    {.name = "cached-keys", .value = "N", .help = "keys kept expanded (default 512)"},
    {.name = "max-connections", .value = "N", .help = "open at once (default 1024)"},
    {.name = "max-body", .value = "BYTES", .help = "of a request (default and most: 33554432)"},
    {.name = "idle-timeout", .value = "DURATION", .help = "between requests (default 60s)"},
    {.name = "request-timeout",
     .value = "DURATION",
     .help = "to send a request and read its answer (default 60s)"},
    {.name = "drain-delay",
     .value = "DURATION",
     .help = "on SIGTERM, fail /readyz but serve for this long first"},
    {0},
};

static slv_status read_limits(const slv_args *args, slv_signer_config *config, slv_error *err)
{
    uint64_t workers = 0;
    uint64_t cached_keys = 0;
    uint64_t connections = config->limits.connections;
    uint64_t body_bytes = config->limits.body_bytes;
    SLV_TRY(slv_args_u64(args, "workers", 1, WORKERS_MAX, &workers, err));
    SLV_TRY(slv_args_u64(args, "cached-keys", 1, CACHED_KEYS_MAX, &cached_keys, err));
    SLV_TRY(slv_args_u64(args, "max-connections", 1, CONNECTIONS_MAX, &connections, err));
    SLV_TRY(slv_args_u64(args, "max-body", SLV_KIB, config->limits.body_bytes, &body_bytes, err));
    config->workers = (unsigned)workers;
    config->cached_keys = cached_keys;
    config->limits.connections = (unsigned)connections;
    config->limits.body_bytes = body_bytes;
    SLV_TRY(slv_args_timeout(args, "idle-timeout", &config->limits.idle_ms, err));
    return slv_args_timeout(args, "request-timeout", &config->limits.request_ms, err);
}

static slv_status read_address(const slv_args *args, slv_signer_config *config, slv_error *err)
{
    SLV_TRY(slv_args_address(args, "listen", SLV_SIGNER_DEFAULT_ADDRESS, &config->address, err));
    if (config->dev && !slv_address_is_loopback(&config->address)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("`selvage signer init` makes a real keystore"),
                        "--dev listens on loopback only, not on %s",
                        slv_args_value(args, "listen"));
    }
    config->tls = (slv_tls_files){.ca = slv_args_value(args, "tls-client-ca"),
                                  .cert = slv_args_value(args, "tls-cert"),
                                  .key = slv_args_value(args, "tls-key")};
    return SLV_OK;
}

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
    if (slv_args_has(args, "dev") && !slv_args_has(args, "signing-log")) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_TRY(slv_args_keystore_companion(args, "signing-log", ".log", &path, err));
    return slv_signing_log_open(slv_writer_text(&path), log, err);
}

/* Beside the file itself, as SQLite's own are: replicas may reach it through different links. */
static slv_status name_recent_seals(const char *keystore, slv_writer *path, slv_error *err)
{
    char *resolved = realpath(keystore, NULL);
    if (!resolved) {
        return slv_fail_errno(err, "cannot find %s", keystore);
    }
    slv_write_format(path, "%s.seals", resolved);
    free(resolved);
    return slv_writer_check(path, err);
}

static slv_status run_signer(const slv_args *args, slv_error *err)
{
    slv_signer_config config = {.limits = SLV_HTTP_DEFAULT_LIMITS,
                                .dev = slv_args_has(args, "dev")};
    SLV_TRY(read_address(args, &config, err));
    SLV_TRY(read_limits(args, &config, err));
    SLV_TRY(slv_args_duration(args, "drain-delay", &config.drain_delay_ms, err));

    (void)signal(SIGHUP, SIG_IGN); /* a reload while it opens the keystore must not end it */
    slv_log_as_service("signer");
    SLV_AUTO(slv_rollup_settings_clear) slv_rollup_settings rollups = {0};
    SLV_TRY(slv_args_rollup_settings(args, &rollups, err));
    config.rollups = rollups.config.trust_count ? &rollups.config : NULL;
    SLV_AUTO(slv_follow_settings_clear) slv_follow_settings following = {0};
    SLV_TRY(slv_args_follow_settings(args, &rollups.config, &following, err));
    config.ledgers = following.config.count ? &following.config : NULL;
    SLV_TRY(slv_process_seclude(err));
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY(config.dev ? open_dev_keystore(args, &store, err)
                       : slv_args_open_keystore(args, &store, err));
    SLV_AUTO(slv_signing_log_closep) slv_signing_log *log = NULL;
    SLV_TRY(open_signing_log(args, &log, err));
    SLV_AUTO(slv_writer_clear) slv_writer recent_seals = {0};
    if (!config.dev) {
        const char *path = slv_args_value(args, "keystore");
        SLV_TRY_IN(slv_keystore_upgrade(store, err), err, "cannot upgrade the keystore %s", path);
        SLV_TRY(name_recent_seals(path, &recent_seals, err));
        config.recent_seals = slv_writer_text(&recent_seals);
    }
    if (log) {
        SLV_TRY(slv_signing_log_start(log, config.dev ? NULL : store,
                                      slv_args_value(args, "keystore"), err));
    }
    config.store = store;
    config.log = log;
    return slv_signer_serve(&config, err);
}

const slv_command slv_signer_commands[] = {
    {
        .name = "signer",
        .summary = "Run the signing service, which holds keys and seals proposals",
        .options = {slv_keystore_options, service_options, running_options,
                    slv_signer_follow_options, slv_rollup_options},
        .details = "`selvage signer init` makes the keystore. `selvage --help` lists the commands\n"
                   "that manage its keys and tokens.",
        .example = "selvage signer --keystore signer.db --passphrase-file passphrase.txt",
        .run = run_signer,
    },
    {0},
};
