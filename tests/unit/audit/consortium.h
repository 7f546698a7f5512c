/* Members, keys and a trust file, for the tests of what an audit makes of seals. */
#ifndef TEST_AUDIT_CONSORTIUM_H
#define TEST_AUDIT_CONSORTIUM_H

#include "base/clock.h"
#include "evidence/formats/enrolment.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/revocation.h"
#include "support/ledger.h"

static forge_client alice;
static forge_client bob;
static forge_client batch;    /* exempt */
static forge_client outsider; /* of an MSP that the rule does not list */
static slv_key *root;
static slv_key *issuer;
static slv_key *key;
static slv_key *stranger; /* never enrolled under the root */
static slv_key *classical;
static test_ledger genesis;
static slv_trust trust;

/* "asset" must be sealed by Org1MSP from block 1, and "late" by everyone from block 3. */
static void make_trust(void)
{
    static slv_root roots[1];
    static slv_exemption exempt = {.msp_id = "Org1MSP", .subject = "CN=batch"};
    static const char *msp_ids[] = {"Org1MSP"};
    static slv_rule rules[] = {
        {"asset",
         {1, SLV_NO_LAST_BLOCK},
         msp_ids,
         1,
         SLV_POST_QUANTUM_ALGORITHMS,
         &exempt,
         .exempt_count = 1},
        {"late", {3, SLV_NO_LAST_BLOCK}, .algorithms = SLV_POST_QUANTUM_ALGORITHMS},
    };
    roots[0] = (slv_root){"Org1MSP", root, {0, SLV_NO_LAST_BLOCK}};
    slv_trust draft = {.channel = FORGE_CHANNEL,
                       .registry = SLV_REGISTRY_DEFAULT_NAME,
                       .roots = roots,
                       .root_count = SLV_COUNT(roots),
                       .rules = rules,
                       .rule_count = SLV_COUNT(rules)};
    assert_ok(slv_block_hash_header(&genesis.blocks[0], draft.genesis, &test_error));
    slv_writer text = {0};
    assert_ok(slv_trust_encode(&draft, &text, &test_error));
    assert_ok(slv_trust_parse(forge_keep(&text), &trust, &test_error));
}

static slv_key *generate(slv_algorithm algorithm)
{
    slv_key *made = NULL;
    assert_ok(slv_key_generate(algorithm, &made, &test_error));
    return made;
}

static int set_up(__attribute__((unused)) void **state)
{
    alice = forge_make_client("Org1MSP", "alice");
    bob = forge_make_client("Org1MSP", "bob");
    batch = forge_make_client("Org1MSP", "batch");
    outsider = forge_make_client("Org2MSP", "carol");
    root = generate(SLV_ML_DSA_65);
    issuer = generate(SLV_ML_DSA_65);
    key = generate(SLV_ML_DSA_65);
    stranger = generate(SLV_ML_DSA_65);
    classical = generate(SLV_ECDSA_P256);
    genesis = ledger_start();
    make_trust();
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    slv_key *const keys[] = {root, issuer, key, stranger, classical};
    for (size_t i = 0; i < SLV_COUNT(keys); i++) {
        slv_key_free(keys[i]);
    }
    slv_trust_clear(&trust);
    return 0;
}

static slv_view put(slv_view record)
{
    return FORGE(&bob, .chaincode = SLV_REGISTRY_DEFAULT_NAME, .function = SLV_REGISTRY_PUT,
                 .argument = record);
}

/* As a client's key, or with no client as an issuer's. It expires a day after FORGE_NOW_S. */
static slv_view enrolment(const slv_key *enrolled, const forge_client *client,
                          const slv_key *signer)
{
    const slv_enrolment fields = {
        .origin = {.genesis = SLV_VIEW_OF(trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        .public_key = slv_key_public_der(enrolled),
        .role = client ? SLV_ROLE_CLIENT : SLV_ROLE_ISSUER,
        .expires_s = FORGE_NOW_S + SLV_DAY_S,
        .cert_subject = client ? client->name : SLV_EMPTY,
        .cert_issuer = client ? client->name : SLV_EMPTY,
    };
    slv_writer record = {0};
    assert_ok(slv_enrolment_sign(&fields, signer, &record, &test_error));
    return forge_keep(&record);
}

static slv_view revocation(const slv_key *revoked, uint64_t from_block, const slv_key *signer)
{
    const slv_revocation fields = {
        .origin = {.genesis = SLV_VIEW_OF(trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        .key_id = slv_key_id(revoked),
        .from_block = from_block,
    };
    slv_writer record = {0};
    assert_ok(slv_revocation_sign(&fields, signer, &record, &test_error));
    return forge_keep(&record);
}

/* Block 1 enrols `key` to Alice. */
static test_ledger enrolled_ledger(void)
{
    test_ledger ledger = genesis;
    ledger_commit(&ledger, put(enrolment(key, &alice, root)));
    return ledger;
}

static const slv_audit_result *audit(const test_ledger *ledger)
{
    return ledger_audit(ledger, (slv_audit_basis){.trust = &trust});
}

#endif
