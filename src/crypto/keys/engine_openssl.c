/* OpenSSL's ML-DSA as an engine, for those who must run a vetted module. OpenSSL's configuration
 * chooses the provider. It hashes mu too, and draws the randomness of a signature. */
#include <stdlib.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "base/secret.h"
#include "crypto/keys/engine.h"
#include "crypto/openssl.h"

#if OPENSSL_VERSION_PREREQ(3, 5)

#define TR_BYTES 64

typedef struct openssl_key {
    slv_engine_key base;
    EVP_PKEY *pkey;
    EVP_SIGNATURE *algorithm;
    uint8_t *sk; /* in locked memory */
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES];
    uint8_t tr[TR_BYTES];
} openssl_key;

SLV_DEFINE_AUTO(EVP_PKEY_CTX, EVP_PKEY_CTX_free)

static const slv_engine openssl;

static void release(slv_engine_key *key)
{
    openssl_key *theirs = (openssl_key *)key;
    EVP_PKEY_free(theirs->pkey);
    EVP_SIGNATURE_free(theirs->algorithm);
    slv_secret_free(theirs->sk, key->params->private_bytes);
    free(theirs);
}

static slv_status generate(EVP_PKEY_CTX *maker, slv_view seed, EVP_PKEY **pkey, slv_error *err)
{
    const OSSL_PARAM fields[] = {
        OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ML_DSA_SEED, (void *)seed.data, seed.len),
        OSSL_PARAM_END,
    };
    if (EVP_PKEY_keygen_init(maker) != 1 || EVP_PKEY_CTX_set_params(maker, fields) != 1 ||
        EVP_PKEY_generate(maker, pkey) != 1) {
        return slv_fail_openssl_call(err, "make an ML-DSA key");
    }
    return SLV_OK;
}

static bool is_consistent(EVP_PKEY *pkey)
{
    SLV_AUTO(EVP_PKEY_CTX_freep) EVP_PKEY_CTX *check = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);
    return check && EVP_PKEY_pairwise_check(check) == 1;
}

static slv_status import(EVP_PKEY_CTX *maker, bool is_private, slv_view bytes, EVP_PKEY **pkey,
                         slv_error *err)
{
    const char *field = is_private ? OSSL_PKEY_PARAM_PRIV_KEY : OSSL_PKEY_PARAM_PUB_KEY;
    OSSL_PARAM fields[] = {
        OSSL_PARAM_octet_string(field, (void *)bytes.data, bytes.len),
        OSSL_PARAM_END,
    };
    int parts = is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    if (!bytes.len || EVP_PKEY_fromdata_init(maker) != 1 ||
        EVP_PKEY_fromdata(maker, pkey, parts, fields) != 1 ||
        (is_private && !is_consistent(*pkey))) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT,
                                "OpenSSL finds the %s key inconsistent, or of the wrong length",
                                is_private ? "private" : "public");
    }
    return SLV_OK;
}

static slv_status export(const EVP_PKEY *pkey, const char *field, uint8_t *out, size_t len,
                         slv_view *exported, slv_error *err)
{
    size_t written = 0;
    if (!EVP_PKEY_get_octet_string_param(pkey, field, out, len, &written) || written != len) {
        return slv_fail_openssl_call(err, "export an ML-DSA key");
    }
    *exported = SLV_VIEW(out, len);
    return SLV_OK;
}

static slv_status copy_encodings(openssl_key *key, bool is_private, slv_error *err)
{
    const slv_mldsa_params *params = key->base.params;
    SLV_TRY(export(key->pkey, OSSL_PKEY_PARAM_PUB_KEY, key->pk, params->public_bytes, &key->base.pk,
                   err));
    SLV_TRY(slv_hash_once(SLV_SHAKE256_512, key->base.pk, key->tr, err));
    if (!is_private) {
        return SLV_OK;
    }
    key->sk = slv_secret_alloc(params->private_bytes);
    if (!key->sk) {
        return slv_fail_memory(err);
    }
    return export(key->pkey, OSSL_PKEY_PARAM_PRIV_KEY, key->sk, params->private_bytes,
                  &key->base.sk, err);
}

