/* The one step that puts seals on an envelope, for Submit and for Broadcast. */
#ifndef SLV_SERVICES_PROXY_SEALING_SEALING_H
#define SLV_SERVICES_PROXY_SEALING_SEALING_H

#include "services/proxy/refusal.h"

/* Of all the envelopes that wait for a seal. */
#define SLV_PROXY_WAITING_MAX_BYTES ((size_t)256 << 20)

struct slv_proxy;
typedef struct slv_proxy_sealing slv_proxy_sealing;

/* `envelope`, which lasts until this returns, is what to send on, unless there is a refusal. */
typedef void slv_proxy_sealed(const slv_proxy_refusal *refusal, slv_view envelope, void *user);

/* Copies the envelope. `done` is called once, perhaps before this returns. Until then `*sealing`,
 * which must not move, stands for the work; from then on it is NULL. */
void slv_proxy_sealing_start(struct slv_proxy *proxy, slv_view envelope, slv_proxy_sealed *done,
                             void *user, slv_proxy_sealing **sealing);
/* `done` does not follow. Accepts NULL. */
void slv_proxy_sealing_cancel(slv_proxy_sealing *sealing);

#endif
