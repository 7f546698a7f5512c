#include "cli/options/job.h"

#include <stdlib.h>
#include <utlist.h>

#include "base/clock.h"
#include "cli/options/gateway.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"

#define DEFAULT_LIFETIME_S (365 * SLV_DAY_S)

const slv_option slv_authority_options[] = {
    {.name = "authority", .value = "KEYFILE", .help = "the key of a root or an issuer"},
    {.name = "issuer", .value = "NAME", .help = "or an issuer, by its name on the signer"},
    {0},
};

const slv_option slv_subject_options[] = {
    {.name = "key", .value = "NAME", .help = "the key, by its name on the signer"},
    {.name = "key-version", .value = "N", .help = "which version, if several are not revoked"},
    {.name = "public", .value = "KEYFILE", .help = "the key, from a file"},
    {0},
};

const slv_option slv_organisation_options[] = {
    {.name = "msp-id", .value = "ID", .help = "the key's organisation (default: the profile's)"},
    {.name = "prepare",
     .value = "FILE",
     .help = "only write a request, for `selvage root sign`",
     .is_output = true},
    {0},
};

const slv_option slv_expires_option[] = {
    {.name = "expires", .value = "WHEN", .help = "a date, a time or a duration (default: 365d)"},
    {0},
};

const slv_option slv_new_attributes_option[] = {
    {.name = "new-attributes", .help = "a key may get other Fabric CA attributes than it has"},
    {0},
};

const slv_option slv_orderer_options[] = {
    {.name = "orderer",
     .value = "HOST:PORT",
     .help = "where to post if the peer is down (default: the cached configuration's)",
     .repeatable = true},
    {.name = "orderer-tls-ca", .value = "FILE", .help = "its TLS CA (default: likewise)"},
    {.name = "orderer-tls-server-name",
     .value = "NAME",
     .help = "the name in its certificate, if that is not its host"},
    {0},
};

slv_status slv_args_expiry(const slv_args *args, int64_t *expires_s, slv_error *err)
{
    const char *text = slv_args_value(args, "expires");
    int64_t now_s = slv_clock_unix_s();
    int64_t lifetime_ms = DEFAULT_LIFETIME_S * 1000;
    if (text && strchr(text, '-')) {
        SLV_TRY(slv_args_blame("expires", slv_time_parse(text, expires_s, err), err));
    } else {
        SLV_TRY(slv_args_duration(args, "expires", &lifetime_ms, err));
        *expires_s = now_s + lifetime_ms / 1000;
    }
    if (*expires_s <= now_s || *expires_s > SLV_LATEST_UNIX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--expires must be in the future, and before the year 10000");
    }
    return SLV_OK;
}

static slv_status read_trust(const slv_args *args, const char *path, slv_key_job *job,
                             slv_error *err)
{
    slv_job_channel *channel = calloc(1, sizeof *channel);
    if (!channel) {
        return slv_fail_memory(err);
    }
    DL_APPEND(job->channels, channel);
    job->channel_count++;
    SLV_TRY(slv_trust_file_read(path, &channel->trust, err));
    const char *named = slv_args_value(args, "channel");
    if (named && strcmp(named, channel->trust.channel) != 0) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("leave --channel out: each trust file names one"),
                        "the trust file is for channel %s, not %s", channel->trust.channel, named);
    }
    if (slv_key_job_find_channel(job, slv_key_job_genesis(channel)) != channel) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give --trust once for each channel"),
                        "%s is a second trust file for channel %s", path, channel->trust.channel);
    }
    return SLV_OK;
}

slv_status slv_args_open_posting_job(const slv_args *args, bool needs_signer, slv_key_job *job,
                                     slv_error *err)
{
    size_t count = slv_args_count(args, "trust");
    if (count > SLV_JOB_CHANNELS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("take the channels in several runs"),
                        "--trust is given %zu times; the limit is %d", count, SLV_JOB_CHANNELS_MAX);
    }
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(read_trust(args, slv_args_nth(args, "trust", i), job, err));
    }
    SLV_TRY(slv_args_read_connection(args, &job->connection, err));
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        SLV_TRY(
            slv_authority_open(&job->connection, &channel->trust, true, &channel->authority, err));
        channel->authority.new_attributes = slv_args_has(args, "new-attributes");
    }
    bool given =
        slv_args_has(args, "signer") || slv_args_value_or_env(args, "token-file", "SELVAGE_TOKEN");
    return needs_signer || given ? slv_signer_options_client(args, &job->signer, err) : SLV_OK;
}

