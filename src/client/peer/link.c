#include "client/peer/link.h"

#include <assert.h>
#include <stdlib.h>

#define PROBE_AFTER_MIN_MS 100
#define PROBE_AFTER_MAX_MS 5000
#define SILENCE_TIMEOUT_MS 20000

static slv_status set_up_tls(slv_peer_link *link, const slv_connection *connection, slv_view roots,
                             slv_error *err)
{
    slv_tls_files files = {
        .ca = roots.len ? "the channel's configuration" : connection->tls_ca,
        .cert = connection->tls_client_cert,
        .key = connection->tls_client_key,
    };
    SLV_TRY(slv_tls_client_new_trusting(&files, roots, &link->tls, err));
    if (files.cert) {
        SLV_TRY(slv_tls_hash_certificate(link->tls, link->hash_bytes, err));
        link->certificate_hash = SLV_VIEW_OF(link->hash_bytes);
    }
    return SLV_OK;
}

/* A third of the timeout, so that the call after one that timed out finds its connection retired.
 */
static int64_t probe_after_ms(int64_t timeout_ms)
{
    int64_t third_ms = timeout_ms / 3;
    if (third_ms < PROBE_AFTER_MIN_MS) {
        return PROBE_AFTER_MIN_MS;
    }
    return third_ms < PROBE_AFTER_MAX_MS ? third_ms : PROBE_AFTER_MAX_MS;
}

static slv_status open_channel(slv_peer_link *link, const slv_connection *connection,
                               slv_error *err)
{
    slv_grpc_target fallbacks[SLV_GRPC_TARGETS_MAX];
    slv_grpc_channel_config config = {.tls = link->tls,
                                      .server_name = connection->tls_server_name,
                                      .fallbacks = fallbacks,
                                      .fallback_count = connection->fallback_count,
                                      .probe_after_ms = probe_after_ms(link->timeout_ms),
                                      .silence_timeout_ms = SILENCE_TIMEOUT_MS};
    assert(config.fallback_count < SLV_COUNT(fallbacks));
    SLV_TRY(slv_address_parse(connection->peer, &config.address, err));
    for (size_t i = 0; i < config.fallback_count; i++) {
        fallbacks[i].server_name = connection->fallbacks[i].tls_server_name;
        SLV_TRY(slv_address_parse(connection->fallbacks[i].address, &fallbacks[i].address, err));
    }
    return slv_grpc_channel_new(link->loop, &config, &link->channel, err);
}

slv_status slv_peer_link_new(slv_loop *loop, const slv_connection *connection, slv_view tls_roots,
                             slv_peer_link **link, slv_error *err)
{
    SLV_AUTO(slv_peer_link_freep) slv_peer_link *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->timeout_ms = connection->timeout_ms ? connection->timeout_ms : SLV_CONNECTION_TIMEOUT_MS;
    if (connection->tls_ca || tls_roots.len) {
        SLV_TRY(set_up_tls(made, connection, tls_roots, err));
    }
    if (!loop) {
        SLV_TRY(slv_loop_new(&made->own_loop, err));
    }
    made->loop = loop ? loop : made->own_loop;
    SLV_TRY(open_channel(made, connection, err));
    *link = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_peer_link_show_certificate(slv_peer_link *link, slv_error *err)
{
    if (!link->tls || link->certificate_hash.len) {
        return SLV_OK;
    }
    SLV_TRY(slv_tls_make_up_certificate(link->tls, err));
    link->certificate_hash = SLV_VIEW_OF(link->hash_bytes);
    return slv_tls_hash_certificate(link->tls, link->hash_bytes, err);
}

void slv_peer_link_free(slv_peer_link *link)
{
    if (!link) {
        return;
    }
    slv_grpc_channel_freep(&link->channel);
    slv_loop_freep(&link->own_loop);
    slv_tls_freep(&link->tls);
    free(link);
}
