/* What the gate reads: its configuration, and an envelope from anyone. */
#include "evidence/rules/gate_rollups.h"
#include "evidence/rules/registry_writes.h"
#include "harness/fuzz.h"
#include "harness/pieces.h"
#include "services/gate/config.h"
#include "services/gate/refusals.h"

enum {
    HEIGHT = 5,
    SEAL_MAX_BYTES = 4800,
};

/* The cast's, with one rule on the whole channel that has yet to begin. */
static slv_gate_rules *rules(void)
{
    static slv_rule rule = {SLV_WHOLE_CHANNEL,
                            {1000, SLV_NO_LAST_BLOCK},
                            .algorithms = SLV_POST_QUANTUM_ALGORITHMS,
                            .level = SLV_SEAL_EVERYTHING};
    static slv_trust trust;
    static slv_gate_rules made;
    if (!made.file) {
        trust = *cast_trust();
        trust.rules = &rule;
        trust.rule_count = 1;
        MUST(slv_gate_rules_init(&made, &trust, ERR));
    }
    return &made;
}

static bool admits(slv_view bytes, bool is_view_fresh, slv_submitted *read,
                   slv_gate_decision *decision)
{
    const slv_gate_case subject = {cast_keyring(), HEIGHT, is_view_fresh, CAST_NOW_S, 900};
    const bool is_admitted = slv_gate_read(bytes, read, decision) == SLV_OK &&
                             slv_gate_admit(read, rules(), &subject, decision) == SLV_OK;
    REQUIRE(is_admitted == (decision->cause == SLV_GATE_ADMITTED));
    return is_admitted;
}

/* Each posted signature proves its seal by itself. Gives their number. */
static size_t check_signatures(const slv_submitted *read, const slv_gate_decision *admitted)
{
    SLV_AUTO(slv_writer_clear) slv_writer records = {0};
    size_t count = 0;
    MUST(slv_gate_list_signatures(read, cast_trust(), admitted, &records, ERR));
    for (slv_reader in = slv_reader_of(slv_writer_view(&records)); !slv_reader_done(&in); count++) {
        slv_view bytes;
        slv_record record;
        slv_rollup proof;
        MUST(slv_read_delimited(&in, &bytes, ERR));
        MUST(slv_record_parse(bytes, &record, ERR));
        MUST(slv_rollup_parse(&record, &proof, ERR));
        REQUIRE(!admitted ||
                slv_gate_record_proves(&record, cast_keyring(), HEIGHT, CAST_NOW_S, &proof));
    }
    return count;
}

/* What is ordered has no fault for the audit, and waits for just the signatures that were kept. */
static void check_stripped(const slv_submitted *read, const slv_gate_decision *admitted)
{
    SLV_AUTO(slv_writer_clear) slv_writer stripped = {0};
    slv_submitted again;
    slv_gate_decision after;
    MUST(slv_gate_strip(read, &stripped, ERR));
    REQUIRE(slv_gate_read(slv_writer_view(&stripped), &again, &after) == SLV_OK);
    REQUIRE(!slv_gate_has_rollup_signatures(&again) &&
            slv_view_equal(again.envelope.payload, read->envelope.payload));
    REQUIRE(slv_gate_has_rollup_signatures(read) ||
            slv_view_equal(slv_writer_view(&stripped), read->envelope.bytes));
    const size_t kept = check_signatures(read, admitted);
    if (admitted) {
        const slv_submitted_case audit = {&rules()->opened, cast_keyring(), HEIGHT, CAST_NOW_S};
        MUST(slv_submitted_judge(&again, &audit, &after.verdict, &after.others, ERR));
        size_t pending = after.verdict.seal.present && !after.verdict.seal.signature.len;
        for (size_t i = 0; i < after.others.count; i++) {
            pending += after.others.each[i].is_pending;
        }
        REQUIRE(after.verdict.fault == SLV_FAULT_NONE && pending == kept);
        fuzz_reach(kept ? "stripped" : "");
    }
}

