/* The public calls of <selvage/trust.h>. */
#include <selvage/trust.h>

#include <stdlib.h>

#include "api/input.h"
#include "base/yaml.h"
#include "evidence/formats/trust.h"

SLV_DEFINE_AUTO(slv_trust, slv_trust_free)

slv_status slv_trust_decode(slv_view file, slv_trust **trust, slv_error *err)
{
    SLV_TRY(slv_input_check_size(file, "the trust file", SLV_YAML_MAX_BYTES, err));
    SLV_AUTO(slv_trust_freep) slv_trust *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY_IN(slv_trust_parse(file, made, err), err, "the trust file");
    *trust = SLV_TAKE(made);
    return SLV_OK;
}

void slv_trust_free(slv_trust *trust)
{
    if (trust) {
        slv_trust_clear(trust);
        free(trust);
    }
}

slv_view slv_trust_hash(const slv_trust *trust)
{
    return SLV_VIEW_OF(trust->file_hash);
}

slv_view slv_trust_genesis(const slv_trust *trust)
{
    return SLV_VIEW_OF(trust->genesis);
}
