#include <selvage/version.h>

int slv_version_number(void)
{
    return SLV_VERSION_NUMBER;
}

const char *slv_version(void)
{
    return SLV_VERSION;
}
