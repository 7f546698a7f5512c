#include "evidence/formats/seal.h"
#include "evidence/rules/verdict.h"
#include "fabric/request.h"
#include "support/forge.h"
#include "support/keys.h"

#define KEY_ID  "000102030405060708090a0b0c0d0e0f"
#define SPEC    "0a00"
#define INLINE  "ca3e1608011210" KEY_ID "1801"
#define ROLLUP  "ca3e1608011210" KEY_ID "1802"
#define SIGNED  "d23e02abcd"
#define TEXT(s) SLV_LITERAL(s)

static slv_key *key;

static int make_key(void **state)
{
    (void)state;
    key = test_key_generate(SLV_ML_DSA_65);
    return 0;
}

static slv_status read_hex(const char *input, slv_seal *seal)
{
    return slv_seal_read(test_hex(input), seal, &test_error);
}

TEST(reads_both_modes_and_no_seal)
{
    slv_seal seal;
    assert_ok(read_hex(SPEC, &seal));
    assert_false(seal.present);

    assert_ok(read_hex(SPEC INLINE SIGNED, &seal));
    assert_int_equal(seal.mode, SLV_SEAL_INLINE);
    assert_view_equal(seal.key_id, test_hex(KEY_ID));
    assert_view_equal(seal.covered, test_hex(SPEC INLINE));
    assert_view_equal(seal.signature, test_hex("abcd"));

    assert_ok(read_hex(SPEC ROLLUP, &seal));
    assert_int_equal(seal.mode, SLV_SEAL_ROLLUP);
    assert_int_equal(seal.signature.len, 0);
}

TEST(never_takes_a_damaged_seal_for_none)
{
    static const char *const cases[][2] = {
        {SPEC INLINE, "signature does not follow"},
        {SPEC INLINE "d23e00", "signature does not follow"},
        {SPEC INLINE INLINE SIGNED, "signature does not follow"},
        {SPEC INLINE SPEC SIGNED, "signature does not follow"},
        {SPEC SIGNED, "no seal before it"},
        {SPEC SIGNED INLINE, "no seal before it"},
        {SPEC INLINE SIGNED SIGNED, "other bytes follow"},
        {SPEC INLINE SIGNED SPEC, "other bytes follow"},
        {SPEC ROLLUP SIGNED, "other bytes follow"},
        {SPEC ROLLUP ROLLUP, "other bytes follow"},
        {ROLLUP SPEC, "other bytes follow"},
        {SPEC "c83e01", "wrong wire type"},
        {SPEC "ca3e1608011210" KEY_ID "1803", "mode is unknown"},
        {SPEC "ca3e0708011201001802", "wrong length"},
        {SPEC "ca3e1908011210" KEY_ID "1802220100", "wrong length"},
        {SPEC "ca3e1808011210" KEY_ID "18022801", "unknown fields"},
        {SPEC "ca3e16080118021210" KEY_ID, "out of order"},
        {SPEC "ca3e1808011210" KEY_ID "18021802", "appears twice"},
        {SPEC "cabe001608011210" KEY_ID "1802", "shortest form"},
        {SPEC "ca3e1708011210" KEY_ID "1802", "cut short"},
    };
    slv_seal seal;
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_fails(read_hex(cases[i][0], &seal), SLV_E_FORMAT, cases[i][1]);
    }
    assert_fails(read_hex(SPEC "ca3e020802", &seal), SLV_E_UNSUPPORTED, "version 2");
}

static slv_view propose(const slv_request_transient *transient, size_t count)
{
    const slv_request request = {.chaincode = "asset",
                                 .function = "Transfer",
                                 .transient = transient,
                                 .transient_count = count};
    slv_origin origin;
    slv_writer out = {0};
    assert_ok(
        slv_origin_now("lab", forge_make_client("Org1MSP", "user").creator, &origin, &test_error));
    assert_ok(slv_request_propose(&request, &origin, &out, &test_error));
    return forge_keep(&out);
}

static slv_status apply(slv_view bytes, slv_seal_mode mode, slv_view *sealed)
{
    slv_proposed proposed;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    SLV_TRY(slv_proposed_parse(bytes, &proposed, &test_error));
    SLV_TRY(slv_seal_apply(&proposed, &(slv_sealing){.key = key, .mode = mode}, &out, digest,
                           &test_error));
    *sealed = forge_keep(&out);
    return SLV_OK;
}

static slv_proposal open_proposal(slv_view bytes)
{
    slv_proposed proposed;
    assert_ok(slv_proposed_parse(bytes, &proposed, &test_error));
    return proposed.body.proposal;
}

static slv_proposal seal_new(slv_seal_mode mode, const slv_request_transient *transient,
                             size_t count)
{
    slv_view sealed = SLV_EMPTY;
    assert_ok(apply(propose(transient, count), mode, &sealed));
    return open_proposal(sealed);
}

static slv_verdict judge(const slv_proposal *proposal, bool live)
{
    const slv_key *const keys[] = {key};
    const slv_case subject = {.header = &proposal->header,
                              .input = proposal->payload.input,
                              .proposal = live ? proposal : NULL};
    slv_verdict verdict;
    assert_ok(slv_judge(&subject, &(slv_key_source){.keys = keys, .key_count = 1}, &verdict,
                        &test_error));
    return verdict;
}

TEST(a_rollup_seal_is_verified_as_a_proposal_and_pending_in_a_block)
{
    slv_proposal proposal = seal_new(SLV_SEAL_ROLLUP, NULL, 0);
    assert_int_equal(judge(&proposal, true).outcome, SLV_OUTCOME_VERIFIED);
    assert_int_equal(judge(&proposal, false).outcome, SLV_OUTCOME_PENDING);
    proposal.extension = SLV_EMPTY;
    assert_int_equal(judge(&proposal, true).fault, SLV_FAULT_BAD_SIGNATURE);
}

