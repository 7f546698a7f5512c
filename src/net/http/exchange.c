/* Takes one request of the HTTP server from its first line to its response. */
#include <stdlib.h>

#include "base/text.h"
#include "net/http/internal.h"

#define PAIRS_MAX 100 /* of headers, and of query arguments */
/* So much of a refused body is read and dropped, in multiples of the limit on a body. */
#define DISCARD_FACTOR 4

typedef struct exchange {
    slv_http_shared *shared;
    struct MHD_Connection *mhd;
    const char *method;
    const char *path;
    slv_writer body;
    size_t received_bytes;
    size_t held_bytes; /* its part of shared->held_bytes */
    slv_http_deferral *deferral;
    bool admitted;
    bool refused; /* the response is out, and the rest of the body is dropped */
} exchange;

typedef struct pair_list {
    slv_http_pair at[PAIRS_MAX];
    size_t count;
} pair_list;

void *slv_http_on_request_line(void *unused, const char *target, struct MHD_Connection *mhd)
{
    (void)unused;
    (void)target;
    slv_http_connection_enter(slv_http_connection_of(mhd), SLV_HTTP_BUSY);
    return NULL;
}

/* A NUL would cut the text short, and one name would pass for another: it stays escaped. */
size_t slv_http_on_escaped(void *unused, struct MHD_Connection *mhd, char *text)
{
    (void)unused;
    (void)mhd;
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

static enum MHD_Result add_pair(void *context, enum MHD_ValueKind kind, const char *name,
                                const char *value)
{
    (void)kind;
    pair_list *list = context;
    list->at[list->count++] = (slv_http_pair){name, value ? value : ""};
    return list->count < PAIRS_MAX ? MHD_YES : MHD_NO;
}

static slv_http_pairs collect(const exchange *x, enum MHD_ValueKind kind, pair_list *list)
{
    list->count = 0;
    (void)MHD_get_connection_values(x->mhd, kind, add_pair, list);
    return (slv_http_pairs){list->at, list->count};
}

static slv_http_request request_of(const exchange *x, pair_list *query, pair_list *headers)
{
    return (slv_http_request){
        .method = x->method,
        .path = x->path,
        .query = collect(x, MHD_GET_ARGUMENT_KIND, query),
        .headers = collect(x, MHD_HEADER_KIND, headers),
    };
}

static void drop_body(exchange *x)
{
    slv_writer_clear(&x->body);
    x->shared->held_bytes -= x->held_bytes;
    x->held_bytes = 0;
}

/* libmicrohttpd takes no response in the middle of a body, and after one that comes before the
 * body it closes at once; the reset then keeps a client that is still writing from reading why.
 * So an early refusal goes straight to the socket, and reading goes on (RFC 9112, 9.6). */
static void refuse(exchange *x, const slv_http_response *response)
{
    SLV_AUTO(slv_writer_clear) slv_writer wire = {0};
    slv_write_format(&wire, "HTTP/1.1 %u %s\r\nConnection: close\r\n", response->status,
                     MHD_get_reason_phrase_for(response->status));
    if (*response->allow) {
        slv_write_format(&wire, "Allow: %s\r\n", response->allow);
    }
    slv_write_format(&wire, "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n",
                     response->body.len);
    slv_write(&wire, slv_writer_view(&response->body));

    slv_http_connection *connection = slv_http_connection_of(x->mhd);
    (void)send(connection->fd, wire.data, wire.len, MSG_DONTWAIT | MSG_NOSIGNAL);
    (void)shutdown(connection->fd, SHUT_WR);
    slv_http_connection_enter(connection, SLV_HTTP_REFUSED);
    x->refused = true;
    drop_body(x);
}

static void refuse_for(exchange *x, unsigned status, const char *code, const slv_error *why)
{
    SLV_AUTO(slv_http_response_clear) slv_http_response response = {0};
    slv_http_respond_error(&response, status, code, why);
    refuse(x, &response);
}

static void refuse_as_overloaded(exchange *x, const char *what, size_t limit)
{
    slv_error why;
    slv_error_set(&why, SLV_E_UNAVAILABLE, SLV_HINT("try again shortly"),
                  "the server is at its limit of %zu %s", limit, what);
    x->shared->counts[SLV_HTTP_OVERLOADED]++;
    refuse_for(x, MHD_HTTP_SERVICE_UNAVAILABLE, "overloaded", &why);
}

static void ask_for_admission(exchange *x)
{
    pair_list query;
    pair_list headers;
    slv_http_request request = request_of(x, &query, &headers);
    SLV_AUTO(slv_http_response_clear) slv_http_response response = {0};
    x->admitted = x->shared->handler.admit(x->shared->handler.context, &request, &response);
    if (!x->admitted) {
        refuse(x, &response);
    }
}

/* Refuses the request unless its body may reach `len` bytes. */
static void allow_body(exchange *x, uint64_t len)
{
    size_t limit = x->shared->limits.body_bytes;
    if (len > limit) {
        slv_error why;
        slv_error_set(&why, SLV_E_LIMIT, SLV_HINT("send less in one request"),
                      "the body is over the limit of %zu bytes", limit);
        x->shared->counts[SLV_HTTP_TOO_LARGE]++;
        refuse_for(x, MHD_HTTP_CONTENT_TOO_LARGE, "body_too_large", &why);
    } else if (len > SLV_HTTP_SMALL_BODY_BYTES && !x->admitted) {
        ask_for_admission(x);
    }
}

static void begin(exchange *x)
{
    const char *declared =
        MHD_lookup_connection_value(x->mhd, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t len = 0;
    if (slv_http_connection_of(x->mhd)->over_limit) {
        refuse_as_overloaded(x, "connections", x->shared->limits.connections);
    } else if (MHD_get_connection_values(x->mhd, MHD_HEADER_KIND, NULL, NULL) > PAIRS_MAX ||
               MHD_get_connection_values(x->mhd, MHD_GET_ARGUMENT_KIND, NULL, NULL) > PAIRS_MAX) {
        slv_error why;
        slv_error_set(&why, SLV_E_LIMIT, SLV_NO_HINT,
                      "the request has more than %d headers, or query arguments", PAIRS_MAX);
        refuse_for(x, MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE, "too_many_headers", &why);
    } else if (slv_u64_parse(slv_text_trim(slv_view_text(declared)), &len, NULL) == SLV_OK) {
        allow_body(x, len);
    }
}

static void hold(exchange *x, slv_view chunk)
{
    slv_write(&x->body, chunk);
    if (!x->admitted) {
        return;
    }
    x->held_bytes += chunk.len;
    size_t before = atomic_fetch_add(&x->shared->held_bytes, chunk.len);
    if (before + chunk.len > x->shared->limits.held_bytes) {
        refuse_as_overloaded(x, "bytes in request bodies", x->shared->limits.held_bytes);
    }
}

static enum MHD_Result receive(exchange *x, slv_view chunk)
{
    x->received_bytes += chunk.len;
    if (!x->refused) {
        allow_body(x, x->received_bytes);
    }
    if (!x->refused) {
        hold(x, chunk);
    }
    return x->received_bytes / DISCARD_FACTOR > x->shared->limits.body_bytes ? MHD_NO : MHD_YES;
}

static bool add_header(struct MHD_Response *reply, const char *name, const char *value)
{
    return !value || !*value || MHD_add_response_header(reply, name, value) == MHD_YES;
}

static void free_body(void *body)
{
    slv_writer_clear(body);
    free(body);
}

/* Takes over `body`. libmicrohttpd would free a copy of its own without wiping it. */
static struct MHD_Response *reply_with(slv_writer *body)
{
    slv_writer *sent = malloc(sizeof *sent);
    if (!sent) {
        return NULL;
    }
    *sent = *body;
    *body = (slv_writer){0};
    struct MHD_Response *reply = MHD_create_response_from_buffer_with_free_callback_cls(
        sent->len, sent->data, free_body, sent);
    if (!reply) {
        free_body(sent);
    }
    return reply;
}

static enum MHD_Result send_response(const exchange *x, slv_http_response *response)
{
    struct MHD_Response *reply = reply_with(&response->body);
    if (!reply) {
        return MHD_NO;
    }
    bool queued =
        add_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type) &&
        add_header(reply, MHD_HTTP_HEADER_ALLOW, response->allow) &&
        add_header(reply, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store") &&
        add_header(reply, MHD_HTTP_HEADER_CONNECTION, x->shared->draining ? "close" : NULL) &&
        MHD_queue_response(x->mhd, response->status, reply) == MHD_YES;
    MHD_destroy_response(reply);
    return queued ? MHD_YES : MHD_NO;
}

/* Without memory for an answer, all that is left is to close the connection. */
static enum MHD_Result answer(exchange *x)
{
    if (x->refused || x->body.failed) {
        return MHD_NO;
    }
    pair_list query;
    pair_list headers;
    slv_http_request request = request_of(x, &query, &headers);
    request.body = slv_writer_view(&x->body);
    SLV_AUTO(slv_http_response_clear) slv_http_response response = {.body.secret = true};
    if (x->deferral) {
        x->deferral->finish(x->deferral, &request, &response);
    } else {
        x->shared->handler.handle(x->shared->handler.context, &request, &response);
    }
    slv_writer_clear(&x->body); /* still counted as held: the response is of a like size */
    if (response.deferral) {
        x->deferral = response.deferral;
        slv_http_worker_defer(slv_http_connection_of(x->mhd)->worker, x->mhd, x->deferral);
        return MHD_YES;
    }
    return response.body.failed ? MHD_NO : send_response(x, &response);
}

/* Called once for the headers, once for each piece of the body, and once at its end. After a
 * deferral, once more. */
enum MHD_Result slv_http_on_request(void *shared, struct MHD_Connection *mhd, const char *path,
                                    const char *method, const char *version, const char *chunk,
                                    size_t *chunk_len, void **state)
{
    (void)version;
    exchange *x = *state;
    if (!x) {
        *state = x = malloc(sizeof(*x));
        if (!x) {
            return MHD_NO;
        }
        *x = (exchange){shared, mhd, method, path, .body.secret = true};
        begin(x);
        return MHD_YES;
    }
    slv_view piece = SLV_VIEW(chunk, *chunk_len);
    *chunk_len = 0;
    return piece.len ? receive(x, piece) : answer(x);
}

void slv_http_on_finished(void *unused, struct MHD_Connection *mhd, void **state,
                          enum MHD_RequestTerminationCode reason)
{
    (void)unused;
    (void)reason;
    slv_http_connection_enter(slv_http_connection_of(mhd), SLV_HTTP_IDLE);
    exchange *x = SLV_TAKE(*state);
    if (x && x->deferral) {
        x->deferral->release(x->deferral);
    }
    if (x) {
        drop_body(x);
        free(x);
    }
}
