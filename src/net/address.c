#include "net/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define FORMS         SLV_HINT("write HOST:PORT, [IPV6]:PORT or unix:PATH")
#define UNIX_PATH_MAX (sizeof((struct sockaddr_un){0}).sun_path - 1)

static slv_status parse_unix(slv_view path, slv_address *address, slv_error *err)
{
    while (slv_view_starts_with(path, SLV_LITERAL("///"))) { /* gRPC's unix:///PATH */
        path = slv_view_skip(path, 2);
    }
    if (path.len == 0 || path.len > UNIX_PATH_MAX) {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "a socket's path has 1 to %zu bytes",
                        UNIX_PATH_MAX);
    }
    address->is_unix = true;
    memcpy(address->host, path.data, path.len);
    return SLV_OK;
}

static bool is_host_name(slv_view host)
{
    for (size_t i = 0; i < host.len; i++) {
        if (!isalnum(host.data[i]) && !strchr(".-_", host.data[i])) {
            return false;
        }
    }
    return true;
}

static bool is_ipv6(const char *host)
{
    const struct addrinfo hints = {.ai_family = AF_INET6, .ai_flags = AI_NUMERICHOST};
    struct addrinfo *found = NULL;
    if (!strchr(host, ':') || getaddrinfo(host, NULL, &hints, &found) != 0) {
        return false;
    }
    freeaddrinfo(found);
    return true;
}

static slv_status parse_host(slv_view host, slv_address *address, slv_error *err)
{
    bool bracketed = host.len >= 2 && host.data[0] == '[' && host.data[host.len - 1] == ']';
    if (bracketed) {
        host = slv_view_head(slv_view_skip(host, 1), host.len - 2);
    } else if (host.len == 0) {
        host = SLV_LITERAL("0.0.0.0");
    }
    if (host.len >= sizeof address->host) {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "its host is over %zu bytes long",
                        sizeof address->host - 1);
    }
    memcpy(address->host, host.data, host.len);
    if (bracketed ? !is_ipv6(address->host) : !is_host_name(host)) {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "'%.*s' is not a host name or an IP address",
                        SLV_SHOW(host));
    }
    return SLV_OK;
}

static slv_status parse(slv_view text, slv_address *address, slv_error *err)
{
    if (slv_view_starts_with(text, SLV_LITERAL("unix:"))) {
        return parse_unix(slv_view_skip(text, strlen("unix:")), address, err);
    }
    const uint8_t *colon = text.len ? memrchr(text.data, ':', text.len) : NULL;
    if (!colon || text.data[text.len - 1] == ']') {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "it has no port");
    }
    if (memmem(text.data, text.len, "://", 3)) {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "it is a URL");
    }
    slv_view host = slv_view_head(text, (size_t)(colon - text.data));
    uint64_t port = 0;
    if (slv_u64_parse(slv_view_skip(text, host.len + 1), &port, NULL) != SLV_OK ||
        port > UINT16_MAX) {
        return slv_fail(err, SLV_E_FORMAT, FORMS, "its port is not a number from 0 to 65535");
    }
    address->port = (uint16_t)port;
    return parse_host(host, address, err);
}

slv_status slv_address_parse(const char *text, slv_address *address, slv_error *err)
{
    slv_view trimmed = slv_text_trim(slv_view_text(text));
    slv_address parsed = {0};
    SLV_TRY_IN(parse(trimmed, &parsed, err), err, "'%.*s' is not an address", SLV_SHOW(trimmed));
    *address = parsed;
    return SLV_OK;
}

slv_address_string slv_address_text(const slv_address *address)
{
    slv_address_string out;
    if (address->is_unix) {
        (void)snprintf(out.text, sizeof out.text, "unix:%s", address->host);
    } else if (strchr(address->host, ':')) {
        (void)snprintf(out.text, sizeof out.text, "[%s]:%u", address->host, address->port);
    } else {
        (void)snprintf(out.text, sizeof out.text, "%s:%u", address->host, address->port);
    }
    return out;
}