TEST(covers_every_byte_of_the_headers_and_the_input)
{
    slv_proposal proposal = seal_new(SLV_SEAL_INLINE, NULL, 0);
    slv_verdict honest = judge(&proposal, false);
    assert_int_equal(honest.outcome, SLV_OUTCOME_VERIFIED);
    const slv_view parts[] = {proposal.header.channel_header, proposal.header.signature_header,
                              honest.seal.covered};
    for (size_t part = 0; part < SLV_COUNT(parts); part++) {
        for (size_t i = 0; i < parts[part].len; i++) {
            uint8_t *byte = (uint8_t *)parts[part].data + i;
            *byte ^= 1;
            assert_int_not_equal(judge(&proposal, false).outcome, SLV_OUTCOME_VERIFIED);
            *byte ^= 1;
        }
    }
}

TEST(binds_transient_data_in_any_order)
{
    const slv_request_transient sealed[] = {{TEXT("b"), TEXT("2")}, {TEXT("a"), TEXT("1")}};
    const slv_request_transient reordered[] = {{TEXT("a"), TEXT("1")}, {TEXT("b"), TEXT("2")}};
    const slv_request_transient changed[] = {{TEXT("a"), TEXT("1")}, {TEXT("b"), TEXT("3")}};
    const slv_request_transient shifted[] = {{TEXT("a1"), TEXT("")}, {TEXT("b"), TEXT("2")}};
    slv_proposal proposal = seal_new(SLV_SEAL_INLINE, sealed, 2);

    proposal.payload.transient = open_proposal(propose(reordered, 2)).payload.transient;
    assert_int_equal(judge(&proposal, true).outcome, SLV_OUTCOME_VERIFIED);
    slv_proposal saltless = proposal;
    saltless.extension = SLV_EMPTY;
    assert_int_equal(judge(&saltless, true).fault, SLV_FAULT_CHANGED_TRANSIENT);

    const slv_view others[] = {propose(changed, 2), propose(shifted, 2), propose(sealed, 1),
                               propose(NULL, 0)};
    for (size_t i = 0; i < SLV_COUNT(others); i++) {
        proposal.payload.transient = open_proposal(others[i]).payload.transient;
        assert_int_equal(judge(&proposal, true).fault, SLV_FAULT_CHANGED_TRANSIENT);
    }
    proposal = seal_new(SLV_SEAL_INLINE, NULL, 0);
    proposal.payload.transient = open_proposal(propose(sealed, 1)).payload.transient;
    assert_int_equal(judge(&proposal, true).fault, SLV_FAULT_CHANGED_TRANSIENT);
}

TEST(salts_the_same_transient_data_differently_each_time)
{
    const slv_request_transient secret = {TEXT("price"), TEXT("7")};
    slv_proposal first = seal_new(SLV_SEAL_INLINE, &secret, 1);
    slv_proposal second = seal_new(SLV_SEAL_INLINE, &secret, 1);
    assert_false(
        slv_view_equal(judge(&first, true).seal.transient, judge(&second, true).seal.transient));
}

TEST(refuses_a_transient_key_that_comes_twice)
{
    slv_proposal_payload payload;
    uint8_t mac[SLV_SHA384_BYTES];
    assert_ok(slv_proposal_payload_parse(test_hex("12060a0161120131"
                                                  "12060a0161120132"),
                                         &payload, &test_error));
    assert_fails(slv_transient_mac(payload.transient, TEXT("salt"), mac, &test_error), SLV_E_FORMAT,
                 "twice");
}

TEST(refuses_to_seal_twice_or_under_a_false_id)
{
    slv_view sealed = SLV_EMPTY;
    assert_ok(apply(propose(NULL, 0), SLV_SEAL_INLINE, &sealed));
    assert_fails(apply(sealed, SLV_SEAL_INLINE, &sealed), SLV_E_FORMAT, "already sealed");

    slv_view bytes = propose(NULL, 0);
    *(uint8_t *)open_proposal(bytes).header.nonce.data ^= 1;
    slv_status status = apply(bytes, SLV_SEAL_INLINE, &sealed);
    assert_int_equal(test_error.status, status);
    assert_fails(status, SLV_E_FORMAT, "not the hash of its nonce");
}

TEST(refuses_a_proposal_that_is_cut_short_anywhere)
{
    slv_view bytes = propose(NULL, 0);
    slv_view sealed;
    for (size_t len = 0; len < bytes.len; len++) {
        assert_fails(apply(slv_view_head(bytes, len), SLV_SEAL_INLINE, &sealed), SLV_E_FORMAT,
                     "malformed");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_both_modes_and_no_seal),
        cmocka_unit_test(never_takes_a_damaged_seal_for_none),
        cmocka_unit_test(a_rollup_seal_is_verified_as_a_proposal_and_pending_in_a_block),
        cmocka_unit_test(covers_every_byte_of_the_headers_and_the_input),
        cmocka_unit_test(binds_transient_data_in_any_order),
        cmocka_unit_test(salts_the_same_transient_data_differently_each_time),
        cmocka_unit_test(refuses_a_transient_key_that_comes_twice),
        cmocka_unit_test(refuses_to_seal_twice_or_under_a_false_id),
        cmocka_unit_test(refuses_a_proposal_that_is_cut_short_anywhere),
    };
    int failed = cmocka_run_group_tests(tests, make_key, NULL);
    slv_key_free(key);
    return failed;
}
