#include "net/tunnel.h"

#include <curl/curl.h>

#include "base/encoding.h"
#include "base/secret.h"
#include "base/text.h"

static slv_status write_credentials(slv_view encoded, slv_writer *request, slv_error *err)
{
    int len = 0;
    char *decoded = curl_easy_unescape(NULL, (const char *)encoded.data, (int)encoded.len, &len);
    if (!decoded) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer both = {.secret = true};
    slv_write(&both, SLV_VIEW(decoded, (size_t)len));
    slv_wipe(decoded, (size_t)len);
    curl_free(decoded);
    slv_write_text(&both, memchr(encoded.data, ':', encoded.len) ? "" : ":");
    slv_write_text(request, "Proxy-Authorization: Basic ");
    slv_write_base64(request, slv_writer_view(&both));
    slv_write_text(request, "\r\n");
    return slv_writer_check(&both, err);
}

slv_status slv_tunnel_plan(const slv_address *target, slv_tunnel *tunnel, slv_error *err)
{
    const slv_https_proxy *proxy = &tunnel->proxy;
    SLV_TRY(slv_https_proxy_find(target, &tunnel->proxy, err));
    tunnel->needed = proxy->scheme != NULL;
    if (!tunnel->needed) {
        return SLV_OK;
    }
    if (strncmp(proxy->scheme, "socks", strlen("socks")) == 0) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("name an http:// proxy, or add the host to NO_PROXY"),
                        "HTTPS_PROXY: gRPC does not go through a SOCKS proxy");
    }
    if (strcmp(proxy->scheme, "https") == 0 && proxy->credentials.len) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("write http://USER:PASSWORD@HOST:PORT"),
                        "HTTPS_PROXY: gRPC speaks no TLS to a proxy, so the password would go in "
                        "clear text");
    }
    const slv_address_string to = slv_address_text(target);
    tunnel->request.secret = true;
    slv_write_format(&tunnel->request,
                     "CONNECT %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: selvage/" SLV_VERSION "\r\n",
                     to.text, to.text);
    if (proxy->credentials.len) {
        SLV_TRY(write_credentials(proxy->credentials, &tunnel->request, err));
    }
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
