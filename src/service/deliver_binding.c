#include "service/deliver_binding.h"

slv_status slv_deliver_read_binding(slv_view bytes, slv_envelope *request, slv_view *claimed,
                                    slv_error *err)
{
    SLV_TRY(slv_envelope_parse(bytes, request, err));
    return SLV_PB_PARSE(request->header.channel_header, "ChannelHeader", err,
                        SLV_PB_BYTES(SLV_FIELD_TLS_CERT_HASH, "tls_cert_hash", claimed));
}

slv_status slv_deliver_check_binding(const slv_grpc_stream *client, slv_view claimed,
                                     slv_error *err)
{
    uint8_t presented[SLV_SHA256_BYTES];
    if (!slv_grpc_hash_client_certificate(client, presented) ||
        !slv_view_equal(claimed, SLV_VIEW_OF(presented))) {
        return slv_fail(
            err, SLV_E_DENIED,
            SLV_HINT("set tls_cert_hash to the SHA-256 of the client's TLS certificate"),
            "the request does not name the TLS certificate that its client presented");
    }
    return SLV_OK;
}
