/* selvage rotate */
#include "cli/args.h"
#include "cli/options/gateway.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "enrol/rotation.h"
#include "report/enrolment.h"

enum {
    DEFAULT_ANNOUNCE_MS = 30 * 1000,
    DEFAULT_DRAIN_MS = 90 * 1000, /* beyond the default roll-up interval of other replicas */
};

static slv_status run_rotate(const slv_args *args, slv_error *err)
{
    slv_rotation_plan plan = {.name = slv_args_value(args, "key"),
                              .announce_ms = DEFAULT_ANNOUNCE_MS,
                              .drain_ms = DEFAULT_DRAIN_MS};
    SLV_TRY(slv_args_expiry(args, &plan.expires_s, err));
    SLV_TRY(slv_args_duration(args, "announce", &plan.announce_ms, err));
    SLV_TRY(slv_args_duration(args, "drain", &plan.drain_ms, err));
    SLV_AUTO(slv_key_job_clear) slv_key_job job = {0};
    SLV_TRY(slv_args_open_job(args, &job, err));
    SLV_AUTO(slv_held_key_clear) slv_held_key rotated = {0};
    SLV_TRY(slv_rotate(&job, &plan, &rotated, err));
    return slv_report_rotated(slv_args_has(args, "json"), &job, plan.name, &rotated, err);
}

static const slv_option rotate_options[] = {
    {.name = "key", .value = "NAME", .help = "the key, on the signer", .required = true},
    {.name = "announce",
     .value = "DURATION",
     .help = "from the enrolment to the switch (default: 30s)"},
    {.name = "drain",
     .value = "DURATION",
     .help = "from the switch to the revocation (default: 90s)"},
    {0},
};

const slv_command slv_rotate_commands[] = {
    {
        .name = "rotate",
        .summary = "Replace a client's or an endorser's key while it is in use",
        .options = {slv_trusts_option, slv_authority_options, rotate_options, slv_expires_option,
                    slv_passphrase_option, slv_gateway_options, slv_signer_options,
                    slv_json_option},
        .details = "Enrols a new version, switches the signer to it, has the old one's roll-ups\n"
                   "posted and revokes it.\n"
                   "--announce must cover the time that readers of the registry take to learn a\n"
                   "key, and --drain the longest time from a seal to its commit. After an\n"
                   "interruption, run it again. Give a --trust for each of the key's channels.",
        .example =
            "selvage rotate --profile user1.yaml --trust trust.yaml --issuer issuer --key user1",
        .run = run_rotate,
    },
    {0},
};
