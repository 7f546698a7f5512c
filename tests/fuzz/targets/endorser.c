/* What the endorser reads: its configuration, a proposal from anyone, and its peer's response. */
#include "fabric/proposal_response.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "services/endorser/config.h"
#include "services/endorser/policy.h"

static slv_admitted_proposal admitted;

static void forget(void)
{
    slv_admitted_proposal_clear(&admitted);
}

static void propose(slv_view bytes, bool from_loopback)
{
    slv_trust trust = *cast_trust();
    slv_endorser_cause cause;
    forget();
    if (!TAKES(slv_endorser_admit(&(slv_endorser_channels){&trust, 1}, bytes, from_loopback,
                                  &admitted, &cause, ERR))) {
        forget();
        fuzz_reach(cause == SLV_ENDORSER_LOCAL_ONLY ? "local_only" : "refused");
        return;
    }
    slv_signed_proposal read;
    MUST(slv_signed_proposal_parse(bytes, &read, ERR));
    if (admitted.trust) {
        REQUIRE(slv_view_is(read.proposal.header.channel, trust.channel));
        REQUIRE(admitted.has_transient == (read.proposal.payload.transient.count > 0));
        admitted.trust = cast_trust();
        fuzz_reach("admitted");
    } else {
        REQUIRE(from_loopback && !read.proposal.header.channel.len);
        fuzz_reach("without_channel");
    }
}

static void local_proposal(slv_view bytes)
{
    propose(bytes, true);
}

static void distant_proposal(slv_view bytes)
{
    propose(bytes, false);
}

/* A proxy reads from a sealed response just what was sealed. */
static void response(slv_view bytes)
{
    bool is_due;
    slv_seal_subject subject;
    if (!TAKES(slv_endorser_find_subject(&admitted, bytes, &is_due, &subject, ERR)) || !is_due) {
        fuzz_reach("not_sealed");
        return;
    }
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    slv_write(&sealed, bytes);
    slv_write_response_seal(&sealed, &admitted, SLV_LITERAL("seal"));
    slv_proposal_response read;
    slv_seal_subject found;
    MUST(slv_proposal_response_parse(slv_writer_view(&sealed), &read, ERR));
    MUST(slv_endorsement_subject(read.payload, read.endorser, subject.genesis, &found, ERR));
    REQUIRE(slv_view_is(read.seal, "seal") && (read.salt.len > 0) == (subject.transient.len > 0));
    REQUIRE(slv_view_equal(SLV_VIEW_OF(found.hash), SLV_VIEW_OF(subject.hash)) &&
            slv_view_equal(found.endorser, subject.endorser));
    fuzz_reach("sealed");
}

static void configuration(slv_view text)
{
    SLV_AUTO(slv_endorser_config_clear) slv_endorser_config config = {0};
    if (TAKES(slv_endorser_config_parse(text, "endorser.yaml", &config, ERR))) {
        REQUIRE(config.sidecar.channel_count > 0);
        fuzz_reach("configured");
    }
}

static const fuzz_step steps[] = {
    {'l', local_proposal}, {'d', distant_proposal}, {'r', response}, {'c', configuration}, {0},
};

#define USERS_CALL CREATOR("user") ASSET_CALL("nonce")
#define SYSTEM_CALL(chaincode, function)                                                           \
    CREATOR("user") CALL("nonce", chaincode, FIELD(1, function))
#define NO_CHANNEL KEEP(H, NUMBER(1, "3") FIELD(5, USE(T)))
#define LOCAL      STEP("l") SIGNED_PROPOSAL("", "")
#define DISTANT    STEP("d") SIGNED_PROPOSAL("", "")
#define PRICE      FIELD(2, FIELD(1, "price") FIELD(2, "10"))
#define ENDORSED(input)                                                                            \
    STEP("r")                                                                                      \
    FIELD(4, NUMBER(1, "200"))                                                                     \
    FIELD(5, FIELD(1, SHA_256(USE(H) USE(S) FIELD(1, input)))) FIELD(6, FIELD(1, USE(C)))

static const fuzz_seed seeds[] = {
    SEED("sealed", USERS_CALL DISTANT ENDORSED(USE(I))),
    SEED("sealed", USERS_CALL STEP("l") SIGNED_PROPOSAL(PRICE, "") ENDORSED(USE(I))),
    SEED("not_sealed", USERS_CALL DISTANT ENDORSED("another")),
    SEED("refused", USERS_CALL STEP("d") SIGNED_PROPOSAL(PRICE PRICE, "")),
    SEED("without_channel", USERS_CALL NO_CHANNEL LOCAL),
    SEED("local_only", USERS_CALL NO_CHANNEL DISTANT),
    SEED("admitted", SYSTEM_CALL("_lifecycle", "InstallChaincode") LOCAL),
    SEED("local_only", SYSTEM_CALL("_lifecycle", "InstallChaincode") DISTANT),
    SEED("local_only", SYSTEM_CALL("cscc", "JoinChain") DISTANT),
    SEED("admitted", SYSTEM_CALL("_lifecycle", "CommitChaincodeDefinition") DISTANT),
    SEED("admitted", SYSTEM_CALL("asset", "InstallChaincode") DISTANT),
    SEED("configured", STEP("c") "{listen: ':7061', trust: [a, b], mode: auto, signers: "
                                 "{url: u, token_file: t}, peer: {address: 'peer:7051', "
                                 "link_is_protected: true, tls_ca: ca}}"),
    {0},
};

const fuzz_target fuzz_endorser = {
    .name = "endorser", .steps = steps, .seeds = seeds, .end = forget};
