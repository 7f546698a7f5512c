/* Enrolments, revocations and roll-ups; the drafts and requests before them; the trust file; and
 * what a view of the keys takes from blocks. */
#include "client/intake.h"
#include "enrol/record_list.h"
#include "evidence/formats/rollup.h"
#include "fabric/channel_config.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "tools/inspect/record.h"

static slv_keyring *keyring;
static uint64_t block; /* each record lands in one of its own */

/* It has one encoding, and its signature is that of a seal. */
static void check_posted_signature(const slv_record *record, const slv_rollup *posted)
{
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    MUST(slv_write_posted_signature(&posted->origin, posted->posted_kind, posted->digests.data,
                                    record->signature, &again, ERR));
    REQUIRE(slv_view_equal(slv_writer_view(&again), record->bytes));
    if (TAKES(slv_rollup_verify(record, cast_key(2), ERR))) {
        MUST(slv_seal_verify(posted->posted_kind, cast_key(2), posted->digests.data,
                             record->signature, ERR));
        fuzz_reach("posted signature");
    }
}

static void check_rollup(const slv_record *record)
{
    slv_rollup rollup;
    slv_merkle_path path;
    if (!TAKES(slv_rollup_parse(record, &rollup, ERR)) ||
        !TAKES(slv_rollup_check_digests(&rollup, NULL, NULL, ERR))) {
        return;
    }
    slv_view last = slv_view_skip(rollup.digests, rollup.digests.len - SLV_SEAL_DIGEST_BYTES);
    MUST(slv_rollup_check_digests(&rollup, last.data, &path, ERR));
    MUST(slv_rollup_check_path(&rollup, last.data, path.index, SLV_MERKLE_PATH_VIEW(&path), ERR));
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(rollup.digests, rollup.digests);
    if (rollup.is_posted_signature) {
        REQUIRE(!TAKES(slv_rollup_check_path(&rollup, fuzz_view(changed).data, 0, SLV_EMPTY, ERR)));
        check_posted_signature(record, &rollup);
        return;
    }
    rollup.digests = fuzz_view(changed);
    REQUIRE(!TAKES(slv_rollup_check_digests(&rollup, NULL, NULL, ERR)));
    fuzz_reach(rollup.predecessor_id.len ? "successor's roll-up" : "roll-up");
}

static void post(slv_view bytes, bool valid)
{
    if (!keyring) {
        MUST(slv_keyring_new(cast_trust(), &keyring, ERR));
    }
    slv_record record;
    slv_draft draft;
    fuzz_show(slv_describe_record(bytes));
    if (TAKES(slv_record_parse(bytes, &record, ERR))) {
        MUST(slv_record_parse(slv_record_without_attachment(&record), &(slv_record){0}, ERR));
        check_rollup(&record);
    }
    slv_status status = slv_keyring_add(keyring, bytes, ++block, valid, ERR);
    REQUIRE(status == SLV_OK || status == SLV_E_VERIFY || status == SLV_E_UNSUPPORTED);
    if (status == SLV_OK) {
        MUST(slv_draft_of_record(bytes, &draft, ERR));
        REQUIRE(valid || record.version > 1 || !slv_draft_enrols(&draft));
        SLV_AUTO(fuzz_copy_clear)
        fuzz_copy changed = fuzz_copy_changed(bytes, block % 2 ? record.body : bytes);
        REQUIRE(!TAKES(slv_keyring_add(keyring, fuzz_view(changed), block, valid, ERR)));
        fuzz_reach(draft.type->name);
    }
}

static void valid_record(slv_view bytes)
{
    post(bytes, true);
}

static void invalid_record(slv_view bytes)
{
    post(bytes, false);
}

static bool stands(const slv_credential *credential)
{
    return !slv_credential_is_void(credential) && slv_credential_revoked_from(credential) > block &&
           slv_credential_expiry(credential, block) > CAST_NOW_S;
}

