/* Enrolments, revocations and roll-ups; the drafts and requests before them; and the trust file. */
#include "authority/request_file.h"
#include "evidence/rollup.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "inspect/record.h"

static slv_keyring *keyring;
static uint64_t block; /* each record lands in one of its own */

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
    MUST(slv_merkle_check(last, path.index, rollup.count, SLV_MERKLE_PATH_VIEW(&path), rollup.root,
                          ERR));
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(rollup.digests, rollup.digests);
    rollup.digests = fuzz_view(changed);
    REQUIRE(!TAKES(slv_rollup_check_digests(&rollup, NULL, NULL, ERR)));
    fuzz_reach("roll-up");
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
        REQUIRE(valid || !slv_draft_enrols(&draft));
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
                             CAST_NOW_S};
    REQUIRE(slv_keyring_check(other, &use, &(const slv_credential *){NULL}, &why) ==
            SLV_FAULT_NONE);
    fuzz_reach(slv_credential_is_revived(credential) ? "revived" : "in good standing");
}

static void end(void)
{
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
    SLV_AUTO(slv_docket_clear) slv_docket docket = {0};
    slv_hex_string fingerprint;
    if (!TAKES(slv_request_file_read(fuzz_file(bytes), &docket, ERR))) {
        return;
    }
    MUST(slv_docket_fingerprint(&docket, &fingerprint, ERR));
    const slv_docket_item *first = docket.items;
    for (const slv_docket_item *item = first; item; item = item->next) {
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
        fuzz_reach("trust file");
    }
}

static const fuzz_step steps[] = {
    {'v', valid_record}, {'x', invalid_record}, {'d', draft},
    {'r', request},      {'t', trust_file},     {0},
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

static const fuzz_seed seeds[] = {
    SEED("in good standing", STEP("v") ENROLMENT(ROOT, AS_WITNESS)),
    SEED("renewed",
         STEP("v") ENROLMENT(ROOT, AS_EXPIRED_WITNESS) STEP("v") ENROLMENT(ROOT, AS_WITNESS)),
    SEED("enrolment", STEP("v") ENROLMENT(ROOT, AS_CLIENT(CLASSICAL))),
    SEED("revocation", STEP("x") REVOCATION(ROOT, CLIENT, "1")),
    SEED("revoked_key", ISSUED STEP("v") REVOCATION(ROOT, ISSUER, "2")),
    SEED("revived",
         ISSUED STEP("v") REVOCATION(ISSUER, CLIENT, "3") STEP("v") REVOCATION(ROOT, ISSUER, "3")),
    SEED("roll-up", STEP("v") TWO_DIGESTS),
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
    {0},
};

const fuzz_target fuzz_records = {.name = "records", .steps = steps, .seeds = seeds, .end = end};
