#include "net/grpc/status.h"

static const struct {
    const char *name;
    slv_status status;
} codes[] = {
    [SLV_GRPC_OK] = {"OK", SLV_OK},
    [SLV_GRPC_CANCELLED] = {"CANCELLED", SLV_E_UNAVAILABLE},
    [SLV_GRPC_UNKNOWN] = {"UNKNOWN", SLV_E_IO},
    [SLV_GRPC_INVALID_ARGUMENT] = {"INVALID_ARGUMENT", SLV_E_FORMAT},
    [SLV_GRPC_DEADLINE_EXCEEDED] = {"DEADLINE_EXCEEDED", SLV_E_TIMEOUT},
    [SLV_GRPC_NOT_FOUND] = {"NOT_FOUND", SLV_E_NOT_FOUND},
    [SLV_GRPC_ALREADY_EXISTS] = {"ALREADY_EXISTS", SLV_E_EXISTS},
    [SLV_GRPC_PERMISSION_DENIED] = {"PERMISSION_DENIED", SLV_E_DENIED},
    [SLV_GRPC_RESOURCE_EXHAUSTED] = {"RESOURCE_EXHAUSTED", SLV_E_LIMIT},
    [SLV_GRPC_FAILED_PRECONDITION] = {"FAILED_PRECONDITION", SLV_E_REJECTED},
    [SLV_GRPC_ABORTED] = {"ABORTED", SLV_E_REJECTED},
    [SLV_GRPC_OUT_OF_RANGE] = {"OUT_OF_RANGE", SLV_E_LIMIT},
    [SLV_GRPC_UNIMPLEMENTED] = {"UNIMPLEMENTED", SLV_E_UNSUPPORTED},
    [SLV_GRPC_INTERNAL] = {"INTERNAL", SLV_E_INTERNAL},
    [SLV_GRPC_UNAVAILABLE] = {"UNAVAILABLE", SLV_E_UNAVAILABLE},
    [SLV_GRPC_DATA_LOSS] = {"DATA_LOSS", SLV_E_IO},
    [SLV_GRPC_UNAUTHENTICATED] = {"UNAUTHENTICATED", SLV_E_UNAUTHENTICATED},
};

static slv_grpc_code known(slv_grpc_code code)
{
    return (size_t)code < SLV_COUNT(codes) ? code : SLV_GRPC_UNKNOWN;
}

const char *slv_grpc_code_name(slv_grpc_code code)
{
    return codes[known(code)].name;
}

slv_status slv_grpc_result_check(const slv_grpc_result *result, slv_error *err)
{
    if (result->code == SLV_GRPC_OK) {
        return SLV_OK;
    }
    slv_view text = result->message.len ? slv_view_head(result->message, sizeof err->message)
                                        : slv_view_text(slv_grpc_code_name(result->code));
    slv_status status = slv_never_ok(codes[known(result->code)].status);
    return slv_fail(err, status, result->hint, "%.*s", (int)text.len, (const char *)text.data);
}

static slv_grpc_code code_of(slv_status status)
{
    switch (status) {
    case SLV_E_USAGE:
    case SLV_E_FORMAT:
        return SLV_GRPC_INVALID_ARGUMENT;
    case SLV_E_UNSUPPORTED:
        return SLV_GRPC_UNIMPLEMENTED;
    case SLV_E_LIMIT:
    case SLV_E_MEMORY:
        return SLV_GRPC_RESOURCE_EXHAUSTED;
    case SLV_E_NOT_FOUND:
        return SLV_GRPC_NOT_FOUND;
    case SLV_E_EXISTS:
        return SLV_GRPC_ALREADY_EXISTS;
    case SLV_E_UNAUTHENTICATED:
        return SLV_GRPC_UNAUTHENTICATED;
    case SLV_E_VERIFY:
    case SLV_E_DENIED:
        return SLV_GRPC_PERMISSION_DENIED;
    case SLV_E_REJECTED:
        return SLV_GRPC_ABORTED;
    case SLV_E_UNAVAILABLE:
        return SLV_GRPC_UNAVAILABLE;
    case SLV_E_TIMEOUT:
        return SLV_GRPC_DEADLINE_EXCEEDED;
    default:
        return SLV_GRPC_INTERNAL;
    }
}

slv_grpc_result slv_grpc_result_of(const slv_error *failure)
{
    return (slv_grpc_result){
        .code = code_of(failure->status),
        .message = slv_view_text(failure->message),
        .local = true,
        .hint = failure->hint,
    };
}
