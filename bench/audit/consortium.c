#include "bench/audit/consortium.h"

#include "base/clock.h"
#include "base/file.h"
#include "evidence/formats/enrolment.h"
#include "evidence/formats/registry.h"
#include "evidence/formats/trust.h"
#include "fabric/certificate.h"
#include "tools/sandbox/ca.h"

/* The sandbox's certificates name no country, state or town. Domains of this length make up for
 * that, and give a creator about the 820 bytes that it has with cryptogen. */
static const char *const domains[SLV_CHANNEL_MEMBERS] = {
    "org1.producers.supply-chain.example.com",
    "org2.retailers.supply-chain.example.com",
};

static slv_status issue(const slv_certified_key *authority, size_t org, const char *role,
                        size_t number, slv_identity **identity, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer name = {0};
    SLV_AUTO(slv_certified_key_clear) slv_certified_key issued = {0};
    slv_write_format(&name, "%s%zu.%s", role, number, domains[org]);
    SLV_TRY(slv_ca_issue(authority, domains[org], role, slv_writer_text(&name), &issued, err));
    return slv_identity_from_pem(slv_sandbox_members[org].msp_id,
                                 slv_writer_view(&issued.certificate_pem),
                                 slv_writer_view(&issued.key_pem), identity, err);
}

static slv_status found_organisation(bench_consortium *consortium, size_t org, slv_error *err)
{
    SLV_AUTO(slv_certified_key_clear) slv_certified_key authority = {0};
    SLV_TRY(slv_ca_create(domains[org], domains[org], &authority, err));
    slv_write(&consortium->channel.authorities[org], slv_writer_view(&authority.certificate_pem));
    SLV_TRY(issue(&authority, org, "peer", 0, &consortium->peers[org], err));
    for (size_t i = org; i < BENCH_CLIENTS; i += SLV_CHANNEL_MEMBERS) {
        SLV_TRY(issue(&authority, org, "client", i, &consortium->clients[i].identity, err));
        SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &consortium->clients[i].key, err));
    }
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &consortium->roots[org], err));
    return slv_key_generate(SLV_ML_DSA_65, &consortium->issuers[org], err);
}

slv_status bench_consortium_init(bench_consortium *consortium, slv_error *err)
{
    for (size_t org = 0; org < SLV_CHANNEL_MEMBERS; org++) {
        SLV_TRY(found_organisation(consortium, org, err));
    }
    return SLV_OK;
}

void bench_consortium_clear(bench_consortium *consortium)
{
    slv_channel_clear(&consortium->channel);
    for (size_t org = 0; org < SLV_CHANNEL_MEMBERS; org++) {
        slv_key_free(consortium->roots[org]);
        slv_key_free(consortium->issuers[org]);
        slv_identity_free(consortium->peers[org]);
    }
    for (size_t i = 0; i < BENCH_CLIENTS; i++) {
        slv_identity_free(consortium->clients[i].identity);
        slv_key_free(consortium->clients[i].key);
    }
}

slv_status bench_consortium_enrol(const bench_consortium *consortium, size_t index,
                                  slv_writer *record, slv_error *err)
{
    const size_t org = index % SLV_CHANNEL_MEMBERS;
    slv_enrolment enrolment = {
        .origin = {.genesis = SLV_VIEW_OF(consortium->genesis),
                   .msp_id = slv_view_text(slv_sandbox_members[org].msp_id)},
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
    };
    if (index < SLV_CHANNEL_MEMBERS) {
        enrolment.role = SLV_ROLE_ISSUER;
        enrolment.public_key = slv_key_public_der(consortium->issuers[org]);
        return slv_enrolment_sign(&enrolment, consortium->roots[org], record, err);
    }
    const bench_user *client = &consortium->clients[index - SLV_CHANNEL_MEMBERS];
    SLV_AUTO(slv_certificate_clear) slv_certificate names = {0};
    SLV_TRY(slv_certificate_parse(slv_identity_certificate_pem(client->identity), &names, err));
    enrolment.role = SLV_ROLE_CLIENT;
    enrolment.public_key = slv_key_public_der(client->key);
    enrolment.cert_subject = names.subject;
    enrolment.cert_issuer = names.issuer;
    return slv_enrolment_sign(&enrolment, consortium->issuers[org], record, err);
}

slv_status bench_consortium_write_trust(const bench_consortium *consortium, uint64_t first_block,
                                        const char *folder, slv_error *err)
{
    slv_root roots[SLV_CHANNEL_MEMBERS];
    for (size_t org = 0; org < SLV_CHANNEL_MEMBERS; org++) {
        roots[org] = (slv_root){
            slv_sandbox_members[org].msp_id, consortium->roots[org], {0, SLV_NO_LAST_BLOCK}};
    }
    slv_rule rule = {.chaincode = BENCH_CHAINCODE,
                     .blocks = {first_block, SLV_NO_LAST_BLOCK},
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS};
    slv_trust trust = {.channel = SLV_CHANNEL_NAME,
                       .registry = SLV_REGISTRY_DEFAULT_NAME,
                       .rollup_deadline_blocks = SLV_ROLLUP_DEADLINE_BLOCKS,
                       .roots = roots,
                       .root_count = SLV_COUNT(roots),
                       .rules = &rule,
                       .rule_count = 1};
    memcpy(trust.genesis, consortium->genesis, sizeof trust.genesis);

    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    SLV_TRY(slv_trust_encode(&trust, &text, err));
    slv_write_format(&path, "%s/trust.yaml", folder);
    return slv_file_create(slv_writer_text(&path), slv_writer_view(&text), SLV_MODE_PUBLIC, err);
}
