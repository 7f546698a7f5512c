#include "net/http/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include <utlist.h>

#include "base/secret.h"
#include "base/text.h"
#include "net/http/curl_loop.h"
#include "net/https_proxy.h"
#include "net/transport.h"

#define DEFAULT_TIMEOUT_MS 30000
#define CONNECT_TIMEOUT_MS 10000L
#define HEADERS_MAX_BYTES  ((size_t)64 << 10)
#define URL_HINT           "write https://HOST:PORT, http://127.0.0.1:PORT or unix:PATH"

typedef struct transfer {
    CURL *curl;
    size_t header_bytes; /* of the answer that is being read */
    char failure[CURL_ERROR_SIZE];
} transfer;

struct slv_http_pending {
    transfer transfer;
    slv_http_client *client;
    slv_writer body, reply;
    slv_http_done *done;
    void *user;
    slv_http_pending *prev, *next;
};

struct slv_http_client {
    CURL *curl; /* makes the calls that block, and is copied for each of the others */
    transfer blocking;
    slv_curl_loop on_loop;
    bool takes_calls; /* on that loop */
    slv_http_pending *pending;
    struct curl_slist *headers;
    slv_https_proxy proxy;
    slv_writer url;  /* as it was given */
    slv_writer base; /* what paths are appended to */
};

SLV_DEFINE_AUTO(CURLU, curl_url_cleanup)
SLV_DEFINE_AUTO(char, curl_free)

static slv_status check_set(bool failed, slv_error *err)
{
    return failed ? slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "libcurl refused an option")
                  : SLV_OK;
}

/* Not parsed as an address is, since a URL's host may be in any script. */
static slv_address address_of(const char *host, const char *port)
{
    slv_address address = {.port = (uint16_t)strtoul(port, NULL, 10)};
    const char *bare = *host == '[' ? host + 1 : host;
    (void)snprintf(address.host, sizeof address.host, "%.*s", (int)strcspn(bare, "]"), bare);
    return address;
}

/* Left to itself, libcurl would read the environment by other rules than those for a peer, and
 * quote in its errors a URL that holds a password. */
static slv_status choose_proxy(slv_http_client *client, const slv_address *target, slv_error *err)
{
    const slv_https_proxy *proxy = &client->proxy;
    SLV_TRY(slv_https_proxy_find(target, &client->proxy, err));
    CURL *curl = client->curl;
    if (!proxy->scheme) {
        return check_set(curl_easy_setopt(curl, CURLOPT_PROXY, ""), err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer url = {0};
    SLV_AUTO(slv_writer_clear) slv_writer credentials = {.secret = true};
    slv_write_format(&url, "%s://%s", proxy->scheme, slv_address_text(&proxy->address).text);
    slv_write(&credentials, proxy->credentials);
    SLV_TRY(slv_writer_check(&url, err));
    SLV_TRY(slv_writer_check(&credentials, err));
    return check_set(curl_easy_setopt(curl, CURLOPT_PROXY, slv_writer_text(&url)) ||
                         curl_easy_setopt(curl, CURLOPT_NOPROXY, "") ||
                         curl_easy_setopt(curl, CURLOPT_PROXYUSERPWD,
                                          credentials.len ? slv_writer_text(&credentials) : NULL),
                     err);
}

static bool has_part(CURLU *url, CURLUPart part)
{
    SLV_AUTO(curl_freep) char *text = NULL;
    return curl_url_get(url, part, &text, 0) == CURLUE_OK;
}

static slv_status aim_at_socket(slv_http_client *client, const char *path, slv_error *err)
{
    slv_write_text(&client->base, "http://localhost");
    return check_set(curl_easy_setopt(client->curl, CURLOPT_UNIX_SOCKET_PATH, path) ||
                         curl_easy_setopt(client->curl, CURLOPT_PROXY, ""),
                     err);
}

/* A URL that is refused is not quoted, since it may hold a password. */
static slv_status aim_at_host(slv_http_client *client, const char *given, slv_error *err)
{
    slv_write_format(&client->base, "%s%s", strstr(given, "://") ? "" : "http://", given);
    while (client->base.len && client->base.data[client->base.len - 1] == '/') {
        slv_writer_truncate(&client->base, client->base.len - 1);
    }
    SLV_AUTO(curl_url_cleanupp) CURLU *url = curl_url();
    SLV_AUTO(curl_freep) char *scheme = NULL;
    SLV_AUTO(curl_freep) char *host = NULL;
    SLV_AUTO(curl_freep) char *port = NULL;
    if (!url || curl_url_set(url, CURLUPART_URL, slv_writer_text(&client->base), 0) ||
        curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) ||
        curl_url_get(url, CURLUPART_HOST, &host, 0) ||
        curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) ||
        (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT), "this is not an HTTP URL");
    }
    if (has_part(url, CURLUPART_USER) || has_part(url, CURLUPART_QUERY) ||
        has_part(url, CURLUPART_FRAGMENT)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT),
                        "the URL cannot have a user, a query or a fragment");
    }
    const slv_address target = address_of(host, port);
    if (!slv_address_is_loopback(&target) && strcmp(scheme, "https") != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT(URL_HINT),
                        "%s is not a loopback address, so the token would travel in clear text",
                        host);
    }
    return choose_proxy(client, &target, err);
}