static bool is_renewed(const slv_credential *credential)
{
    const slv_credential *at = slv_keyring_first_of_key(
        keyring, credential->enrolment.origin.msp_id, slv_key_id(credential->key));
    while (at && !(stands(at) && at->enrolment.role == credential->enrolment.role)) {
        at = slv_credential_next_of_key(at);
    }
    return at != NULL;
}

/* A key in good standing is also good to someone who has only its chain. */
static void check_standing(const slv_credential *credential)
{
    slv_error why = {0};
    slv_fault fault = slv_keyring_recheck(credential, block, CAST_NOW_S, &why);
    if (fault != SLV_FAULT_NONE) {
        REQUIRE(*why.message && !stands(credential));
        fuzz_reach(slv_fault_name(fault));
        return;
    }
    if (!stands(credential)) {
        REQUIRE(is_renewed(credential));
        fuzz_reach("renewed");
        return;
    }
    SLV_AUTO(slv_keyring_freep) slv_keyring *other = NULL;
    MUST(slv_keyring_new(cast_trust(), &other, ERR));
    const slv_chain chain = slv_credential_chain(credential, block);
    for (size_t i = 0; i < chain.count; i++) {
        MUST(slv_keyring_add(other, chain.links[i]->record, chain.links[i]->block, true, ERR));
    }
    const slv_key_use use = {credential->enrolment.origin.msp_id,
                             slv_key_id(credential->key),
                             credential->enrolment.role,
                             NULL,
                             block,
                             .time_s = CAST_NOW_S};
    REQUIRE(slv_keyring_check(other, &use, &(const slv_credential *){NULL}, &why) ==
            SLV_FAULT_NONE);
    fuzz_reach(slv_credential_is_revived(credential) ? "revived" : "in good standing");
}

static slv_intake intake;

static void check_packages(slv_view envelope)
{
    slv_lifecycle_step step;
    SLV_AUTO(slv_approved_packages_clear) slv_approved_packages packages = {0};
    MUST(slv_key_store_packages(intake.keys.store, cast_trust(), "asset", "Org1MSP",
                                intake.position.next, &packages, ERR));
    slv_envelope parsed;
    slv_transaction call;
    if (slv_envelope_parse(envelope, &parsed, NULL) == SLV_OK &&
        slv_transaction_parse(&parsed, &call, NULL) == SLV_OK &&
        slv_lifecycle_step_of(&parsed.header, &call, &step) && packages.current.len) {
        fuzz_reach("committed package");
    }
}

static void check_orderers(void)
{
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_AUTO(slv_orderer_list_clear) slv_orderer_list list = {0};
    MUST(slv_key_store_configuration(intake.keys.store, cast_trust(), &envelope, ERR));
    if (TAKES(slv_orderer_list_read(slv_writer_view(&envelope), &list, ERR)) && list.count) {
        fuzz_reach("orderers");
    }
}

/* No envelope, which any member can have ordered, may stop a view. */
static void take_in(slv_view envelope, uint8_t code)
{
    if (!intake.keys.store) {
        intake = (slv_intake){.keys.trust = cast_trust(),
                              .position = {.roots = SLV_LITERAL("all"), .next = 1}};
        MUST(slv_key_store_open(NULL, &intake.keys.store, ERR));
    }
    SLV_AUTO(slv_writer_clear) slv_writer data = {0};
    slv_pb_write_item(&data, 1, envelope);
    const slv_block next = {.number = intake.position.next,
                            .previous_hash = SLV_VIEW_OF(intake.position.hash),
                            .data_hash = SLV_LITERAL(THIRTY_TWO_BYTES),
                            .envelopes = {slv_reader_of(slv_writer_view(&data)), 1, true},
                            .codes = SLV_VIEW(&code, 1)};
    MUST(slv_intake_add_block(&intake, &next, ERR));
    MUST(slv_intake_save(&intake, true, ERR));
    check_packages(envelope);
    check_orderers();
}

static void valid_envelope(slv_view envelope)
{
    take_in(envelope, SLV_TX_VALID);
}