static slv_status load(const slv_mldsa_params *params, slv_key_material source, slv_view bytes,
                       slv_engine_key **key, slv_error *err)
{
    openssl_key *theirs = calloc(1, sizeof *theirs);
    if (!theirs) {
        return slv_fail_memory(err);
    }
    theirs->base = (slv_engine_key){.engine = &openssl, .params = params};
    SLV_AUTO(slv_engine_key_freep) slv_engine_key *made = &theirs->base;
    SLV_AUTO(EVP_PKEY_CTX_freep)
    EVP_PKEY_CTX *maker = EVP_PKEY_CTX_new_from_name(NULL, params->name, NULL);
    theirs->algorithm = EVP_SIGNATURE_fetch(NULL, params->name, NULL);
    if (!maker || !theirs->algorithm) {
        return slv_fail_openssl_call(err, "find a provider of ML-DSA");
    }
    SLV_TRY(source == SLV_FROM_SEED
                ? generate(maker, bytes, &theirs->pkey, err)
                : import(maker, source == SLV_FROM_PRIVATE, bytes, &theirs->pkey, err));
    SLV_TRY(copy_encodings(theirs, source != SLV_FROM_PUBLIC, err));
    *key = SLV_TAKE(made);
    return SLV_OK;
}

static void mu_add(slv_engine_mu *hash, slv_view bytes)
{
    slv_hash_add(&hash->openssl, bytes);
}

/* FIPS 204, Algorithms 2 and 7. OpenSSL 3.5 signs a mu, but has no call that makes one. */
static slv_status mu_start(slv_engine_mu *hash, const slv_engine_key *key, slv_view context,
                           __attribute__((unused)) slv_error *err)
{
    const uint8_t prefix[] = {0 /* not pre-hashed */, (uint8_t)context.len};
    slv_hash_start(&hash->openssl, SLV_SHAKE256_512);
    mu_add(hash, SLV_VIEW_OF(((const openssl_key *)key)->tr));
    mu_add(hash, SLV_VIEW_OF(prefix));
    mu_add(hash, context);
    return SLV_OK;
}

static slv_status mu_finish(slv_engine_mu *hash, uint8_t *mu, slv_error *err)
{
    return slv_hash_finish(&hash->openssl, mu, err);
}

static slv_status sign(const slv_engine_key *key, const uint8_t *mu, slv_signing signing,
                       uint8_t *signature, slv_error *err)
{
    const openssl_key *theirs = (const openssl_key *)key;
    int is_mu = 1;
    int deterministic = signing == SLV_DETERMINISTIC;
    const OSSL_PARAM how[] = {
        OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_MU, &is_mu),
        OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &deterministic),
        OSSL_PARAM_END,
    };
    size_t len = key->params->signature_bytes;
    SLV_AUTO(EVP_PKEY_CTX_freep)
    EVP_PKEY_CTX *signer = EVP_PKEY_CTX_new_from_pkey(NULL, theirs->pkey, NULL);
    if (!signer || EVP_PKEY_sign_message_init(signer, theirs->algorithm, how) != 1 ||
        EVP_PKEY_sign(signer, signature, &len, mu, SLV_MU_BYTES) != 1) {
        return slv_fail_openssl_call(err, "sign with ML-DSA");
    }
    return SLV_OK;
}

static slv_status verify(const slv_engine_key *key, const uint8_t *mu, slv_view signature,
                         slv_error *err)
{
    const openssl_key *theirs = (const openssl_key *)key;
    int is_mu = 1;
    const OSSL_PARAM how[] = {OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_MU, &is_mu), OSSL_PARAM_END};
    SLV_AUTO(EVP_PKEY_CTX_freep)
    EVP_PKEY_CTX *check = EVP_PKEY_CTX_new_from_pkey(NULL, theirs->pkey, NULL);
    if (!check || EVP_PKEY_verify_message_init(check, theirs->algorithm, how) != 1) {
        return slv_fail_openssl_call(err, "verify with ML-DSA");
    }
    if (signature.len != key->params->signature_bytes ||
        EVP_PKEY_verify(check, signature.data, signature.len, mu, SLV_MU_BYTES) != 1) {
        return slv_fail_openssl(
            err, SLV_E_VERIFY, SLV_NO_HINT,
            "the signature does not match the key, the message and the context");
    }
    return SLV_OK;
}

static const slv_engine openssl = {load, release, mu_start, mu_add, mu_finish, sign, verify, NULL};

slv_status slv_engine_openssl(const slv_engine **engine, __attribute__((unused)) slv_error *err)
{
    *engine = &openssl;
    return SLV_OK;
}

#else

slv_status slv_engine_openssl(const slv_engine **engine, slv_error *err)
{
    *engine = NULL;
    return slv_fail(
        err, SLV_E_USAGE, SLV_HINT("build Selvage against OpenSSL 3.5 or later, or unset it"),
        "SELVAGE_BACKEND asks for openssl, but this build's OpenSSL, " OPENSSL_VERSION_STR
        ", has no ML-DSA");
}

#endif
