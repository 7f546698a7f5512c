/* JSON over HTTP/1.1 to one server, on libcurl, with a bearer token that goes nowhere else:
 * redirects are not followed, and clear text is for this machine only and never takes a proxy. */
#ifndef SLV_NET_HTTP_CLIENT_H
#define SLV_NET_HTTP_CLIENT_H

#include "net/loop.h"
#include "net/tls/tls.h"

#define SLV_HTTP_REPLY_MAX_BYTES ((size_t)64 << 20)

typedef struct slv_http_client_config {
    const char *url;    /* https://HOST[:PORT][/PREFIX], [http://]LOOPBACK:PORT or unix:PATH */
    slv_view token;     /* may be empty */
    int64_t timeout_ms; /* for each call; 0 for 30 s */
    slv_tls_files tls;  /* for https; without `ca`, the system's CAs are trusted */
    slv_loop *loop;     /* for slv_http_client_start, and outlives the client; may be NULL */
} slv_http_client_config;

/* Keeps its connection between calls. For one thread at a time. */
typedef struct slv_http_client slv_http_client;

/* Copies what it needs from `config`, and does not connect yet. */
SLV_MUST_CHECK slv_status slv_http_client_new(const slv_http_client_config *config,
                                              slv_http_client **client, slv_error *err);
void slv_http_client_free(slv_http_client *client);
SLV_DEFINE_AUTO(slv_http_client, slv_http_client_free)

/* The URL as it was given, for messages. It holds no credentials. */
const char *slv_http_client_url(const slv_http_client *client);

/* Any answer is a success: its status goes to `status` and its body is appended to `reply`.
 * `path` starts with a slash and needs no escaping. */
SLV_MUST_CHECK slv_status slv_http_client_call(slv_http_client *client, const char *method,
                                               const char *path, slv_view body, unsigned *status,
                                               slv_writer *reply, slv_error *err);

typedef struct slv_http_pending slv_http_pending;

/* `failure` is NULL for any answer. `reply` lasts until this returns. It may start or cancel other
 * calls, but not free the client. */
typedef void slv_http_done(const slv_error *failure, unsigned status, slv_view reply, void *user);

/* The same call on the client's loop, where many may be under way. It copies `body`. After SLV_OK,
 * `done` is called once: from the loop, or when the client is freed. */
SLV_MUST_CHECK slv_status slv_http_client_start(slv_http_client *client, const char *method,
                                                const char *path, slv_view body,
                                                slv_http_done *done, void *user,
                                                slv_http_pending **pending, slv_error *err);
/* Abandons a call before its `done`, which then does not follow. Accepts NULL. */
void slv_http_client_cancel(slv_http_pending *call);

#endif
