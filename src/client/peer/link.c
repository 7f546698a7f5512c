#include "client/peer/link.h"

#include <inttypes.h>
#include <stdlib.h>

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
    slv_grpc_channel_config config = {.tls = made->tls, .server_name = connection->tls_server_name};
    SLV_TRY(slv_address_parse(connection->peer, &config.address, err));
    made->address = slv_address_text(&config.address);
    if (!loop) {
        SLV_TRY(slv_loop_new(&made->own_loop, err));
    }
    made->loop = loop ? loop : made->own_loop;
    SLV_TRY(slv_grpc_channel_new(made->loop, &config, &made->channel, err));
    *link = SLV_TAKE(made);
    return SLV_OK;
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

slv_status slv_peer_link_await(const slv_peer_link *link, slv_peer_stream *stream,
                               slv_writer *message, slv_error *err)
{
    bool timed_out;
    SLV_TRY(slv_peer_stream_next(stream, link->timeout_ms, message, &timed_out, err));
    if (timed_out) {
        return slv_fail(err, SLV_E_TIMEOUT, SLV_HINT("try again, or allow more time"),
                        "%s sent nothing within %" PRId64 " ms", link->address.text,
                        link->timeout_ms);
    }
    return SLV_OK;
}
