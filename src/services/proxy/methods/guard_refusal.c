#include "services/proxy/methods/guard_refusal.h"

#include "evidence/rules/admission.h"

#define NO_SEAL SLV_LITERAL(SLV_REFUSAL_PREFIX "(code=missing_seal,")
#define EXPLANATION                                                                                \
    "; selvage proxy explains (code=guard_needs_request_seal): a guard sees only request seals, "  \
    "which the client packages add, and the proxy's seal comes after endorsement; use a client "   \
    "package with an enforcing guard, or the proxy with the guard in observe mode"

enum {
    FIELD_MESSAGE = 2,  /* of a google.rpc.Status, and of a Response */
    FIELD_RESPONSE = 4, /* of a ProposalResponse */
    FIRST_ERROR_STATUS = 400,
};

void slv_proxy_explained_clear(slv_proxy_explained *explained)
{
    slv_writer_clear(&explained->message);
    slv_writer_clear(&explained->details);
}

static void write_explained(slv_writer *out, slv_view message)
{
    slv_write(out, message);
    slv_write_text(out, EXPLANATION);
}

/* grpc-go shows the message in the details, and other libraries that of the trailer. */
bool slv_proxy_explain_result(const slv_grpc_result *result, slv_proxy_explained *explained)
{
    if (!slv_view_contains(result->details, NO_SEAL) &&
        !slv_view_contains(result->message, NO_SEAL)) {
        return false;
    }
    write_explained(&explained->message, result->message);
    if (slv_writer_check(&explained->message, NULL) != SLV_OK ||
        (result->details.len &&
         slv_pb_replace(result->details, FIELD_MESSAGE, slv_writer_view(&explained->message),
                        &explained->details, NULL) != SLV_OK)) {
        return false;
    }
    explained->result = *result;
    explained->result.message = slv_writer_view(&explained->message);
    explained->result.details = slv_writer_view(&explained->details);
    return true;
}

/* Nothing signs a failed response. */
bool slv_proxy_explain_response(slv_view response, slv_writer *explained)
{
    slv_view inner;
    uint64_t status;
    slv_view message;
    if (SLV_PB_PARSE(response, "ProposalResponse", NULL,
                     SLV_PB_BYTES(FIELD_RESPONSE, "response", &inner)) != SLV_OK ||
        SLV_PB_PARSE(inner, "Response", NULL, SLV_PB_NUMBER(1, "status", &status),
                     SLV_PB_BYTES(FIELD_MESSAGE, "message", &message)) != SLV_OK ||
        status < FIRST_ERROR_STATUS || !slv_view_contains(message, NO_SEAL)) {
        return false;
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_AUTO(slv_writer_clear) slv_writer changed = {0};
    write_explained(&text, message);
    return slv_writer_check(&text, NULL) == SLV_OK &&
           slv_pb_replace(inner, FIELD_MESSAGE, slv_writer_view(&text), &changed, NULL) == SLV_OK &&
           slv_pb_replace(response, FIELD_RESPONSE, slv_writer_view(&changed), explained, NULL) ==
               SLV_OK;
}
