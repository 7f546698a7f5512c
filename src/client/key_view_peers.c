/* A view whose profile names several peers. A peer that is cut off from the orderers still answers,
 * with an old height. So the view keeps the greatest height that any peer has reported, and a
 * reading that is short of it does not make the view fresh. */
#include "client/key_view_parts.h"

#include <assert.h>
#include <inttypes.h>

#include "base/clock.h"

#define POLLS_PER_ROUND 5 /* more than one, the time that a peer gets to catch up */

static void note_height(slv_key_view *view, uint64_t height)
{
    if (height > view->known_height) {
        view->known_height = height;
        view->known_ns = slv_clock_steady_ns();
    }
}

slv_status slv_key_view_connect(slv_key_view *view, slv_peer_ledger *ledger, slv_error *err)
{
    pthread_mutex_lock(&view->lock);
    const uint64_t known = view->known_height;
    pthread_mutex_unlock(&view->lock);
    SLV_TRY(slv_peer_ledger_connect(ledger, known, err));
    if (ledger->height < known) { /* every peer was rolled back */
        pthread_mutex_lock(&view->lock);
        view->known_height = ledger->height;
        pthread_mutex_unlock(&view->lock);
    }
    return SLV_OK;
}

slv_status slv_key_view_discount(slv_key_view *view, const slv_reading *reading,
                                 slv_reading_progress *progress, slv_error *err)
{
    if (!view->config.connection->fallback_count) {
        return SLV_OK;
    }
    note_height(view, reading->ledger->height);
    note_height(view, progress->height);
    const int64_t asked_ns = progress->reached_ns;
    if (progress->height == view->known_height) {
        return SLV_OK;
    }
    progress->reached_ns = SLV_NEVER;
    if (asked_ns > view->known_ns + view->config.poll_interval_ms * SLV_NS_PER_MS) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("check that it reaches the orderers"),
                        "%s has %" PRIu64 " blocks, and another peer has %" PRIu64,
                        slv_peer_ledger_address(reading->ledger).text, progress->height,
                        view->known_height);
    }
    return SLV_OK;
}

typedef struct other_peer {
    slv_connection connection; /* to it alone */
    slv_peer_ledger *ledger;
    bool connected;
} other_peer;

/* Called with the lock, which it lets go of while it waits. A peer that fails says nothing. */
static void ask(slv_key_view *view, other_peer *peer)
{
    if (!peer->ledger &&
        slv_peer_ledger_new(&peer->connection, view->config.trust, &peer->ledger, NULL) != SLV_OK) {
        return;
    }
    assert(peer->ledger);
    view->threads[SLV_COMPARE_PEERS].ledger = peer->ledger;
    pthread_mutex_unlock(&view->lock);
    slv_status status = peer->connected ? slv_peer_ledger_ask_height(peer->ledger, NULL)
                                        : slv_peer_ledger_connect(peer->ledger, 0, NULL);
    pthread_mutex_lock(&view->lock);
    view->threads[SLV_COMPARE_PEERS].ledger = NULL;
    peer->connected = status == SLV_OK;
    if (peer->connected) {
        note_height(view, peer->ledger->height);
    }
}

void *slv_key_view_keep_comparing(void *argument)
{
    slv_key_view *view = argument;
    const slv_connection *all = view->config.connection;
    const size_t count = all->fallback_count + 1;
    other_peer peers[SLV_GRPC_TARGETS_MAX] = {0};
    for (size_t i = 0; i < count; i++) {
        peers[i].connection = slv_connection_to_one(all, i);
    }
    pthread_mutex_lock(&view->lock);
    while (count > 1 && !view->stopping) {
        int64_t due_ns =
            slv_clock_steady_ns() + POLLS_PER_ROUND * view->config.poll_interval_ms * SLV_NS_PER_MS;
        while (!view->stopping && slv_clock_steady_ns() < due_ns) {
            slv_wait_until(&view->changed, &view->lock, due_ns);
        }
        for (size_t i = 0; i < count && !view->stopping; i++) {
            ask(view, &peers[i]);
        }
    }
    pthread_mutex_unlock(&view->lock);
    for (size_t i = 0; i < count; i++) {
        slv_peer_ledger_free(peers[i].ledger);
    }
    return NULL;
}
