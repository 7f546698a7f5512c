#include "crypto/process.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <openssl/crypto.h>

#include "base/secret.h"
#include "crypto/mldsa/backend.h"

enum {
    SECURE_HEAP_BYTES = 2 << 20, /* a quarter of Linux's usual limit on locked memory */
    SECURE_BLOCK_BYTES = 32,     /* a P-256 number */
};

#define CALLER __attribute__((unused)) const char *file, __attribute__((unused)) int line

static void *allocate(size_t len, CALLER)
{
    return malloc(len);
}

/* OpenSSL's encoders and decoders free some copies of a private key without wiping them. */
static void wipe_and_free(void *data, CALLER)
{
    if (data) {
        slv_wipe(data, malloc_usable_size(data));
        free(data);
    }
}

static void *move(void *data, size_t len, CALLER)
{
    void *moved = len ? malloc(len) : NULL;
    if (moved && data) {
        size_t held = malloc_usable_size(data);
        memcpy(moved, data, held < len ? held : len);
    }
    if (moved || !len) {
        wipe_and_free(data, file, line);
    }
    return moved;
}

slv_status slv_process_protect(slv_error *err)
{
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0) {
        return slv_fail_errno(err, "cannot turn off core dumps");
    }
    /* Refused only if a library has used OpenSSL before main, which is no reason to stop. */
    (void)CRYPTO_set_mem_functions(allocate, move, wipe_and_free);
    /* The heap cannot grow, and OpenSSL's ML-DSA would fill it with a few dozen keys. If it cannot
     * be locked, OpenSSL carries on; slv_secret_alloc gives the warning. */
    if (!slv_backend_is_openssl()) {
        (void)CRYPTO_secure_malloc_init(SECURE_HEAP_BYTES, SECURE_BLOCK_BYTES);
    }
    return SLV_OK;
}

slv_status slv_process_seclude(slv_error *err)
{
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0) {
        return slv_fail_errno(err, "cannot keep other processes out of this one's memory");
    }
    return SLV_OK;
}
