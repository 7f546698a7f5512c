#include "net/http/curl_loop.h"

static void on_event(evutil_socket_t fd, short what, void *user)
{
    const slv_curl_loop *curl = user;
    int ready = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int count;
    (void)curl_multi_socket_action(curl->multi, ready ? fd : CURL_SOCKET_TIMEOUT, ready, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(curl->multi, &count));) {
        if (message->msg == CURLMSG_DONE) {
            curl->done(message->easy_handle, message->data.result);
        }
    }
}

/* A socket that cannot be watched leaves its transfer to time out. */
static int watch_socket(CURL *transfer, curl_socket_t fd, int wanted, void *user, void *old_event)
{
    (void)transfer;
    slv_curl_loop *curl = user;
    slv_event_free(old_event);
    struct event *event = NULL;
    if (wanted != CURL_POLL_REMOVE) {
        int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
        event =
            event_new(slv_loop_base(curl->loop), fd, (short)(what | EV_PERSIST), on_event, curl);
        (void)curl_multi_assign(curl->multi, fd, event);
    }
    if (event) {
        (void)event_add(event, NULL);
    }
    return 0;
}

static int set_timer(CURLM *multi, long after_ms, void *user)
{
    (void)multi;
    const slv_curl_loop *curl = user;
    if (after_ms < 0) {
        (void)evtimer_del(curl->timer);
    } else {
        slv_timer_start(curl->timer, after_ms);
    }
    return 0;
}

slv_status slv_curl_loop_init(slv_curl_loop *curl, slv_error *err)
{
    CURLM *multi = curl->multi = curl_multi_init();
    curl->timer = evtimer_new(slv_loop_base(curl->loop), on_event, curl);
    if (!multi || !curl->timer || curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket) ||
        curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, curl) ||
        curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer) ||
        curl_multi_setopt(multi, CURLMOPT_TIMERDATA, curl) ||
        curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, SLV_CURL_CONNECTIONS_MAX) ||
        curl_multi_setopt(multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, SLV_CURL_CONNECTIONS_MAX)) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "libcurl did not start");
    }
    return SLV_OK;
}

void slv_curl_loop_clear(slv_curl_loop *curl)
{
    if (curl->multi) {
        (void)curl_multi_cleanup(curl->multi);
    }
    slv_event_free(curl->timer);
    *curl = (slv_curl_loop){0};
}
