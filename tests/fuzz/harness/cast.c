#include "harness/cast.h"

#include "base/clock.h"
#include "base/file.h"
#include "crypto/encoding/der.h"
#include "crypto/keys/algorithm.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/revocation.h"
#include "harness/fuzz.h"

static const slv_algorithm algorithms[CAST_KEYS] = {
    SLV_ML_DSA_44,
    SLV_ML_DSA_44,
    SLV_ML_DSA_44,
    SLV_ML_DSA_44,
    SLV_ML_DSA_65,
    SLV_ML_DSA_87,
    SLV_ML_DSA_65_ECDSA_P256,
    SLV_ECDSA_P256,
};

typedef struct secret {
    uint8_t bytes[SLV_MLDSA_SEED_BYTES];
} secret;

static secret secret_of(uint64_t number)
{
    secret made;
    memset(made.bytes, 'a' + (int)number, sizeof made.bytes);
    return made;
}

static void write_private_key(slv_writer *out, const slv_scheme *scheme, secret from)
{
    if (!scheme->ecdsa) {
        slv_der_write(out, SLV_DER_IMPLICIT_0, SLV_VIEW_OF(from.bytes));
        return;
    }
    slv_write(out, scheme->mldsa ? SLV_VIEW_OF(from.bytes) : SLV_EMPTY);
    slv_write(out, SLV_LITERAL("\x30\x31\x02\x01\x01\x04\x20")); /* an ECPrivateKey on P-256 */
    slv_write(out, SLV_VIEW_OF(from.bytes));
    slv_write(out, SLV_LITERAL("\xa0\x0a\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07"));
}

static slv_key *key_of(uint64_t number)
{
    static slv_key *keys[CAST_KEYS];
    number %= CAST_KEYS;
    if (!keys[number]) {
        const slv_scheme *scheme = slv_scheme_of(algorithms[number]);
        SLV_AUTO(slv_writer_clear) slv_writer private_key = {0};
        SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
        SLV_AUTO(slv_writer_clear) slv_writer pkcs8 = {0};
        write_private_key(&private_key, scheme, secret_of(number));
        slv_der_write(&fields, SLV_DER_INTEGER, SLV_LITERAL("\0"));
        slv_der_write(&fields, SLV_DER_SEQUENCE, scheme->identifier);
        slv_der_write_nested(&fields, SLV_DER_OCTET_STRING, &private_key);
        slv_der_write_nested(&pkcs8, SLV_DER_SEQUENCE, &fields);
        MUST(slv_key_decode(slv_writer_view(&pkcs8), SLV_EMPTY, &keys[number], ERR));
    }
    return keys[number];
}

const slv_key *cast_key(uint64_t number)
{
    return key_of(number);
}

slv_view cast_expanded_key(uint64_t number)
{
    static slv_writer expanded[CAST_KEYS];
    number %= CAST_KEYS;
    const slv_mldsa_params *params = slv_scheme_of(algorithms[number])->mldsa;
    if (params && !expanded[number].len) {
        SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
        MUST(slv_mldsa_private_from_seed(params, secret_of(number).bytes, &key, ERR));
        slv_write(&expanded[number], slv_mldsa_private_bytes(key));
    }
    return slv_writer_view(&expanded[number]);
}