static slv_status aim(slv_http_client *client, const char *url, slv_error *err)
{
    slv_write(&client->url, slv_text_trim(slv_view_text(url)));
    SLV_TRY(slv_writer_check(&client->url, err));
    const char *given = slv_writer_text(&client->url);
    slv_view unix_scheme = SLV_LITERAL("unix:");
    if (slv_view_starts_with(slv_view_text(given), unix_scheme)) {
        return aim_at_socket(client, given + unix_scheme.len, err);
    }
    return aim_at_host(client, given, err);
}

static slv_status add_header(slv_http_client *client, const char *line, slv_error *err)
{
    struct curl_slist *longer = curl_slist_append(client->headers, line);
    if (!longer) {
        return slv_fail_memory(err);
    }
    client->headers = longer;
    return SLV_OK;
}

static slv_status add_token(slv_http_client *client, slv_view token, slv_error *err)
{
    for (size_t i = 0; i < token.len; i++) {
        if (token.data[i] <= ' ' || token.data[i] > '~') {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("copy the token again, and nothing else"),
                            "byte %zu of the token is not a visible ASCII character", i + 1);
        }
    }
    SLV_AUTO(slv_writer_clear) slv_writer line = {.secret = true};
    slv_write_text(&line, "Authorization: Bearer ");
    slv_write(&line, token);
    SLV_TRY(slv_writer_check(&line, err));
    return token.len ? add_header(client, slv_writer_text(&line), err) : SLV_OK;
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    slv_writer *reply = context;
    size_t len = size * count;
    if (reply->len + len > SLV_HTTP_REPLY_MAX_BYTES) {
        return 0;
    }
    slv_write(reply, SLV_VIEW(data, len));
    return len;
}

/* libcurl keeps every header and trailer, and not all of its releases bound them. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl sets the type */
static size_t count_header(char *line, size_t size, size_t count, void *context)
{
    (void)line;
    transfer *call = context;
    call->header_bytes += size * count;
    return call->header_bytes > HEADERS_MAX_BYTES ? 0 : size * count;
}

static slv_status use_tls(slv_http_client *client, const slv_tls_files *files, slv_error *err)
{
    if (!files->ca && !files->cert && !files->key) {
        return SLV_OK;
    }
    if (strncasecmp(slv_writer_text(&client->base), "https:", strlen("https:")) != 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("write https://HOST:PORT"),
                        "TLS files were given, but %s is not an https URL",
                        slv_http_client_url(client));
    }
    SLV_TRY(slv_tls_check_files(files, err)); /* libcurl would not say what is wrong with them */
    CURL *curl = client->curl;
    bool failed = files->ca && (curl_easy_setopt(curl, CURLOPT_CAINFO, files->ca) ||
                                curl_easy_setopt(curl, CURLOPT_CAPATH, NULL));
    return check_set(failed || curl_easy_setopt(curl, CURLOPT_SSLCERT, files->cert) ||
                         curl_easy_setopt(curl, CURLOPT_SSLKEY, files->key),
                     err);
}

static int on_socket_made(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)context, (void)purpose;
    slv_transport_tune(fd, true);
    return CURL_SOCKOPT_OK;
}

static CURLcode on_tls_made(CURL *curl, void *tls, void *context)
{
    (void)curl, (void)context;
    slv_tls_verify_as_fabric(tls);
    return CURLE_OK;
}

/* Under HTTP/1.1 a call that times out takes its connection with it. Under HTTP/2, which an ingress
 * offers, the next call would use the silent one. Among a name's addresses libcurl races the two
 * families, and within one gives each address half of the time that is left for connecting. */
