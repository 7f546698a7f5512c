#include "base/format_version.h"

#include <inttypes.h>

slv_status slv_format_version_check(const char *name, uint64_t version, uint64_t newest,
                                    slv_error *err)
{
    if (version == 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the %s has no version, or version 0",
                        name);
    }
    if (version > newest) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(SLV_UPGRADE_HINT),
                        "the %s is of version %" PRIu64
                        ", and this Selvage reads up to version %" PRIu64,
                        name, version, newest);
    }
    return SLV_OK;
}
