/* Seals in proposals and envelopes: applying one, and the verdict on one or on a whole call. */
#include <selvage/seal.h>

#include "evidence/formats/seal_match.h"
#include "evidence/rules/registry_writes.h"
#include "evidence/rules/submitted.h"
#include "fabric/transaction.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/inspect/transaction.h"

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
    MUST(slv_judge(&subject, &(slv_key_source){.keyring = cast_keyring()}, &verdict, ERR));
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

typedef struct judged_call {
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    slv_requirement requirement;
    slv_verdict verdict;
    slv_judged_endorsements endorsements;
} judged_call;

/* False if it cannot be read. */
static bool judge_call(slv_view bytes, judged_call *call)
{
    if (!TAKES(slv_envelope_parse(bytes, &call->envelope, ERR)) ||
        !TAKES(slv_transaction_parse(&call->envelope, &call->transaction, ERR)) ||
        !TAKES(slv_effects_parse(&call->transaction, &call->effects, ERR))) {
        return false;
    }
    const slv_header *header = &call->envelope.header;
    call->requirement =
        slv_call_requirement(cast_trust(), header, &call->transaction, &call->effects, true, 5);
    const slv_case creator = {.header = header,
                              .input = call->transaction.proposal.input,
                              .envelope = &call->envelope,
                              .genesis = SLV_VIEW_OF(cast_trust()->genesis),
                              .requirement = call->requirement,
                              .block = 5,
                              .time_s = header->time_s};
    MUST(slv_judge_call(&(slv_call_case){creator, &call->transaction, .effects = &call->effects},
                        &(slv_key_source){.keyring = cast_keyring()}, &call->verdict,
                        &call->endorsements, ERR));
    return true;
}

static void check_covers(slv_view bytes, slv_view part)
{
    judged_call other;
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(bytes, part);
    REQUIRE(!judge_call(fuzz_view(changed), &other) ||
            other.verdict.outcome != SLV_OUTCOME_VERIFIED ||
            other.verdict.seal.kind == SLV_REQUEST_SEAL);
}

/* What follows the payload cannot change the verdict on a request seal. */
static void check_not_displaced(const judged_call *call)
{
    judged_call bare;
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    slv_pb_write_bytes(&envelope, 1, call->envelope.payload);
    REQUIRE(judge_call(slv_writer_view(&envelope), &bare));
    REQUIRE(bare.verdict.outcome == call->verdict.outcome &&
            bare.verdict.fault == call->verdict.fault);
}

static void check_endorsements(slv_view bytes, const judged_call *call)
{
    const slv_judged_endorsements *all = &call->endorsements;
    REQUIRE(all->count > 0 && all->count == call->transaction.endorsements.count);
    for (const slv_judged_endorsement *at = all->each; at < all->each + all->count; at++) {
        if (!slv_view_is(at->endorsed.endorser.msp_id, "Org1MSP")) {
            fuzz_reach("excused endorsement");
            continue;
        }
        REQUIRE(at->credential && at->credential->enrolment.role == SLV_ROLE_ENDORSER);
        MUST(slv_enrolment_binds(&at->credential->enrolment, &at->endorsed.endorser, ERR));
        if (call->verdict.outcome == SLV_OUTCOME_VERIFIED) {
            REQUIRE(!at->is_pending);
            check_covers(bytes, at->endorsed.seal);
        }
    }
}

