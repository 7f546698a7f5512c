#include "bench/crypto/load.h"

#include <assert.h>
#include <dlfcn.h>

static bool has_avx2(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

static void enter(bench_field *field, const bench_library *library)
{
    assert(field->count < BENCH_ENTRANTS_MAX);
    field->entrants[field->count++].library = library;
}

/* RTLD_DEEPBIND makes a module prefer its own libcrypto to Selvage's. dlmopen would not do: its
 * second libc hands out the same thread-local keys as the first. */
static slv_status load_module(bench_field *field, const char *path, slv_error *err)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    const bench_library *const *libraries = module ? dlsym(module, "bench_libraries") : NULL;
    if (!libraries) {
        return slv_fail(err, SLV_E_IO, SLV_HINT("run make bench-crypto"), "%s", dlerror());
    }
    for (; *libraries; libraries++) {
        enter(field, *libraries);
    }
    return SLV_OK;
}

slv_status bench_load(bench_field *field, slv_error *err)
{
    if (!has_avx2()) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT("`selvage speed` runs anywhere"),
                        "the peers need an x86-64 processor with AVX2 and BMI2");
    }
    enter(field, &bench_selvage);
    SLV_TRY(load_module(field, "$ORIGIN/pqcrypto.so", err));
    SLV_TRY(load_module(field, "$ORIGIN/aws_lc.so", err));
    return load_module(field, "$ORIGIN/openssl.so", err);
}
