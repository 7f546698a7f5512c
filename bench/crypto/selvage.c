/* Selvage, through the calls of include/selvage/key.h. */
#include <stdio.h>

#include "bench/crypto/library.h"
#include "crypto/encoding/spki.h"
#include "crypto/keys/key.h"
#include "crypto/mldsa/mldsa.h"

static const slv_algorithm algorithms[BENCH_SETS] = {SLV_ML_DSA_44, SLV_ML_DSA_65, SLV_ML_DSA_87};

static const char *version(void)
{
    static char text[64];
    const char *backend = NULL;
    bool usable = slv_mldsa_backend_name(&backend, NULL) == SLV_OK;
    snprintf(text, sizeof text, "%s (%s)", SLV_VERSION, usable ? backend : "bad SELVAGE_BACKEND");
    return text;
}

static slv_view view_of(const bench_bytes *bytes)
{
    return SLV_VIEW(bytes->data, bytes->len);
}

static bool copy(bench_bytes *to, slv_view from)
{
    if (!from.data || from.len > sizeof to->data) {
        return false;
    }
    memcpy(to->data, from.data, from.len);
    to->len = from.len;
    return true;
}

static void *generate(bench_set set)
{
    slv_key *key = NULL;
    return slv_key_generate(algorithms[set], &key, NULL) == SLV_OK ? key : NULL;
}

static bool write_key(void *key, bench_bytes *private_key, bench_bytes *public_key)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    return slv_key_encode_private_der(key, &der, NULL) == SLV_OK &&
           copy(private_key, slv_writer_view(&der)) && copy(public_key, slv_key_public_raw(key));
}

static void *read_private(bench_set set, const bench_bytes *private_key)
{
    (void)set; /* PKCS #8 names it */
    slv_key *key = NULL;
    return slv_key_decode(view_of(private_key), SLV_EMPTY, &key, NULL) == SLV_OK ? key : NULL;
}

/* Selvage reads no bare public key, so it pays for wrapping this one as well as for parsing it. */
static void *read_public(bench_set set, const bench_bytes *public_key)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    slv_spki_write(&der, slv_scheme_of(algorithms[set]), view_of(public_key));
    slv_key *key = NULL;
    return slv_key_decode_public(slv_writer_view(&der), &key, NULL) == SLV_OK ? key : NULL;
}

static bool sign(void *key, const bench_bytes *message, bench_bytes *signature)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    return slv_key_sign(key, view_of(message), SLV_EMPTY, SLV_HEDGED, &out, NULL) == SLV_OK &&
           copy(signature, slv_writer_view(&out));
}

static bool verify(void *key, const bench_bytes *message, const bench_bytes *signature)
{
    return slv_key_verify(key, view_of(message), SLV_EMPTY, view_of(signature), NULL) == SLV_OK;
}

static void release(void *key)
{
    slv_key_free(key);
}

const bench_library bench_selvage = {
    .name = "Selvage",
    .version = version,
    .generate = generate,
    .write = write_key,
    .read_private = read_private,
    .read_public = read_public,
    .sign = sign,
    .verify = verify,
    .release = release,
};
