/* The --rollup options of `selvage signer`. */
#ifndef SLV_CLI_OPTIONS_ROLLUP_H
#define SLV_CLI_OPTIONS_ROLLUP_H

#include "cli/args.h"
#include "services/signer/rollups/rollups.h"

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

#endif
