#include "client/peer/gateway_failure.h"

#include "base/file.h"
#include "base/text.h"
#include "fabric/gateway_messages.h"
#include "fabric/proto.h"
#include "fabric/proto/gateway.pb-c.h"

#define DETAILS_MAX_BYTES SLV_MIB

#define CHECK_CHANNEL "check the channel's name, and that this peer has joined it"
#define CHECK_NAMES                                                                                \
    "check the names of the chaincode and the channel, and that the chaincode is committed and "   \
    "installed"

/* One gRPC code covers a chaincode's refusal, a chaincode that is down and an unknown user alike,
 * so only the wording tells them apart. The first phrase found decides. A chaincode's own text
 * could hold any of the others, which is why its refusal comes first. */
static const struct {
    const char *phrase;
    slv_status status;
    const char *hint;
} known_causes[] = {
    {"chaincode response ", SLV_E_REJECTED, SLV_NO_HINT},
    {"access denied", SLV_E_DENIED,
     "check the MSP ID, and that the certificate is from that organisation's CA"},
    {"Failed evaluating policy", SLV_E_DENIED,
     "check the MSP ID, and that this user may read the channel"},
    {"could not launch chaincode", SLV_E_UNAVAILABLE,
     "start the chaincode's service, at the address that its package names"},
    {"chaincode stream terminated", SLV_E_UNAVAILABLE,
     "the chaincode stopped while it ran; see its log"},
    {"timeout expired while executing transaction", SLV_E_TIMEOUT,
     "the chaincode took longer than the peer allows; see its log"},
    {SLV_GATEWAY_BUSY, SLV_E_UNAVAILABLE,
     "try again, or raise the peer's limits.concurrency.gatewayService"},
    {"code = Unavailable", SLV_E_UNAVAILABLE, "start the peers named here, then try again"},
    {"No metadata was found for chaincode", SLV_E_NOT_FOUND, CHECK_NAMES},
    {"no peers available to evaluate", SLV_E_NOT_FOUND, CHECK_NAMES},
    {"failed to get config for channel", SLV_E_NOT_FOUND, CHECK_CHANNEL},
    {"Failed to get policy manager for channel", SLV_E_NOT_FOUND, CHECK_CHANNEL},
    {"failed to find any endorsing peers", SLV_E_UNAVAILABLE,
     "check the endorsers' MSP IDs, and that their peers are up and have the chaincode"},
    {"no peer combination can satisfy", SLV_E_UNAVAILABLE,
     "each organisation in the policy needs a running peer with the chaincode, and an anchor peer"},
    {"to protect transient data", SLV_E_REJECTED,
     "name the organisations that may see it, with --endorser"},
};

static const Fabric__ErrorDetail *read_detail(const Fabric__Any *any, slv_arena *arena)
{
    Fabric__ErrorDetail *detail = NULL;
    if (!slv_view_is(slv_proto_view(any->type_url), SLV_GATEWAY_DETAIL_TYPE) ||
        SLV_PROTO_UNPACK(fabric__error_detail, slv_proto_view(any->value), arena, &detail, NULL) !=
            SLV_OK) {
        return NULL;
    }
    return detail;
}

/* Peers mostly agree, and an error has little room, so no text is given twice. */
static void write_detail(slv_writer *text, const Fabric__ErrorDetail *detail)
{
    SLV_AUTO(slv_writer_clear) slv_writer said = {0};
    slv_write_escaped(&said, slv_proto_view(detail->message));
    bool repeated = said.len && slv_view_contains(slv_writer_view(text), slv_writer_view(&said));

    slv_write_text(text, " [");
    slv_write_escaped(text, slv_proto_view(detail->address));
    slv_write_text(text, ", ");
    slv_write_escaped(text, slv_proto_view(detail->msp_id));
    slv_write_text(text, ": ");
    slv_write(text, repeated ? SLV_LITERAL("the same") : slv_writer_view(&said));
    slv_write_text(text, "]");
}

/* Details that cannot be read are left out: the call's own failure matters more. */
static void write_details(slv_writer *text, slv_view details)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {.limit = DETAILS_MAX_BYTES};
    Fabric__RpcStatus *status = NULL;
    if (SLV_PROTO_UNPACK(fabric__rpc_status, details, &arena, &status, NULL) != SLV_OK) {
        return;
    }
    for (size_t i = 0; i < status->n_details; i++) {
        const Fabric__ErrorDetail *detail = read_detail(status->details[i], &arena);
        if (detail) {
            write_detail(text, detail);
        }
    }
}

static slv_view without_suffix(slv_view text, slv_view suffix)
{
    bool found = text.len >= suffix.len &&
                 slv_view_equal(slv_view_skip(text, text.len - suffix.len), suffix);
    return found ? slv_view_head(text, text.len - suffix.len) : text;
}

static slv_status fail_by_code(const slv_grpc_result *result, const char *text, slv_error *err)
{
    switch (result->code) {
    case SLV_GRPC_UNKNOWN:
    case SLV_GRPC_INVALID_ARGUMENT:
    case SLV_GRPC_FAILED_PRECONDITION:
    case SLV_GRPC_ABORTED:
        return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%s", text);
    case SLV_GRPC_UNIMPLEMENTED:
        return slv_fail(err, SLV_E_UNSUPPORTED,
                        SLV_HINT("name a peer of Fabric 2.4 or later, with its Gateway enabled"),
                        "%s", text);
    default: {
        slv_grpc_result told = {.code = result->code, .message = slv_view_text(text)};
        return slv_grpc_result_check(&told, err);
    }
    }
}

slv_status slv_gateway_check_result(const slv_grpc_result *result, slv_error *err)
{
    if (result->code == SLV_GRPC_OK || result->local) {
        return slv_grpc_result_check(result, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_view summary =
        without_suffix(result->message, SLV_LITERAL(", see attached details for more info"));
    slv_write_escaped(&text,
                      summary.len ? summary : slv_view_text(slv_grpc_code_name(result->code)));
    write_details(&text, result->details);
    SLV_TRY(slv_writer_check(&text, err));

    for (size_t i = 0; i < SLV_COUNT(known_causes); i++) {
        if (slv_view_contains(slv_writer_view(&text), slv_view_text(known_causes[i].phrase))) {
            return slv_fail(err, known_causes[i].status, known_causes[i].hint, "%s",
                            slv_writer_text(&text));
        }
    }
    return fail_by_code(result, slv_writer_text(&text), err);
}

bool slv_gateway_submit_was_refused(const slv_grpc_result *result)
{
    /* A proxy that finds the one message too large has not passed all of it on. */
    if (result->unprocessed || result->http_status == 413) {
        return true;
    }
    if (slv_view_starts_with(result->message, SLV_LITERAL("too many requests for ")) &&
        slv_view_contains(result->message, SLV_LITERAL(SLV_GATEWAY_BUSY))) {
        return true;
    }
    /* Not UNAVAILABLE: an orderer whose answer was lost may have taken the transaction. */
    return !result->local &&
           (result->code == SLV_GRPC_INVALID_ARGUMENT || result->code == SLV_GRPC_ABORTED ||
            result->code == SLV_GRPC_FAILED_PRECONDITION || result->code == SLV_GRPC_NOT_FOUND ||
            result->code == SLV_GRPC_PERMISSION_DENIED);
}
