#include "cli/options/follow.h"

#include "client/trust_file.h"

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

static slv_status check_usage(const slv_args *args, bool has_rollups, slv_error *err)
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

static slv_status read_state(const slv_args *args, slv_follow_settings *settings, slv_error *err)
{
    if (slv_args_has(args, "follow-state")) {
        slv_write_text(&settings->state, slv_args_value(args, "follow-state"));
    } else if (slv_args_has(args, "keystore")) {
        slv_write_format(&settings->state, "%s.view", slv_args_value(args, "keystore"));
    }
    settings->config.state = settings->state.len ? slv_writer_text(&settings->state) : NULL;
    return slv_writer_check(&settings->state, err);
}

slv_status slv_args_follow_settings(const slv_args *args, const slv_rollups_config *rollups,
                                    slv_follow_settings *settings, slv_error *err)
{
    SLV_TRY(check_usage(args, rollups->trust_count > 0, err));
    const slv_connection *connection = rollups->connection;
    if (slv_args_has(args, "follow-profile")) {
        SLV_TRY(slv_connection_read_profile(slv_args_value(args, "follow-profile"),
                                            &settings->connection, err));
        connection = &settings->connection;
    }
    size_t count = 0;
    for (; count < rollups->trust_count; count++) {
        settings->channels[count] =
            (slv_followed_channel){&rollups->trusts[count], rollups->connection};
    }
    const char *path;
    for (size_t i = 0; (path = slv_args_nth(args, "follow-trust", i)); i++) {
        if (count == SLV_FOLLOWED_CHANNELS_MAX) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("share the channels among several signers"),
                            "a signer can follow %d channels", SLV_FOLLOWED_CHANNELS_MAX);
        }
        SLV_TRY(slv_trust_file_read(path, &settings->trusts[i], err));
        settings->channels[count++] = (slv_followed_channel){&settings->trusts[i], connection};
    }
    settings->config = (slv_ledgers_config){settings->channels, .count = count};
    return read_state(args, settings, err);
}