static void invalid_envelope(slv_view envelope)
{
    take_in(envelope, SLV_TX_ENDORSEMENT_POLICY_FAILURE);
}

/* A restart reads back each enrolment and revocation that was taken in. */
static void check_stored(void)
{
    SLV_AUTO(slv_stored_keyring_clear)
    slv_stored_keyring again = {.store = intake.keys.store, .trust = cast_trust()};
    const slv_keyring *taken = intake.keys.keyring;
    for (const slv_credential *at = NULL; taken && (at = slv_keyring_next(taken, at));) {
        slv_view msp_id = at->enrolment.origin.msp_id;
        slv_view id = slv_key_id(at->key);
        MUST(slv_stored_keyring_load(&again, id, intake.position.next, ERR));
        const slv_credential *stored = slv_keyring_first_of_key(again.keyring, msp_id, id);
        uint64_t revoked_from =
            slv_credential_revoked_from(slv_keyring_first_of_key(taken, msp_id, id));
        REQUIRE(stored && slv_credential_revoked_from(stored) == revoked_from);
        fuzz_reach(revoked_from == SLV_NO_LAST_BLOCK ? "stored key" : "stored revocation");
    }
}

static void end(void)
{
    check_stored();
    slv_intake_clear(&intake);
    slv_key_store_close(SLV_TAKE(intake.keys.store));
    for (const slv_credential *at = NULL; keyring && (at = slv_keyring_next(keyring, at));) {
        check_standing(at);
    }
    slv_keyring_free(SLV_TAKE(keyring));
    block = 0;
}

/* What gets signed is what was shown, to the byte. */
static void draft(slv_view bytes)
{
    slv_draft parsed, again;
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    if (!TAKES(slv_draft_parse(bytes, &parsed, ERR))) {
        return;
    }
    fuzz_show(slv_describe_draft(&parsed));
    if (TAKES(slv_draft_sign(&parsed, cast_key(0), &record, ERR))) {
        MUST(slv_draft_of_record(slv_writer_view(&record), &again, ERR));
        REQUIRE(slv_view_equal(again.bytes, bytes));
        fuzz_reach("draft");
    }
}

static void request(slv_view bytes)
{
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    slv_hex_string fingerprint;
    if (!TAKES(slv_request_file_read(fuzz_file(bytes), &list, ERR))) {
        return;
    }
    MUST(slv_record_list_fingerprint(&list, &fingerprint, ERR));
    const slv_record_item *first = list.items;
    for (const slv_record_item *item = first; item; item = item->next) {
        REQUIRE(slv_view_equal(item->draft.origin.signer_id, first->draft.origin.signer_id));
        REQUIRE(!item->record.len == !first->record.len);
        fuzz_reach("request");
    }
}

static void trust_file(slv_view bytes)
{
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_trust_clear) slv_trust again = {0};
    SLV_AUTO(slv_writer_clear) slv_writer first = {0};
    SLV_AUTO(slv_writer_clear) slv_writer second = {0};
    if (TAKES(slv_trust_parse(bytes, &trust, ERR))) {
        MUST(slv_trust_encode(&trust, &first, ERR));
        MUST(slv_trust_parse(slv_writer_view(&first), &again, ERR));
        MUST(slv_trust_encode(&again, &second, ERR));
        REQUIRE(slv_view_equal(slv_writer_view(&first), slv_writer_view(&second)));
        REQUIRE(again.version == trust.version && again.rule_count == trust.rule_count);
        for (size_t i = 0; i < trust.rule_count; i++) {
            const slv_rule *rule = &trust.rules[i];
            REQUIRE(again.rules[i].level == rule->level &&
                    again.rules[i].endorser_msp_count == rule->endorser_msp_count);
            REQUIRE(trust.version > 1 || rule->level == SLV_SEAL_REQUESTS);
            REQUIRE(rule->level == SLV_SEAL_EVERYTHING || !rule->endorser_msp_count);
        }
        fuzz_reach("trust file");
    }
}

