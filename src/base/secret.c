/* The half of secret.h that comes from OpenSSL. */
#include "base/secret.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

bool slv_secret_equal(slv_view a, slv_view b)
{
    return a.len == b.len && CRYPTO_memcmp(a.data, b.data, a.len) == 0;
}

slv_status slv_random(void *out, size_t len, slv_error *err)
{
    if (RAND_priv_bytes_ex(NULL, out, len, 0) != 1) {
        return slv_fail(err, SLV_E_INTERNAL, SLV_HINT("check OpenSSL's configuration"),
                        "the random source failed");
    }
    return SLV_OK;
}
