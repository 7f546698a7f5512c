/* Signing and verifying what is left of a message once it has been hashed. */
#include <assert.h>

#include "crypto/keys/ecdsa.h"
#include "crypto/keys/key_parts.h"

static_assert(SLV_MU_BYTES == SLV_MLDSA_MU_BYTES, "the public header repeats FIPS 204");

static slv_status sign_mldsa(const slv_key *key, const uint8_t *mu, slv_signing signing,
                             slv_writer *signature, slv_error *err)
{
    uint8_t *space = slv_write_space(signature, key->scheme->mldsa->signature_bytes);
    if (!space) {
        return slv_fail_memory(err);
    }
    const slv_engine_key *half;
    SLV_TRY(slv_key_mldsa(key, &half, err));
    return half->engine->sign(half, mu, signing, space, err);
}

slv_status slv_digests_sign(const slv_key *key, const slv_digests *digests, slv_signing signing,
                            slv_writer *signature, slv_error *err)
{
    SLV_TRY(slv_key_require_private(key, err));
    if (signing == SLV_DETERMINISTIC && key->ecdsa) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "deterministic signing needs a plain ML-DSA key, and this one is %s",
                        key->scheme->name);
    }
    size_t start = signature->len;
    slv_status status = SLV_OK;
    if (key->scheme->mldsa) {
        status = sign_mldsa(key, digests->mu, signing, signature, err);
    }
    if (status == SLV_OK && key->ecdsa) {
        status = slv_ecdsa_sign(key->ecdsa, SLV_VIEW_OF(digests->ecdsa), signature, err);
    }
    if (status != SLV_OK) {
        slv_writer_truncate(signature, start); /* half a signature must not get out */
    }
    return status;
}

static slv_status verify_mldsa(const slv_key *key, const uint8_t *mu, slv_view signature,
                               slv_error *err)
{
    const slv_engine_key *half;
    SLV_TRY(slv_key_mldsa(key, &half, err));
    return half->engine->verify(half, mu, signature, err);
}

slv_status slv_digests_verify(const slv_key *key, const slv_digests *digests, slv_view signature,
                              slv_error *err)
{
    const slv_mldsa_params *mldsa = key->scheme->mldsa;
    if (!key->ecdsa) {
        return verify_mldsa(key, digests->mu, signature, err);
    }
    if (mldsa) {
        SLV_TRY(
            verify_mldsa(key, digests->mu, slv_view_head(signature, mldsa->signature_bytes), err));
        signature = slv_view_skip(signature, mldsa->signature_bytes);
    }
    return slv_ecdsa_verify(key->ecdsa, SLV_VIEW_OF(digests->ecdsa), signature, err);
}

slv_status slv_key_require_mu(const slv_key *key, slv_error *err)
{
    if (key->ecdsa) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "external mu needs a plain ML-DSA key, and this one is %s",
                        key->scheme->name);
    }
    return SLV_OK;
}

static slv_status take_mu(const slv_key *key, slv_view mu, slv_digests *digests, slv_error *err)
{
    SLV_TRY(slv_key_require_mu(key, err));
    if (mu.len != sizeof digests->mu) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "mu is %zu bytes and must be %d", mu.len,
                        SLV_MU_BYTES);
    }
    memcpy(digests->mu, mu.data, mu.len);
    return SLV_OK;
}

slv_status slv_key_sign_mu(const slv_key *key, slv_view mu, slv_signing signing,
                           slv_writer *signature, slv_error *err)
{
    slv_digests digests = {0};
    SLV_TRY(take_mu(key, mu, &digests, err));
    return slv_digests_sign(key, &digests, signing, signature, err);
}

slv_status slv_key_verify_mu(const slv_key *key, slv_view mu, slv_view signature, slv_error *err)
{
    slv_digests digests = {0};
    SLV_TRY(take_mu(key, mu, &digests, err));
    return slv_digests_verify(key, &digests, signature, err);
}

static slv_status check_digest(const slv_key *key, slv_view digest, slv_error *err)
{
    enum {
        SHA224_BYTES = 28
    };
    if (key->scheme->mldsa) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "a bare digest needs an ecdsa-p256 key, and this one is %s",
                        key->scheme->name);
    }
    if (digest.len < SHA224_BYTES || digest.len > SLV_SHA512_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the digest is %zu bytes and must be from %d to %d", digest.len,
                        SHA224_BYTES, SLV_SHA512_BYTES);
    }
    return SLV_OK;
}

slv_status slv_key_sign_digest(const slv_key *key, slv_view digest, slv_writer *signature,
                               slv_error *err)
{
    SLV_TRY(check_digest(key, digest, err));
    SLV_TRY(slv_key_require_private(key, err));
    return slv_ecdsa_sign(key->ecdsa, digest, signature, err);
}

slv_status slv_key_verify_digest(const slv_key *key, slv_view digest, slv_view signature,
                                 slv_error *err)
{
    SLV_TRY(check_digest(key, digest, err));
    return slv_ecdsa_verify(key->ecdsa, digest, signature, err);
}
