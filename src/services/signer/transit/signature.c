#include "services/signer/transit/signature.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/text.h"
#include "crypto/keys/ecdsa.h"

#define PREFIX "vault:v"

slv_status slv_transit_signature_write(slv_signature_form form, int64_t version, slv_view signature,
                                       slv_writer *text, slv_error *err)
{
    slv_write_format(text, PREFIX "%" PRId64 ":", version);
    if (form.marshalling == SLV_MARSHAL_ASN1) {
        slv_write_base64(text, signature);
    } else if (form.algorithm == SLV_ECDSA_P256) {
        uint8_t pair[SLV_ECDSA_PAIR_BYTES];
        SLV_TRY(slv_ecdsa_pair_from_der(signature, pair, err));
        slv_write_base64url(text, SLV_VIEW_OF(pair));
    } else {
        slv_write_base64url(text, signature);
    }
    return slv_writer_check(text, err);
}

static slv_status split(slv_view text, int64_t *version, slv_view *encoded, slv_error *err)
{
    slv_view rest = slv_view_skip(text, strlen(PREFIX));
    const uint8_t *colon = rest.len ? memchr(rest.data, ':', rest.len) : NULL;
    if (!colon || !slv_view_is(slv_view_head(text, strlen(PREFIX)), PREFIX)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it does not start with \"" PREFIX "N:\"");
    }
    slv_view digits = slv_view_head(rest, (size_t)(colon - rest.data));
    uint64_t number;
    SLV_TRY_IN(slv_u64_parse(digits, &number, err), err, "its version");
    *version = number < INT64_MAX ? (int64_t)number : INT64_MAX;
    *encoded = slv_view_skip(rest, digits.len + 1);
    return SLV_OK;
}

slv_status slv_transit_signature_parse(slv_signature_form form, slv_view text, int64_t *version,
                                       slv_writer *signature, slv_error *err)
{
    slv_view encoded;
    SLV_TRY(split(slv_text_trim(text), version, &encoded, err));
    if (form.algorithm != SLV_ECDSA_P256) {
        return slv_base64_decode(encoded, signature, err);
    }
    /* As in Vault, broken DER is the caller's mistake, and a pair of any length is just not valid.
     */
    if (form.marshalling == SLV_MARSHAL_ASN1) {
        uint8_t pair[SLV_ECDSA_PAIR_BYTES];
        SLV_TRY(slv_base64_decode(encoded, signature, err));
        return slv_ecdsa_pair_from_der(slv_writer_view(signature), pair, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer pair = {0};
    SLV_TRY(slv_base64_decode(encoded, &pair, err));
    if (pair.len == SLV_ECDSA_PAIR_BYTES) {
        slv_ecdsa_pair_to_der(pair.data, signature);
    }
    return slv_writer_check(signature, err);
}
