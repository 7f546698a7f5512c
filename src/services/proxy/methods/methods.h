/* The methods that the proxy serves. Any other, gossip and the orderers' cluster service among
 * them, is unknown to it. */
#ifndef SLV_SERVICES_PROXY_METHODS_METHODS_H
#define SLV_SERVICES_PROXY_METHODS_METHODS_H

#include "services/proxy/call.h"

/* For a server whose `user` is a slv_proxy_listener. */
const slv_grpc_method *slv_proxy_methods(void);

/* endorse.c */
extern const slv_proxy_method slv_proxy_evaluate;
extern const slv_proxy_method slv_proxy_endorse;
extern const slv_proxy_method slv_proxy_process_proposal;
/* submit.c */
extern const slv_proxy_method slv_proxy_submit;
/* broadcast.c */
extern const slv_proxy_method slv_proxy_broadcast;
/* deliver.c */
extern const slv_proxy_method slv_proxy_deliver;
extern const slv_proxy_method slv_proxy_deliver_filtered;
extern const slv_proxy_method slv_proxy_deliver_private;
extern const slv_proxy_method slv_proxy_orderer_deliver;

#endif
