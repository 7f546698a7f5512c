/* selvage proxy */
#include "services/proxy/proxy.h"
#include "base/log.h"
#include "cli/options/signer.h"
#include "report/output.h"

static const char *const short_form[] = {"listen", "profile", "trust"};

static void describe_node(const char *label, const slv_connection *node, const char *otherwise)
{
    if (!node->peer) {
        slv_print_line("  %-8s %s", label, otherwise);
        return;
    }
    for (size_t i = 0; i <= node->fallback_count; i++) {
        slv_print_line("  %-8s %s, %s%s", label, i ? node->fallbacks[i - 1].address : node->peer,
                       node->tls_client_cert ? "mutual " : "", node->tls_ca ? "TLS" : "no TLS");
    }
}

static void describe(const slv_proxy_config *config)
{
    for (size_t i = 0; i < config->listener_count; i++) {
        const slv_proxy_listener_config *listener = &config->listeners[i];
        slv_print_line("listen     %s, %s%s, %s", slv_address_text(&listener->address).text,
                       listener->tls.ca ? "mutual " : "", listener->tls.cert ? "TLS" : "no TLS",
                       listener->token_file ? "with a token" : "no token");
        describe_node("peer", &listener->peer, "as in each channel's profile");
        describe_node("orderer", &listener->orderer, "as in each channel's configuration");
    }
    for (size_t i = 0; i < config->channel_count; i++) {
        slv_print_line("channel    %s, through %s", config->channels[i].trust,
                       config->channels[i].profile);
    }
    slv_signer_options_describe(&config->signers);
}

static slv_status read_short_form(const slv_args *args, slv_proxy_config *config, slv_error *err)
{
    config->listeners = SLV_ARENA_NEW(&config->arena, slv_proxy_listener_config, 1);
    config->channels = SLV_ARENA_NEW(&config->arena, slv_proxy_channel_config, 1);
    if (!config->listeners || !config->channels) {
        return slv_fail_memory(err);
    }
    config->listener_count = config->channel_count = 1;
    *config->channels =
        (slv_proxy_channel_config){slv_args_value(args, "trust"), slv_args_value(args, "profile")};
    const char *listen = slv_args_value(args, "listen");
    SLV_TRY(
        slv_args_blame("listen", slv_address_parse(listen, &config->listeners->address, err), err));
    return slv_args_blame("listen", slv_proxy_listener_check(config->listeners, err), err);
}

static slv_status read_config(const slv_args *args, slv_proxy_config *config, slv_error *err)
{
    const char *path = slv_args_value(args, "config");
    for (size_t i = 0; i < SLV_COUNT(short_form); i++) {
        if (slv_args_has(args, short_form[i]) == (path != NULL)) {
            return slv_fail(err, SLV_E_USAGE,
                            SLV_HINT("pass --config, or else --listen, --profile and --trust"),
                            path ? "--%s does not go with --config" : "--%s is missing",
                            short_form[i]);
        }
    }
    SLV_TRY(path ? slv_proxy_config_read(path, config, err) : read_short_form(args, config, err));

    const char *operations = slv_args_value(args, "operations");
    if (operations) {
        config->has_operations = true;
        SLV_TRY(slv_args_blame("operations",
                               slv_address_parse(operations, &config->operations, err), err));
    }
    config->state = SLV_OR(slv_args_value(args, "state"), config->state);
    return SLV_OK;
}

static slv_status run_proxy(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_proxy_config_clear) slv_proxy_config config = {0};
    SLV_AUTO(slv_writer_clear) slv_writer token = {.secret = true};
    SLV_TRY(read_config(args, &config, err));
    SLV_TRY(slv_signer_options_complete(args, &token, &config.signers, err));
    if (slv_args_has(args, "check")) {
        SLV_TRY(slv_proxy_check(&config, err));
        describe(&config);
        return SLV_OK;
    }
    slv_log_as_service("proxy");
    return slv_proxy_serve(&config, err);
}

static const slv_option proxy_options[] = {
    {.name = "listen",
     .value = "ADDRESS",
     .help = "what the application dials: on loopback, or unix:PATH"},
    {.name = "profile", .value = "FILE", .help = "the peers, and an identity that may read blocks"},
    {.name = "trust", .value = "FILE", .help = "the channel's trust file"},
    {.name = "config",
     .value = "FILE",
     .help = "in place of those: several listeners, channels and signers"},
    {.name = "mode", .value = "MODE", .help = "inline, rollup or auto (default: each key's own)"},
    {.name = "state", .value = "FILE", .help = "keeps the view of the keys between runs"},
    {.name = "operations", .value = "ADDRESS", .help = "serves /healthz, /readyz and /metrics"},
    {.name = "check", .help = "read all the files, say what they mean, and start nothing"},
    {0},
};

const slv_command slv_proxy_commands[] = {
    {
        .name = "proxy",
        .summary = "Seal an application's transactions, with no change to its code",
        .options = {proxy_options, slv_signer_options},
        .details = "The application dials the proxy in place of its peer and its orderer. Each\n"
                   "transaction is sealed with the signer's key that is enrolled to its creator.",
        .example = "selvage proxy --listen 127.0.0.1:7061 --profile org1.yaml --trust trust.yaml",
        .run = run_proxy,
    },
    {0},
};
