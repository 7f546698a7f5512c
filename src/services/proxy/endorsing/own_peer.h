/* Who is behind a link to a peer, and so which endorser is its. Nothing but an endorsement says
 * that, so the peer is asked for one. No I/O. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_OWN_PEER_H
#define SLV_SERVICES_PROXY_ENDORSING_OWN_PEER_H

#include "client/peer/link.h"
#include "fabric/identity.h"

/* Start from {0}. */
typedef struct slv_proxy_own_peer {
    slv_writer identity; /* a SerializedIdentity; empty until it has answered */
    size_t target;       /* the link's, at that time */
    int64_t asked_ms;
} slv_proxy_own_peer;

/* False if the link has failed over since, or the certificate may have been renewed. */
bool slv_proxy_own_peer_is_known(const slv_proxy_own_peer *peer, const slv_peer_link *link);

/* Appends a SignedProposal that any member may send. */
SLV_MUST_CHECK slv_status slv_proxy_own_peer_write_question(slv_proxy_own_peer *peer,
                                                            const slv_identity *asker,
                                                            const char *channel, slv_writer *out,
                                                            slv_error *err);
SLV_MUST_CHECK slv_status slv_proxy_own_peer_read_answer(slv_proxy_own_peer *peer,
                                                         const slv_peer_link *link, slv_view reply,
                                                         slv_error *err);

#endif