static void whole_call(slv_view bytes)
{
    judged_call call;
    if (!judge_call(bytes, &call)) {
        return;
    }
    const slv_verdict *verdict = &call.verdict;
    if (call.requirement.level == SLV_SEAL_REQUESTS &&
        mentions_seal(call.transaction.proposal.input)) {
        check_not_displaced(&call);
    }
    if (verdict->fault != SLV_FAULT_NONE) {
        REQUIRE(*verdict->why.message);
        REQUIRE(verdict->outcome == SLV_OUTCOME_REJECTED ||
                verdict->outcome == SLV_OUTCOME_UNSEALED);
        fuzz_reach(slv_fault_name(verdict->fault));
        return;
    }
    if (call.requirement.level == SLV_SEAL_EVERYTHING) {
        REQUIRE(verdict->seal.kind == SLV_TRANSACTION_SEAL &&
                verdict->credential->enrolment.version == 2);
        check_endorsements(bytes, &call);
    }
    if (verdict->outcome == SLV_OUTCOME_VERIFIED && verdict->seal.kind == SLV_TRANSACTION_SEAL) {
        MUST(slv_seal_transaction_check(verdict->key, SLV_VIEW_OF(cast_trust()->genesis), bytes,
                                        ERR));
        check_covers(bytes, call.envelope.payload);
    }
    fuzz_reach(verdict->outcome == SLV_OUTCOME_VERIFIED ? "verified" : "");
    fuzz_reach(verdict->outcome == SLV_OUTCOME_PENDING ? "pending" : "");
}

typedef struct judged_submission {
    slv_submitted read;
    slv_verdict verdict;
    slv_judged_endorsements others;
} judged_submission;

/* Under a rule on the whole channel, with gates. False if it cannot be read. */
static bool judge_submission(slv_view bytes, judged_submission *one)
{
    slv_rule rule = {SLV_WHOLE_CHANNEL,
                     {1, SLV_NO_LAST_BLOCK},
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS,
                     .level = SLV_SEAL_EVERYTHING};
    slv_trust trust = *cast_trust();
    trust.rules = &rule;
    trust.rule_count = 1;
    trust.has_gates = true;
    trust.gated = rule.blocks;
    if (!TAKES(slv_submitted_read(bytes, &one->read, ERR))) {
        return false;
    }
    const slv_submitted_case subject = {&trust, cast_keyring(), 5,
                                        one->read.envelope.header.time_s};
    MUST(slv_submitted_judge(&one->read, &subject, &one->verdict, &one->others, ERR));
    return true;
}

static void check_update(slv_view bytes, const judged_submission *one)
{
    const slv_judged_endorsements *all = &one->others;
    REQUIRE(all->count == one->read.update.signatures.count);
    for (const slv_judged_endorsement *at = all->each; at < all->each + all->count; at++) {
        REQUIRE(at->credential
                    ? at->credential->enrolment.role == SLV_ROLE_CLIENT && !at->is_pending
                    : slv_view_equal(at->endorsed.signer, one->read.envelope.header.creator_bytes));
    }
    judged_submission other;
    SLV_AUTO(fuzz_copy_clear)
    fuzz_copy changed = fuzz_copy_changed(bytes, one->read.envelope.payload);
    REQUIRE(!judge_submission(fuzz_view(changed), &other) || other.verdict.fault != SLV_FAULT_NONE);
    fuzz_reach("sealed update");
}

/* Nothing else goes without a seal, and it writes no record without an entry and the head. */
static void check_put(const slv_submitted *read)
{
    REQUIRE(read->is_call && slv_call_is_posting(&read->envelope.header, &read->transaction,
                                                 &read->effects, cast_trust()->registry));
    slv_pb_list rest = read->effects.namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&rest, &rwset);) {
        REQUIRE(!rwset.writes.count || (rwset.writes.count >= 3 && rwset.reads.count));
        fuzz_reach(rwset.writes.count ? "stored" : "");
    }
}

static void submission(slv_view bytes)
{
    judged_submission one;
    if (!judge_submission(bytes, &one)) {
        return;
    }
    if (one.verdict.fault != SLV_FAULT_NONE) {
        REQUIRE(*one.verdict.why.message);
        fuzz_reach(slv_fault_name(one.verdict.fault));
    } else if (one.verdict.outcome == SLV_OUTCOME_UNSEALED) {
        check_put(&one.read);
    } else if (!one.read.is_call && one.verdict.outcome == SLV_OUTCOME_VERIFIED) {
        check_update(bytes, &one);
    }
}

