/* selvage upgrade-keys */
#include "cli/options/gateway.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "report/upgrade.h"

static slv_status run_upgrade_keys(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_key_job_clear) slv_key_job job = {0};
    SLV_AUTO(slv_holders_clear) slv_holders holders = {0};
    SLV_TRY(slv_args_open_job(args, &job, err));
    for (size_t i = 0; i < slv_args_count(args, "cert"); i++) {
        SLV_TRY(slv_holders_add_file(&holders, slv_args_nth(args, "cert", i), err));
    }
    for (size_t i = 0; i < slv_args_count(args, "certs"); i++) {
        SLV_TRY(slv_holders_add_folder(&holders, slv_args_nth(args, "certs", i), err));
    }
    bool dry_run = slv_args_has(args, "dry-run");
    SLV_AUTO(slv_upgrade_result_clear) slv_upgrade_result result = {0};
    SLV_TRY(slv_upgrade_keys(&job, &holders, dry_run, &result, err));
    return slv_report_upgraded(slv_args_has(args, "json"), &job, dry_run, &result, err);
}

static const slv_option upgrade_options[] = {
    {.name = "cert", .value = "FILE", .help = "a client's certificate", .repeatable = true},
    {.name = "certs",
     .value = "DIR",
     .help = "a folder of them, such as an MSP tree",
     .repeatable = true},
    {.name = "dry-run", .help = "only say what would be done, and what would be left"},
    {0},
};

const slv_command slv_upgrade_keys_commands[] = {
    {
        .name = "upgrade-keys",
        .summary = "Give an organisation's keys enrolments of version 2",
        .options = {slv_trusts_option, slv_authority_options, upgrade_options,
                    slv_organisation_options, slv_passphrase_option, slv_gateway_options,
                    slv_signer_options, slv_json_option},
        .details =
            "Each good key is enrolled again with its role and its expiry, and a client with\n"
            "the Fabric CA attributes of the certificate that you give. Keys that are left\n"
            "are listed, and the exit code is then 3. Only the root moves an issuer. A second\n"
            "run does only what the first left undone.",
        .example =
            "selvage upgrade-keys --profile user1.yaml --trust trust.yaml --authority root.key \\\n"
            "      --certs users",
        .run = run_upgrade_keys,
    },
    {0},
};
