#include "cli/options/gateway.h"

const slv_option slv_gateway_options[] = {
    {.name = "profile",
     .value = "FILE",
     .help = "the peer and the user (default: SELVAGE_PROFILE, else CORE_PEER_*)"},
    {.name = "channel", .value = "NAME", .help = "default: the profile's, or CHANNEL_NAME"},
    {.name = "timeout", .value = "DURATION", .help = "for each call to the peer (default: 30s)"},
    {0},
};

static slv_status apply_options(const slv_args *args, slv_connection *connection, slv_error *err)
{
    if (slv_args_has(args, "timeout")) {
        SLV_TRY(slv_args_duration(args, "timeout", &connection->timeout_ms, err));
        SLV_TRY(slv_args_blame("timeout", slv_connection_check_timeout(connection->timeout_ms, err),
                               err));
    }
    if (slv_args_has(args, "channel")) {
        connection->channel = slv_args_value(args, "channel");
    }
    return SLV_OK;
}

static const char *profile_of(const slv_args *args)
{
    return slv_args_value_or_env(args, "profile", "SELVAGE_PROFILE");
}

slv_status slv_args_read_connection(const slv_args *args, slv_connection *connection,
                                    slv_error *err)
{
    const char *profile = profile_of(args);
    SLV_TRY(profile ? slv_connection_read_profile(profile, connection, err)
                    : slv_connection_read_environment(connection, err));
    return apply_options(args, connection, err);
}

slv_status slv_args_open_gateway(const slv_args *args, slv_gateway **gateway, slv_error *err)
{
    SLV_AUTO(slv_connection_clear) slv_connection connection = {0};
    SLV_TRY(slv_args_read_connection(args, &connection, err));
    if (!connection.channel) {
        return slv_fail(err, SLV_E_USAGE,
                        profile_of(args)
                            ? SLV_HINT("pass --channel, or add `channel` to the profile")
                            : SLV_HINT("pass --channel, or set CHANNEL_NAME"),
                        "no channel is named");
    }
    return slv_gateway_open(&connection, gateway, err);
}
