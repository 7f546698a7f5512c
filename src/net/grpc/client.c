#include "net/grpc/client.h"

#include <stdlib.h>

#include "net/grpc/internal.h"

struct slv_grpc_channel {
    slv_grpc_host host;
    slv_address address;
    slv_address named; /* the address under the name that TLS checks */
    slv_address_string authority;
};

static slv_status name_server(slv_grpc_channel *channel, const char *name, slv_error *err)
{
    if (!name || !*name) {
        name = channel->address.is_unix ? "localhost" : channel->address.host;
    }
    if (strlen(name) >= sizeof channel->named.host) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the TLS server name is over %zu bytes long",
                        sizeof channel->named.host - 1);
    }
    channel->named.port = channel->address.port;
    memcpy(channel->named.host, name, strlen(name) + 1);
    channel->host.server_name = channel->named.host;
    channel->authority = slv_address_text(&channel->named);
    return SLV_OK;
}

slv_status slv_grpc_channel_new(slv_loop *loop, const slv_grpc_channel_config *config,
                                slv_grpc_channel **channel, slv_error *err)
{
    SLV_AUTO(slv_grpc_channel_freep) slv_grpc_channel *made = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_grpc_channel){
        .host = slv_grpc_host_of(loop, config->tls, config->max_message_bytes,
                                 config->connect_timeout_ms),
        .address = config->address,
    };
    SLV_TRY(name_server(made, config->server_name, err));
    *channel = SLV_TAKE(made);
    return SLV_OK;
}

void slv_grpc_channel_free(slv_grpc_channel *channel)
{
    if (channel && !channel->host.closing) {
        slv_grpc_host_close(&channel->host);
        free(channel);
    }
}

slv_loop *slv_grpc_channel_loop(const slv_grpc_channel *channel)
{
    return channel->host.loop;
}

slv_status slv_grpc_call(slv_grpc_channel *channel, const char *path, int64_t timeout_ms,
                         slv_grpc_stream **stream, slv_error *err)
{
    return slv_grpc_call_with(channel, &(slv_grpc_head){path, .timeout_ms = timeout_ms}, stream,
                              err);
}

slv_status slv_grpc_call_with(slv_grpc_channel *channel, const slv_grpc_head *head,
                              slv_grpc_stream **stream, slv_error *err)
{
    slv_grpc_host *host = &channel->host;
    if (host->closing) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "shutting down");
    }
    if (!host->connections || host->connections->retired) {
        SLV_TRY(slv_grpc_connection_dial(host, &channel->address, err));
    }
    slv_grpc_stream *made = slv_grpc_stream_new(host->connections);
    if (!made) {
        return slv_fail_memory(err);
    }
    slv_grpc_stream_set_deadline(made, head->timeout_ms);
    slv_error why;
    slv_status status = slv_grpc_submit_request(made, head, channel->authority.text, &why);
    if (status != SLV_OK) {
        slv_grpc_stream_detach(made, &why);
        slv_grpc_cancel(made);
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    *stream = made;
    return SLV_OK;
}
