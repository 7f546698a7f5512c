/* HTTP requests and responses as plain values, apart from any socket. */
#ifndef SLV_NET_HTTP_H
#define SLV_NET_HTTP_H

#include "base/json.h"

typedef struct slv_http_pair {
    const char *name;
    const char *value;
} slv_http_pair;

typedef struct slv_http_pairs {
    const slv_http_pair *at;
    size_t count;
} slv_http_pairs;

/* Borrows everything, for as long as the handler runs. */
typedef struct slv_http_request {
    const char *method;
    const char *path; /* unescaped, without the query */
    slv_http_pairs query;
    slv_http_pairs headers;
    slv_view body;
} slv_http_request;

typedef struct slv_http_deferral slv_http_deferral;

/* Start from {0}. */
typedef struct slv_http_response {
    unsigned status;
    const char *content_type; /* a literal; NULL without a body */
    char allow[48];           /* the Allow header of a 405 */
    slv_writer body;
    slv_http_deferral *deferral; /* in place of all the above */
} slv_http_response;

/* An answer that must wait for another thread. The worker serves other connections meanwhile. */
struct slv_http_deferral {
    /* The handler sets these three, and the worker calls them. After `begin`, `wake` must be called
     * once, and within seconds: the server cannot stop before that. */
    void (*begin)(slv_http_deferral *deferral);
    /* After `wake`, unless the client has gone. The request has no body now. */
    void (*finish)(slv_http_deferral *deferral, const slv_http_request *request,
                   slv_http_response *response);
    void (*release)(slv_http_deferral *deferral);

    /* The server sets the rest before `begin`. */
    void (*wake)(slv_http_deferral *deferral); /* for any thread */
    void *worker;
    void *connection;
    slv_http_deferral *prev;
    slv_http_deferral *next;
};

void slv_http_response_clear(slv_http_response *response);

/* The first value of that name, in any case, or NULL. */
const char *slv_http_find(slv_http_pairs pairs, const char *name);

/* What follows "Authorization: Bearer", or nothing. */
slv_view slv_http_bearer_token(const slv_http_request *request);

/* Whether `path` fits `pattern`, in which "{}" stands for one segment. It has at most two,
 * which go to `segments`. A slash at the end of the path makes no difference. */
bool slv_http_path_matches(const char *pattern, const char *path, slv_view segments[2]);

void slv_http_respond_json(slv_http_response *response, unsigned status, const cJSON *value);

/* {"errors": [cause], "code": code, "hint": remedy}, in place of whatever was written before. */
void slv_http_respond_error(slv_http_response *response, unsigned status, const char *code,
                            const slv_error *err);

#endif
