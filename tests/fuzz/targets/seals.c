/* Proposals and their seals: applying one, and the verdict on one. */
#include <selvage/seal.h>

#include "evidence/formats/seal_match.h"
#include "evidence/rules/verdict.h"
#include "fabric/transaction.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/inspect/transaction.h"

static const slv_keyring *keyring(void)
{
    static slv_keyring *made;
    if (!made) {
        MUST(slv_keyring_new(cast_trust(), &made, ERR));
        cast_enrol(made);
    }
    return made;
}

/* Whether the input has a field that only a seal has, by the plain reader. */
static bool mentions_seal(slv_view input)
{
    slv_pb_field field;
    for (slv_reader in = slv_reader_of(input); slv_pb_read_field(&in, &field, NULL) == SLV_OK;) {
        if (field.number == 1001 || field.number == 1002) {
            return true;
        }
    }
    return false;
}

static void check_unforgeable(slv_carrier carrier, slv_view bytes, const slv_key *key,
                              slv_view part)
{
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(bytes, part);
    REQUIRE(!TAKES(slv_seal_check(key, carrier, fuzz_view(changed), ERR)));
}

static void judge(slv_carrier carrier, slv_view bytes, slv_case subject)
{
    const slv_header *header = subject.header;
    subject.block = 5;
    subject.time_s = header->time_s;
    slv_requirement_add(&subject.requirement, cast_trust(), header->chaincode, 5, &header->creator);
    slv_verdict verdict;
    MUST(slv_judge(&subject, &(slv_key_source){.keyring = keyring()}, &verdict, ERR));
    REQUIRE(verdict.outcome != SLV_OUTCOME_UNSEALED || !mentions_seal(subject.input));
    if (verdict.fault != SLV_FAULT_NONE) {
        REQUIRE(*verdict.why.message);
        REQUIRE(verdict.outcome == SLV_OUTCOME_REJECTED || verdict.outcome == SLV_OUTCOME_UNSEALED);
        fuzz_reach(slv_fault_name(verdict.fault));
    } else if (verdict.outcome == SLV_OUTCOME_VERIFIED ||
               verdict.outcome == SLV_OUTCOME_CLASSICAL) {
        uint8_t key_id[SLV_KEY_ID_BYTES];
        MUST(slv_seal_key_id(carrier, bytes, key_id, ERR));
        REQUIRE(slv_view_equal(SLV_VIEW_OF(key_id), slv_key_id(verdict.key)));
        MUST(slv_seal_check(verdict.key, carrier, bytes, ERR));
        const slv_view parts[] = {header->channel_header, header->signature_header, subject.input};
        check_unforgeable(carrier, bytes, verdict.key, parts[verdict.digest[0] % SLV_COUNT(parts)]);
        fuzz_reach(verdict.outcome == SLV_OUTCOME_VERIFIED ? "verified" : "classical");
    } else {
        REQUIRE(verdict.outcome != SLV_OUTCOME_REJECTED);
        fuzz_reach(verdict.outcome == SLV_OUTCOME_PENDING ? "pending" : "excused");
    }
}

static void signed_proposal(slv_view bytes)
{
    slv_signed_proposal parsed;
    if (TAKES(slv_signed_proposal_parse(bytes, &parsed, ERR))) {
        const slv_proposal *proposal = &parsed.proposal;
        fuzz_show(slv_describe_proposal(proposal, parsed.signature.len));
        judge(SLV_IN_SIGNED_PROPOSAL, bytes,
              (slv_case){.header = &proposal->header,
                         .input = proposal->payload.input,
                         .proposal = proposal});
    }
}

static void envelope(slv_view bytes)
{
    slv_envelope parsed;
    slv_transaction transaction;
    if (TAKES(slv_envelope_parse(bytes, &parsed, ERR)) &&
        TAKES(slv_transaction_parse(&parsed, &transaction, ERR))) {
        judge(SLV_IN_ENVELOPE, bytes,
              (slv_case){.header = &parsed.header, .input = transaction.proposal.input});
    }
}

