#include "base/utf16.h"

#include <iconv.h>

slv_status slv_utf16_convert(const char *name, slv_writer *text, slv_error *err)
{
    if (!slv_view_starts_with(slv_writer_view(text), SLV_LITERAL("\xff\xfe")) &&
        !slv_view_starts_with(slv_writer_view(text), SLV_LITERAL("\xfe\xff"))) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer utf16 = *text;
    *text = (slv_writer){.secret = utf16.secret};
    char *from = (char *)utf16.data;
    size_t left = utf16.len;
    size_t room = 2 * left;
    char *to = (char *)slv_write_space(text, room);
    SLV_TRY(slv_writer_check(text, err));
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return slv_fail_errno(err, "cannot convert %s from UTF-16", name);
    }
    size_t result = iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (result == SIZE_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("save it as UTF-8"),
                        "%s is not UTF-16, though it starts as if it were", name);
    }
    slv_writer_truncate(text, text->len - room);
    return SLV_OK;
}