static slv_status set_up_connections(CURL *curl, slv_error *err)
{
    return check_set(curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) ||
                         curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS) ||
                         curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket_made) ||
                         curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, on_tls_made),
                     err);
}

static slv_status configure(slv_http_client *client, const slv_http_client_config *config,
                            slv_error *err)
{
    SLV_TRY(aim(client, config->url, err));
    SLV_TRY(use_tls(client, &config->tls, err));
    SLV_TRY(add_header(client, "Content-Type: application/json", err));
    SLV_TRY(add_token(client, slv_text_trim(config->token), err));
    CURL *curl = client->curl;
    SLV_TRY(set_up_connections(curl, err));
    long timeout_ms = config->timeout_ms ? (long)config->timeout_ms : DEFAULT_TIMEOUT_MS;
    return check_set(curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers) ||
                         curl_easy_setopt(curl, CURLOPT_USERAGENT, "selvage/" SLV_VERSION) ||
                         curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L) ||
                         curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
                         curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout_ms) ||
                         curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, count_header) ||
                         curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive),
                     err);
}

static slv_status explain(const transfer *call, CURLcode result, slv_error *err)
{
    const char *cause = *call->failure ? call->failure : curl_easy_strerror(result);
    if (call->header_bytes > HEADERS_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the answer's headers are over %zu bytes",
                        HEADERS_MAX_BYTES);
    }
    switch (result) {
    case CURLE_WRITE_ERROR:
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the answer is over %zu bytes",
                        SLV_HTTP_REPLY_MAX_BYTES);
    case CURLE_OPERATION_TIMEDOUT:
        return slv_fail(err, SLV_E_TIMEOUT, SLV_HINT("look at the service's log"), "%s", cause);
    case CURLE_PEER_FAILED_VERIFICATION:
        return slv_fail(err, SLV_E_UNAVAILABLE,
                        SLV_HINT("name its CA, and connect by a name in its certificate"), "%s",
                        cause);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return slv_fail(
            err, SLV_E_UNAVAILABLE,
            SLV_HINT(
                "check whether the service wants https://, or a client certificate; its log says"),
            "%s", cause);
    default:
        return slv_fail(err, SLV_E_UNAVAILABLE,
                        SLV_HINT("check that the service is running, and its address"), "%s",
                        cause);
    }
}

static slv_status set_body(CURL *curl, slv_view body, slv_error *err)
{
    if (!body.len) {
        return check_set(curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L), err);
    }
    return check_set(curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.len) ||
                         curl_easy_setopt(curl, CURLOPT_POSTFIELDS, (const char *)body.data),
                     err);
}

/* `body` and `reply` must last until the transfer ends. */
static slv_status prepare(slv_http_client *client, transfer *call, const char *method,
                          const char *path, slv_view body, slv_writer *reply, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer url = {0};
    slv_write_format(&url, "%s%s", slv_writer_text(&client->base), path);
    SLV_TRY(slv_writer_check(&url, err));
    CURL *curl = call->curl;
    SLV_TRY(set_body(curl, body, err));
    return check_set(curl_easy_setopt(curl, CURLOPT_URL, slv_writer_text(&url)) ||
                         curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method) ||
                         curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, call->failure) ||
                         curl_easy_setopt(curl, CURLOPT_HEADERDATA, call) ||
                         curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply),
                     err);
}

/* Where there is a proxy, it is all that libcurl connects to. */
static bool is_proxy_failure(CURL *curl, CURLcode result)
{
    long tunnel_status = 0;
    (void)curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    return result == CURLE_COULDNT_RESOLVE_PROXY || result == CURLE_COULDNT_CONNECT ||
           tunnel_status >= 300;
}

static slv_status conclude(const slv_http_client *client, const transfer *call, CURLcode result,
                           const slv_writer *reply, unsigned *status, slv_error *err)
{
    long code = 0;
    if (result == CURLE_OK) {
        result = curl_easy_getinfo(call->curl, CURLINFO_RESPONSE_CODE, &code);
    }
    if (result != CURLE_OK) {
        slv_status failure = explain(call, result, err);
        if (client->proxy.scheme && is_proxy_failure(call->curl, result)) {
            slv_https_proxy_blame(&client->proxy, err);
            slv_error_hint(err, "check HTTPS_PROXY, or add the host to NO_PROXY");
        }
        return failure;
    }
    *status = (unsigned)code;
    return slv_writer_check(reply, err);
}

