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

#endif