/* Better to learn of a wrong file now than in front of the offline machine. */
static slv_status read_offline_root(const slv_args *args, const char *path, slv_key_job *job,
                                    slv_error *err)
{
    SLV_TRY(slv_args_read_key(args, path, &job->authority_key, err));
    const char *msp_id = job->channels->authority.msp_id;
    if (!slv_trust_find_root(&job->channels->trust, slv_view_text(msp_id),
                             slv_key_id(job->authority_key), 0)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("pass the root's public key to --authority"),
                        "%s is not a root of %s in the trust file", path, msp_id);
    }
    return SLV_OK;
}

static slv_status read_authority(const slv_args *args, slv_key_job *job, slv_error *err)
{
    const char *path = slv_args_value(args, "authority");
    if (job->issuer && job->request_path) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("pass the root's public key to --authority"),
                        "--prepare is for a root, not for --issuer");
    }
    if (job->issuer) {
        return slv_key_job_read_issuer(job, err);
    }
    return job->request_path ? read_offline_root(args, path, job, err)
                             : slv_args_read_private_key(args, path, &job->authority_key, err);
}

slv_status slv_args_open_job(const slv_args *args, slv_key_job *job, slv_error *err)
{
    SLV_TRY(slv_args_require_one(args, "the authority", SLV_NAMES("authority", "issuer"), err));
    if (slv_args_has(args, "key-version") && !slv_args_has(args, "key")) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--key-version goes with --key");
    }
    job->issuer = slv_args_value(args, "issuer");
    job->request_path = slv_args_value(args, "prepare");
    if (job->request_path && slv_args_count(args, "trust") > 1) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("prepare a request for each channel"),
                        "--prepare takes one --trust");
    }
    bool needs_signer = job->issuer || slv_args_has(args, "key");
    SLV_TRY(slv_args_open_posting_job(args, needs_signer, job, err));
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        channel->authority.msp_id =
            SLV_OR(slv_args_value(args, "msp-id"), channel->authority.msp_id);
    }
    SLV_TRY(read_authority(args, job, err));
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        channel->authority.signer_id = slv_key_id(SLV_OR(channel->issuer_key, job->authority_key));
    }
    return SLV_OK;
}

slv_status slv_args_read_subject(const slv_args *args, const slv_key_job *job, bool to_revoke,
                                 slv_key **key, slv_role *role, slv_error *err)
{
    const char *name = slv_args_value(args, "key");
    if (!name) {
        return slv_key_file_read(slv_args_value(args, "public"), SLV_EMPTY, key, err);
    }
    uint64_t version = 0;
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_args_u64(args, "key-version", 1, INT64_MAX, &version, err));
    SLV_TRY(slv_signer_client_read_key(job->signer, name, &held, err));
    SLV_TRY(version ? SLV_OK : slv_key_job_only_version(job, &held, to_revoke, &version, err));
    *role = held.role;
    return slv_held_key_public(&held, (int64_t)version, key, err);
}

/* Better to learn of a mistake now than on the day that the peer is down. */
slv_status slv_args_allow_bypass(const slv_args *args, slv_key_job *job, slv_error *err)
{
    slv_orderer_settings *settings = &job->orderers;
    size_t count = slv_args_count(args, "orderer");
    if (count > SLV_ORDERERS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--orderer is given %zu times; the limit is %d", count, SLV_ORDERERS_MAX);
    }
    *settings =
        (slv_orderer_settings){.address_count = count,
                               .tls_ca = slv_args_value(args, "orderer-tls-ca"),
                               .tls_server_name = slv_args_value(args, "orderer-tls-server-name")};
    for (size_t i = 0; i < count; i++) {
        slv_address address;
        settings->addresses[i] = slv_args_nth(args, "orderer", i);
        SLV_TRY(slv_args_blame("orderer", slv_address_parse(settings->addresses[i], &address, err),
                               err));
    }
    const slv_tls_files files = {.ca = settings->tls_ca};
    SLV_TRY(slv_args_blame("orderer-tls-ca", slv_tls_check_files(&files, err), err));
    for (slv_job_channel *channel = job->channels; channel; channel = channel->next) {
        SLV_TRY(slv_authority_allow_bypass(&channel->authority, settings, err));
    }
    return SLV_OK;
}
