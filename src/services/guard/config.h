/* The guard's configuration file. docs/guard.md has the keys. */
#ifndef SLV_SERVICES_GUARD_CONFIG_H
#define SLV_SERVICES_GUARD_CONFIG_H

#include "base/arena.h"
#include "net/address.h"
#include "net/tls/tls.h"

#define SLV_GUARD_CHANNELS_MAX 256

typedef enum slv_guard_mode {
    SLV_GUARD_OBSERVE,
    SLV_GUARD_ENFORCE,
} slv_guard_mode;

const char *slv_guard_mode_name(slv_guard_mode mode);
SLV_MUST_CHECK slv_status slv_guard_mode_parse(const char *name, slv_guard_mode *mode,
                                               slv_error *err);

/* One of the guard's two sides. */
typedef struct slv_guard_side {
    slv_address address;
    const char *package_id;
    slv_tls_files tls; /* all NULL for none */
    const char *tls_server_name;
} slv_guard_side;

typedef struct slv_guard_channel {
    const char *trust;
    const char *profile;
} slv_guard_channel;

/* Start from {0}. Paths are as seen from the working folder. */
typedef struct slv_guard_config {
    const char *chaincode; /* whose rules hold for every transaction on the stream */
    slv_guard_mode mode;
    slv_guard_side listen;   /* where peers dial, and the id that they expect */
    slv_guard_side upstream; /* where the chaincode listens, and the id that it gives */
    bool has_operations;
    slv_address operations;
    const char *state;
    int64_t max_seal_age_ms;
    int64_t max_view_age_ms;
    int64_t poll_interval_ms;
    bool pass_other_channels;
    slv_guard_channel *channels;
    size_t channel_count;
    slv_arena arena;
} slv_guard_config;

SLV_MUST_CHECK slv_status slv_guard_config_read(const char *path, slv_guard_config *config,
                                                slv_error *err);
void slv_guard_config_clear(slv_guard_config *config);

#endif
