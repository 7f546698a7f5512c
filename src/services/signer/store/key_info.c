#include "services/signer/store/key_info.h"

#define NO_ROLE_NAME "none"

static const char *const setting_names[] = {
    [SLV_SETTING_INLINE] = "inline",
    [SLV_SETTING_ROLLUP] = "rollup",
    [SLV_SETTING_AUTO] = "auto",
};

const char *slv_seal_setting_name(slv_seal_setting setting)
{
    return setting_names[setting];
}

slv_status slv_seal_setting_parse(slv_view name, slv_seal_setting *setting, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(setting_names); i++) {
        if (slv_view_is(name, setting_names[i])) {
            *setting = (slv_seal_setting)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("the modes are inline, rollup and auto"),
                    "unknown mode '%.*s'", SLV_SHOW(name));
}

const char *slv_key_role_name(slv_role role)
{
    return role == SLV_NO_ROLE ? NO_ROLE_NAME : slv_role_name(role);
}

slv_status slv_key_role_parse(slv_view name, slv_role *role, slv_error *err)
{
    *role = SLV_NO_ROLE;
    return slv_view_is(name, NO_ROLE_NAME) ? SLV_OK : slv_role_parse(name, role, err);
}
