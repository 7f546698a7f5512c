/* Which release this is. A program that was built against one 1.x runs with every later one. */
#ifndef SELVAGE_VERSION_H
#define SELVAGE_VERSION_H

#include <selvage/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of these headers: 10000 * major + 100 * minor + patch. */
#define SLV_VERSION_NUMBER 10000

/* Of the library that is loaded: as that number, and as text such as "1.0.0". */
SLV_API int slv_version_number(void);
SLV_API const char *slv_version(void);

#ifdef __cplusplus
}
#endif

#endif
