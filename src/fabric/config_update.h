/* An update of a channel's configuration, read strictly. Every view borrows from its envelope. */
#ifndef SLV_FABRIC_CONFIG_UPDATE_H
#define SLV_FABRIC_CONFIG_UPDATE_H

#include "fabric/envelope.h"

/* A ConfigUpdateEnvelope. */
typedef struct slv_config_update {
    slv_view changes;       /* a ConfigUpdate: what the administrators sign */
    slv_view channel;       /* that it names */
    slv_pb_list signatures; /* of ConfigSignature */
} slv_config_update;

SLV_MUST_CHECK slv_status slv_config_update_parse(const slv_envelope *envelope,
                                                  slv_config_update *update, slv_error *err);

/* The envelope that was submitted, byte for byte, in the one that an orderer made of it. It is
 * empty in a genesis block. */
SLV_MUST_CHECK slv_status slv_config_last_update(const slv_envelope *configuration,
                                                 slv_view *submitted, slv_error *err);

#endif
