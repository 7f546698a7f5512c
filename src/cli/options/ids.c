#include "cli/options/ids.h"

#include "base/text.h"
#include "fabric/proposal.h"

slv_status slv_read_id(const char *given, const char *kind, size_t size, slv_hex_string *id,
                       slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_view hex = slv_text_trim(slv_view_text(given));
    if (slv_hex_decode(hex, &bytes, NULL) != SLV_OK || bytes.len != size) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "'%.*s' is not a %s id, which has %zu hex digits", SLV_SHOW(hex), kind,
                        2 * size);
    }
    *id = slv_hex(slv_writer_view(&bytes));
    return SLV_OK;
}

slv_status slv_read_tx_id(const char *given, slv_hex_string *id, slv_error *err)
{
    return slv_read_id(given, "transaction", SLV_TX_ID_CHARS / 2, id, err);
}
