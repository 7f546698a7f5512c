#include "net/https_proxy.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

#define URL_HINT "write http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT"

/* 443 is grpc-go's choice, with or without TLS. */
static const struct scheme {
    const char *name, *default_port;
} schemes[] = {
    {"http", "443"},     {"https", "443"},   {"socks4", "1080"},
    {"socks4a", "1080"}, {"socks5", "1080"}, {"socks5h", "1080"},
};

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

static slv_view without_final_dot(const char *name)
{
    size_t len = strlen(name);
    return SLV_VIEW(name, len && name[len - 1] == '.' ? len - 1 : len);
}

/* "a.com" stands for that name and those below it; ".a.com" and "*.a.com" only for those below. */
static bool is_in_domain(const char *host, const char *entry)
{
    const slv_view name = without_final_dot(host);
    const slv_view domain = without_final_dot(strncmp(entry, "*.", 2) == 0 ? entry + 1 : entry);
    if (domain.len == 0 || name.len < domain.len) {
        return false;
    }
    const char *tail = host + name.len - domain.len;
    return strncasecmp(tail, (const char *)domain.data, domain.len) == 0 &&
           (domain.data[0] == '.' || tail == host || tail[-1] == '.');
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
    slv_view rest = variable("NO_PROXY", "no_proxy");
    for (slv_view entry; slv_text_next_item(&rest, &entry);) {
        if (exempts(entry, target)) {
            return true;
        }
    }
    return slv_address_is_loopback(target);
}

/* Takes "SCHEME://" off the front. NULL if that is no proxy's. */
static const struct scheme *take_scheme(slv_view *url)
{
    const uint8_t *end = memmem(url->data, url->len, "://", 3);
    if (!end) {
        return &schemes[0];
    }
    const slv_view name = slv_view_head(*url, (size_t)(end - url->data));
    *url = slv_view_skip(*url, name.len + 3);
    for (size_t i = 0; i < SLV_COUNT(schemes); i++) {
        if (slv_text_is_word(name, schemes[i].name)) {
            return &schemes[i];
        }
    }
    return NULL;
}

/* People paste a password with its @ and #, which a parser of URLs refuses: so the host starts
 * after the last @. A value that is refused is not quoted, since it may hold a password. */
static slv_status read_proxy(slv_view url, slv_https_proxy *proxy, slv_error *err)
{
    const struct scheme *scheme = take_scheme(&url);
    const uint8_t *at = memrchr(url.data, '@', url.len);
    if (at) {
        proxy->credentials = slv_view_head(url, (size_t)(at - url.data));
        url = slv_view_skip(url, proxy->credentials.len + 1);
    }
    const uint8_t *path = memchr(url.data, '/', url.len);
    const slv_view host = path ? slv_view_head(url, (size_t)(path - url.data)) : url;
    SLV_AUTO(slv_writer_clear) slv_writer address = {.secret = true};
    slv_write(&address, host);
    if (scheme && host.len &&
        (host.data[host.len - 1] == ']' || !memchr(host.data, ':', host.len))) {
        slv_write_format(&address, ":%s", scheme->default_port);
    }
    SLV_TRY(slv_writer_check(&address, err));
    if (!scheme || slv_address_parse(slv_writer_text(&address), &proxy->address, NULL) != SLV_OK ||
        proxy->address.is_unix) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT), "HTTPS_PROXY is not a proxy's URL");
    }
    proxy->scheme = scheme->name;
    return SLV_OK;
}

slv_status slv_https_proxy_find(const slv_address *target, slv_https_proxy *proxy, slv_error *err)
{
    *proxy = (slv_https_proxy){0};
    const slv_view url = variable("HTTPS_PROXY", "https_proxy");
    return url.len && !is_exempt(target) ? read_proxy(url, proxy, err) : SLV_OK;
}

void slv_https_proxy_blame(const slv_https_proxy *proxy, slv_error *why)
{
    if (proxy->scheme) {
        slv_error_prefix(why, "the proxy %s of HTTPS_PROXY",
                         slv_address_text(&proxy->address).text);
    }
}
