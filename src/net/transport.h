/* A connected, non-blocking socket, with or without TLS. The first reads and writes shake hands. */
#ifndef SLV_NET_TRANSPORT_H
#define SLV_NET_TRANSPORT_H

#include "net/tls/tls.h"

typedef struct slv_transport {
    int fd; /* negative while there is none */
    SSL *tls;
} slv_transport;

typedef enum slv_io {
    SLV_IO_MOVED,       /* at least one byte */
    SLV_IO_NEEDS_READ,  /* try again when the socket is readable */
    SLV_IO_NEEDS_WRITE, /* or writable; with TLS, either call may need either */
    SLV_IO_HUNG_UP,     /* the other side closed or reset the connection */
    SLV_IO_FAILED,      /* the only outcome that fills in the error */
} slv_io;

/* Takes `fd` even if it fails. `tls` may be NULL; `server_name` is as for slv_tls_session_new. */
SLV_MUST_CHECK slv_status slv_transport_init(slv_transport *transport, int fd, const slv_tls *tls,
                                             const char *server_name, slv_error *err);
void slv_transport_clear(slv_transport *transport);
/* Sets what that sets on a socket, for one that a library drives. */
void slv_transport_tune(int fd, bool dialled);

slv_io slv_transport_read(slv_transport *transport, uint8_t *buffer, size_t size, size_t *moved,
                          slv_error *err);
/* A write that has to wait is repeated with the same bytes. */
slv_io slv_transport_write(slv_transport *transport, slv_view bytes, size_t *moved, slv_error *err);

#endif