static const fuzz_step steps[] = {
    {'v', valid_record},   {'x', invalid_record},   {'d', draft}, {'r', request}, {'t', trust_file},
    {'e', valid_envelope}, {'f', invalid_envelope}, {0},
};

#define ISSUED             STEP("v") ENROLMENT(ROOT, AS_ISSUER) STEP("v") ENROLMENT(ISSUER, AS_CLIENT(CLIENT))
#define AS_EXPIRED_WITNESS FIELD(4, PUBLIC_KEY(WITNESS)) NUMBER(5, "3") NUMBER(6, "9000")
#define TWO_DIGESTS                                                                                \
    KEEP(D, SHA_384("1"))                                                                          \
    KEEP(E, SHA_384("2"))                                                                          \
    RECORD("64", "rollup", CLIENT,                                                                 \
           FIELD(4, SIXTEEN_BYTES) NUMBER(5, "2") FIELD(6, USE(D)) NUMBER(7, "2")                  \
               FIELD(8, NODE(LEAF(USE(D)), LEAF(USE(E)))))                                         \
    FIELD(5, USE(D) USE(E))
#define REQUEST(items)    STEP("r") "{\"selvage_request\": 1, \"items\": [" items "]}"
#define ITEM(field, body) "{\"key\": \"k\", \"" field "\": \"" BASE64(body) "\"}"

#define POSTED(step, record)                                                                       \
    KEEP(K, record)                                                                                \
    CREATOR("user")                                                                                \
    CALL("nonce", "selvage-registry", FIELD(1, "put") FIELD(1, USE(K))) STEP(step) ENVELOPE("")
#define LIFECYCLE(args, rwset)                                                                     \
    CREATOR("user")                                                                                \
    CALL("nonce", "_lifecycle", args) STEP("e") ENVELOPE(WRITES("_lifecycle", rwset))
#define APPROVAL                                                                                   \
    LIFECYCLE(FIELD(1, "ApproveChaincodeDefinitionForMyOrg") FIELD(                                \
                  1, NUMBER(1, "1") FIELD(2, "asset") FIELD(9, FIELD(2, FIELD(1, "asset:1")))),    \
              FIELD(3, FIELD(1, "_implicit_org_Org1MSP") FIELD(2, FIELD(2, FIELD(1, "hash")))))
#define COMMIT                                                                                     \
    LIFECYCLE(                                                                                     \
        FIELD(1, "CommitChaincodeDefinition"),                                                     \
        FIELD(2, FIELD(3, FIELD(1, "namespaces/fields/asset/Sequence") FIELD(3, NUMBER(1, "1")))))
#define SUBGROUP(name, content) FIELD(2, FIELD(1, name) FIELD(2, content))
#define VALUE(name, content)    FIELD(3, FIELD(1, name) FIELD(2, FIELD(2, content)))
#define ORDERERS                                                                                   \
    KEEP(O, VALUE("MSP", FIELD(2, FIELD(9, "root"))) VALUE("Endpoints", FIELD(1, "orderer:7050"))) \
    KEEP(G, SUBGROUP("Orderer", SUBGROUP("Org", USE(O)) VALUE("ConsensusType", FIELD(1, "BFT"))))  \
    STEP("e")                                                                                      \
    FIELD(1,                                                                                       \
          FIELD(1, FIELD(1, NUMBER(1, "1") FIELD(4, "lab"))) FIELD(2, FIELD(1, FIELD(2, USE(G))))) \
    FIELD(2, "signature")

