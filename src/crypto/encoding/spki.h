/* Public keys as a SubjectPublicKeyInfo (RFC 5280, 4.1). */
#ifndef SLV_CRYPTO_ENCODING_SPKI_H
#define SLV_CRYPTO_ENCODING_SPKI_H

#include "crypto/keys/algorithm.h"

void slv_spki_write(slv_writer *out, const slv_scheme *scheme, slv_view raw);

/* Unlike slv_key_decode_public, takes other encodings too, such as a compressed point. */
SLV_MUST_CHECK slv_status slv_spki_decode(slv_view der, slv_key **key, slv_error *err);
/* The key of a certificate's subject. Neither its signature nor its dates are checked. */
SLV_MUST_CHECK slv_status slv_spki_decode_certificate(slv_view der, slv_key **key, slv_error *err);

/* The bytes in the contents of a public key's BIT STRING. */
SLV_MUST_CHECK slv_status slv_spki_key_bytes(slv_view bits, slv_view *raw, slv_error *err);

#endif
