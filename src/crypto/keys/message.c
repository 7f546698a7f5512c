/* How each algorithm hashes a message and its context:
 *
 *   ML-DSA      mu, as in FIPS 204's Algorithm 2
 *   ECDSA       SHA-256(LP(context) || message)
 *   composite   both halves sign Prefix || Label || len(context) || context || SHA-512(message),
 *               ML-DSA with the label as its context (draft-ietf-lamps-pq-composite-sigs) */
#include <assert.h>
#include <stdlib.h>

#include "crypto/keys/ecdsa.h"
#include "crypto/keys/key_parts.h"

static_assert(SLV_MU_BYTES == SLV_MLDSA_MU_BYTES, "the public header repeats FIPS 204");

/* What each half of a key signs. A key uses only the fields for the halves that it has. */
typedef struct half_digests {
    uint8_t mu[SLV_MU_BYTES];
    uint8_t ecdsa[SLV_SHA256_BYTES];
} half_digests;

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

/* A signature is that of the ML-DSA half, then that of the ECDSA half. */
static slv_status sign_digests(const slv_key *key, const half_digests *digests, slv_signing signing,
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

static slv_status verify_digests(const slv_key *key, const half_digests *digests,
                                 slv_view signature, slv_error *err)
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

/* SLV_E_USAGE for a key that is not plain ML-DSA. */
static slv_status require_mu(const slv_key *key, slv_error *err)
{
    if (key->ecdsa) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "external mu needs a plain ML-DSA key, and this one is %s",
                        key->scheme->name);
    }
    return SLV_OK;
}

static slv_status take_mu(const slv_key *key, slv_view mu, half_digests *digests, slv_error *err)
{
    SLV_TRY(require_mu(key, err));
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
    half_digests digests = {0};
    SLV_TRY(take_mu(key, mu, &digests, err));
    return sign_digests(key, &digests, signing, signature, err);
}

slv_status slv_key_verify_mu(const slv_key *key, slv_view mu, slv_view signature, slv_error *err)
{
    half_digests digests = {0};
    SLV_TRY(take_mu(key, mu, &digests, err));
    return verify_digests(key, &digests, signature, err);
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

#define COMPOSITE_PREFIX "CompositeAlgorithmSignatures2025"

struct slv_message {
    const slv_key *key;
    const slv_engine *engine; /* of the ML-DSA half */
    slv_engine_mu mu;         /* what the ML-DSA half signs */
    slv_hash ecdsa;           /* what the ECDSA half signs */
    slv_hash prehash;         /* of a composite: takes the message in their place */
    bool ended;
};

static void clear(slv_message *message)
{
    slv_engine_mu_clear(&message->mu);
    slv_hash_clear(&message->ecdsa);
    slv_hash_clear(&message->prehash);
}

static void add_to_halves(slv_message *message, slv_view bytes)
{
    if (message->key->scheme->mldsa) {
        message->engine->mu_add(&message->mu, bytes);
    }
    if (message->key->scheme->ecdsa) {
        slv_hash_add(&message->ecdsa, bytes);
    }
}

static slv_status start_mu(slv_message *message, slv_view context, slv_error *err)
{
    const slv_engine_key *half;
    SLV_TRY(slv_key_mldsa(message->key, &half, err));
    message->engine = half->engine;
    return half->engine->mu_start(&message->mu, half, context, err);
}

static slv_status start_composite(slv_message *message, slv_view context, slv_error *err)
{
    slv_view label = slv_view_text(message->key->scheme->label);
    SLV_TRY(start_mu(message, label, err));
    slv_hash_start(&message->ecdsa, SLV_SHA256);
    slv_hash_start(&message->prehash, SLV_SHA512);
    uint8_t context_len = (uint8_t)context.len;
    add_to_halves(message, SLV_LITERAL(COMPOSITE_PREFIX));
    add_to_halves(message, label);
    add_to_halves(message, SLV_VIEW(&context_len, 1));
    add_to_halves(message, context);
    return SLV_OK;
}

/* `message` is zeroed but for its key. */
static slv_status start(slv_message *message, slv_view context, slv_error *err)
{
    if (context.len > SLV_CONTEXT_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the context is %zu bytes; the limit is %d",
                        context.len, SLV_CONTEXT_MAX_BYTES);
    }
    if (message->key->scheme->label) {
        return start_composite(message, context, err);
    }
    if (message->key->scheme->mldsa) {
        return start_mu(message, context, err);
    }
    slv_hash_start(&message->ecdsa, SLV_SHA256);
    slv_hash_add_prefixed(&message->ecdsa, context);
    return SLV_OK;
}

static slv_status end(slv_message *message, half_digests *digests, slv_error *err)
{
    if (message->ended) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "the message has already ended");
    }
    message->ended = true;
    const slv_scheme *scheme = message->key->scheme;
    if (scheme->label) {
        uint8_t prehash[SLV_SHA512_BYTES];
        SLV_TRY(slv_hash_finish(&message->prehash, prehash, err));
        add_to_halves(message, SLV_VIEW_OF(prehash));
    }
    if (scheme->mldsa) {
        SLV_TRY(message->engine->mu_finish(&message->mu, digests->mu, err));
    }
    return scheme->ecdsa ? slv_hash_finish(&message->ecdsa, digests->ecdsa, err) : SLV_OK;
}

slv_status slv_message_new(const slv_key *key, slv_view context, slv_message **message,
                           slv_error *err)
{
    SLV_AUTO(slv_message_freep) slv_message *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->key = key;
    SLV_TRY(start(made, context, err));
    *message = SLV_TAKE(made);
    return SLV_OK;
}

void slv_message_free(slv_message *message)
{
    if (message) {
        clear(message);
        free(message);
    }
}

void slv_message_add(slv_message *message, slv_view bytes)
{
    if (message->ended) {
        return; /* nothing can sign or verify it now */
    }
    if (message->key->scheme->label) {
        slv_hash_add(&message->prehash, bytes);
    } else {
        add_to_halves(message, bytes);
    }
}

slv_status slv_message_sign(slv_message *message, slv_signing signing, slv_writer *signature,
                            slv_error *err)
{
    half_digests digests;
    SLV_TRY(end(message, &digests, err));
    return sign_digests(message->key, &digests, signing, signature, err);
}

slv_status slv_message_verify(slv_message *message, slv_view signature, slv_error *err)
{
    half_digests digests;
    SLV_TRY(end(message, &digests, err));
    return verify_digests(message->key, &digests, signature, err);
}

slv_status slv_message_mu(slv_message *message, uint8_t mu[SLV_MU_BYTES], slv_error *err)
{
    SLV_TRY(require_mu(message->key, err));
    half_digests digests;
    SLV_TRY(end(message, &digests, err));
    memcpy(mu, digests.mu, SLV_MU_BYTES);
    return SLV_OK;
}

slv_status slv_key_sign(const slv_key *key, slv_view message, slv_view context, slv_signing signing,
                        slv_writer *signature, slv_error *err)
{
    SLV_AUTO(clear) slv_message whole = {.key = key};
    SLV_TRY(start(&whole, context, err));
    slv_message_add(&whole, message);
    return slv_message_sign(&whole, signing, signature, err);
}

slv_status slv_key_verify(const slv_key *key, slv_view message, slv_view context,
                          slv_view signature, slv_error *err)
{
    SLV_AUTO(clear) slv_message whole = {.key = key};
    SLV_TRY(start(&whole, context, err));
    slv_message_add(&whole, message);
    return slv_message_verify(&whole, signature, err);
}