slv_status slv_http_client_call(slv_http_client *client, const char *method, const char *path,
                                slv_view body, unsigned *status, slv_writer *reply, slv_error *err)
{
    client->blocking = (transfer){.curl = client->curl};
    SLV_TRY(prepare(client, &client->blocking, method, path, body, reply, err));
    return conclude(client, &client->blocking, curl_easy_perform(client->curl), reply, status, err);
}

void slv_http_client_cancel(slv_http_pending *call)
{
    if (!call) {
        return;
    }
    if (call->transfer.curl) {
        (void)curl_multi_remove_handle(call->client->on_loop.multi, call->transfer.curl);
        curl_easy_cleanup(call->transfer.curl);
    }
    DL_DELETE(call->client->pending, call);
    slv_writer_clear(&call->body);
    slv_writer_clear(&call->reply);
    free(call);
}
SLV_DEFINE_AUTO(slv_http_pending, slv_http_client_cancel)

static void on_transfer_done(CURL *curl, CURLcode result)
{
    char *owner = NULL;
    (void)curl_easy_getinfo(curl, CURLINFO_PRIVATE, &owner);
    slv_http_pending *call = (void *)owner;
    unsigned status = 0;
    slv_error why;
    bool failed =
        conclude(call->client, &call->transfer, result, &call->reply, &status, &why) != SLV_OK;
    call->done(failed ? &why : NULL, status, slv_writer_view(&call->reply), call->user);
    slv_http_client_cancel(call);
}

slv_status slv_http_client_start(slv_http_client *client, const char *method, const char *path,
                                 slv_view body, slv_http_done *done, void *user,
                                 slv_http_pending **pending, slv_error *err)
{
    if (!client->takes_calls) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "the client is closing, or on no loop");
    }
    SLV_AUTO(slv_http_client_cancelp) slv_http_pending *call = malloc(sizeof *call);
    if (!call) {
        return slv_fail_memory(err);
    }
    *call = (slv_http_pending){.transfer.curl = curl_easy_duphandle(client->curl),
                               .client = client,
                               .body.secret = true,
                               .reply.secret = true,
                               .done = done,
                               .user = user};
    DL_APPEND(client->pending, call);
    slv_write(&call->body, body);
    CURL *curl = call->transfer.curl;
    SLV_TRY(curl ? slv_writer_check(&call->body, err) : slv_fail_memory(err));
    SLV_TRY(prepare(client, &call->transfer, method, path, slv_writer_view(&call->body),
                    &call->reply, err));
    SLV_TRY(check_set(curl_easy_setopt(curl, CURLOPT_PRIVATE, call) ||
                          curl_multi_add_handle(client->on_loop.multi, curl),
                      err));
    *pending = SLV_TAKE(call);
    return SLV_OK;
}

slv_status slv_http_client_new(const slv_http_client_config *config, slv_http_client **client,
                               slv_error *err)
{
    SLV_AUTO(slv_http_client_freep) slv_http_client *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    made->curl = curl_easy_init();
    if (!made->curl) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "libcurl did not start");
    }
    SLV_TRY(configure(made, config, err));
    SLV_TRY(slv_writer_check(&made->base, err));
    if (config->loop) {
        made->on_loop = (slv_curl_loop){config->loop, .done = on_transfer_done};
        SLV_TRY(slv_curl_loop_init(&made->on_loop, err));
        made->takes_calls = true;
    }
    *client = SLV_TAKE(made);
    return SLV_OK;
}

void slv_http_client_free(slv_http_client *client)
{
    if (!client) {
        return;
    }
    static const slv_error closing = {.status = SLV_E_UNAVAILABLE, .message = "shutting down"};
    client->takes_calls = false; /* or a `done` might start another */
    while (client->pending) {
        slv_http_pending *call = client->pending;
        call->done(&closing, 0, SLV_EMPTY, call->user);
        slv_http_client_cancel(call);
    }
    slv_curl_loop_clear(&client->on_loop);
    curl_easy_cleanup(client->curl);
    for (struct curl_slist *header = client->headers; header; header = header->next) {
        slv_wipe(header->data, strlen(header->data));
    }
    curl_slist_free_all(client->headers);
    slv_writer_clear(&client->url);
    slv_writer_clear(&client->base);
    free(client);
}

const char *slv_http_client_url(const slv_http_client *client)
{
    return (const char *)client->url.data;
}