/* Whatever the signer seals, its client recognises and a guard verifies. */
static void seal(slv_view bytes, slv_seal_mode mode)
{
    const slv_sealing how = {cast_key(2), mode, SLV_DETERMINISTIC, SLV_LITERAL(THIRTY_TWO_BYTES)};
    slv_proposed proposed;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer twice = {0};
    if (TAKES(slv_proposed_parse(bytes, &proposed, ERR)) &&
        TAKES(slv_seal_apply(&proposed, &how, &sealed, digest, ERR))) {
        slv_view result = slv_writer_view(&sealed);
        MUST(slv_seal_match(bytes, result, mode, ERR));
        MUST(slv_seal_check(how.key, SLV_IN_PROPOSED_TRANSACTION, result, ERR));
        REQUIRE(!TAKES(slv_seal_proposal(how.key, result, SLV_DETERMINISTIC, &twice, ERR)));
        fuzz_reach("sealed");
    }
}

static void seal_inline(slv_view bytes)
{
    seal(bytes, SLV_SEAL_INLINE);
}

static void seal_for_rollup(slv_view bytes)
{
    seal(bytes, SLV_SEAL_ROLLUP);
}

/* A proposal with its length, and then what a signer sent back for it. */
static void signers_answer(slv_view bytes)
{
    slv_reader in = slv_reader_of(bytes);
    slv_view original;
    slv_proposed ours, theirs;
    slv_invocation asked, given;
    if (!TAKES(slv_read_delimited(&in, &original, ERR)) ||
        !TAKES(slv_seal_match(original, in.rest, 0, ERR))) {
        return;
    }
    MUST(slv_proposed_parse(original, &ours, ERR));
    MUST(slv_proposed_parse(in.rest, &theirs, ERR));
    if (TAKES(slv_invocation_parse(ours.body.proposal.payload.input, &asked, ERR))) {
        MUST(slv_invocation_parse(theirs.body.proposal.payload.input, &given, ERR));
        REQUIRE(slv_view_equal(asked.input, given.input) &&
                slv_view_equal(ours.tx_id, theirs.tx_id));
        fuzz_reach("matched");
    }
}

static const fuzz_step steps[] = {
    {'p', signed_proposal}, {'e', envelope},       {'i', seal_inline},
    {'r', seal_for_rollup}, {'a', signers_answer}, {0},
};

#define USERS_CALL CREATOR("user") ASSET_CALL("nonce")
#define PRICE      FIELD(2, FIELD(1, "price") FIELD(2, "10"))
#define PRICE_MAC  FIELD(4, MAC(THIRTY_TWO_BYTES, PREFIXED("price") PREFIXED("10")))
#define EXTENSION  FIELD(3, FIELD(1, SEAL_SIGNATURE(CLIENT)) FIELD(2, THIRTY_TWO_BYTES))
#define JUDGED     STEP("p") SIGNED_PROPOSAL("", "")

static const fuzz_seed seeds[] = {
    SEED("verified", USERS_CALL SEAL_INLINE(CLIENT) JUDGED),
    SEED("verified",
         USERS_CALL SEAL(CLIENT, "2", PRICE_MAC) STEP("p") SIGNED_PROPOSAL(PRICE, EXTENSION)),
    SEED("verified", USERS_CALL SEAL_INLINE(COMPOSITE) STEP("e") ASSET_WRITE),
    SEED("pending", USERS_CALL SEAL_FOR_ROLLUP STEP("e") ASSET_WRITE),
    SEED("classical",
         CREATOR("user") CALL("nonce", "other", FIELD(1, "Read")) SEAL_INLINE(CLASSICAL) JUDGED),
    SEED("revoked_key", USERS_CALL SEAL_INLINE(KEY_65) JUDGED),
    SEED("wrong_identity", CREATOR("other") ASSET_CALL("nonce") SEAL_INLINE(CLIENT) JUDGED),
    SEED("missing_seal", USERS_CALL JUDGED),
    SEED("excused", CREATOR("batch") ASSET_CALL("nonce") JUDGED),
    SEED("sealed", USERS_CALL STEP("i") PROPOSED("")),
    SEED("sealed",
         USERS_CALL STEP("r") PROPOSED(PRICE FIELD(2, FIELD(1, "a"))) FIELD(3, "Org1MSP")),
    SEED("matched",
         USERS_CALL STEP("a") DELIMITED(PROPOSED(PRICE)) SEAL_FOR_ROLLUP PROPOSED(PRICE)),
    {0},
};

const fuzz_target fuzz_seals = {.name = "seals", .steps = steps, .seeds = seeds};
