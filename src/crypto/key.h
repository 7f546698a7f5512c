/* The public key interface, and what the rest of Selvage needs beside it. */
#ifndef SLV_CRYPTO_KEY_H
#define SLV_CRYPTO_KEY_H

#include <selvage/key.h>

#include "base/bytes.h"

SLV_DEFINE_AUTO(slv_key, slv_key_free)

#endif