bool slv_address_is_loopback(const slv_address *address)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (address->is_unix || strcasecmp(address->host, "localhost") == 0) {
        return true;
    }
    if (inet_pton(AF_INET, address->host, &v4) == 1) {
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    return inet_pton(AF_INET6, address->host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

static void add_endpoint(slv_endpoints *endpoints, const void *socket, socklen_t len)
{
    struct slv_endpoint *endpoint = &endpoints->at[endpoints->count++];
    memcpy(&endpoint->socket, socket, len);
    endpoint->len = len;
}

/* The two families take turns, as a network that drops one drops all its addresses (RFC 8305, 4).
 */
static void add_in_turns(slv_endpoints *endpoints, const struct addrinfo *found)
{
    const struct addrinfo *next[] = {found, found}; /* of the first's family, and of the other */
    for (size_t turn = 0; (next[0] || next[1]) && endpoints->count < SLV_ENDPOINTS_MAX; turn ^= 1) {
        const struct addrinfo *one = next[turn];
        while (one && (one->ai_family == found->ai_family) != (turn == 0)) {
            one = one->ai_next;
        }
        if (one) {
            add_endpoint(endpoints, one->ai_addr, one->ai_addrlen);
        }
        next[turn] = one ? one->ai_next : NULL;
    }
}

slv_status slv_address_resolve(const slv_address *address, slv_endpoints *endpoints, slv_error *err)
{
    *endpoints = (slv_endpoints){0};
    if (address->is_unix) {
        struct sockaddr_un local = {.sun_family = AF_UNIX};
        memcpy(local.sun_path, address->host, strnlen(address->host, UNIX_PATH_MAX));
        add_endpoint(endpoints, &local, sizeof local);
        return SLV_OK;
    }
    char port[sizeof "65535"];
    (void)snprintf(port, sizeof port, "%u", address->port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int code = getaddrinfo(address->host, port, &hints, &found);
    if (code != 0) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("check the host name"),
                        "cannot look up %s: %s", address->host, gai_strerror(code));
    }
    add_in_turns(endpoints, found);
    freeaddrinfo(found);
    return SLV_OK;
}

slv_address slv_address_of_socket(const struct sockaddr *socket, socklen_t len)
{
    slv_address address = {.is_unix = socket->sa_family == AF_UNIX};
    char port[sizeof "65535"];
    uint64_t number = 0;
    if (!address.is_unix &&
        getnameinfo(socket, len, address.host, sizeof address.host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
        slv_u64_parse(slv_view_text(port), &number, NULL) == SLV_OK) {
        address.port = (uint16_t)number;
    }
    return address;
}

static int open_socket(const struct slv_endpoint *endpoint)
{
    return socket(endpoint->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* A socket's file outlives a service that was killed. Nothing else at that path is touched. */
static void remove_if_stale(const char *path, const struct slv_endpoint *endpoint)
{
    struct stat file;
    if (lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode)) {
        return;
    }
    SLV_AUTO(slv_fd_close) int probe = open_socket(endpoint);
    if (probe >= 0 &&
        connect(probe, (const struct sockaddr *)&endpoint->socket, endpoint->len) != 0 &&
        errno == ECONNREFUSED) {
        (void)unlink(path);
    }
}

/* Of a name's addresses, IPv4 is the one that every client tries. */
static struct slv_endpoint choose_endpoint(const slv_endpoints *endpoints)
{
    for (size_t i = 0; i < endpoints->count; i++) {
        if (endpoints->at[i].socket.ss_family == AF_INET) {
            return endpoints->at[i];
        }
    }
    return endpoints->at[0];
}

slv_status slv_address_listen(const slv_address *address, int *fd, slv_address *bound,
                              slv_error *err)
{
    slv_endpoints endpoints;
    SLV_TRY(slv_address_resolve(address, &endpoints, err));
    struct slv_endpoint endpoint = choose_endpoint(&endpoints);
    struct sockaddr *name = (struct sockaddr *)&endpoint.socket;
    if (address->is_unix) {
        remove_if_stale(address->host, &endpoint);
    }
    const int on = 1;
    int listener = open_socket(&endpoint);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        bind(listener, name, endpoint.len) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, name, &endpoint.len) != 0) {
        int code = errno;
        slv_fd_close(&listener);
        slv_address_string text = slv_address_text(address);
        errno = code;
        return slv_fail_errno(err, "cannot listen on %s", text.text);
    }
    *bound = address->is_unix ? *address : slv_address_of_socket(name, endpoint.len);
    *fd = listener;
    return SLV_OK;
}

void slv_address_announce(const slv_address *bound)
{
    (void)printf("listening on %s\n", slv_address_text(bound).text);
    (void)fflush(stdout);
}
