#include "services/signer/transit/method.h"

#define EXTERNAL_MU "mldsa-mu"
#define NO_HASH     "none"

/* Vault's, without SHA-1. */
static const struct {
    const char *name;
    slv_hash_kind kind;
} hashes[] = {
    {"sha2-224", SLV_SHA224},   {"sha2-256", SLV_SHA256},   {"sha2-384", SLV_SHA384},
    {"sha2-512", SLV_SHA512},   {"sha3-224", SLV_SHA3_224}, {"sha3-256", SLV_SHA3_256},
    {"sha3-384", SLV_SHA3_384}, {"sha3-512", SLV_SHA3_512},
};

static slv_status find_hash(slv_call *call, slv_view name, slv_hash_kind *kind, slv_error *err)
{
    for (size_t i = 0; i < SLV_COUNT(hashes); i++) {
        if (slv_view_is(name, hashes[i].name)) {
            *kind = hashes[i].kind;
            return SLV_OK;
        }
    }
    return slv_refuse(call, SLV_INVALID_FIELD, err,
                      SLV_HINT("leave it out, or give sha2- or sha3- with 224, 256, 384 or 512"),
                      "'hash_algorithm' cannot be '%.*s' for this key", SLV_SHOW(name));
}

/* As in Vault, the path wins over the field, and the field over its old name. */
static slv_status read_hash_name(slv_call *call, slv_view *name, slv_error *err)
{
    *name = SLV_LITERAL("sha2-256");
    SLV_TRY(slv_call_get_text(call, "algorithm", name, err));
    SLV_TRY(slv_call_get_text(call, "hash_algorithm", name, err));
    *name = call->qualifier.len ? call->qualifier : *name;
    return SLV_OK;
}

static slv_status choose_mu(slv_call *call, bool prehashed, slv_transit_method *method,
                            slv_error *err)
{
    slv_algorithm algorithm = method->form.algorithm;
    if (algorithm == SLV_ECDSA_P256 || algorithm == SLV_ML_DSA_65_ECDSA_P256) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("send the message itself"),
                          EXTERNAL_MU " needs a plain ML-DSA key, and this one is %s",
                          slv_algorithm_name(algorithm));
    }
    if (!prehashed) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("add \"prehashed\": true"),
                          EXTERNAL_MU " says that the input is mu, but 'prehashed' is not set");
    }
    method->input = SLV_INPUT_MU;
    return SLV_OK;
}

static slv_status choose_input(slv_call *call, slv_view hash, bool prehashed,
                               slv_transit_method *method, slv_error *err)
{
    if (slv_view_is(hash, EXTERNAL_MU)) {
        return choose_mu(call, prehashed, method, err);
    }
    if (method->form.algorithm == SLV_ECDSA_P256) {
        method->input = prehashed ? SLV_INPUT_DIGEST : SLV_INPUT_TO_HASH;
        return find_hash(call, hash, &method->hash, err);
    }
    if (prehashed) { /* signed as a message, the digest would verify against nothing */
        return slv_refuse(call, SLV_INVALID_FIELD, err,
                          SLV_HINT("send the message itself or, for plain ML-DSA, its mu with "
                                   "\"hash_algorithm\": \"" EXTERNAL_MU "\""),
                          "a key of type %s does not sign a digest",
                          slv_algorithm_name(method->form.algorithm));
    }
    /* Many clients always name a hash. As with Vault's Ed25519, it changes nothing here. */
    method->input = SLV_INPUT_MESSAGE;
    return slv_view_is(hash, NO_HASH) ? SLV_OK : find_hash(call, hash, &method->hash, err);
}

static slv_status read_marshalling(slv_call *call, slv_marshalling *marshalling, slv_error *err)
{
    slv_view name = SLV_LITERAL("asn1");
    SLV_TRY(slv_call_get_text(call, "marshaling_algorithm", &name, err));
    if (!slv_view_is(name, "asn1") && !slv_view_is(name, "jws")) {
        return slv_refuse(call, SLV_INVALID_FIELD, err, SLV_HINT("give asn1 or jws"),
                          "'marshaling_algorithm' cannot be '%.*s'", SLV_SHOW(name));
    }
    *marshalling = slv_view_is(name, "jws") ? SLV_MARSHAL_JWS : SLV_MARSHAL_ASN1;
    return SLV_OK;
}

slv_status slv_transit_method_read(slv_call *call, slv_algorithm algorithm,
                                   slv_transit_method *method, slv_error *err)
{
    slv_view hash;
    bool prehashed = false;
    *method = (slv_transit_method){.form.algorithm = algorithm};
    SLV_TRY(read_hash_name(call, &hash, err));
    SLV_TRY(slv_call_get_flag(call, "prehashed", &prehashed, err));
    SLV_TRY(read_marshalling(call, &method->form.marshalling, err));
    return choose_input(call, hash, prehashed, method, err);
}

/* Leaves `input` as the digest that ECDSA takes, which may be in `space`. */
static slv_status to_digest(const slv_transit_method *method, slv_view *input,
                            uint8_t space[SLV_SHA512_BYTES], slv_error *err)
{
    if (method->input == SLV_INPUT_TO_HASH) {
        SLV_TRY(slv_hash_once(method->hash, *input, space, err));
        *input = SLV_VIEW(space, slv_hash_bytes(method->hash));
    }
    return SLV_OK;
}

slv_status slv_transit_sign(const slv_transit_method *method, const slv_key *key, slv_view input,
                            slv_view context, slv_writer *signature, slv_error *err)
{
    if (method->input == SLV_INPUT_MESSAGE) {
        return slv_key_sign(key, input, context, SLV_HEDGED, signature, err);
    }
    if (method->input == SLV_INPUT_MU) {
        return slv_key_sign_mu(key, input, SLV_HEDGED, signature, err);
    }
    uint8_t space[SLV_SHA512_BYTES];
    SLV_TRY(to_digest(method, &input, space, err));
    return slv_key_sign_digest(key, input, signature, err);
}

slv_status slv_transit_verify(const slv_transit_method *method, const slv_key *key, slv_view input,
                              slv_view context, slv_view signature, slv_error *err)
{
    if (method->input == SLV_INPUT_MESSAGE) {
        return slv_key_verify(key, input, context, signature, err);
    }
    if (method->input == SLV_INPUT_MU) {
        return slv_key_verify_mu(key, input, signature, err);
    }
    uint8_t space[SLV_SHA512_BYTES];
    SLV_TRY(to_digest(method, &input, space, err));
    return slv_key_verify_digest(key, input, signature, err);
}
