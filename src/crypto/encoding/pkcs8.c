#include "crypto/encoding/pkcs8.h"

#include <stdatomic.h>

#include "base/secret.h"
#include "crypto/encoding/der.h"
#include "crypto/encoding/spki.h"
#include "crypto/keys/ecdsa.h"
#include "crypto/keys/key_parts.h"

#define VERSION_1 SLV_LITERAL("\0")
#define VERSION_2 SLV_LITERAL("\1") /* may carry the public key */

typedef struct key_info {
    const slv_scheme *scheme;
    slv_view private_key;
    slv_view public_key; /* `data` is NULL when it is absent */
} key_info;

static slv_status parse_info(slv_view der, key_info *info, slv_error *err)
{
    slv_reader in;
    SLV_TRY(slv_der_unwrap(der, SLV_DER_SEQUENCE, "the PKCS #8 key", &in.rest, err));
    slv_view field;
    SLV_TRY(slv_der_read(&in, SLV_DER_INTEGER, "the PKCS #8 version", &field, err));
    if (!slv_view_equal(field, VERSION_1) && !slv_view_equal(field, VERSION_2)) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT, "the PKCS #8 version is not known");
    }
    SLV_TRY(slv_scheme_read(&in, &info->scheme, err));
    SLV_TRY(slv_der_read(&in, SLV_DER_OCTET_STRING, "the private key", &info->private_key, err));
    if (slv_der_peek(&in) == SLV_DER_CONSTRUCTED_0) {
        SLV_TRY(slv_der_read(&in, SLV_DER_CONSTRUCTED_0, "the list of attributes", &field, err));
    }
    if (slv_reader_done(&in)) {
        return SLV_OK;
    }
    SLV_TRY(slv_der_unwrap(in.rest, SLV_DER_IMPLICIT_1, "the public key", &field, err));
    return slv_spki_key_bytes(field, &info->public_key, err);
}

static void write_info(slv_writer *out, const slv_scheme *scheme, slv_view private_key)
{
    SLV_AUTO(slv_writer_clear) slv_writer fields = {.locked = true};
    slv_der_write(&fields, SLV_DER_INTEGER, VERSION_1);
    slv_der_write(&fields, SLV_DER_SEQUENCE, scheme->identifier);
    slv_der_write(&fields, SLV_DER_OCTET_STRING, private_key);
    slv_writer_lock(out);
    slv_der_write_nested(out, SLV_DER_SEQUENCE, &fields);
}

static slv_status fail_inconsistent(const char *how, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("restore the key from a backup"),
                    "the key is inconsistent: %s", how);
}

static slv_status read_seed_and_expanded(slv_key *key, slv_view choice, slv_error *err)
{
    slv_reader in;
    slv_view seed;
    slv_view expanded;
    SLV_TRY(slv_der_unwrap(choice, SLV_DER_SEQUENCE, "the ML-DSA key", &in.rest, err));
    SLV_TRY(slv_der_read(&in, SLV_DER_OCTET_STRING, "the seed", &seed, err));
    SLV_TRY(slv_der_unwrap(in.rest, SLV_DER_OCTET_STRING, "the expanded key", &expanded, err));
    SLV_TRY(slv_key_set_seed(key, seed, err));
    if (!slv_secret_equal(expanded, atomic_load(&key->mldsa)->sk)) {
        return fail_inconsistent("its seed does not give its expanded form", err);
    }
    return SLV_OK;
}

/* RFC 9881, section 6: the tag tells which of three forms the key has. Before that was settled,
 * libraries wrote the seed bare, or in the expanded form's OCTET STRING. The length tells those. */
