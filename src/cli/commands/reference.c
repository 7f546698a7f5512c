/* selvage reference: the table of commands, and what holds for all of them. */
#include "cli/args.h"
#include "cli/help/help.h"

typedef struct definition {
    const char *term;
    const char *meaning;
} definition;

static const char introduction[] =
    "`selvage COMMAND --help` describes one command, and `selvage --version` names the release.\n"
    "Options may follow operands, and `--` ends them. A value is given as `--name VALUE` or\n"
    "`--name=VALUE`. A duration has a unit, as in `250ms`, `30s`, `5m`, `1h` or `365d`.\n"
    "Results go to stdout, and errors and progress to stderr. With `--json`, stdout has only "
    "JSON,\n"
    "failures included.";

static const definition exit_codes[] = {
    {"0", "done"},
    {"1", "a check ran and failed, or a transaction was refused"},
    {"2", "bad usage"},
    {"3", "the work could not be finished"},
    {0},
};

static const definition variables[] = {
    {"SELVAGE_PROFILE", "stands in for `--profile` where a command acts as a client of a peer"},
    {"SELVAGE_SIGNER", "stands in for `--signer`"},
    {"SELVAGE_SIGNER_CA", "stands in for `--signer-ca`"},
    {"SELVAGE_SIGNER_CERT", "stands in for `--signer-cert`"},
    {"SELVAGE_SIGNER_CERT_KEY", "stands in for `--signer-cert-key`"},
    {"SELVAGE_TOKEN", "the token itself, without `--token-file`; for `signer --dev`, the admin's"},
    {"SELVAGE_LOG", "how much a service logs: `debug`, `info` (default), `warning` or `error`"},
    {"SELVAGE_BACKEND", "forces an ML-DSA back end, such as `portable`, `avx2` or `openssl`"},
    {"CHAINCODE_ID", "stands in for the registry's `--id`"},
    {"CHAINCODE_SERVER_ADDRESS", "stands in for the registry's `--listen`"},
    {"HOME", "what `~/` means in a path in a profile"},
    {"TMPDIR", "where the demo and the reports keep temporary files"},
    {0},
};

static const definition peer_variables[] = {
    {"CORE_PEER_ADDRESS", "the peer"},
    {"CORE_PEER_LOCALMSPID", "the user's organisation"},
    {"CORE_PEER_MSPCONFIGPATH", "the user's MSP folder"},
    {"CORE_PEER_TLS_ENABLED", "`true` or `false`; if unset, TLS is on when a CA is named"},
    {"CORE_PEER_TLS_ROOTCERT_FILE", "the CA of the peer's TLS certificate"},
    {"CORE_PEER_TLS_SERVERHOSTOVERRIDE", "the name to expect in that certificate"},
    {"CORE_PEER_TLS_CLIENTAUTHREQUIRED", "`true` or `false`; if unset, it follows the next two"},
    {"CORE_PEER_TLS_CLIENTCERT_FILE", "a TLS client certificate"},
    {"CORE_PEER_TLS_CLIENTKEY_FILE", "that certificate's key"},
    {"FABRIC_CFG_PATH", "the folder at which relative paths in these start"},
    {"CHANNEL_NAME", "stands in for `--channel`"},
    {0},
};

static void print_list(const slv_reference_form *form, const char *terms, const definition *entries)
{
    if (form->list) {
        form->list(terms);
    }
    for (; entries->term; entries++) {
        form->item(entries->term, entries->meaning);
    }
}

static slv_status run_reference(const slv_args *args, slv_error *err)
{
    (void)err;
    const slv_reference_form *form =
        slv_args_has(args, "man") ? &slv_reference_man : &slv_reference_markdown;
    form->title();
    form->paragraph(introduction);
    if (form->contents) {
        form->contents();
    }
    form->section("Exit codes");
    print_list(form, "Code", exit_codes);
    form->section("Environment");
    print_list(form, "Variable", variables);
    form->paragraph("Without a profile, a client reads the variables of Fabric's `peer` command:");
    print_list(form, "Variable", peer_variables);
    form->section("Each command");
    const slv_command *command = NULL;
    for (size_t i = 0; (command = slv_command_nth(i)) != NULL; i++) {
        form->command(command);
    }
    return SLV_OK;
}

static const slv_option reference_options[] = {
    {.name = "man", .help = "print it as a manual page, and not as Markdown"},
    {0},
};

const slv_command slv_reference_commands[] = {
    {
        .name = "reference",
        .summary = "Print every command, option, variable and exit code",
        .options = {reference_options},
        .example = "selvage reference --man | man -l -",
        .run = run_reference,
    },
    {0},
};