static const fuzz_seed seeds[] = {
    SEED("stored key", POSTED("e", ENROLMENT(ROOT, AS_ISSUER))),
    SEED("stored revocation", POSTED("e", ENROLMENT(ROOT, AS_CLIENT(CLIENT)))
                                  POSTED("f", REVOCATION(ROOT, CLIENT, "1"))),
    SEED("committed package", APPROVAL COMMIT),
    SEED("orderers", ORDERERS),
    SEED("successor's roll-up",
         STEP("v") KEEP(D, SHA_384("1")) SUCCESSORS_ROLLUP(KEY_65) FIELD(5, USE(D))),
    SEED("in good standing", STEP("v") ENROLMENT(ROOT, AS_WITNESS)),
    SEED("renewed",
         STEP("v") ENROLMENT(ROOT, AS_EXPIRED_WITNESS) STEP("v") ENROLMENT(ROOT, AS_WITNESS)),
    SEED("enrolment", STEP("v") ENROLMENT(ROOT, AS_CLIENT(CLASSICAL))),
    SEED("enrolment", STEP("x") ENROLMENT_2(ROOT, AS_ENDORSER(KEY_65, "peer"))),
    SEED("stored key", POSTED("f", ENROLMENT_2(ROOT, AS_CLIENT(CLIENT) FIELD(9, "{}")))),
    SEED("renewed", ISSUED STEP("v") ENROLMENT_2(ROOT, AS_CLIENT(CLIENT)) STEP("v")
                        REVOCATION(ROOT, ISSUER, "2")),
    SEED("revocation", STEP("x") REVOCATION(ROOT, CLIENT, "1")),
    SEED("revoked_key", ISSUED STEP("v") REVOCATION(ROOT, ISSUER, "2")),
    SEED("revived",
         ISSUED STEP("v") REVOCATION(ISSUER, CLIENT, "3") STEP("v") REVOCATION(ROOT, ISSUER, "3")),
    SEED("roll-up", STEP("v") TWO_DIGESTS),
    SEED("posted signature",
         STEP("v") KEEP(D, SHA_384("1")) DRAFT("66", CLIENT, FIELD(4, USE(D)) NUMBER(5, "2"))
             FIELD(4, SIGN(CLIENT, "selvage endorsement seal v1", USE(D)))),
    SEED("draft", STEP("d") DRAFT("1", ROOT, AS_CLIENT(CLIENT))),
    SEED("draft", STEP("d") DRAFT("2", ROOT, FROM_BLOCK(CLIENT, "7"))),
    SEED("request", REQUEST(ITEM("draft", DRAFT("1", ROOT, AS_ISSUER)) "," ITEM(
                        "draft", DRAFT("2", ROOT, FROM_BLOCK(CLIENT, "7"))))),
    SEED("request", REQUEST(ITEM("record", REVOCATION(ROOT, CLIENT, "1")))),
    SEED("trust file",
         STEP("t") "version: 1\nchannel: lab\ngenesis: " HEX(
             GENESIS) "\nregistry: shelf\n"
                      "rollup_deadline_blocks: 9\nrules:\n- chaincode: asset\n  from_block: 1\n  "
                      "to_block: 9\n"
                      "  msp_ids: [&org Org1MSP]\n  algorithms: [ml-dsa-65, ecdsa-p256]\n"
                      "  exempt: {msp_id: *org, subject: 'CN=batch,O=a'}\n"
                      "roots:\n- msp_id: *org\n  from_block: 0\n  public_key: \"" PEM(
                          "PUBLIC KEY", PUBLIC_KEY(ROOT)) "\"\n"),
    SEED("trust file",
         STEP("t") "version: 2\nchannel: lab\ngenesis: " HEX(
             GENESIS) "\ngates: {from_block: 3, to_block: 9}\nrules:\n"
                      "- {whole_channel: true, from_block: 2}\n"
                      "- {chaincode: asset, seals: transactions}\n"
                      "- {chaincode: deal, seals: everything, endorser_msp_ids: [Org1MSP]}\n"
                      "roots:\n- msp_id: Org1MSP\n  public_key: \"" PEM("PUBLIC KEY",
                                                                        PUBLIC_KEY(ROOT)) "\"\n"),
    {0},
};

const fuzz_target fuzz_records = {.name = "records", .steps = steps, .seeds = seeds, .end = end};
