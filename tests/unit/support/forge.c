#include "support/forge.h"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include "base/arena.h"
#include "evidence/formats/seal.h"
#include "fabric/certificate.h"

#define TEXT(number, text) field(number, slv_view_text(text))
#define JOIN(...)                                                                                  \
    join((const slv_view[]){__VA_ARGS__}, SLV_COUNT(((const slv_view[]){__VA_ARGS__})))

static slv_arena kept;

slv_view forge_keep(slv_writer *bytes)
{
    slv_view copy;
    assert_ok(slv_writer_check(bytes, &test_error));
    assert_ok(slv_arena_copy(&kept, slv_writer_view(bytes), &copy, &test_error));
    slv_writer_clear(bytes);
    return copy;
}

static slv_view field(uint32_t number, slv_view bytes)
{
    slv_writer out = {0};
    slv_pb_write_item(&out, number, bytes);
    return forge_keep(&out);
}

static slv_view number_field(uint32_t number, uint64_t value)
{
    slv_writer out = {0};
    slv_pb_write_number(&out, number, value);
    return forge_keep(&out);
}

static slv_view join(const slv_view *parts, size_t count)
{
    slv_writer out = {0};
    for (size_t i = 0; i < count; i++) {
        slv_write(&out, parts[i]);
    }
    return forge_keep(&out);
}

static slv_view make_certificate(const char *common_name)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_NAME *name = X509_get_subject_name(certificate);
    BIO *pem = BIO_new(BIO_s_mem());
    assert_true(X509_set_version(certificate, X509_VERSION_3) &&
                X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_UTF8,
                                           (const unsigned char *)common_name, -1, -1, 0) &&
                X509_set_issuer_name(certificate, name) &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
                X509_set_pubkey(certificate, key) && X509_sign(certificate, key, EVP_sha256()) &&
                PEM_write_bio_X509(pem, certificate));
    char *text;
    size_t len = (size_t)BIO_get_mem_data(pem, &text);
    slv_view copy = JOIN(SLV_VIEW(text, len));
    BIO_free(pem);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return copy;
}

forge_client forge_make_client(const char *msp_id, const char *common_name)
{
    slv_view pem = make_certificate(common_name);
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    assert_ok(slv_certificate_parse(pem, &certificate, &test_error));
    return (forge_client){msp_id, JOIN(TEXT(1, msp_id), field(2, pem)), JOIN(certificate.subject)};
}

static slv_view next_nonce(void)
{
    static uint64_t count;
    slv_writer nonce = {0};
    slv_write_u64_be(&nonce, ++count);
    return forge_keep(&nonce);
}

static slv_header make_header(const forge_order *order)
{
    slv_view nonce = next_nonce();
    char tx_id[SLV_TX_ID_CHARS + 1];
    assert_ok(slv_tx_id_compute(nonce, order->client->creator, tx_id, &test_error));
    return (slv_header){
        .channel_header =
            JOIN(number_field(1, SLV_HEADER_TRANSACTION),
                 field(3, number_field(1, (uint64_t)order->time_s)), TEXT(4, order->channel),
                 TEXT(5, order->tx_id ? order->tx_id : tx_id),
                 field(7, field(2, TEXT(2, order->chaincode)))),
        .signature_header = JOIN(field(1, order->client->creator), field(2, nonce)),
    };
}

static slv_view seal(const forge_order *order, const slv_header *header, slv_view input)
{
    slv_writer out = {0};
    slv_write_seal_message(&out,
                           &(slv_seal){.mode = order->rollup ? SLV_SEAL_ROLLUP : SLV_SEAL_INLINE,
                                       .key_id = slv_key_id(order->key)});
    slv_view covered = JOIN(input, field(SLV_FIELD_SEAL, forge_keep(&out)));
    if (order->rollup) {
        return covered;
    }
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    assert_ok(slv_seal_digest(header, covered, digest, &test_error));
    assert_ok(slv_key_sign(order->key, SLV_VIEW_OF(digest), SLV_SEAL_CONTEXT, SLV_HEDGED, &out,
                           &test_error));
    return JOIN(covered, field(SLV_FIELD_SIGNATURE, forge_keep(&out)));
}

static slv_view make_input(const forge_order *order, const slv_header *header)
{
    if (order->input.len) {
        return order->input;
    }
    slv_view args = JOIN(TEXT(1, order->function), field(1, order->argument));
    slv_view input = field(1, JOIN(field(2, TEXT(2, order->chaincode)), field(3, args)));
    return JOIN(order->key ? seal(order, header, input) : input, order->input_tail);
}

/* A ChaincodeAction. */
static slv_view make_effect(const forge_order *order)
{
    slv_view key = TEXT(1, order->state_key ? order->state_key : "key");
    const slv_view rwsets[] = {
        [FORGE_WRITE] = field(2, field(3, JOIN(key, field(3, order->state_value)))),
        [FORGE_READ] = field(2, field(1, key)),
        [FORGE_PRIVATE_WRITE] = field(3, field(2, field(2, key))),
        [FORGE_METADATA_WRITE] = field(2, field(4, key)),
        [FORGE_PRIVATE_METADATA_WRITE] = field(3, field(2, field(3, key))),
    };
    if (order->effect == FORGE_EVENT) {
        return field(2, JOIN(TEXT(1, order->target), TEXT(3, "Happened")));
    }
    return field(1, field(2, JOIN(TEXT(1, order->target), rwsets[order->effect])));
}

static slv_view wrap(const slv_header *header, slv_view data)
{
    slv_view both = JOIN(field(1, header->channel_header), field(2, header->signature_header));
    return JOIN(field(1, JOIN(field(1, both), field(2, data))), TEXT(2, "not a signature"));
}

slv_view forge_envelope(forge_order order)
{
    order.channel = order.channel ? order.channel : FORGE_CHANNEL;
    order.chaincode = order.chaincode ? order.chaincode : "asset";
    order.target = order.target ? order.target : order.chaincode;
    order.function = order.function ? order.function : "Create";
    order.time_s = order.time_s ? order.time_s : FORGE_NOW_S;

    slv_header header = make_header(&order);
    slv_view proposal = field(1, make_input(&order, &header));
    uint8_t hash[SLV_SHA256_BYTES];
    assert_ok(slv_hash_once(SLV_SHA256,
                            JOIN(header.channel_header, header.signature_header, proposal), hash,
                            &test_error));
    slv_view response = JOIN(field(1, SLV_VIEW_OF(hash)), field(2, make_effect(&order)));
    slv_header acting = order.other_action_header ? make_header(&order) : header;
    slv_view action =
        field(1, JOIN(field(1, acting.signature_header),
                      field(2, JOIN(field(1, proposal), field(2, field(1, response))))));
    return wrap(&header, order.two_actions ? JOIN(action, action) : action);
}

slv_view forge_config_envelope(const char *channel)
{
    const slv_header header = {
        .channel_header = JOIN(number_field(1, SLV_HEADER_CONFIG), TEXT(4, channel)),
        .signature_header = field(2, next_nonce()),
    };
    return field(1, JOIN(field(1, JOIN(field(1, header.channel_header),
                                       field(2, header.signature_header)))));
}
