#include "evidence/formats/registry.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"

slv_registry_key slv_registry_record_key(slv_view hash)
{
    slv_registry_key key;
    (void)snprintf(key.text, sizeof key.text, SLV_REGISTRY_RECORD_PREFIX "%s", slv_hex(hash).text);
    return key;
}

slv_registry_key slv_registry_index_key(uint64_t kind, slv_view hash, const char *suffix)
{
    slv_registry_key key;
    (void)snprintf(key.text, sizeof key.text, SLV_REGISTRY_INDEX_PREFIX "%02" PRIu64 "/%s%s", kind,
                   slv_hex(hash).text, suffix);
    return key;
}
