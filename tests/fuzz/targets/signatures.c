/* Signatures of every algorithm, and ML-DSA's raw keys, on every back end that runs here. */
#include <stdlib.h>

#include "crypto/keys/algorithm.h"
#include "crypto/keys/ecdsa.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"

#define MESSAGE "message"
#define CONTEXT "context"

static const char *const backends[] = {"portable", "avx2", "openssl"};
enum {
    OWN_BACKENDS = 2
};

static bool use_backend(size_t backend)
{
    const char *name;
    REQUIRE(setenv("SELVAGE_BACKEND", backends[backend], 1) == 0);
    return TAKES(slv_key_backend_name(&name, ERR));
}

static void use_default_backend(void)
{
    REQUIRE(unsetenv("SELVAGE_BACKEND") == 0);
}

static bool verifies(const slv_key *key, slv_view signature)
{
    slv_status status =
        slv_key_verify(key, SLV_LITERAL(MESSAGE), SLV_LITERAL(CONTEXT), signature, ERR);
    REQUIRE(status == SLV_OK || (status == SLV_E_VERIFY && *fuzz_error.message));
    return status == SLV_OK;
}

static slv_view honest_signature(uint8_t number)
{
    return cast_sign(number, SLV_LITERAL(MESSAGE), SLV_LITERAL(CONTEXT));
}

/* NULL where the back end does not run. A key stays with the one on which it is first used. */
static const slv_key *public_key(uint8_t number, size_t backend)
{
    static slv_key *keys[CAST_KEYS][SLV_COUNT(backends)];
    static bool tried[CAST_KEYS][SLV_COUNT(backends)];
    slv_key **key = &keys[number][backend];
    if (!tried[number][backend]) {
        tried[number][backend] = true;
        slv_view honest = honest_signature(number);
        if (use_backend(backend)) {
            MUST(slv_key_decode_public(slv_key_public_der(cast_key(number)), key, ERR));
            REQUIRE(verifies(*key, honest));
        }
        use_default_backend();
    }
    return *key;
}

static void check_batch(const slv_key *key, slv_view signature, slv_view honest, bool good)
{
    slv_claim claims[2] = {{key, SLV_LITERAL(MESSAGE), SLV_LITERAL(CONTEXT), signature, SLV_OK},
                           {key, SLV_LITERAL(MESSAGE), SLV_LITERAL(CONTEXT), honest, SLV_OK}};
    REQUIRE(TAKES(slv_key_verify_batch(claims, SLV_COUNT(claims), ERR)) == good);
    REQUIRE(claims[0].status == (good ? SLV_OK : SLV_E_VERIFY) && claims[1].status == SLV_OK);
}

/* The first byte chooses the key. */
static void signature(slv_view bytes)
{
    uint8_t number = bytes.len ? bytes.data[0] % CAST_KEYS : 0;
    slv_view given = slv_view_skip(bytes, 1);
    bool good = verifies(public_key(number, 0), given);
    for (size_t backend = 1; backend < SLV_COUNT(backends); backend++) {
        const slv_key *key = public_key(number, backend);
        REQUIRE(!key || verifies(key, given) == good);
    }
    const slv_key *key = cast_key(number);
    check_batch(key, given, honest_signature(number), good);
    if (!good) {
        fuzz_reach("refused");
        return;
    }
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(given, given);
    REQUIRE(!verifies(key, fuzz_view(changed)));
    /* A stencil signs deterministically, so any other good ML-DSA signature is a forgery. */
    REQUIRE(slv_scheme_of(slv_key_algorithm(key))->ecdsa ||
            slv_view_equal(given, honest_signature(number)));
    fuzz_reach(slv_algorithm_name(slv_key_algorithm(key)));
}

static const slv_mldsa_params *params_of(slv_view bytes)
{
    static const slv_mldsa_params *const sets[] = {&slv_mldsa_44, &slv_mldsa_65, &slv_mldsa_87};
    return sets[bytes.len ? bytes.data[0] % SLV_COUNT(sets) : 0];
}

/* Appends what the current back end makes of the bytes, after the first, which chooses the set. */
typedef void outcome_of(const slv_mldsa_params *params, slv_view bytes, slv_writer *outcome);

static void compare_backends(slv_view bytes, outcome_of *run)
{
    SLV_AUTO(slv_writer_clear) slv_writer portable = {0};
    for (size_t backend = 0; backend < OWN_BACKENDS; backend++) {
        SLV_AUTO(slv_writer_clear) slv_writer outcome = {0};
        if (use_backend(backend)) {
            run(params_of(bytes), slv_view_skip(bytes, 1), backend ? &outcome : &portable);
            REQUIRE(!backend ||
                    slv_view_equal(slv_writer_view(&outcome), slv_writer_view(&portable)));
        }
    }
    use_default_backend();
}

