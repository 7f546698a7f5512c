#include "evidence/formats/revocation.h"
#include "evidence/keys/keyring.h"
#include "support/forge.h"
#include "support/keys.h"

#define ORG1  "Org1MSP"
#define ORG2  "Org2MSP"
#define NOW   FORGE_NOW_S
#define LATER (NOW + 1000)

enum {
    ROOT,
    NEW_ROOT,
    ORG2_ROOT,
    ISSUER,
    OTHER_ISSUER,
    CLIENT,
    CLASSICAL,
    KEYS
};

static slv_key *keys[KEYS];
static slv_root roots[3];
static slv_trust trust = {.genesis = {7}, .roots = roots, .root_count = SLV_COUNT(roots)};
static forge_client user, colleague;
static slv_keyring *keyring;

static int make_keys(void **state)
{
    (void)state;
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = test_key_generate(i == CLASSICAL ? SLV_ECDSA_P256 : SLV_ML_DSA_44);
    }
    roots[0] = (slv_root){ORG1, keys[ROOT], {0, 99}};
    roots[1] = (slv_root){ORG1, keys[NEW_ROOT], {100, SLV_NO_LAST_BLOCK}};
    roots[2] = (slv_root){ORG2, keys[ORG2_ROOT], {0, SLV_NO_LAST_BLOCK}};
    user = forge_make_client(ORG1, "user");
    colleague = forge_make_client(ORG1, "colleague");
    return 0;
}

static int start_afresh(void **state)
{
    (void)state;
    slv_keyring_free(keyring);
    return (int)slv_keyring_new(&trust, &keyring, NULL);
}

static slv_record_origin origin_in(const char *msp_id)
{
    return (slv_record_origin){SLV_VIEW_OF(trust.genesis), slv_view_text(msp_id), SLV_EMPTY};
}

static slv_enrolment enrolment_of(int key, slv_role role)
{
    slv_view name = role == SLV_ROLE_CLIENT ? user.name : SLV_EMPTY;
    return (slv_enrolment){origin_in(ORG1), slv_key_public_der(keys[key]), role, LATER, name, name,
                           .version = 1};
}

static slv_view sign(slv_enrolment enrolment, int signer)
{
    slv_writer out = {0};
    assert_ok(slv_enrolment_sign(&enrolment, keys[signer], &out, &test_error));
    return forge_keep(&out);
}

static slv_status offer(slv_view record, uint64_t block)
{
    return slv_keyring_add(keyring, record, block, true, &test_error);
}

static slv_status enrol(int key, slv_role role, int signer, uint64_t block)
{
    return offer(sign(enrolment_of(key, role), signer), block);
}

static slv_view revocation_of(const char *msp_id, int key, int signer, uint64_t from_block)
{
    const slv_revocation revocation = {origin_in(msp_id), slv_key_id(keys[key]), from_block,
                                       SLV_EMPTY};
    slv_writer out = {0};
    assert_ok(slv_revocation_sign(&revocation, keys[signer], &out, &test_error));
    return forge_keep(&out);
}

static slv_status revoke_key(int key, int signer, uint64_t from_block, uint64_t block)
{
    return offer(revocation_of(ORG1, key, signer, from_block), block);
}

static const slv_credential *found;

static const char *used_by(const forge_client *client, uint64_t block, int64_t time_s)
{
    slv_creator creator;
    assert_ok(slv_creator_parse(client->creator, &creator, &test_error));
    const slv_key_use use = {creator.msp_id, slv_key_id(keys[CLIENT]), SLV_ROLE_CLIENT, &creator,
                             block,          .time_s = time_s};
    return slv_fault_name(slv_keyring_check(keyring, &use, &found, &test_error));
}

#define assert_fault_at(block, fault) assert_string_equal(used_by(&user, block, NOW), fault)

TEST(a_key_counts_from_its_enrolment_until_its_expiry)
{
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 5));
    assert_fault_at(4, "unknown_key");
    assert_fault_at(5, "none");
    assert_string_equal(used_by(&user, 5, LATER - 1), "none");
    assert_string_equal(used_by(&user, 5, LATER), "expired_key");
}