static void check_admitted(slv_view bytes, const slv_submitted *read,
                           const slv_gate_decision *decision)
{
    slv_submitted other;
    slv_gate_decision on_other;
    const slv_envelope *envelope = &read->envelope;
    const size_t seals = 1 + (read->is_call ? read->transaction.endorsements.count : 0);
    REQUIRE(bytes.len <= envelope->payload.len + envelope->signature.len + seals * SEAL_MAX_BYTES);
    if (decision->needs_new_record) {
        REQUIRE(slv_call_is_posting(&envelope->header, &read->transaction, &read->effects,
                                    cast_trust()->registry));
        fuzz_reach(admits(bytes, false, &other, &on_other) ? "revocation" : "posting");
        return;
    }
    SLV_AUTO(fuzz_copy_clear) fuzz_copy changed = fuzz_copy_changed(bytes, envelope->payload);
    REQUIRE(!admits(fuzz_view(changed), true, &other, &on_other));
    REQUIRE(!admits(bytes, false, &other, &on_other) && on_other.cause == SLV_GATE_STALE_VIEW);
    fuzz_reach("admitted");
}

static void envelope(slv_view bytes)
{
    slv_submitted read;
    slv_gate_decision decision;
    if (admits(bytes, true, &read, &decision)) {
        check_admitted(bytes, &read, &decision);
        check_stripped(&read, &decision);
    } else {
        const slv_refusal_kind kind = slv_gate_refusal_kind(decision.cause);
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        slv_write_refusal(&text, "gate", &kind, &decision.why);
        REQUIRE(*decision.why.message && fuzz_is_harmless(slv_writer_view(&text)));
        fuzz_reach(kind.code);
    }
    if (slv_gate_read(bytes, &read, &decision) == SLV_OK) {
        SLV_AUTO(slv_writer_clear) slv_writer key_ids = {0};
        slv_gate_list_keys(&read, cast_trust(), &key_ids);
        REQUIRE(key_ids.len % SLV_KEY_ID_BYTES == 0);
        check_stripped(&read, NULL);
    }
}

static void configuration(slv_view text)
{
    SLV_AUTO(slv_gate_config_clear) slv_gate_config config = {0};
    if (TAKES(slv_gate_config_parse(text, "gate.yaml", &config, ERR))) {
        REQUIRE(config.sidecar.channel_count > 0 && config.state && config.max_view_age_ms > 0);
        fuzz_reach("configured");
    }
}

static const fuzz_step steps[] = {{'e', envelope}, {'c', configuration}, {0}};

#define SIGNED_FOR_GATE(key, context, covered)                                                     \
    SEAL_OVER(key, "2", context, covered) FIELD(5, SIGN(key, context, USE(D)))
#define ENDORSED(how) CREATOR("user") DEAL("nonce") ENDORSED_BY(how, ISSUER, "left") STEP("e")
#define WHOLE(how)    ENDORSED(how) SEALED_CALL(how, CLIENT)
#define PUT(record)                                                                                \
    KEEP(Q, record)                                                                                \
    CREATOR("anyone")                                                                              \
    CALL("nonce", "selvage-registry", FIELD(1, "put") FIELD(1, USE(Q))) STEP("e") ENVELOPE("")

static const fuzz_seed seeds[] = {
    SEED("admitted", WHOLE(SIGNED_NOW)),
    SEED("stripped", WHOLE(SIGNED_FOR_GATE)),
    SEED("pending_seal", WHOLE(SIGNED_LATER)),
    SEED("unknown_field", WHOLE(SIGNED_LATER) FIELD(1003, "more")),
    SEED("invalid_seal", WHOLE(SIGNED_LATER) FIELD(1002, "")),
    SEED("missing_seal", CREATOR("user") ASSET_CALL("nonce") STEP("e") ENVELOPE("")),
    SEED("missing_seal",
         CREATOR("user") ASSET_CALL("1")
             KEEP(H, NUMBER(1, "2") FIELD(3, NUMBER(1, CAST_NOW)) FIELD(4, "lab")) STEP("e")
                 FIELD(1, HEADER FIELD(2, FIELD(1, FIELD(1, "lab")) FIELD(2, FIELD(1, USE(S)))))
                     FIELD(2, "signature")),
    SEED("revocation", PUT(REVOCATION(ROOT, CLIENT, "9"))),
    SEED("posting", PUT(ENROLMENT_2(ROOT, AS_CLIENT(KEY_87)))),
    SEED("posting", KEEP(D, SHA_384("1")) PUT(ROLLUP("1", "") FIELD(5, USE(D)))),
    SEED("untrusted_record", PUT(REVOCATION(CLIENT, CLIENT, "9"))),
    SEED("configured", STEP("c") "{mode: enforce, listen: ':7150', trust: [a, b], msp_id: O, "
                                 "msp_dir: m, state: s, unknown_channels: pass, post_after: 1h, "
                                 "orderer: {address: 'o:7050', link_is_protected: true}}"),
    {0},
};

const fuzz_target fuzz_gate = {.name = "gate", .steps = steps, .seeds = seeds};
