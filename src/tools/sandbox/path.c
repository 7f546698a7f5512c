#include "tools/sandbox/path.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

slv_path_string slv_path(const char *format, ...)
{
    slv_path_string path;
    va_list args;
    va_start(args, format);
    int len = vsnprintf(path.text, sizeof path.text, format, args);
    va_end(args);
    assert(len >= 0 && (size_t)len < sizeof path.text);
    return path;
}