TEST(enrolling_again_renews_a_key_from_then_on)
{
    slv_enrolment renewal = enrolment_of(CLIENT, SLV_ROLE_CLIENT);
    renewal.expires_s = LATER + 1;
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 5));
    assert_ok(offer(sign(renewal, ROOT), 9));
    assert_string_equal(used_by(&user, 8, LATER), "expired_key");
    assert_string_equal(used_by(&user, 9, LATER), "none");
}

TEST(a_key_follows_its_subject_through_a_new_certificate_and_nobody_else)
{
    forge_client renewed = forge_make_client(ORG1, "user");
    forge_client namesake = forge_make_client(ORG2, "user");
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 1));
    assert_string_equal(used_by(&renewed, 2, NOW), "none");
    assert_string_equal(used_by(&namesake, 2, NOW), "unknown_key");
    assert_string_equal(used_by(&colleague, 2, NOW), "wrong_identity");
    assert_non_null(strstr(test_error.message, "CN=user, and the creator's is CN=colleague"));
}

TEST(a_key_is_bound_to_its_certificates_issuer_too)
{
    slv_enrolment enrolment = enrolment_of(CLIENT, SLV_ROLE_CLIENT);
    enrolment.cert_issuer = colleague.name;
    assert_ok(offer(sign(enrolment, ROOT), 1));
    assert_fault_at(2, "wrong_identity");
}

TEST(a_key_seals_only_in_the_role_of_client)
{
    assert_ok(enrol(CLIENT, SLV_ROLE_WITNESS, ROOT, 1));
    assert_fault_at(2, "unknown_key");
}

TEST(ignores_a_record_that_does_not_chain_to_a_root)
{
    assert_fails(enrol(CLIENT, SLV_ROLE_CLIENT, CLIENT, 1), SLV_E_VERIFY,
                 "neither a root nor an issuer");
    assert_fails(enrol(CLIENT, SLV_ROLE_CLIENT, ORG2_ROOT, 1), SLV_E_VERIFY, "neither a root nor");
    assert_ok(enrol(ISSUER, SLV_ROLE_WITNESS, ROOT, 1));
    assert_fails(enrol(CLIENT, SLV_ROLE_CLIENT, ISSUER, 2), SLV_E_VERIFY, "neither a root nor");

    slv_enrolment elsewhere = enrolment_of(CLIENT, SLV_ROLE_CLIENT);
    elsewhere.origin.genesis = SLV_VIEW_OF((uint8_t[SLV_GENESIS_BYTES]){8});
    assert_fails(offer(sign(elsewhere, ROOT), 1), SLV_E_VERIFY, "another channel");

    slv_view good = sign(enrolment_of(CLIENT, SLV_ROLE_CLIENT), ROOT);
    assert_fails(slv_keyring_add(keyring, good, 1, false, &test_error), SLV_E_VERIFY,
                 "invalid transaction");
    assert_fault_at(3, "unknown_key");
}

TEST(ignores_a_record_with_any_byte_changed_or_missing)
{
    slv_view record = sign(enrolment_of(CLIENT, SLV_ROLE_CLIENT), ROOT);
    for (size_t i = 0; i < record.len; i += i < 100 ? 1 : 37) {
        assert_fails(offer(slv_view_head(record, i), 1), SLV_E_VERIFY, "malformed");
        ((uint8_t *)record.data)[i] ^= 4;
        slv_status status = offer(record, 1);
        assert_true(status == SLV_E_VERIFY || status == SLV_E_UNSUPPORTED);
        ((uint8_t *)record.data)[i] ^= 4;
    }
    assert_null(slv_keyring_next(keyring, NULL));
    assert_ok(offer(record, 1));
}

TEST(says_when_a_record_is_too_new)
{
    assert_fails(offer(test_hex("080310011a0100220100"), 1), SLV_E_UNSUPPORTED, "version 3");
    assert_fails(offer(test_hex("080110091a0100220100"), 1), SLV_E_UNSUPPORTED, "kind 9");
}

