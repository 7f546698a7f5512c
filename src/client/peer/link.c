#include "client/peer/link.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/peer/gateway_failure.h"
#include "crypto/hash.h"

struct slv_peer_link {
    slv_loop *loop;
    slv_tls *tls;
    slv_grpc_channel *channel;
    slv_address_string address;
    int64_t timeout_ms;
    bool mutual_tls;
    uint8_t certificate_hash[SLV_SHA256_BYTES];
};

static slv_status set_up_tls(slv_peer_link *link, const slv_connection *connection, slv_view roots,
                             slv_error *err)
{
    slv_tls_files files = {
        .ca = roots.len ? "the channel's configuration" : connection->tls_ca,
        .cert = connection->tls_client_cert,
        .key = connection->tls_client_key,
    };
    SLV_TRY(slv_tls_client_new_trusting(&files, roots, &link->tls, err));
    link->mutual_tls = files.cert != NULL;
    return link->mutual_tls ? slv_tls_hash_certificate(link->tls, link->certificate_hash, err)
                            : SLV_OK;
}

slv_status slv_peer_link_new(const slv_connection *connection, slv_view tls_roots,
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
    SLV_TRY(slv_loop_new(&made->loop, err));
    SLV_TRY(slv_grpc_channel_new(made->loop, &config, &made->channel, err));
    *link = SLV_TAKE(made);
    return SLV_OK;
}

void slv_peer_link_interrupt(slv_peer_link *link)
{
    slv_loop_stop(link->loop);
}

void slv_peer_link_free(slv_peer_link *link)
{
    if (!link) {
        return;
    }
    slv_grpc_channel_freep(&link->channel);
    slv_loop_freep(&link->loop);
    slv_tls_freep(&link->tls);
    free(link);
}

slv_grpc_channel *slv_peer_link_channel(const slv_peer_link *link)
{
    return link->channel;
}

int64_t slv_peer_link_timeout_ms(const slv_peer_link *link)
{
    return link->timeout_ms;
}

slv_view slv_peer_link_certificate_hash(const slv_peer_link *link)
{
    return link->mutual_tls ? SLV_VIEW_OF(link->certificate_hash) : SLV_EMPTY;
}

slv_status slv_peer_link_call(slv_peer_link *link, const char *path, slv_view request,
                              slv_grpc_reply *reply, slv_error *err)
{
    slv_grpc_request call = {.path = path, .message = request, .timeout_ms = link->timeout_ms};
    slv_status status = slv_grpc_unary_wait(link->channel, &call, reply, err);
    bool peer_said_no = !reply->result.local && reply->result.code != SLV_GRPC_OK;
    return peer_said_no ? slv_gateway_check_result(&reply->result, err) : status;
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
