/* A channel's orderers, for a client that has no peer to go through. Any that is up serves. */
#ifndef SLV_CLIENT_ORDERING_SERVICE_H
#define SLV_CLIENT_ORDERING_SERVICE_H

#include "client/orderer.h"
#include "evidence/formats/trust.h"
#include "fabric/channel_config.h"

/* What a user may say in place of the channel's configuration. Start from {0}. */
typedef struct slv_orderer_settings {
    const char *addresses[SLV_ORDERERS_MAX];
    size_t address_count;
    const char *tls_ca;
    const char *tls_server_name;
} slv_orderer_settings;

/* All that it points to outlives the service. */
typedef struct slv_ordering_config {
    const slv_trust *trust;
    const slv_identity *identity;
    const slv_connection *connection; /* to a peer: for the timeout, and whether to use TLS */
    const slv_orderer_settings *settings;
} slv_ordering_config;

typedef struct slv_ordering_service slv_ordering_service;

/* `configuration` is the envelope of a configuration block, or empty. SLV_E_NOT_FOUND if neither it
 * nor the settings name an orderer. Dials none. */
SLV_MUST_CHECK slv_status slv_ordering_service_new(const slv_ordering_config *config,
                                                   slv_view configuration,
                                                   slv_ordering_service **service, slv_error *err);
void slv_ordering_service_free(slv_ordering_service *service);
SLV_DEFINE_AUTO(slv_ordering_service, slv_ordering_service_free)

/* That of one orderer with the trust file's genesis block. It may be behind the others. */
SLV_MUST_CHECK slv_status slv_ordering_service_height(slv_ordering_service *service,
                                                      uint64_t *height, slv_error *err);

/* Returns once an orderer has delivered a block with the envelope. */
SLV_MUST_CHECK slv_status slv_ordering_service_order(slv_ordering_service *service,
                                                     slv_view envelope, uint64_t *block,
                                                     slv_error *err);

#endif
