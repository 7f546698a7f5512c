/* The gates, the endorsers and the proxy of the gate's story, on either kind of network. */
#ifndef SLV_TOOLS_DEMO_GATE_SERVICES_H
#define SLV_TOOLS_DEMO_GATE_SERVICES_H

#include "tools/demo/story.h"

#define SLV_DEMO_PEERS_MAX 5 /* as in the reference network */

typedef struct slv_demo_peer {
    const char *name;
    slv_identity *identity; /* with its ECDSA key, which only the forger uses */
    const char *endorser;   /* the address */
} slv_demo_peer;

/* Start from {0}. The strings last as long as the deployment. */
typedef struct slv_demo_services {
    const slv_gate_story_network *network; /* NULL for the sandbox */
    slv_demo_peer peers[SLV_DEMO_PEERS_MAX];
    size_t peer_count;
    size_t gate_count;
    slv_connection orderer; /* an orderer's own port, behind its gate */
    const char *proxy;      /* the address */
} slv_demo_services;

typedef slv_status (*slv_demo_start)(slv_story *story, slv_demo_services *services, slv_error *err);

/* In the order of their use. */
typedef struct slv_demo_starters {
    slv_demo_start gates; /* also connects, and founds the consortium with its trust file */
    slv_demo_start endorsers;
    slv_demo_start proxy;
} slv_demo_starters;

extern const slv_demo_starters slv_demo_on_sandbox;
extern const slv_demo_starters slv_demo_on_fabric;

#endif