static void configuration(slv_view bytes)
{
    slv_envelope parsed;
    slv_view update;
    if (TAKES(slv_envelope_parse(bytes, &parsed, ERR)) &&
        TAKES(slv_config_last_update(&parsed, &update, ERR))) {
        submission(update);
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
    {'r', seal_for_rollup}, {'a', signers_answer}, {'w', whole_call},
    {'s', submission},      {'c', configuration},  {0},
};

#define USERS_CALL                    CREATOR("user") ASSET_CALL("nonce")
#define PRICE                         FIELD(2, FIELD(1, "price") FIELD(2, "10"))
#define PRICE_MAC                     FIELD(4, MAC(THIRTY_TWO_BYTES, PREFIXED("price") PREFIXED("10")))
#define EXTENSION                     FIELD(3, FIELD(1, SEAL_SIGNATURE(CLIENT)) FIELD(2, THIRTY_TWO_BYTES))
#define JUDGED                        STEP("p") SIGNED_PROPOSAL("", "")
#define USERS_DEAL                    CREATOR("user") DEAL("nonce")
#define LEFT(how)                     ENDORSED_BY(how, ISSUER, "left")
#define NEXT(how)                     ENDORSED_BY(how, WITNESS, "next")
#define WITH_ATTRIBUTES(common, text) MEMBER_OF("Org1MSP", common, EXTENSIONS(CA_ATTRIBUTES(text)))
#define WHOLE                         STEP("w") SEALED_CALL(SIGNED_NOW, CLIENT)

/* U: an update; J: its signatures. */
#define UPDATE_BY(common)                                                                          \
    CREATOR(common)                                                                                \
    KEEP(S, FIELD(1, USE(C)) FIELD(2, "nonce"))                                                    \
    KEEP(H, NUMBER(1, "2") FIELD(3, NUMBER(1, CAST_NOW)) FIELD(4, "lab"))                          \
    KEEP(U, FIELD(1, "lab") FIELD(3, "changes")) KEEP(J, "")
#define SIGNATURE_OF(identity, seal)                                                               \
    KEEP(G, FIELD(1, identity))                                                                    \
    KEEP(J, USE(J) FIELD(2, FIELD(1, USE(G)) FIELD(2, "signature") seal))
#define ADMINS_SEAL(how)                                                                           \
    FIELD(1001, how(CLIENT, "selvage configuration seal v1",                                       \
                    PREFIXED(SHA_384(USE(U))) PREFIXED(USE(G))))
#define SEALED_UPDATE                                                                              \
    KEEP(A, HEADER FIELD(2, FIELD(1, USE(U)) USE(J)))                                              \
    FIELD(1, USE(A))                                                                               \
    FIELD(2, "signature")                                                                          \
    FIELD(1001,                                                                                    \
          SIGNED_NOW(CLIENT, "selvage transaction seal v1",                                        \
                     PREFIXED(SHA_384(USE(A))) PREFIXED(USE(H)) PREFIXED(USE(S)) PREFIXED("")))
#define CONFIGURATION_AFTER(update)                                                                \
    KEEP(K, update)                                                                                \
    STEP("c")                                                                                      \
    FIELD(1, FIELD(1, FIELD(1, NUMBER(1, "1") FIELD(4, "lab"))) FIELD(2, FIELD(2, USE(K))))        \
    FIELD(2, "signature")

/* K: a record; M: its hash. */
#define PUT_OF_ONE                                                                                 \
    KEEP(K, DRAFT("2", ROOT, FROM_BLOCK(CLIENT, "7")) FIELD(4, "signature"))                       \
    KEEP(M, HEX(SHA_384(USE(K))))                                                                  \
    CREATOR("user")                                                                                \
    CALL("nonce", "selvage-registry", FIELD(1, "put") FIELD(1, USE(K)))                            \
    KEEP(W, FIELD(1, FIELD(1, "record/" USE(M)))                                                   \
                FIELD(3, FIELD(1, "record/" USE(M)) FIELD(3, USE(K)))                              \
                    FIELD(3, FIELD(1, "index/02/" USE(M)) FIELD(3, USE(T)))                        \
                        FIELD(3, FIELD(1, "head") FIELD(3, USE(T))))
#define STORING(more)                                                                              \
    KEEP(W, WRITES("selvage-registry", FIELD(2, USE(W) more))) STEP("s") ENVELOPE(USE(W))

static const fuzz_seed seeds[] = {
    SEED("sealed update", UPDATE_BY("user") SIGNATURE_OF(USE(C), ADMINS_SEAL(SIGNED_NOW))
                              SIGNATURE_OF(USE(C), "") CONFIGURATION_AFTER(SEALED_UPDATE)),
    SEED("missing_seal", UPDATE_BY("user") SIGNATURE_OF(MEMBER_OF("Org1MSP", "boss", ""), "")
                             STEP("s") SEALED_UPDATE),
    SEED("invalid_seal",
         UPDATE_BY("user") SIGNATURE_OF(USE(C), ADMINS_SEAL(SIGNED_LATER)) STEP("s") SEALED_UPDATE),
    SEED("duplicate_signer", UPDATE_BY("user") SIGNATURE_OF(USE(C), "")
                                 SIGNATURE_OF(WITH_ATTRIBUTES("user", "{}"),
                                              ADMINS_SEAL(SIGNED_NOW)) STEP("s") SEALED_UPDATE),
    SEED("stored", PUT_OF_ONE STORING("")),
    SEED("bad_registry_write", PUT_OF_ONE STORING(FIELD(3, FIELD(1, "head") NUMBER(2, "1")))),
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
    SEED("verified", USERS_DEAL LEFT(SIGNED_NOW) NEXT(SIGNED_NOW) WHOLE),
    SEED("verified", KEEP(C, WITH_ATTRIBUTES("user", "{}")) DEAL("nonce") LEFT(SIGNED_NOW) WHOLE),
    SEED("verified", USERS_CALL ANSWERED_WITH(WRITES("asset", PUT_STATE)) WHOLE),
    SEED("verified", USERS_CALL SEAL_INLINE(CLIENT) ANSWERED_WITH(WRITES("asset", PUT_STATE))
                         STEP("w") SEALED_CALL(SIGNED_LATER, KEY_65)),
    SEED("pending", USERS_DEAL LEFT(SIGNED_LATER) NEXT(SIGNED_LATER) STEP("w")
                        SEALED_CALL(SIGNED_LATER, CLIENT)),
    SEED("excused endorsement",
         USERS_DEAL ADD_ENDORSEMENT(MEMBER_OF("Org2MSP", "peer", ""), "") LEFT(SIGNED_LATER) WHOLE),
    SEED("missing_seal",
         USERS_DEAL LEFT(SIGNED_LATER) ADD_ENDORSEMENT(MEMBER_OF("Org1MSP", "next", ""), "") WHOLE),
    SEED("invalid_seal", USERS_DEAL LEFT(SIGNED_LATER) KEEP(J, REPEAT(65, USE(J)))
                             KEEP(X, REPEAT(65, USE(X))) WHOLE),
    SEED("wrong_response", USERS_DEAL LEFT(SIGNED_LATER) KEEP(P, USE(P) FIELD(3, "more")) WHOLE),
    SEED("wrong_identity", USERS_DEAL ADD_ENDORSEMENT(WITH_ATTRIBUTES("left", "{}"),
                                                      ENDORSERS_SEAL(SIGNED_LATER, ISSUER)) WHOLE),
    SEED("duplicate_signer",
         USERS_DEAL LEFT(SIGNED_LATER) ADD_ENDORSEMENT(MEMBER_OF("Org1MSP", "left", EXTENSIONS("")),
                                                       ENDORSERS_SEAL(SIGNED_LATER, ISSUER)) WHOLE),
    {0},
};

const fuzz_target fuzz_seals = {.name = "seals", .steps = steps, .seeds = seeds};
