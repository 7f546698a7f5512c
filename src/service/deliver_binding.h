/* A node with mutual TLS wants each Deliver request to name the certificate of the connection that
 * it came over. A relay that ends that connection must check this in the node's place. */
#ifndef SLV_SERVICE_DELIVER_BINDING_H
#define SLV_SERVICE_DELIVER_BINDING_H

#include "fabric/envelope.h"
#include "net/grpc/server.h"

#define SLV_FIELD_TLS_CERT_HASH 8 /* of a ChannelHeader */

/* `claimed` is the hash that the request names. */
SLV_MUST_CHECK slv_status slv_deliver_read_binding(slv_view bytes, slv_envelope *request,
                                                   slv_view *claimed, slv_error *err);
SLV_MUST_CHECK slv_status slv_deliver_check_binding(const slv_grpc_stream *client, slv_view claimed,
                                                    slv_error *err);

#endif