static void verify_under(const slv_mldsa_params *params, slv_view bytes, slv_writer *outcome)
{
    SLV_AUTO(slv_mldsa_public_freep) slv_mldsa_public *key = NULL;
    slv_mldsa_mu hash;
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    if (!TAKES(slv_mldsa_public_decode(params, slv_view_head(bytes, params->public_bytes), &key,
                                       ERR))) {
        return;
    }
    MUST(slv_mldsa_mu_start(&hash, key, SLV_LITERAL(CONTEXT), ERR));
    slv_mldsa_mu_add(&hash, SLV_LITERAL(MESSAGE));
    slv_mldsa_mu_finish(&hash, mu);
    slv_write(outcome, SLV_VIEW_OF(mu));
    if (TAKES(slv_mldsa_verify(key, mu, slv_view_skip(bytes, params->public_bytes), ERR))) {
        slv_write_text(outcome, "good");
        fuzz_reach("raw public key");
    }
}

/* From a seed, or from skEncode's bytes. */
static void sign_with(const slv_mldsa_params *params, slv_view bytes, slv_writer *outcome)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    if (!TAKES(bytes.len == SLV_MLDSA_SEED_BYTES
                   ? slv_mldsa_private_from_seed(params, bytes.data, &key, ERR)
                   : slv_mldsa_private_decode(params, bytes, &key, ERR))) {
        slv_write_text(outcome, fuzz_error.message);
        return;
    }
    const uint8_t zeros[SLV_MLDSA_MU_BYTES] = {0};
    slv_mldsa_sign(key, zeros, zeros, slv_write_space(outcome, params->signature_bytes));
    MUST(slv_mldsa_verify(slv_mldsa_private_public(key), zeros, slv_writer_view(outcome), ERR));
    slv_write(outcome, slv_mldsa_private_bytes(key));
    fuzz_reach("raw private key");
}

static void raw_public_key(slv_view bytes)
{
    compare_backends(bytes, verify_under);
}

static void raw_private_key(slv_view bytes)
{
    compare_backends(bytes, sign_with);
}

static void ecdsa_pair(slv_view bytes)
{
    uint8_t pair[SLV_ECDSA_PAIR_BYTES];
    uint8_t again[SLV_ECDSA_PAIR_BYTES];
    if (TAKES(slv_ecdsa_pair_from_der(bytes, pair, ERR))) {
        SLV_AUTO(slv_writer_clear) slv_writer der = {0};
        slv_ecdsa_pair_to_der(pair, &der);
        MUST(slv_ecdsa_pair_from_der(slv_writer_view(&der), again, ERR));
        REQUIRE(memcmp(pair, again, sizeof pair) == 0);
        fuzz_reach("pair");
    }
}

static const fuzz_step steps[] = {
    {'s', signature}, {'u', raw_public_key}, {'r', raw_private_key}, {'p', ecdsa_pair}, {0},
};

#define HONEST(key) SIGN(key, CONTEXT, MESSAGE)
#define ZEROS       "\0\0\0\0\0\0\0\0"
#define ECDSA_DER   SEQUENCE(DER("\x02", THIRTY_TWO_BYTES) DER("\x02", "\x01"))

/* A hint starts at byte 2336, 3248 or 4544, and its counts are the last 4, 6 or 8 bytes. */
static const fuzz_seed seeds[] = {
    SEED("ml-dsa-44",
         STEP("s") CLIENT PATCH(2336, 8, ZEROS, PATCH(2416, 4, "\0\0\0\0", HONEST(CLIENT)))),
    SEED("ml-dsa-65", STEP("s") KEY_65 PATCH(3301, 8, ZEROS, HONEST(KEY_65))),
    SEED("ml-dsa-87", STEP("s") KEY_87 PATCH(4619, 8, ZEROS, HONEST(KEY_87))),
    SEED("ml-dsa-65-ecdsa-p256", STEP("s") COMPOSITE PATCH(3305, 8, ZEROS, HONEST(COMPOSITE))),
    SEED("ecdsa-p256", STEP("s") CLASSICAL PATCH(0, 8, ZEROS, HONEST(CLASSICAL))),
    SEED("refused", STEP("s") CLIENT PATCH(32, 3, "\xff\xff\x03", HONEST(CLIENT))),
    SEED("refused", STEP("s") CLIENT CUT(2336, HONEST(CLIENT)) "\x01\x02\x03" REPEAT(
                        77, "\0") "\x01\x01\x03\x03"),
    SEED("refused", STEP("s") CLIENT PATCH(2415, 1, "\x01", HONEST(CLIENT))),
    SEED("refused", STEP("s") COMPOSITE CUT(3309, HONEST(COMPOSITE)) ECDSA_DER),
    SEED("raw public key",
         STEP("u") "0" PATCH(32, 8, ZEROS, RAW_PUBLIC_KEY(CLIENT)) HONEST(CLIENT)),
    SEED("raw private key", STEP("r") "0" PATCH(128, 8, ZEROS, EXPANDED_KEY(CLIENT))),
    SEED("raw private key", STEP("r") "1" PATCH(32, 8, ZEROS, EXPANDED_KEY(KEY_65))),
    SEED("raw private key", STEP("r") "2" THIRTY_TWO_BYTES),
    SEED("pair", STEP("p") ECDSA_DER),
    {0},
};

const fuzz_target fuzz_signatures = {.name = "signatures", .steps = steps, .seeds = seeds};
