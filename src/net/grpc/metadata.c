#include "net/grpc/metadata.h"

void slv_write_grpc_metadata(slv_writer *metadata, slv_view name, slv_view value)
{
    slv_write(metadata, name);
    slv_write_u8(metadata, '\0');
    slv_write(metadata, value);
    slv_write_u8(metadata, '\0');
}

static slv_view take_text(slv_view *rest)
{
    size_t len = rest->len ? strnlen((const char *)rest->data, rest->len) : 0;
    slv_view text = slv_view_head(*rest, len);
    *rest = slv_view_skip(*rest, len + 1);
    return text;
}

bool slv_grpc_metadata_next(slv_view *rest, slv_view *name, slv_view *value)
{
    *name = take_text(rest);
    *value = take_text(rest);
    return name->len > 0;
}
