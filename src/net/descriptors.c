#include "net/descriptors.h"

#include <sys/resource.h>

#include "base/log.h"

/* The usual soft limit of 1,024 is there for select(), which nothing here calls. */
void slv_allow_descriptors(size_t wanted, size_t connections)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) {
        return;
    }
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < wanted) {
        slv_log_warning("%zu connections need `ulimit -n %zu`; with less, some wait unanswered",
                        connections, wanted);
    }
}
