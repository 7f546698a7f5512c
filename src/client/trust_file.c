#include "client/trust_file.h"

#include "base/file.h"
#include "base/yaml.h"

slv_status slv_trust_file_read(const char *path, slv_trust *trust, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_file_read(path, SLV_YAML_MAX_BYTES, &text, err));
    SLV_TRY_IN(slv_trust_parse(slv_writer_view(&text), trust, err), err, "%s", path);
    return SLV_OK;
}
