/* A peer's Discovery service: which peers a channel has, and whose endorsements a call needs. No
 * I/O. */
#ifndef SLV_FABRIC_DISCOVERY_H
#define SLV_FABRIC_DISCOVERY_H

#include "base/arena.h"
#include "base/pb.h"
#include "fabric/identity.h"

#define SLV_DISCOVER_PATH "/discovery.Discovery/Discover"

#define SLV_DISCOVERED_PEERS_MAX  4096
#define SLV_DISCOVERED_GROUPS_MAX 1024

/* Appends a SignedRequest for the endorsers of a ChaincodeInterest or, for an empty one, for the
 * channel's peers. Over TLS a peer answers only with the SHA-256 of a client certificate. */
SLV_MUST_CHECK slv_status slv_discovery_write_request(const slv_identity *identity,
                                                      slv_view certificate_hash, slv_view channel,
                                                      slv_view interest, slv_writer *out,
                                                      slv_error *err);

/* Appends the ChaincodeInterest of a call that needs only its own chaincode's policy. */
void slv_write_plain_interest(slv_writer *out, slv_view chaincode);
/* Appends `interest` as if the call read each collection that it writes, so that only members of
 * those collections can satisfy it. `narrowed` says whether that changed anything. */
SLV_MUST_CHECK slv_status slv_interest_keep_private(slv_view interest, slv_writer *out,
                                                    bool *narrowed, slv_error *err);

typedef struct slv_discovered_peer {
    slv_view identity; /* a SerializedIdentity */
    slv_view msp_id;
    slv_view endpoint; /* HOST:PORT, unchecked */
    uint64_t height;
    slv_pb_list chaincodes;
    size_t group; /* a peer that Discovery has in several is in the first alone */
} slv_discovered_peer;

/* Start from {0}. A layout is one way to satisfy the policy: so many peers of each group. The
 * channel's peers come in one group for each organisation, named by its MSP id, with no layout. */
typedef struct slv_discovered {
    slv_discovered_peer *peers;
    size_t peer_count;
    slv_view *groups;
    size_t group_count;
    uint16_t *quantities; /* `group_count` for each layout */
    size_t layout_count;
    slv_arena arena;
} slv_discovered;

/* SLV_E_REJECTED, with the peer's words, if it says that there is no answer. Borrows nothing. */
SLV_MUST_CHECK slv_status slv_discovery_read_response(slv_view response, slv_discovered *found,
                                                      slv_error *err);
void slv_discovered_clear(slv_discovered *found);

/* The position of the group with that name, or `group_count`. */
size_t slv_discovered_group(const slv_discovered *found, slv_view name);
bool slv_discovered_peer_runs(const slv_discovered_peer *peer, slv_view chaincode);
bool slv_is_system_chaincode(slv_view name);

#endif
