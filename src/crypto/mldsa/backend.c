#include "crypto/mldsa/backend.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/text.h"
#include "crypto/mldsa/twiddle.h"

static const slv_backend portable = {
    .name = "portable",
    .keccak = slv_keccak_portable,
    .keccak4 = slv_keccak4_portable,
    .read_blocks = slv_read_blocks_portable,
    .ntt = slv_ntt_portable,
    .inverse_ntt = slv_inverse_ntt_portable,
    .reorder = slv_reorder_portable,
    .dot = slv_dot_portable,
    .sample_uniform = slv_sample_uniform_portable,
    .sample_eta2 = slv_sample_eta2_portable,
    .sample_eta4 = slv_sample_eta4_portable,
    .pack = slv_pack_portable,
    .unpack = slv_unpack_portable,
    .pack_high = slv_pack_high_portable,
    .power2round = slv_power2round_portable,
    .decompose = slv_decompose_portable,
    .make_hint = slv_make_hint_portable,
    .reaches = slv_reaches_portable,
    .rotations = slv_rotations_portable,
    .add_product = slv_add_product_portable,
};

#ifdef __x86_64__
static const slv_backend avx2 = {
    .name = "avx2",
    .lanes_are_free = true,
    .keccak = slv_keccak_bmi,
    .keccak4 = slv_keccak4_avx2,
    .read_blocks = slv_read_blocks_avx2,
    .ntt = slv_ntt_avx2,
    .inverse_ntt = slv_inverse_ntt_avx2,
    .reorder = slv_reorder_avx2,
    .dot = slv_dot_avx2,
    .sample_uniform = slv_sample_uniform_avx2,
    .sample_eta2 = slv_sample_eta2_avx2,
    .sample_eta4 = slv_sample_eta4_avx2,
    .pack = slv_pack_avx2,
    .unpack = slv_unpack_avx2,
    .pack_high = slv_pack_high_avx2,
    .power2round = slv_power2round_avx2,
    .decompose = slv_decompose_avx2,
    .make_hint = slv_make_hint_avx2,
    .reaches = slv_reaches_avx2,
    .rotations = slv_rotations_avx2,
    .add_product = slv_add_product_avx2,
};
#endif

static const slv_backend *usable_avx2; /* NULL where it cannot run */

static void prepare(void)
{
    slv_twiddles_prepare();
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        slv_ntt_avx2_prepare();
        slv_sample_avx2_prepare();
        usable_avx2 = &avx2;
    }
#endif
}

static slv_view wanted_name(void)
{
    return slv_text_trim(slv_view_text(getenv("SELVAGE_BACKEND")));
}

bool slv_backend_is_openssl(void)
{
    return slv_text_is_word(wanted_name(), "openssl");
}

slv_status slv_backend_choose(const slv_backend **backend, slv_error *err)
{
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    pthread_once(&prepared, prepare);

    slv_view wanted = wanted_name();
    if (wanted.len == 0) {
        *backend = usable_avx2 ? usable_avx2 : &portable;
    } else if (slv_text_is_word(wanted, "portable")) {
        *backend = &portable;
    } else if (slv_text_is_word(wanted, "openssl")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("set it to portable or avx2, or unset it"),
                        "SELVAGE_BACKEND asks for openssl, but this needs Selvage's own ML-DSA");
    } else if (!slv_text_is_word(wanted, "avx2")) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("set it to portable, avx2 or openssl, or unset it"),
                        "SELVAGE_BACKEND names an unknown back end, \"%.*s\"", SLV_SHOW(wanted));
    } else if (usable_avx2) {
        *backend = usable_avx2;
    } else {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("set it to portable, or unset it"),
                        "SELVAGE_BACKEND asks for avx2, but this processor lacks AVX2 or BMI2");
    }
    return SLV_OK;
}

slv_status slv_mldsa_backend_name(const char **name, slv_error *err)
{
    const slv_backend *backend = NULL;
    SLV_TRY(slv_backend_choose(&backend, err));
    *name = backend->name;
    return SLV_OK;
}
