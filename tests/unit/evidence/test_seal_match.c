#include "evidence/formats/seal_match.h"
#include "fabric/request.h"
#include "support/keys.h"

/* SerializedIdentity{msp_id: "Org1MSP", certificate: "pem"} */
#define CREATOR SLV_LITERAL("\x0a\x07Org1MSP\x12\x03pem")

/* What a signer could change. */
typedef struct wording {
    const char *channel;
    const char *owner;
    const char *price;
    const char *endorser;
} wording;

static const wording ours = {"mychannel", "bob", "100", "Org1MSP"};

static slv_writer propose(wording words)
{
    slv_view owner = slv_view_text(words.owner);
    slv_request_transient price = {SLV_LITERAL("price"), slv_view_text(words.price)};
    slv_request request = {"asset", "Transfer", &owner, 1, &price, 1, &words.endorser, 1};
    slv_origin origin = {.channel = words.channel, .creator = CREATOR, .unix_ns = 1700000000};
    slv_writer proposed = {0};
    assert_ok(slv_request_propose(&request, &origin, &proposed, &test_error));
    return proposed;
}

static slv_status seal_and_match(slv_view returned, slv_seal_mode made, slv_seal_mode wanted)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_44);
    SLV_AUTO(slv_writer_clear) slv_writer original = propose(ours);
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    slv_proposed proposed;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    assert_ok(slv_proposed_parse(returned, &proposed, &test_error));
    assert_ok(slv_seal_apply(&proposed, &(slv_sealing){.key = key, .mode = made}, &sealed, digest,
                             &test_error));
    return slv_seal_match(slv_writer_view(&original), slv_writer_view(&sealed), wanted,
                          &test_error);
}

static slv_status match_worded(wording words, slv_seal_mode made, slv_seal_mode wanted)
{
    SLV_AUTO(slv_writer_clear) slv_writer returned = propose(words);
    return seal_and_match(slv_writer_view(&returned), made, wanted);
}

TEST(takes_our_proposal_in_the_mode_asked_for)
{
    assert_ok(match_worded(ours, SLV_SEAL_INLINE, SLV_SEAL_INLINE));
    assert_ok(match_worded(ours, SLV_SEAL_ROLLUP, 0));
    assert_ok(match_worded(ours, SLV_SEAL_INLINE, SLV_SEAL_ROLLUP));
    assert_fails(match_worded(ours, SLV_SEAL_ROLLUP, SLV_SEAL_INLINE), SLV_E_VERIFY,
                 "another mode");
}

TEST(refuses_our_proposal_without_a_seal)
{
    SLV_AUTO(slv_writer_clear) slv_writer original = propose(ours);
    slv_view echoed = slv_writer_view(&original);
    assert_fails(slv_seal_match(echoed, echoed, 0, &test_error), SLV_E_VERIFY, "no seal");
}

TEST(refuses_a_good_seal_on_anything_else)
{
    const struct {
        wording words;
        const char *cause;
    } changes[] = {
        {{"elsewhere", "bob", "100", "Org1MSP"}, "another header"},
        {{"mychannel", "eve", "100", "Org1MSP"}, "other arguments"},
        {{"mychannel", "bob", "999", "Org1MSP"}, "other transient data"},
        {{"mychannel", "bob", "100", "Org2MSP"}, "other endorsers"},
    };
    for (size_t i = 0; i < SLV_COUNT(changes); i++) {
        assert_fails(match_worded(changes[i].words, SLV_SEAL_INLINE, 0), SLV_E_VERIFY,
                     changes[i].cause);
    }
}

/* Puts what `inner` holds inside field `number` of a new message. */
static void wrap(slv_writer *inner, uint32_t number)
{
    slv_writer outer = {0};
    slv_pb_write_nested(&outer, number, inner);
    slv_writer_clear(inner);
    *inner = outer;
}

TEST(refuses_a_field_slipped_in_before_the_seal)
{
    SLV_AUTO(slv_writer_clear) slv_writer original = propose(ours);
    slv_proposed proposed;
    assert_ok(slv_proposed_parse(slv_writer_view(&original), &proposed, &test_error));

    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, proposed.body.proposal.payload.input);
    slv_pb_write_bytes(&message, 9, SLV_LITERAL("more"));
    wrap(&message, 1); /* ChaincodeProposalPayload */
    wrap(&message, 2); /* Proposal */
    slv_pb_write_bytes(&message, 1, proposed.body.proposal.header_bytes);
    wrap(&message, 1); /* SignedProposal */
    wrap(&message, 2); /* ProposedTransaction */
    slv_pb_write_bytes(&message, 1, proposed.tx_id);
    assert_fails(seal_and_match(slv_writer_view(&message), SLV_SEAL_INLINE, 0), SLV_E_VERIFY,
                 "other arguments");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_our_proposal_in_the_mode_asked_for),
        cmocka_unit_test(refuses_our_proposal_without_a_seal),
        cmocka_unit_test(refuses_a_good_seal_on_anything_else),
        cmocka_unit_test(refuses_a_field_slipped_in_before_the_seal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
