/* libmicrohttpd's callbacks: they take one request from its first header to its response. */
#ifndef SLV_NET_HTTP_EXCHANGE_H
#define SLV_NET_HTTP_EXCHANGE_H

#include <stdatomic.h>

#include <microhttpd.h>

#include "net/http_server.h"

/* What the workers of one server share. Each callback takes it as `shared`. */
typedef struct slv_http_shared {
    slv_http_limits limits;
    slv_http_handler handler;
    atomic_uint connections;
    atomic_uint requests; /* under way */
    atomic_size_t held_bytes;
} slv_http_shared;

void slv_http_on_connection(void *shared, struct MHD_Connection *connection, void **note,
                            enum MHD_ConnectionNotificationCode event);
size_t slv_http_on_escaped(void *shared, struct MHD_Connection *connection, char *text);
enum MHD_Result slv_http_on_request(void *shared, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *chunk, size_t *chunk_len, void **state);
void slv_http_on_finished(void *shared, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode reason);

#endif
