#include "cli/options/seal.h"

const slv_option slv_seal_options[] = {
    {.name = "seal", .value = "KEY", .help = "have the signer seal it with this key"},
    {.name = "mode", .value = "MODE", .help = "inline or rollup (default: the key's own)"},
    {0},
};

slv_status slv_args_seal_mode(const slv_args *args, bool signer_is_used, slv_seal_mode *mode,
                              slv_error *err)
{
    /* Whoever passes one of these means to seal, and must not commit without a seal by mistake. */
    static const char *const need_seal[] = {"mode", "signer", "token-file"};
    for (size_t i = 0; i < (signer_is_used ? 1 : SLV_COUNT(need_seal)); i++) {
        if (slv_args_has(args, need_seal[i]) && !slv_args_has(args, "seal")) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s needs --seal KEY", need_seal[i]);
        }
    }
    const char *name = slv_args_value(args, "mode");
    return name ? slv_args_blame("mode", slv_seal_mode_parse(slv_view_text(name), mode, err), err)
                : SLV_OK;
}