/* A mutation leaves most of an input's signatures as they were, so they are remembered. */
slv_view cast_sign(uint64_t number, slv_view message, slv_view context)
{
    static struct {
        uint8_t request[SLV_SHA256_BYTES];
        size_t len;
        uint8_t signature[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    } remembered[256];
    const slv_key *key = cast_key(number);
    uint8_t request[SLV_SHA256_BYTES];
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_hash_add(&hash, slv_key_id(key));
    slv_hash_add_prefixed(&hash, context);
    slv_hash_add(&hash, message);
    MUST(slv_hash_finish(&hash, request, ERR));

    __auto_type slot = &remembered[request[0]];
    if (memcmp(slot->request, request, sizeof request) != 0) {
        bool hedged = slv_scheme_of(slv_key_algorithm(key))->ecdsa;
        SLV_AUTO(slv_writer_clear) slv_writer made = {0};
        MUST(slv_key_sign(key, message, context, hedged ? SLV_HEDGED : SLV_DETERMINISTIC, &made,
                          ERR));
        memcpy(slot->request, request, sizeof request);
        memcpy(slot->signature, made.data, slot->len = made.len);
    }
    return SLV_VIEW(slot->signature, slot->len);
}

const slv_trust *cast_trust(void)
{
    static slv_trust trust;
    if (trust.channel) {
        return &trust;
    }
    slv_root roots[] = {{"Org1MSP", key_of(0), {0, SLV_NO_LAST_BLOCK}},
                        {"Org2MSP", key_of(5), {2, 4}}};
    slv_exemption exempt = {.msp_id = "Org1MSP", .subject = "CN=batch"};
    const char *msp_ids[] = {"Org1MSP"};
    const slv_block_range always = {1, SLV_NO_LAST_BLOCK};
    const slv_algorithms allowed = SLV_POST_QUANTUM_ALGORITHMS;
    slv_rule rules[] = {
        {"asset", always, msp_ids, 1, allowed, &exempt, .exempt_count = 1},
        {"deal", always, .algorithms = allowed, .level = SLV_SEAL_EVERYTHING,
         .endorser_msp_ids = msp_ids, .endorser_msp_count = 1},
    };
    slv_trust draft = {.version = 2,
                       .channel = "lab",
                       .registry = SLV_REGISTRY_DEFAULT_NAME,
                       .rollup_deadline_blocks = 2,
                       .roots = roots,
                       .root_count = SLV_COUNT(roots),
                       .rules = rules,
                       .rule_count = SLV_COUNT(rules)};
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    MUST(slv_block_hash_header(cast_genesis(), draft.genesis, ERR));
    MUST(slv_trust_encode(&draft, &text, ERR));
    MUST(slv_trust_parse(slv_writer_view(&text), &trust, ERR));
    return &trust;
}

void cast_enrol(slv_keyring *keyring)
{
    const slv_record_origin origin = {.genesis = SLV_VIEW_OF(cast_trust()->genesis),
                                      .msp_id = SLV_LITERAL("Org1MSP")};
    const slv_view name = SLV_LITERAL("\x30\x0f\x31\x0d\x30\x0b\x06\x03\x55\x04\x03\x0c\x04user");
    const uint64_t clients[] = {2, 4, 6, 7};
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    for (size_t i = 0; i < SLV_COUNT(clients); i++) {
        const slv_enrolment enrolment = {origin,
                                         slv_key_public_der(cast_key(clients[i])),
                                         SLV_ROLE_CLIENT,
                                         CAST_NOW_S + SLV_DAY_S,
                                         name,
                                         name,
                                         .version = 1};
        MUST(slv_enrolment_sign(&enrolment, cast_key(0), &record, ERR));
        MUST(slv_keyring_add(keyring, slv_writer_view(&record), 1, true, ERR));
        slv_writer_truncate(&record, 0);
    }
    const slv_revocation revocation = {origin, slv_key_id(cast_key(4)), 2, SLV_EMPTY};
    MUST(slv_revocation_sign(&revocation, cast_key(0), &record, ERR));
    MUST(slv_keyring_add(keyring, slv_writer_view(&record), 2, true, ERR));
}

#define COMMON_NAME(four_letters)                                                                  \
    SLV_LITERAL("\x30\x0f\x31\x0d\x30\x0b\x06\x03\x55\x04\x03\x0c\x04" four_letters)

/* In version 2: the client key with and without attributes, and two endorsers. */
static void enrol_again(slv_keyring *keyring)
{
    const struct {
        uint64_t key;
        slv_role role;
        slv_view name, attributes, address;
    } holders[] = {
        {2, SLV_ROLE_CLIENT, .name = COMMON_NAME("user")},
        {2, SLV_ROLE_CLIENT, COMMON_NAME("user"), .attributes = SLV_LITERAL("{}")},
        {1, SLV_ROLE_ENDORSER, COMMON_NAME("left"), .address = SLV_LITERAL("peer:7051")},
        {3, SLV_ROLE_ENDORSER, COMMON_NAME("next"), .address = SLV_LITERAL("peer:7051")},
    };
    for (size_t i = 0; i < SLV_COUNT(holders); i++) {
        const slv_enrolment enrolment = {.origin = {.genesis = SLV_VIEW_OF(cast_trust()->genesis),
                                                    .msp_id = SLV_LITERAL("Org1MSP")},
                                         .public_key = slv_key_public_der(cast_key(holders[i].key)),
                                         .role = holders[i].role,
                                         .expires_s = CAST_NOW_S + SLV_DAY_S,
                                         .cert_subject = holders[i].name,
                                         .cert_issuer = holders[i].name,
                                         .cert_attributes = holders[i].attributes,
                                         .address = holders[i].address,
                                         .version = 2};
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        MUST(slv_enrolment_sign(&enrolment, cast_key(0), &record, ERR));
        MUST(slv_keyring_add(keyring, slv_writer_view(&record), 1, true, ERR));
    }
}

const slv_keyring *cast_keyring(void)
{
    static slv_keyring *made;
    if (!made) {
        MUST(slv_keyring_new(cast_trust(), &made, ERR));
        cast_enrol(made);
        enrol_again(made);
    }
    return made;
}

void cast_read_recorded(const char *name, slv_writer *out)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_format(&path, CAST_RECORDED "%s", name);
    MUST(slv_file_read(slv_writer_text(&path), SLV_MIB, out, ERR));
}

const slv_trust *cast_recorded_trust(void)
{
    static slv_trust trust;
    if (!trust.channel) {
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        cast_read_recorded("trust.yaml", &text);
        MUST(slv_trust_parse(slv_writer_view(&text), &trust, ERR));
    }
    return &trust;
}
