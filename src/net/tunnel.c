#include "net/tunnel.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/encoding.h"
#include "base/text.h"

#define DEFAULT_PORT "443" /* grpc-go's, whatever the scheme */
#define URL_HINT     "write http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT"

SLV_DEFINE_AUTO(CURLU, curl_url_cleanup)
SLV_DEFINE_AUTO(char, curl_free)

static slv_view variable(const char *name, const char *other_name)
{
    slv_view value = slv_text_trim(slv_view_text(getenv(name)));
    return value.len ? value : slv_text_trim(slv_view_text(getenv(other_name)));
}

typedef struct ip_address {
    uint8_t bytes[sizeof(struct in6_addr)];
    size_t bits; /* 0 for a name */
} ip_address;

static ip_address ip_of(const char *host)
{
    ip_address ip = {0};
    if (inet_pton(AF_INET, host, ip.bytes) == 1) {
        ip.bits = 32;
    } else if (inet_pton(AF_INET6, host, ip.bytes) == 1) {
        ip.bits = 128;
    }
    return ip;
}

static bool share_prefix(ip_address one, ip_address other, uint64_t bits)
{
    if (!one.bits || one.bits != other.bits || bits > one.bits) {
        return false;
    }
    for (size_t i = 0; i < bits; i++) {
        if ((one.bytes[i / 8] ^ other.bytes[i / 8]) & (0x80U >> i % 8)) {
            return false;
        }
    }
    return true;
}

/* "a.com" stands for that name and those below it; ".a.com" and "*.a.com" only for those below. */
static bool is_in_domain(const char *host, const char *domain)
{
    domain += strncmp(domain, "*.", 2) == 0 ? 1 : 0;
    size_t len = strlen(domain);
    if (len == 0 || strlen(host) < len) {
        return false;
    }
    const char *tail = host + strlen(host) - len;
    return strcasecmp(tail, domain) == 0 && (*domain == '.' || tail == host || tail[-1] == '.');
}

/* One entry of NO_PROXY: "*", a network, or an address or a domain with or without a port. */
static bool exempts(slv_view entry, const slv_address *target)
{
    char text[sizeof(slv_address_string)];
    (void)snprintf(text, sizeof text, "%.*s", (int)entry.len, (const char *)entry.data);
    const ip_address ip = ip_of(target->host);
    uint64_t number = 0;
    char *slash = strchr(text, '/');
    if (slash) {
        *slash = '\0';
        return slv_u64_parse(slv_view_text(slash + 1), &number, NULL) == SLV_OK &&
               share_prefix(ip, ip_of(text), number);
    }
    char *host = text;
    char *colon = strrchr(text, ':');
    if (colon && !ip_of(text).bits) {
        if (slv_u64_parse(slv_view_text(colon + 1), &number, NULL) != SLV_OK ||
            number != target->port) {
            return false;
        }
        *colon = '\0';
        if (*host == '[' && colon[-1] == ']') {
            host++;
            colon[-1] = '\0';
        }
    }
    return slv_view_is(entry, "*") ||
           (ip.bits ? share_prefix(ip, ip_of(host), ip.bits) : is_in_domain(target->host, host));
}

static bool is_exempt(const slv_address *target)
{
    for (slv_view rest = variable("NO_PROXY", "no_proxy"); rest.len;) {
        const uint8_t *comma = memchr(rest.data, ',', rest.len);
        size_t len = comma ? (size_t)(comma - rest.data) : rest.len;
        slv_view entry = slv_text_trim(slv_view_head(rest, len));
        if (entry.len && exempts(entry, target)) {
            return true;
        }
        rest = slv_view_skip(rest, comma ? len + 1 : len);
    }
    return slv_address_is_loopback(target);
}

static slv_status write_credentials(CURLU *url, const char *scheme, slv_writer *request,
                                    slv_error *err)
{
    SLV_AUTO(curl_freep) char *user = NULL;
    SLV_AUTO(curl_freep) char *password = NULL;
    if (curl_url_get(url, CURLUPART_USER, &user, CURLU_URLDECODE) != CURLUE_OK) {
        return SLV_OK;
    }
    if (strcmp(scheme, "https") == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT),
                        "gRPC speaks no TLS to a proxy, so the password would go in clear text");
    }
    (void)curl_url_get(url, CURLUPART_PASSWORD, &password, CURLU_URLDECODE);
    SLV_AUTO(slv_writer_clear) slv_writer both = {.secret = true};
    slv_write_format(&both, "%s:%s", user, password ? password : "");
    slv_write_text(request, "Proxy-Authorization: Basic ");
    slv_write_base64(request, slv_writer_view(&both));
    slv_write_text(request, "\r\n");
    return slv_writer_check(&both, err);
}

