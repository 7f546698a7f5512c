/* Runs libcurl's transfers on an event loop. They share their connections. */
#ifndef SLV_NET_HTTP_CURL_LOOP_H
#define SLV_NET_HTTP_CURL_LOOP_H

#include <curl/curl.h>

#include "net/loop.h"

#define SLV_CURL_CONNECTIONS_MAX 32L /* further transfers wait for one */

/* Set the first two members. Start a transfer by adding it to `multi`. It must not move. */
typedef struct slv_curl_loop {
    slv_loop *loop;
    void (*done)(CURL *transfer, CURLcode result); /* which removes it from `multi` */
    CURLM *multi;
    struct event *timer;
} slv_curl_loop;

SLV_MUST_CHECK slv_status slv_curl_loop_init(slv_curl_loop *curl, slv_error *err);
/* After every transfer has been removed. */
void slv_curl_loop_clear(slv_curl_loop *curl);

#endif
