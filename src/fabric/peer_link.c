#include "fabric/peer_link.h"

#include <stdlib.h>

#include "base/file.h"
#include "crypto/hash.h"
#include "fabric/certificate.h"
#include "fabric/gateway_failure.h"

struct slv_peer_link {
    slv_loop *loop;
    slv_tls *tls;
    slv_grpc_channel *channel;
    int64_t timeout_ms;
    bool mutual_tls;
    uint8_t certificate_hash[SLV_SHA256_BYTES];
};

static slv_status hash_certificate(const char *path, uint8_t *hash, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer pem = {.secret = true}; /* the key may share the file */
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY(slv_file_read(path, SLV_CERTIFICATE_MAX_BYTES, &pem, err));
    SLV_TRY_IN(slv_certificate_parse(slv_writer_view(&pem), &certificate, err), err, "%s", path);
    return slv_hash_once(SLV_SHA256, slv_writer_view(&certificate.der), hash, err);
}

static slv_status set_up_tls(slv_peer_link *link, const slv_connection *connection, slv_error *err)
{
    slv_tls_files files = {
        .ca = connection->tls_ca,
        .cert = connection->tls_client_cert,
        .key = connection->tls_client_key,
    };
    SLV_TRY(slv_tls_client_new(&files, &link->tls, err));
    link->mutual_tls = files.cert != NULL;
    return link->mutual_tls ? hash_certificate(files.cert, link->certificate_hash, err) : SLV_OK;
}

slv_status slv_peer_link_new(const slv_connection *connection, slv_peer_link **link, slv_error *err)
{
    SLV_AUTO(slv_peer_link_freep) slv_peer_link *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->timeout_ms = connection->timeout_ms ? connection->timeout_ms : SLV_CONNECTION_TIMEOUT_MS;
    if (connection->tls_ca) {
        SLV_TRY(set_up_tls(made, connection, err));
    }
    slv_grpc_channel_config config = {.tls = made->tls, .server_name = connection->tls_server_name};
    SLV_TRY(slv_address_parse(connection->peer, &config.address, err));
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

typedef struct waiting {
    bool done;
    slv_writer *message;
    slv_status status;
    slv_error *err;
} waiting;

static void take_first(slv_grpc_stream *stream, slv_view message, void *user)
{
    waiting *wait = user;
    slv_write(wait->message, message);
    wait->status = slv_writer_check(wait->message, wait->err);
    wait->done = true;
    slv_grpc_cancel(stream);
}

static void closed_early(const slv_grpc_result *result, void *user)
{
    waiting *wait = user;
    wait->status = slv_gateway_check_result(result, wait->err);
    if (wait->status == SLV_OK) {
        wait->status = slv_fail(wait->err, SLV_E_FORMAT, SLV_NO_HINT, "the peer sent no answer");
    }
    wait->done = true;
}

slv_status slv_peer_link_first(slv_peer_link *link, const char *path, slv_view request,
                               slv_writer *message, slv_error *err)
{
    static const slv_grpc_events events = {.message = take_first, .closed = closed_early};
    waiting wait = {.message = message, .err = err};
    slv_grpc_stream *stream = NULL;
    slv_loop_poll(link->loop); /* notices a connection that was closed while the loop stood still */
    SLV_TRY(slv_grpc_call(link->channel, path, link->timeout_ms, &stream, err));
    slv_grpc_watch(stream, &events, &wait);
    slv_grpc_send(stream, request);
    slv_grpc_half_close(stream);

    slv_status status = slv_loop_run_until(link->loop, &wait.done, err);
    if (!wait.done) {
        slv_grpc_cancel(stream);
        return slv_never_ok(status);
    }
    return wait.status;
}
