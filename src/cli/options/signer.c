#include "cli/options/signer.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "report/output.h"

const slv_option slv_signer_options[] = {
    {.name = "signer",
     .value = "URL",
     .help = "the signer (SELVAGE_SIGNER; default http://" SLV_SIGNER_DEFAULT_ADDRESS ")"},
    {.name = "token-file", .value = "FILE", .help = "holds its token (or set SELVAGE_TOKEN)"},
    {.name = "signer-ca",
     .value = "FILE",
     .help = "the CA of its TLS certificate (SELVAGE_SIGNER_CA)"},
    {.name = "signer-cert",
     .value = "FILE",
     .help = "a client certificate for it (SELVAGE_SIGNER_CERT)"},
    {.name = "signer-cert-key",
     .value = "FILE",
     .help = "that certificate's key (SELVAGE_SIGNER_CERT_KEY)"},
    {0},
};

static slv_status read_token(const slv_args *args, slv_writer *token, slv_error *err)
{
    const char *path = slv_args_value(args, "token-file");
    if (path) {
        return slv_file_read_secret_line(path, token, err);
    }
    slv_view given = slv_view_text(getenv("SELVAGE_TOKEN"));
    if (!given.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass --token-file, or set SELVAGE_TOKEN"),
                        "the signer needs a token");
    }
    slv_write(token, given);
    return slv_writer_check(token, err);
}

slv_status slv_signer_options_config(const slv_args *args, slv_writer *token,
                                     slv_http_client_config *config, slv_error *err)
{
    SLV_TRY(read_token(args, token, err));
    const char *url = slv_args_value_or_env(args, "signer", "SELVAGE_SIGNER");
    *config = (slv_http_client_config){
        .url = url ? url : SLV_SIGNER_DEFAULT_ADDRESS,
        .token = slv_writer_view(token),
        .tls.ca = slv_args_value_or_env(args, "signer-ca", "SELVAGE_SIGNER_CA"),
        .tls.cert = slv_args_value_or_env(args, "signer-cert", "SELVAGE_SIGNER_CERT"),
        .tls.key = slv_args_value_or_env(args, "signer-cert-key", "SELVAGE_SIGNER_CERT_KEY"),
    };
    return SLV_OK;
}

slv_status slv_signer_options_complete(const slv_args *args, slv_writer *token,
                                       slv_signers_config *config, slv_error *err)
{
    const char *mode = slv_args_value(args, "mode");
    if (mode) {
        SLV_TRY(slv_args_blame("mode", slv_signers_config_set_mode(config, mode, err), err));
    }
    if (!config->count) {
        config->count = 1;
        return slv_signer_options_config(args, token, &config->all->http, err);
    }
    for (const slv_option *option = slv_signer_options; option->name; option++) {
        if (slv_args_has(args, option->name)) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("leave out one of the two"),
                            "--%s does not go with a configuration that has 'signers'",
                            option->name);
        }
    }
    return SLV_OK;
}

void slv_signer_options_describe(const slv_signers_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        slv_print_line("signer     %s", config->all[i].http.url);
    }
    slv_print_line("mode       %s", SLV_OR(config->mode, "each key's own"));
}

slv_status slv_signer_options_client(const slv_args *args, slv_signer_client **client,
                                     slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer token = {.secret = true};
    slv_http_client_config config;
    SLV_TRY(slv_signer_options_config(args, &token, &config, err));
    return slv_signer_client_new(&config, client, err);
}

void slv_signer_print_token(const char *name, const char *token)
{
    (void)fprintf(stderr, "selvage: keep the token '%s' safe: it cannot be shown again\n", name);
    slv_print_line("%s", token);
}
