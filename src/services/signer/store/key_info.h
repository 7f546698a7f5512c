/* What the signer knows about a named key, apart from its versions. */
#ifndef SLV_SERVICES_SIGNER_STORE_KEY_INFO_H
#define SLV_SERVICES_SIGNER_STORE_KEY_INFO_H

#include "client/signer/name.h"
#include "evidence/formats/enrolment.h"

#define SLV_NO_ROLE ((slv_role)0)

/* How a key seals when the caller does not say. */
typedef enum slv_seal_setting {
    SLV_SETTING_INLINE,
    SLV_SETTING_ROLLUP,
    SLV_SETTING_AUTO, /* the signer chooses */
} slv_seal_setting;

typedef struct slv_key_info {
    slv_name name;
    slv_algorithm algorithm; /* never changes */
    slv_role role;           /* never changes; may be SLV_NO_ROLE */
    slv_seal_setting seal_mode;
    bool imported;          /* version 1 was made elsewhere */
    int64_t latest_version; /* versions count from 1 */
    int64_t sealing_version;
} slv_key_info;

const char *slv_seal_setting_name(slv_seal_setting setting);
SLV_MUST_CHECK slv_status slv_seal_setting_parse(slv_view name, slv_seal_setting *setting,
                                                 slv_error *err);

/* As slv_role_name and slv_role_parse, with "none" for SLV_NO_ROLE. */
const char *slv_key_role_name(slv_role role);
SLV_MUST_CHECK slv_status slv_key_role_parse(slv_view name, slv_role *role, slv_error *err);

#endif