static slv_status offer_later_revocation(const char *msp_id, int signer, uint64_t block)
{
    const slv_record_type later = {SLV_RECORD_REVOCATION, 2, "revocation"};
    slv_record_origin origin = origin_in(msp_id);
    origin.signer_id = slv_key_id(keys[signer]);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    slv_write_record_origin(&body, &origin);
    slv_writer out = {0};
    assert_ok(slv_record_sign(&later, &body, keys[signer], &out, &test_error));
    return offer(forge_keep(&out), block);
}

static slv_status understood(const char *msp_id)
{
    return slv_keyring_check_understood(keyring, slv_view_text(msp_id), &test_error);
}

TEST(a_newer_record_affects_only_its_authoritys_organisation)
{
    assert_fails(offer_later_revocation(ORG1, ORG2_ROOT, 1), SLV_E_UNSUPPORTED, "no known");
    assert_int_equal(slv_keyring_unreadable_count(keyring), 0);
    assert_fails(offer_later_revocation(ORG2, ORG2_ROOT, 2), SLV_E_UNSUPPORTED, "an authority");
    assert_ok(understood(ORG1));
    assert_fails(understood(ORG2), SLV_E_UNSUPPORTED, "block 2 may have ended any key of " ORG2);
}

TEST(an_issuers_newer_records_count_until_the_earliest_is_void)
{
    assert_ok(enrol(ISSUER, SLV_ROLE_ISSUER, ROOT, 1));
    assert_fails(offer_later_revocation(ORG1, ISSUER, 7), SLV_E_UNSUPPORTED, "an authority");
    assert_fails(offer_later_revocation(ORG1, ISSUER, 5), SLV_E_UNSUPPORTED, "an authority");
    assert_ok(revoke_key(ISSUER, ROOT, 6, 8));
    assert_fails(understood(ORG1), SLV_E_UNSUPPORTED, "block 5");
    assert_ok(revoke_key(ISSUER, ROOT, 5, 9));
    assert_fails(offer_later_revocation(ORG1, ISSUER, 10), SLV_E_UNSUPPORTED, "no known");
    assert_ok(understood(ORG1));
    assert_int_equal(slv_keyring_unreadable_count(keyring), 2);
}

TEST(a_replaced_root_keeps_what_it_signed_in_its_time)
{
    assert_fails(enrol(CLIENT, SLV_ROLE_CLIENT, NEW_ROOT, 99), SLV_E_VERIFY, "not in force");
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 99));
    assert_fails(revoke_key(CLIENT, ROOT, 0, 100), SLV_E_VERIFY, "not in force");
    assert_fault_at(200, "none");
    assert_ok(revoke_key(CLIENT, NEW_ROOT, 200, 200));
    assert_fault_at(200, "revoked_key");
}

TEST(only_a_root_makes_an_issuer_and_only_of_a_post_quantum_key)
{
    assert_ok(enrol(ISSUER, SLV_ROLE_ISSUER, ROOT, 1));
    assert_fails(enrol(OTHER_ISSUER, SLV_ROLE_ISSUER, ISSUER, 2), SLV_E_VERIFY, "only a root");
    assert_fails(enrol(CLASSICAL, SLV_ROLE_ISSUER, ROOT, 2), SLV_E_VERIFY, "post-quantum");
    assert_ok(enrol(CLASSICAL, SLV_ROLE_CLIENT, ISSUER, 2));
}

TEST(a_key_ends_with_its_issuer)
{
    slv_enrolment issuer = enrolment_of(ISSUER, SLV_ROLE_ISSUER);
    issuer.expires_s = NOW;
    assert_ok(offer(sign(issuer, ROOT), 1));
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ISSUER, 2));
    assert_fault_at(3, "expired_key");
    assert_ok(enrol(ISSUER, SLV_ROLE_ISSUER, ROOT, 4));
    assert_fault_at(4, "none");
}

TEST(a_revocation_is_final_and_the_earliest_block_wins)
{
    assert_ok(revoke_key(CLIENT, ROOT, 20, 1));
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 2));
    assert_fault_at(20, "revoked_key");
    assert_ok(
        slv_keyring_add(keyring, revocation_of(ORG1, CLIENT, ROOT, 10), 30, false, &test_error));
    assert_ok(revoke_key(CLIENT, ROOT, 50, 31));
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 32));
    assert_fault_at(9, "none");
    assert_fault_at(10, "revoked_key");
    assert_fault_at(40, "revoked_key");
}

