#include "services/signer/transit/reply.h"

#include <stdio.h>

#include "base/encoding.h"
#include "base/secret.h"

#define ID_BYTES   16
#define IDS_A_DRAW 64

/* Ids are no secret, and a draw costs about the same whatever its size. */
static slv_status next_id(slv_view *id, slv_error *err)
{
    static _Thread_local uint8_t drawn[IDS_A_DRAW][ID_BYTES];
    static _Thread_local size_t left;
    if (!left) {
        SLV_TRY(slv_random(drawn, sizeof(drawn), err));
        left = IDS_A_DRAW;
    }
    *id = SLV_VIEW(drawn[--left], ID_BYTES);
    return SLV_OK;
}

slv_status slv_transit_reply(slv_call *call, cJSON *data, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *owned = data;
    slv_view random;
    SLV_TRY(next_id(&random, err));
    slv_hex_string hex = slv_hex(random);
    char id[sizeof("01234567-0123-0123-0123-0123456789ab")];
    (void)snprintf(id, sizeof(id), "%.8s-%.4s-%.4s-%.4s-%.12s", hex.text, hex.text + 8,
                   hex.text + 12, hex.text + 16, hex.text + 20);

    /* Nothing here is leased or wrapped, but clients with typed answers require the fields. */
    /* clang-format off */
    cJSON *reply = slv_json_pack("{s:s, s:s, s:b, s:i, s:o, s:n, s:n, s:n, s:s}",
                                  "request_id", id,
                                  "lease_id", "",
                                  "renewable", false,
                                  "lease_duration", 0,
                                  "data", SLV_TAKE(owned),
                                  "wrap_info",
                                  "warnings",
                                  "auth",
                                  "mount_type", "transit");
    /* clang-format on */
    return slv_call_reply(call, reply, err);
}

bool slv_transit_respond_absent(const slv_http_request *request, slv_refusal refusal,
                                const slv_error *cause, slv_http_response *response)
{
    if (refusal != SLV_KEY_NOT_FOUND || !slv_http_find(request->headers, "X-Vault-Request")) {
        return false;
    }
    SLV_AUTO(slv_json_freep) cJSON *body = slv_json_pack("{s:[s]}", "errors", cause->message);
    slv_http_respond_json(response, slv_refusal_describe(refusal).http_status, body);
    return true;
}
