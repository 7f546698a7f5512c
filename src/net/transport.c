#include "net/transport.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "base/file.h"

/* Calls are small and wait on each other, so Nagle's delay would dominate them. Keep-alive finds a
 * machine that vanished within 90 s, without the HTTP/2 pings that Fabric's servers punish. But it
 * runs only while nothing is unacknowledged, and Linux would go on resending for 15 minutes.
 *
 * That timeout also ends a connection whose reader leaves its buffer full. A command does so while
 * it works, so a server allows longer than the 20 s of Fabric's clients. */
void slv_transport_tune(int fd, bool dialled)
{
    const struct {
        int level, name, value;
    } options[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},   {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, 60}, {IPPROTO_TCP, TCP_KEEPINTVL, 10},
        {IPPROTO_TCP, TCP_KEEPCNT, 3},   {IPPROTO_TCP, TCP_USER_TIMEOUT, dialled ? 20000 : 90000},
    };
    for (size_t i = 0; i < SLV_COUNT(options); i++) { /* a Unix socket refuses them, harmlessly */
        (void)setsockopt(fd, options[i].level, options[i].name, &options[i].value, sizeof(int));
    }
}

slv_status slv_transport_init(slv_transport *transport, int fd, const slv_tls *tls,
                              const char *server_name, slv_error *err)
{
    *transport = (slv_transport){.fd = fd};
    slv_transport_tune(fd, server_name != NULL);
    if (!tls) {
        return SLV_OK;
    }
    SLV_TRY(slv_tls_session_new(tls, server_name, &transport->tls, err));
    return SSL_set_fd(transport->tls, fd) ? SLV_OK : slv_fail_memory(err);
}

void slv_transport_clear(slv_transport *transport)
{
    SSL_free(transport->tls);
    slv_fd_close(&transport->fd);
    *transport = (slv_transport){.fd = -1};
}

static slv_io socket_failure(int code, slv_error *err)
{
    if (code == 0 || code == ECONNRESET || code == EPIPE) {
        return SLV_IO_HUNG_UP;
    }
    errno = code;
    (void)slv_error_set_errno(err, "the socket failed");
    return SLV_IO_FAILED;
}

static slv_io socket_outcome(ssize_t count, slv_io blocked, size_t *moved, slv_error *err)
{
    if (count > 0) {
        *moved = (size_t)count;
        return SLV_IO_MOVED;
    }
    int code = count == 0 ? 0 : errno;
    return code == EAGAIN || code == EINTR ? blocked : socket_failure(code, err);
}

static slv_io tls_outcome(SSL *tls, int returned, slv_error *err)
{
    int code = errno;
    switch (SSL_get_error(tls, returned)) {
    case SSL_ERROR_NONE:
        return SLV_IO_MOVED;
    case SSL_ERROR_WANT_READ:
        return SLV_IO_NEEDS_READ;
    case SSL_ERROR_WANT_WRITE:
        return SLV_IO_NEEDS_WRITE;
    case SSL_ERROR_ZERO_RETURN:
        return SLV_IO_HUNG_UP;
    default:
        break;
    }
    bool explained = slv_tls_explain(tls, ERR_peek_error(), err);
    ERR_clear_error();
    return explained ? SLV_IO_FAILED : socket_failure(code, err);
}

/* SSL_get_error looks at both, and other code on this thread leaves things in them. */
static void forget_errors(void)
{
    ERR_clear_error();
    errno = 0;
}

slv_io slv_transport_read(slv_transport *transport, uint8_t *buffer, size_t size, size_t *moved,
                          slv_error *err)
{
    if (!transport->tls) {
        return socket_outcome(recv(transport->fd, buffer, size, 0), SLV_IO_NEEDS_READ, moved, err);
    }
    forget_errors();
    return tls_outcome(transport->tls, SSL_read_ex(transport->tls, buffer, size, moved), err);
}

slv_io slv_transport_write(slv_transport *transport, slv_view bytes, size_t *moved, slv_error *err)
{
    if (!transport->tls) {
        ssize_t count = send(transport->fd, bytes.data, bytes.len, 0);
        return socket_outcome(count, SLV_IO_NEEDS_WRITE, moved, err);
    }
    forget_errors();
    int returned = SSL_write_ex(transport->tls, bytes.data, bytes.len, moved);
    return tls_outcome(transport->tls, returned, err);
}
