#include "evidence/formats/document.h"

#include "base/format_version.h"

void slv_write_document_start(slv_writer *out, const slv_document_type *type)
{
    slv_write_format(out, "selvage %s\n", type->name);
    slv_pb_write_number(out, 1, type->version);
}

slv_status slv_document_open(slv_view file, const slv_document_type *type, slv_view *message,
                             slv_error *err)
{
    const slv_view maker = SLV_LITERAL("selvage ");
    const slv_view name = slv_view_text(type->name);
    slv_view rest = slv_view_skip(file, maker.len + name.len);
    if (!slv_view_starts_with(file, maker) ||
        !slv_view_starts_with(slv_view_skip(file, maker.len), name)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("check that this is the right file"),
                        "it is not a %s", type->name);
    }
    if (!slv_view_starts_with(rest, SLV_LITERAL("\n"))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("copy it as a binary file"),
                        "the %s is damaged, as by a change of line endings", type->name);
    }
    *message = slv_view_skip(rest, 1);
    uint64_t version;
    SLV_TRY(SLV_PB_PARSE(*message, type->name, err, SLV_PB_NUMBER(1, "version", &version)));
    return slv_format_version_check(type->name, version, type->version, err);
}
