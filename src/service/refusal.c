#include "service/refusal.h"

#include "base/text.h"

void slv_write_refusal(slv_writer *out, const char *service, const slv_refusal_kind *kind,
                       const slv_error *why)
{
    slv_write_format(out, "selvage %s refused (code=%s, retry=%s): ", service, kind->code,
                     kind->grpc == SLV_GRPC_UNAVAILABLE ? "yes" : "no");
    slv_write_escaped(out, slv_view_text(why->message));
    slv_write_text(out, "; ");
    slv_write_escaped(out, slv_view_text(*why->hint ? why->hint : kind->remedy));
}
