#include "cli/options/channels.h"

#include <unistd.h>

#include "base/clock.h"
#include "cli/options/keystore.h"
#include "client/trust_file.h"
#include "evidence/formats/rollup.h"

#define BACKLOG_MAX 100000000
#define TIME_MAX_MS (SLV_DAY_S * 1000)

const slv_option slv_rollup_options[] = {
    {.name = "rollup-trust",
     .value = "FILE",
     .help = "post roll-ups on this trust file's channel",
     .repeatable = true},
    {.name = "rollup-profile", .value = "FILE", .help = "the peer and the user that post them"},
    {.name = "rollup-journal",
     .value = "FILE",
     .help = "where digests wait (default: the keystore's name and .journal)",
     .is_output = true},
    {.name = "rollup-count",
     .value = "N",
     .help = "post a key's seals at this many (default 1000)"},
    {.name = "rollup-interval",
     .value = "DURATION",
     .help = "or this long after the first of them (default 60s)"},
    {.name = "rollup-backlog",
     .value = "N",
     .help = "seal inline while this many wait on a channel (default 1000000)"},
    {.name = "rollup-drain-timeout",
     .value = "DURATION",
     .help = "on SIGTERM, go on posting for at most this long (default 15s)"},
    {0},
};

void slv_rollup_settings_clear(slv_rollup_settings *settings)
{
    for (size_t i = 0; i < settings->config.trust_count; i++) {
        slv_trust_clear(&settings->trusts[i]);
    }
    slv_connection_clear(&settings->connection);
    slv_writer_clear(&settings->journal);
}

static slv_status read_time(const slv_args *args, const char *name, int64_t *ms, slv_error *err)
{
    SLV_TRY(slv_args_duration(args, name, ms, err));
    if (slv_args_has(args, name) && (*ms == 0 || *ms > TIME_MAX_MS)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("write a time such as 30s"),
                        "--%s must be from 1ms to 1d", name);
    }
    return SLV_OK;
}

static slv_status read_limits(const slv_args *args, slv_rollups_config *config, slv_error *err)
{
    SLV_TRY(slv_args_u64(args, "rollup-count", 1, SLV_ROLLUP_DIGESTS_MAX, &config->count, err));
    SLV_TRY(slv_args_u64(args, "rollup-backlog", 1, BACKLOG_MAX, &config->backlog, err));
    SLV_TRY(read_time(args, "rollup-interval", &config->interval_ms, err));
    return read_time(args, "rollup-drain-timeout", &config->stop_ms, err);
}

static slv_status read_trusts(const slv_args *args, slv_rollup_settings *settings, slv_error *err)
{
    size_t *count = &settings->config.trust_count;
    for (const char *path; (path = slv_args_nth(args, "rollup-trust", *count));) {
        if (*count == SLV_ROLLUP_CHANNELS_MAX) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("share the channels among several signers"),
                            "--rollup-trust can be given %d times", SLV_ROLLUP_CHANNELS_MAX);
        }
        SLV_TRY(slv_trust_file_read(path, &settings->trusts[(*count)++], err));
    }
    return SLV_OK;
}

static slv_status check_off(const slv_args *args, const char *journal, slv_error *err)
{
    for (const slv_option *option = slv_rollup_options; option->name; option++) {
        if (slv_args_has(args, option->name)) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("name each channel's trust file with it"),
                            "--%s needs --rollup-trust", option->name);
        }
    }
    return access(journal, F_OK) == 0 ? slv_rollups_check_none_wait(journal, err) : SLV_OK;
}

slv_status slv_args_rollup_settings(const slv_args *args, slv_rollup_settings *settings,
                                    slv_error *err)
{
    SLV_TRY(
        slv_args_keystore_companion(args, "rollup-journal", ".journal", &settings->journal, err));
    settings->config = (slv_rollups_config){slv_writer_text(&settings->journal), settings->trusts,
                                            .connection = &settings->connection};
    if (!slv_args_has(args, "rollup-trust")) {
        return check_off(args, settings->config.journal, err);
    }
    if (!slv_args_has(args, "rollup-profile")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name the peer and the user that post"),
                        "--rollup-trust needs --rollup-profile");
    }
    if (!settings->journal.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name a file, which is then made"),
                        "without a keystore, roll-ups need --rollup-journal");
    }
    SLV_TRY(read_limits(args, &settings->config, err));
    SLV_TRY(read_trusts(args, settings, err));
    return slv_connection_read_profile(slv_args_value(args, "rollup-profile"),
                                       &settings->connection, err);
}

const slv_option slv_signer_follow_options[] = {
    {.name = "follow-trust",
     .value = "FILE",
     .help = "learn expiries and revocations from this trust file's channel",
     .repeatable = true},
    {.name = "follow-profile",
     .value = "FILE",
     .help = "the peer and the user that read it (default: --rollup-profile)"},
    {.name = "follow-state",
     .value = "FILE",
     .help = "where what it read is kept (default: the keystore's name and .view)",
     .is_output = true},
    {0},
};

void slv_follow_settings_clear(slv_follow_settings *settings)
{
    for (size_t i = 0; i < SLV_COUNT(settings->trusts); i++) {
        slv_trust_clear(&settings->trusts[i]);
    }
    slv_connection_clear(&settings->connection);
    slv_writer_clear(&settings->state);
}

static slv_status check_follow_usage(const slv_args *args, bool has_rollups, slv_error *err)
{
    bool follows = slv_args_has(args, "follow-trust");
    if (!follows && slv_args_has(args, "follow-profile")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name each channel's trust file with it"),
                        "--follow-profile needs --follow-trust");
    }
    if (!follows && !has_rollups && slv_args_has(args, "follow-state")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name each channel's trust file with it"),
                        "--follow-state needs --follow-trust");
    }
    if (follows && !has_rollups && !slv_args_has(args, "follow-profile")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name the peer and the user that read blocks"),
                        "--follow-trust needs --follow-profile");
    }
    return SLV_OK;
}

slv_status slv_args_follow_settings(const slv_args *args, const slv_rollups_config *rollups,
                                    slv_follow_settings *settings, slv_error *err)
{
    SLV_TRY(check_follow_usage(args, rollups->trust_count > 0, err));
    const slv_connection *connection = rollups->connection;
    if (slv_args_has(args, "follow-profile")) {
        SLV_TRY(slv_connection_read_profile(slv_args_value(args, "follow-profile"),
                                            &settings->connection, err));
        connection = &settings->connection;
    }
    size_t count = 0;
    for (; count < rollups->trust_count; count++) {
        settings->channels[count] =
            (slv_followed_channel){&rollups->trusts[count], rollups->connection,
                                   slv_args_nth(args, "rollup-trust", count)};
    }
    const char *path;
    for (size_t i = 0; (path = slv_args_nth(args, "follow-trust", i)); i++) {
        if (count == SLV_FOLLOWED_CHANNELS_MAX) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("share the channels among several signers"),
                            "a signer can follow %d channels", SLV_FOLLOWED_CHANNELS_MAX);
        }
        SLV_TRY(slv_trust_file_read(path, &settings->trusts[i], err));
        settings->channels[count++] =
            (slv_followed_channel){&settings->trusts[i], connection, path};
    }
    settings->config = (slv_ledgers_config){settings->channels, .count = count};
    SLV_TRY(slv_args_keystore_companion(args, "follow-state", ".view", &settings->state, err));
    settings->config.state = settings->state.len ? slv_writer_text(&settings->state) : NULL;
    return SLV_OK;
}
