/* The known-answer test that a back end passes before it gets its first key. It catches a wrong
 * build or a faulty processor, whose signatures could give a key away. */
#ifndef SLV_CRYPTO_KEYS_SELF_TEST_H
#define SLV_CRYPTO_KEYS_SELF_TEST_H

#include "crypto/keys/engine.h"

/* One key generation, one signature and two verifications. SLV_E_INTERNAL for a wrong answer. */
SLV_MUST_CHECK slv_status slv_self_test(const slv_engine *engine, const slv_mldsa_params *params,
                                        slv_error *err);

#endif
