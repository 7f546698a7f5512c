/* Posts the stripped signatures of one channel that no roll-up has proven in time. They go straight
 * to the gate's own orderer, in a `put` that nobody endorses. */
#ifndef SLV_SERVICES_GATE_POSTER_H
#define SLV_SERVICES_GATE_POSTER_H

#include <stdatomic.h>

#include "client/key_view.h"
#include "client/orderer.h"
#include "client/peer/gateway.h"
#include "services/gate/signatures.h"

/* Start from {0}. It must not move. */
typedef struct slv_gate_poster {
    slv_key_view *keys;
    slv_gate_signatures *signatures;
    int64_t post_after_s;
    slv_gateway *author; /* only writes the envelopes */
    slv_orderer *orderer;
    atomic_int_fast64_t posted; /* signatures that the orderer took */
    pthread_t thread;
    bool started;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t wake;
    int64_t alert_until_ns;
    bool stopping;
} slv_gate_poster;

/* Reads the identity, and dials nothing. What the pointers lead to outlives the poster. */
SLV_MUST_CHECK slv_status slv_gate_poster_init(slv_gate_poster *poster,
                                               const slv_connection *orderer, slv_key_view *keys,
                                               int64_t post_after_ms, slv_error *err);
SLV_MUST_CHECK slv_status slv_gate_poster_start(slv_gate_poster *poster,
                                                slv_gate_signatures *signatures, slv_error *err);
/* An alert may still follow. */
void slv_gate_poster_clear(slv_gate_poster *poster);

/* From any thread: a revocation is on its way into the view. */
void slv_gate_poster_alert(slv_gate_poster *poster);

#endif
