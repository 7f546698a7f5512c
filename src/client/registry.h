/* Reading the registry's state through a peer. Every call waits for the peer. */
#ifndef SLV_CLIENT_REGISTRY_H
#define SLV_CLIENT_REGISTRY_H

#include "base/table.h"
#include "client/peer/gateway.h"
#include "evidence/formats/trust.h"

typedef struct slv_registry_client {
    slv_gateway *gateway;
    const slv_trust *trust;
    const char *only_msp_id; /* whose peers may answer; with NULL the Gateway may turn to any */
} slv_registry_client;

/* SLV_E_VERIFY unless the peer serves the channel that the trust file pins. SLV_E_NOT_FOUND when
 * it cannot show that, as it joined from a snapshot. */
SLV_MUST_CHECK slv_status slv_registry_check_channel(const slv_registry_client *registry,
                                                     slv_error *err);

/* The views last until the visitor returns. */
typedef struct slv_registry_entry {
    slv_view hash;
    slv_view tx_id; /* of the transaction that stored it */
    slv_view record;
} slv_registry_entry;

typedef struct slv_registry_visitor {
    /* Whether to fetch the record with this hash. NULL fetches all. One that wants none needs no
     * `visit`. */
    bool (*wants)(void *context, slv_view hash);
    slv_status (*visit)(void *context, const slv_registry_entry *entry, slv_error *err);
    void *context;
} slv_registry_visitor;

/* Goes through the records of one kind, in the order of their hashes. It meets all that were
 * stored before it began. */
SLV_MUST_CHECK slv_status slv_registry_scan(const slv_registry_client *registry, unsigned kind,
                                            const slv_registry_visitor *visitor, slv_error *err);

/* Makes `hashes`, which starts from {0}, the set of the hashes of that kind's records. */
SLV_MUST_CHECK slv_status slv_registry_list_hashes(const slv_registry_client *registry,
                                                   unsigned kind, slv_table *hashes,
                                                   slv_error *err);

/* Chaincode does not know its block, so the registry keeps a transaction id and the peer is asked.
 * SLV_E_NOT_FOUND for a transaction from before the snapshot that the peer joined from. */
SLV_MUST_CHECK slv_status slv_registry_block_of(const slv_registry_client *registry, slv_view tx_id,
                                                bool from_snapshot, uint64_t *block,
                                                slv_error *err);

#endif
