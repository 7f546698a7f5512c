/* Windows PowerShell saves text as UTF-16, with a byte-order mark. */
#ifndef SLV_BASE_UTF16_H
#define SLV_BASE_UTF16_H

#include "base/bytes.h"

/* Makes such text UTF-8, and leaves any other alone. `name` is for the error. */
SLV_MUST_CHECK slv_status slv_utf16_convert(const char *name, slv_writer *text, slv_error *err);

#endif
