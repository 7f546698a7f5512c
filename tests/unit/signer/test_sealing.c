/* The signer's own sealing path, on proposals that Fabric committed. */
#include "services/signer/sealing/sealing.h"

#include "fabric/certificate.h"
#include "services/signer/store/enrolments.h"
#include "support/keys.h"
#include "support/signer.h"

#define EXPIRY_S 2000000000

static slv_proposed proposal_of(const cJSON *vector)
{
    slv_proposed proposed;
    assert_ok(slv_proposed_parse(test_hex_field(vector, "proposal"), &proposed, &test_error));
    return proposed;
}

/* Stores the vectors' key, enrolled to the creator of `proposed`. */
static slv_key_info enrol_example_key(const slv_signer *signer, const slv_proposed *proposed)
{
    SLV_AUTO(slv_key_freep)
    slv_key *key = test_key_decode(test_data_file("vectors/rfc9881/ML-DSA-65-seed.priv"));
    slv_key_info info = test_signer_add_key(signer, "example", SLV_ROLE_CLIENT, key);

    const slv_creator *creator = &proposed->body.proposal.header.creator;
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    assert_ok(slv_certificate_parse(creator->certificate, &certificate, &test_error));
    static const uint8_t genesis[SLV_GENESIS_BYTES] = {1};
    slv_enrolment fields = {
        .origin = {.genesis = SLV_VIEW_OF(genesis), .msp_id = creator->msp_id},
        .public_key = slv_key_public_der(key),
        .role = SLV_ROLE_CLIENT,
        .expires_s = EXPIRY_S,
        .cert_subject = certificate.subject,
        .cert_issuer = certificate.issuer,
    };
    SLV_AUTO(slv_key_freep) slv_key *root = test_key_generate(SLV_ML_DSA_65);
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment enrolment = {0};
    assert_ok(slv_enrolment_sign(&fields, root, &enrolment.record, &test_error));
    assert_ok(slv_stored_enrolment_parse(&enrolment, &test_error));
    assert_ok(slv_keystore_set_enrolment(signer->store, &info, &enrolment, SLV_EMPTY, &test_error));
    return info;
}

static slv_seal_job job_for(slv_proposed proposed, slv_sealing how)
{
    const slv_header *header = &proposed.body.proposal.header;
    return (slv_seal_job){
        .proposed = proposed, .header = *header, .holder = header->creator, .how = how};
}

TEST(reproduces_every_vector_byte_for_byte)
{
    SLV_AUTO(slv_json_freep) cJSON *vectors = test_data_lines("vectors/seal.jsonl");
    assert_int_equal(slv_json_count(vectors), 4);
    slv_proposed first = proposal_of(slv_json_at(vectors, 0));
    slv_key_info info = enrol_example_key(*state, &first);

    for (size_t i = 0; i < slv_json_count(vectors); i++) {
        const cJSON *vector = slv_json_at(vectors, i);
        slv_proposed proposed = proposal_of(vector);
        slv_sealing how = {.signing = SLV_DETERMINISTIC, .salt = test_hex_field(vector, "salt")};
        assert_ok(slv_seal_mode_parse(slv_json_view(slv_json_get(vector, "mode")), &how.mode,
                                      &test_error));
        slv_call call = {.signer = *state, .name = info.name};
        const slv_seal_job job = job_for(proposed, how);
        SLV_AUTO(slv_made_seal_clear) slv_made_seal made = {0};
        assert_ok(slv_signer_seal(&call, &job, &made, &test_error));
        assert_view_equal(slv_writer_view(&made.bytes), test_hex_field(vector, "sealed"));
    }
}

TEST(seals_until_the_second_of_expiry)
{
    SLV_AUTO(slv_json_freep) cJSON *vectors = test_data_lines("vectors/seal.jsonl");
    slv_proposed proposed = proposal_of(slv_json_at(vectors, 0));
    slv_key_info info = enrol_example_key(*state, &proposed);
    const slv_seal_job job = job_for(proposed, (slv_sealing){.mode = SLV_SEAL_INLINE});
    SLV_AUTO(slv_made_seal_clear) slv_made_seal made = {0};

    slv_call call = {.signer = *state, .now_s = EXPIRY_S - 1, .name = info.name};
    assert_ok(slv_signer_seal(&call, &job, &made, &test_error));
    call.now_s = EXPIRY_S;
    assert_fails(slv_signer_seal(&call, &job, &made, &test_error), SLV_E_DENIED,
                 "expired at 2033-05-18T03:33:20Z");
    assert_int_equal(call.refusal, SLV_ENROLMENT_EXPIRED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIGNER_TEST(reproduces_every_vector_byte_for_byte),
        SIGNER_TEST(seals_until_the_second_of_expiry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
