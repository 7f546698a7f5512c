/* A channel of the sandbox: its members, and the peer that speaks for it. */
#ifndef SLV_TOOLS_SANDBOX_CHANNEL_H
#define SLV_TOOLS_SANDBOX_CHANNEL_H

#include "fabric/identity.h"

#define SLV_CHANNEL_NAME    "mychannel" /* the one that is always there */
#define SLV_CHANNEL_MEMBERS 2

typedef struct slv_sandbox_member {
    const char *name;
    const char *msp_id;
    const char *domain;
} slv_sandbox_member;

/* The peer belongs to the first. */
extern const slv_sandbox_member slv_sandbox_members[SLV_CHANNEL_MEMBERS];

/* Start from {0}. */
typedef struct slv_channel {
    const char *name;                            /* NULL for SLV_CHANNEL_NAME */
    slv_writer authorities[SLV_CHANNEL_MEMBERS]; /* each member's CA certificate, as PEM */
    slv_identity *peer;
} slv_channel;

void slv_channel_clear(slv_channel *channel);
const char *slv_channel_name(const slv_channel *channel);

/* SLV_E_DENIED, in a peer's words and with the reason, unless `creator` is a SerializedIdentity
 * that a member's CA issued and `signature` is its signature of `message`. */
SLV_MUST_CHECK slv_status slv_channel_authenticate(const slv_channel *channel, slv_view creator,
                                                   slv_view message, slv_view signature,
                                                   slv_error *err);

#endif
