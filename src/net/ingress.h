/* What an ingress, or any other reverse proxy, means when it answers in a service's place. */
#ifndef SLV_NET_INGRESS_H
#define SLV_NET_INGRESS_H

/* The remedy for that HTTP status, or `otherwise` if it is none of a proxy's usual ones. */
const char *slv_ingress_hint(unsigned http_status, const char *otherwise);

#endif
