#include "client/signer/name.h"

static bool fits(uint8_t c, bool first)
{
    bool word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    return word || c == '_' || (!first && (c == '-' || c == '.' || c == '@'));
}

slv_status slv_name_parse(slv_view text, slv_name *name, slv_error *err)
{
    if (slv_view_starts_with(text, SLV_LITERAL(SLV_TOKEN_PREFIX))) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("`selvage signer list-tokens` gives the names"),
                        "a name is needed here, and this looks like a token");
    }
    bool valid = text.len > 0 && text.len <= SLV_NAME_MAX_BYTES;
    for (size_t i = 0; valid && i < text.len; i++) {
        valid = fits(text.data[i], i == 0);
    }
    if (!valid) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("use 1 to 128 letters, digits and _ - . @, and start with a "
                                 "letter, a digit or _"),
                        "'%.*s' is not a valid name", SLV_SHOW(text));
    }
    *name = (slv_name){0};
    memcpy(name->text, text.data, text.len);
    return SLV_OK;
}