/* A value that is refused is not quoted, since it may hold a password. */
static slv_status read_proxy(slv_view given, slv_tunnel *tunnel, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {.secret = true};
    slv_write_text(&text, slv_view_contains(given, SLV_LITERAL("://")) ? "" : "http://");
    slv_write(&text, given);
    SLV_AUTO(curl_url_cleanupp) CURLU *url = curl_url();
    SLV_AUTO(curl_freep) char *scheme = NULL;
    SLV_AUTO(curl_freep) char *host = NULL;
    SLV_AUTO(curl_freep) char *port = NULL;
    if (!url || curl_url_set(url, CURLUPART_URL, slv_writer_text(&text), 0) ||
        curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) ||
        curl_url_get(url, CURLUPART_HOST, &host, 0) ||
        (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT), "it is not an HTTP URL");
    }
    (void)curl_url_get(url, CURLUPART_PORT, &port, 0);
    SLV_AUTO(slv_writer_clear) slv_writer address = {0};
    slv_write_format(&address, "%s:%s", host, port ? port : DEFAULT_PORT);
    SLV_TRY(slv_address_parse(slv_writer_text(&address), &tunnel->proxy, err));
    return write_credentials(url, scheme, &tunnel->request, err);
}

slv_status slv_tunnel_plan(const slv_address *target, slv_tunnel *tunnel, slv_error *err)
{
    slv_view proxy = variable("HTTPS_PROXY", "https_proxy");
    tunnel->needed = proxy.len && !is_exempt(target);
    if (!tunnel->needed) {
        return SLV_OK;
    }
    const slv_address_string to = slv_address_text(target);
    tunnel->request.secret = true;
    slv_write_format(&tunnel->request,
                     "CONNECT %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: selvage/" SLV_VERSION "\r\n",
                     to.text, to.text);
    SLV_TRY_IN(read_proxy(proxy, tunnel, err), err, "HTTPS_PROXY");
    slv_write_text(&tunnel->request, "\r\n");
    return slv_writer_check(&tunnel->request, err);
}

static bool ends_with(slv_view text, slv_view end)
{
    return text.len >= end.len && slv_view_equal(slv_view_skip(text, text.len - end.len), end);
}

/* `line` is such as "HTTP/1.1 200 OK". RFC 9110, 9.3.6: any 2xx opens the tunnel. */
static slv_status check_status_line(slv_view line, slv_error *err)
{
    const size_t code_at = strlen("HTTP/1.1 ");
    uint64_t code = 0;
    if (!slv_view_starts_with(line, SLV_LITERAL("HTTP/1.")) || line.len < code_at ||
        slv_u64_parse(slv_view_head(slv_view_skip(line, code_at), 3), &code, NULL) != SLV_OK) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("check HTTPS_PROXY"),
                        "it does not speak HTTP");
    }
    if (code / 100 != 2) {
        return slv_fail(err, SLV_E_UNAVAILABLE,
                        code == 407 ? SLV_HINT("check the user and the password in HTTPS_PROXY")
                                    : SLV_HINT("to connect directly, add the host to NO_PROXY"),
                        "it answered HTTP %u", (unsigned)code);
    }
    return SLV_OK;
}

slv_status slv_tunnel_take(slv_tunnel *tunnel, uint8_t byte, bool *open, slv_error *err)
{
    slv_write_u8(&tunnel->answer, byte);
    SLV_TRY(slv_writer_check(&tunnel->answer, err));
    slv_view answer = slv_writer_view(&tunnel->answer);
    if (answer.len > SLV_TUNNEL_ANSWER_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("check HTTPS_PROXY"),
                        "its answer's headers are over %zu bytes", SLV_TUNNEL_ANSWER_MAX_BYTES);
    }
    *open = ends_with(answer, SLV_LITERAL("\n\r\n")) || ends_with(answer, SLV_LITERAL("\n\n"));
    return byte == '\n' ? check_status_line(answer, err) : SLV_OK;
}

void slv_tunnel_clear(slv_tunnel *tunnel)
{
    slv_writer_clear(&tunnel->request);
    slv_writer_clear(&tunnel->answer);
}
