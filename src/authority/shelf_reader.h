/* Reading key records back from the registry, through a peer. */
#ifndef SLV_AUTHORITY_SHELF_READER_H
#define SLV_AUTHORITY_SHELF_READER_H

#include "evidence/keyring.h"
#include "fabric/gateway.h"

/* Offers `keyring` the records that bear on one key: its own, and those of its organisation's
 * issuers. Each comes with the block that it landed in. */
SLV_MUST_CHECK slv_status slv_shelf_load(slv_gateway *gateway, const slv_trust *trust,
                                         slv_view msp_id, slv_view key_id, slv_keyring *keyring,
                                         slv_error *err);

#endif
