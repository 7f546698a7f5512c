/* Which kind of key some bytes hold, and keys as PEM. */
#include "crypto/encoding/der.h"
#include "crypto/encoding/pem.h"
#include "crypto/encoding/pkcs8.h"
#include "crypto/encoding/spki.h"
#include "crypto/keys/key.h"

#define LABEL_PUBLIC    "PUBLIC KEY"
#define LABEL_PRIVATE   "PRIVATE KEY"
#define LABEL_ENCRYPTED "ENCRYPTED PRIVATE KEY"
#define GIVE_A_KEY      "give a private key, a public key or a certificate, as PEM or DER"

static slv_status decode_encrypted(slv_view der, slv_view passphrase, slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    SLV_TRY(slv_pkcs8_decrypt(der, passphrase, &plain, err));
    return slv_pkcs8_decode(slv_writer_view(&plain), key, err);
}

/* Every format is a sequence, and the tags of its first two members tell which it is. */
static slv_status decode_der(slv_view der, slv_view passphrase, slv_key **key, slv_error *err)
{
    slv_reader members;
    SLV_TRY(slv_der_unwrap(der, SLV_DER_SEQUENCE, "the key's DER", &members.rest, err));
    slv_der_tag first = slv_der_peek(&members);
    slv_view skipped;
    SLV_TRY(slv_der_read(&members, first, "the start of the key", &skipped, err));
    slv_der_tag second = slv_der_peek(&members);

    if (first == SLV_DER_INTEGER && second == SLV_DER_SEQUENCE) {
        return slv_pkcs8_decode(der, key, err);
    }
    if (first == SLV_DER_INTEGER && second == SLV_DER_OCTET_STRING) {
        return slv_sec1_decode(der, key, err);
    }
    if (first == SLV_DER_SEQUENCE && second == SLV_DER_OCTET_STRING) {
        return decode_encrypted(der, passphrase, key, err);
    }
    if (first == SLV_DER_SEQUENCE && second == SLV_DER_BIT_STRING) {
        return slv_spki_decode(der, key, err);
    }
    if (first == SLV_DER_SEQUENCE && second == SLV_DER_SEQUENCE) {
        return slv_spki_decode_certificate(der, key, err);
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT(GIVE_A_KEY), "this DER is not a key");
}

typedef enum block_rank {
    OTHER_BLOCK,
    PUBLIC_BLOCK,
    PRIVATE_BLOCK,
} block_rank;

static block_rank rank_of(slv_view label)
{
    if (slv_view_is(label, LABEL_PRIVATE) || slv_view_is(label, LABEL_ENCRYPTED) ||
        slv_view_is(label, "EC PRIVATE KEY")) {
        return PRIVATE_BLOCK;
    }
    bool is_public = slv_view_is(label, LABEL_PUBLIC) || slv_view_is(label, "CERTIFICATE");
    return is_public ? PUBLIC_BLOCK : OTHER_BLOCK;
}

/* A bundle stands for its private key and, without one, for its first key: a chain's leaf. */
static slv_status choose_block(slv_reader *in, slv_pem_block *chosen, slv_error *err)
{
    SLV_TRY(slv_pem_read(in, chosen, err));
    while (slv_pem_find(in)) {
        slv_pem_block next;
        SLV_TRY(slv_pem_read(in, &next, err));
        if (rank_of(next.label) > rank_of(chosen->label)) {
            *chosen = next;
        } else if (rank_of(next.label) == PRIVATE_BLOCK) {
            return slv_fail(err, SLV_E_FORMAT, SLV_HINT("keep each key in a file of its own"),
                            "there is more than one private key");
        }
    }
    if (rank_of(chosen->label) == OTHER_BLOCK) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_HINT(GIVE_A_KEY),
                        "a PEM block of type %.*s is not supported", SLV_SHOW(chosen->label));
    }
    return SLV_OK;
}

/* A signer describes a key with all its versions, oldest first, as JSON or as `vault read` shows
 * it. Nothing tells which of them is meant. */
static slv_status refuse_versions(slv_view text, slv_error *err)
{
    size_t blocks = 0;
    for (slv_reader in = slv_reader_of(text); slv_pem_find(&in);) {
        blocks++;
    }
    if (blocks > 1 && slv_view_contains(text, SLV_LITERAL("creation_time"))) {
        return slv_fail(
            err, SLV_E_UNSUPPORTED,
            SLV_HINT("take one out, as with jq -r '.data.keys[\"2\"].public_key'"),
            "it describes %zu versions of a signer's key, and does not say which is meant", blocks);
    }
    return SLV_OK;
}

static slv_status decode_pem(slv_reader *in, slv_view passphrase, slv_key **key, slv_error *err)
{
    slv_pem_block block;
    SLV_TRY(choose_block(in, &block, err));
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_pem_decode(&block, &der, err));
    return decode_der(slv_writer_view(&der), passphrase, key, err);
}

slv_status slv_key_decode(slv_view encoded, slv_view passphrase, slv_key **key, slv_error *err)
{
    if (encoded.len > SLV_ENCODED_KEY_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT(GIVE_A_KEY),
                        "the key is larger than the limit of %zu bytes", SLV_ENCODED_KEY_MAX_BYTES);
    }
    /* DER comes first: a certificate's names may hold any text, another key's PEM included. */
    slv_view content;
    if (slv_der_unwrap(encoded, SLV_DER_SEQUENCE, "the key", &content, NULL) == SLV_OK) {
        return decode_der(encoded, passphrase, key, err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {.locked = true};
    slv_pem_write_ascii(&text, encoded);
    SLV_TRY(slv_writer_check(&text, err));
    slv_reader in = slv_reader_of(slv_writer_view(&text));
    if (slv_pem_find(&in)) {
        SLV_TRY(refuse_versions(slv_writer_view(&text), err));
        return decode_pem(&in, passphrase, key, err);
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT(GIVE_A_KEY), "%s",
                    encoded.len ? "it is neither PEM nor whole DER" : "it is empty");
}

slv_status slv_key_encode_public_pem(const slv_key *key, slv_writer *out, slv_error *err)
{
    slv_pem_write(out, LABEL_PUBLIC, slv_key_public_der(key));
    return slv_writer_check(out, err);
}

slv_status slv_key_encode_private_pem(const slv_key *key, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_key_encode_private_der(key, &der, err));
    slv_writer_lock(out);
    slv_pem_write(out, LABEL_PRIVATE, slv_writer_view(&der));
    return slv_writer_check(out, err);
}

slv_status slv_key_encode_encrypted_pem(const slv_key *key, slv_view passphrase, slv_writer *out,
                                        slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    SLV_TRY(slv_key_encode_private_der(key, &plain, err));
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_pkcs8_encrypt(slv_writer_view(&plain), passphrase, &der, err));
    slv_pem_write(out, LABEL_ENCRYPTED, slv_writer_view(&der));
    return slv_writer_check(out, err);
}