TEST(one_organisation_cannot_revoke_anothers_key)
{
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 1));
    assert_fails(revoke_key(CLIENT, ORG2_ROOT, 0, 2), SLV_E_VERIFY, "neither a root nor");
    assert_ok(offer(revocation_of(ORG2, CLIENT, ORG2_ROOT, 0), 2));
    assert_fault_at(3, "none");
}

TEST(revoking_an_issuer_voids_what_it_signed_from_that_block_on)
{
    assert_ok(enrol(ISSUER, SLV_ROLE_ISSUER, ROOT, 1));
    slv_view enrolment = sign(enrolment_of(CLIENT, SLV_ROLE_CLIENT), ISSUER);
    assert_ok(offer(enrolment, 5));
    assert_ok(
        offer(enrolment, 7)); /* anyone can post it again, and that must not make it younger */
    assert_ok(revoke_key(CLIENT, ISSUER, 0, 8));
    assert_fault_at(6, "revoked_key");

    assert_ok(revoke_key(ISSUER, ROOT, 6, 9));
    assert_fault_at(10, "none");
    assert_fails(revoke_key(CLIENT, ISSUER, 0, 10), SLV_E_VERIFY, "is revoked");
    const slv_credential *credential = found;

    assert_ok(revoke_key(ISSUER, ROOT, 5, 11));
    assert_int_equal(slv_keyring_recheck(credential, 10, NOW, NULL), SLV_FAULT_REVOKED_KEY);
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ROOT, 12));
    assert_fault_at(11, "revoked_key");
    assert_fault_at(12, "none");
    assert_int_equal(slv_keyring_recheck(credential, 12, NOW, NULL), SLV_FAULT_NONE);
}

TEST(an_issuer_cannot_revoke_an_issuer)
{
    assert_ok(enrol(ISSUER, SLV_ROLE_ISSUER, ROOT, 1));
    assert_ok(enrol(OTHER_ISSUER, SLV_ROLE_ISSUER, ROOT, 1));
    assert_ok(revoke_key(ISSUER, OTHER_ISSUER, 0, 2));
    assert_ok(enrol(CLIENT, SLV_ROLE_CLIENT, ISSUER, 3));
    assert_fault_at(4, "none");
}

#define FRESH(test) cmocka_unit_test_setup(test, start_afresh)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(a_key_counts_from_its_enrolment_until_its_expiry),
        FRESH(enrolling_again_renews_a_key_from_then_on),
        FRESH(a_key_follows_its_subject_through_a_new_certificate_and_nobody_else),
        FRESH(a_key_is_bound_to_its_certificates_issuer_too),
        FRESH(a_key_seals_only_in_the_role_of_client),
        FRESH(ignores_a_record_that_does_not_chain_to_a_root),
        FRESH(ignores_a_record_with_any_byte_changed_or_missing),
        FRESH(says_when_a_record_is_too_new),
        FRESH(a_newer_record_affects_only_its_authoritys_organisation),
        FRESH(an_issuers_newer_records_count_until_the_earliest_is_void),
        FRESH(a_replaced_root_keeps_what_it_signed_in_its_time),
        FRESH(only_a_root_makes_an_issuer_and_only_of_a_post_quantum_key),
        FRESH(a_key_ends_with_its_issuer),
        FRESH(a_revocation_is_final_and_the_earliest_block_wins),
        FRESH(one_organisation_cannot_revoke_anothers_key),
        FRESH(revoking_an_issuer_voids_what_it_signed_from_that_block_on),
        FRESH(an_issuer_cannot_revoke_an_issuer),
    };
    int failed = cmocka_run_group_tests(tests, make_keys, NULL);
    slv_keyring_free(keyring);
    for (size_t i = 0; i < KEYS; i++) {
        slv_key_free(keys[i]);
    }
    return failed;
}
