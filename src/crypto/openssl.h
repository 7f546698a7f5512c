/* What every use of OpenSSL needs. */
#ifndef SLV_CRYPTO_OPENSSL_H
#define SLV_CRYPTO_OPENSSL_H

#include <openssl/err.h>

#include "base/error.h"

/* As slv_fail, and empties OpenSSL's error queue: what is left there would be blamed on this
 * thread's next TLS call. */
#define slv_fail_openssl(err, ...) (ERR_clear_error(), slv_fail(err, __VA_ARGS__))

/* For a call that no input can make fail. */
#define slv_fail_openssl_call(err, action)                                                         \
    slv_fail_openssl(err, SLV_E_INTERNAL, SLV_HINT("check OpenSSL's configuration"),               \
                     "OpenSSL could not " action)

/* Ask only after a call that takes much memory, as scrypt does: OpenSSL 3.0 gives this reason for
 * some malformed input too. */
#define slv_openssl_lacked_memory() (ERR_GET_REASON(ERR_peek_error()) == ERR_R_MALLOC_FAILURE)
#define slv_fail_scrypt_memory(err)                                                                \
    slv_fail_openssl(err, SLV_E_MEMORY, SLV_HINT("raise the limit on this program's memory"),      \
                     "out of memory for deriving the key")

#endif
