/* The options of `selvage signer` for the channels that it posts roll-ups on, and follows. */
#ifndef SLV_CLI_OPTIONS_CHANNELS_H
#define SLV_CLI_OPTIONS_CHANNELS_H

#include "cli/args.h"
#include "services/signer/rollups/rollups.h"
#include "services/signer/sealing/ledgers.h"

#define SLV_ROLLUP_CHANNELS_MAX 100

extern const slv_option slv_rollup_options[];

/* Start from {0}. `config` borrows from the rest, and has no trusts if roll-ups are off. */
typedef struct slv_rollup_settings {
    slv_rollups_config config;
    slv_trust trusts[SLV_ROLLUP_CHANNELS_MAX];
    slv_connection connection;
    slv_writer journal;
} slv_rollup_settings;

SLV_MUST_CHECK slv_status slv_args_rollup_settings(const slv_args *args,
                                                   slv_rollup_settings *settings, slv_error *err);
void slv_rollup_settings_clear(slv_rollup_settings *settings);

#define SLV_FOLLOWED_CHANNELS_MAX SLV_ROLLUP_CHANNELS_MAX /* those with roll-ups included */

extern const slv_option slv_signer_follow_options[];

/* Start from {0}. `config` borrows from the rest, and has no channels if none is followed. */
typedef struct slv_follow_settings {
    slv_ledgers_config config;
    slv_followed_channel channels[SLV_FOLLOWED_CHANNELS_MAX];
    slv_trust trusts[SLV_FOLLOWED_CHANNELS_MAX];
    slv_connection connection;
    slv_writer state;
} slv_follow_settings;

/* The channels of `rollups`, which outlives the settings, are followed too. */
SLV_MUST_CHECK slv_status slv_args_follow_settings(const slv_args *args,
                                                   const slv_rollups_config *rollups,
                                                   slv_follow_settings *settings, slv_error *err);
void slv_follow_settings_clear(slv_follow_settings *settings);

#endif
