/* The channels of a key, each with the newest version that is enrolled there. They share one row,
 * so that a seal finds its version in one look-up. */
#ifndef SLV_SERVICES_SIGNER_STORE_CHANNELS_H
#define SLV_SERVICES_SIGNER_STORE_CHANNELS_H

#include "services/signer/store/key_info.h"
#include "services/signer/store/keystore.h"

#define SLV_KEY_CHANNELS_MAX 256

typedef struct slv_key_channel {
    slv_view genesis;
    slv_view name; /* empty if the signer was not told */
    slv_view msp_id;
    int64_t version;
} slv_key_channel;

/* Start from {0}. The channel of the latest enrolment comes first. */
typedef struct slv_key_channels {
    slv_key_channel *at;
    size_t count;
    slv_writer encoded; /* what the views borrow from */
} slv_key_channels;

void slv_key_channels_clear(slv_key_channels *channels);

/* NULL if the key is not enrolled there. */
const slv_key_channel *slv_key_channels_find(const slv_key_channels *channels, slv_view genesis);

SLV_MUST_CHECK slv_status slv_keystore_read_channels(slv_keystore *store, const slv_name *key,
                                                     slv_key_channels *channels, slv_error *err);

/* Notes an enrolment, once in a transaction. A channel keeps its name unless it gets another, and
 * its version never falls. SLV_E_LIMIT beyond SLV_KEY_CHANNELS_MAX. */
SLV_MUST_CHECK slv_status slv_keystore_note_channel(slv_keystore *store, const slv_name *key,
                                                    slv_key_channel channel, slv_error *err);

#endif
