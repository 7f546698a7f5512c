/* Where a channel's orderers listen, read from its configuration. */
#ifndef SLV_FABRIC_ORDERER_LIST_H
#define SLV_FABRIC_ORDERER_LIST_H

#include "base/arena.h"

#define SLV_ORDERERS_MAX 256

typedef struct slv_orderer_endpoint {
    const char *address; /* HOST:PORT, unchecked */
    slv_view tls_roots;  /* PEM, with the intermediates */
} slv_orderer_endpoint;

/* Start from {0}. */
typedef struct slv_orderer_list {
    slv_orderer_endpoint endpoints[SLV_ORDERERS_MAX]; /* any further ones are left out */
    size_t count;
    slv_view tls_roots; /* of all the orderers' organisations */
    bool is_bft;
    slv_arena arena;
} slv_orderer_list;

/* `envelope` is a configuration block's. Nothing of it is borrowed after the call. */
SLV_MUST_CHECK slv_status slv_orderer_list_read(slv_view envelope, slv_orderer_list *list,
                                                slv_error *err);
void slv_orderer_list_clear(slv_orderer_list *list);

#endif