static slv_status read_mldsa(slv_key *key, slv_view choice, slv_error *err)
{
    if (choice.len == SLV_MLDSA_SEED_BYTES) {
        return slv_key_set_seed(key, choice, err); /* its first byte is secret, and no tag */
    }
    slv_view bytes;
    if (slv_der_unwrap(choice, SLV_DER_IMPLICIT_0, "the seed", &bytes, NULL) == SLV_OK) {
        return slv_key_set_seed(key, bytes, err);
    }
    if (slv_der_unwrap(choice, SLV_DER_SEQUENCE, "both", &bytes, NULL) == SLV_OK) {
        return read_seed_and_expanded(key, choice, err);
    }
    bool is_octets =
        slv_der_unwrap(choice, SLV_DER_OCTET_STRING, "the key", &bytes, NULL) == SLV_OK;
    if (is_octets && bytes.len == SLV_MLDSA_SEED_BYTES) {
        return slv_key_set_seed(key, bytes, err);
    }
    if (is_octets && bytes.len == key->scheme->mldsa->private_bytes) {
        return slv_key_set_expanded(key, bytes, err);
    }
    return slv_fail(
        err, SLV_E_FORMAT, SLV_HINT("export it again in the seed form"),
        "the ML-DSA key, of %zu bytes, is in none of the forms that are read: RFC "
        "9881's seed, expanded key or both, or a seed that is bare or in an OCTET STRING",
        choice.len);
}

static slv_status read_composite(slv_key *key, slv_view halves, slv_error *err)
{
    SLV_TRY(slv_key_set_seed(key, slv_view_head(halves, SLV_MLDSA_SEED_BYTES), err));
    return slv_ecdsa_decode_private(slv_view_skip(halves, SLV_MLDSA_SEED_BYTES), &key->ecdsa, err);
}

/* The curve is named outside the private key, so OpenSSL gets both, in the version that it knows.
 */
static slv_status read_ecdsa(slv_key *key, slv_view private_key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    write_info(&der, key->scheme, private_key);
    SLV_TRY(slv_writer_check(&der, err));
    return slv_ecdsa_decode_private(slv_writer_view(&der), &key->ecdsa, err);
}

slv_status slv_pkcs8_decode(slv_view der, slv_key **key, slv_error *err)
{
    key_info info = {0};
    SLV_TRY(parse_info(der, &info, err));
    SLV_AUTO(slv_key_freep) slv_key *draft = NULL;
    SLV_TRY(slv_key_new(info.scheme, &draft, err));
    if (!info.scheme->mldsa) {
        SLV_TRY(read_ecdsa(draft, info.private_key, err));
    } else if (info.scheme->ecdsa) {
        SLV_TRY(read_composite(draft, info.private_key, err));
    } else {
        SLV_TRY(read_mldsa(draft, info.private_key, err));
    }
    SLV_AUTO(slv_key_freep) slv_key *read = NULL;
    SLV_TRY(slv_key_finish_private(&draft, &read, err));
    if (info.public_key.data && !slv_view_equal(info.public_key, read->public_raw)) {
        return fail_inconsistent("its private key does not give its public key", err);
    }
    *key = SLV_TAKE(read);
    return SLV_OK;
}

slv_status slv_sec1_decode(slv_view der, slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *draft = NULL;
    SLV_TRY(slv_key_new(slv_scheme_of(SLV_ECDSA_P256), &draft, err));
    SLV_TRY(slv_ecdsa_decode_private(der, &draft->ecdsa, err));
    return slv_key_finish_private(&draft, key, err);
}

static void write_private_key(slv_writer *out, const slv_key *key)
{
    slv_view seed = key->seed ? SLV_VIEW(key->seed, SLV_MLDSA_SEED_BYTES) : SLV_EMPTY;
    if (key->ecdsa) {
        slv_write(out, seed);
        slv_ecdsa_write_private(out, key->ecdsa);
    } else if (key->seed) {
        slv_der_write(out, SLV_DER_IMPLICIT_0, seed);
    } else {
        slv_der_write(out, SLV_DER_OCTET_STRING, atomic_load(&key->mldsa)->sk);
    }
}

slv_status slv_key_encode_private_der(const slv_key *key, slv_writer *out, slv_error *err)
{
    SLV_TRY(slv_key_require_private(key, err));
    SLV_AUTO(slv_writer_clear) slv_writer private_key = {.locked = true};
    write_private_key(&private_key, key);
    SLV_TRY(slv_writer_check(&private_key, err));
    write_info(out, key->scheme, slv_writer_view(&private_key));
    return slv_writer_check(out, err);
}
