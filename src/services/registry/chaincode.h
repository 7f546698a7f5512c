/* The registry chaincode: an append-only store for signed records. evidence/formats/registry.h
 * names its functions and keys. It checks no signature, as its readers trust nothing for being
 * here. */
#ifndef SLV_SERVICES_REGISTRY_CHAINCODE_H
#define SLV_SERVICES_REGISTRY_CHAINCODE_H

#include "service/shim/shim.h"

/* An slv_chaincode. It has no state of its own, and ignores `user`. */
SLV_MUST_CHECK slv_status slv_registry_chaincode(slv_shim_tx *tx, const slv_shim_call *call,
                                                 slv_writer *payload, void *user, slv_error *err);

#endif
