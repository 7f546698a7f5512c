#include "services/gate/passage.h"

#include <stdlib.h>

#include "base/clock.h"
#include "evidence/rules/gate_rollups.h"

enum {
    STEP_MS = 20,
    ORDERER_LAG_MS = 250, /* for which this orderer may lack a block that a peer has committed */
    PATIENCE_MS = 3000,
};

/* An envelope, and what the gate makes of it. */
typedef struct judged {
    slv_view bytes;
    slv_submitted read;
    slv_gate_channel *channel; /* NULL if it is malformed, or for an unknown one */
    slv_gate_decision decision;
} judged;

static void judge(const slv_gate *gate, judged *envelope)
{
    const int64_t began_ns = slv_clock_steady_ns();
    slv_gate_decision *decision = &envelope->decision;
    slv_envelope outer;
    const bool is_whole = slv_gate_read(envelope->bytes, &envelope->read, decision) == SLV_OK;
    const slv_view name = envelope->read.envelope.header.channel;
    slv_gate_channel *channel = slv_gate_find_channel(gate, name);
    envelope->channel = is_whole ? channel : NULL;
    if (envelope->channel) {
        slv_status in_decision = slv_gate_channel_judge(channel, &envelope->read, decision);
        (void)in_decision;
        slv_series_observe(gate->check_seconds, (double)(slv_clock_steady_ns() - began_ns) / 1e9);
    } else if (channel || slv_envelope_parse(envelope->bytes, &outer, NULL) != SLV_OK) {
        return;
    } else if (gate->config->passes_unknown_channels) {
        decision->cause = SLV_GATE_ADMITTED;
    } else {
        (void)slv_gate_fail(decision, SLV_GATE_UNKNOWN_CHANNEL, SLV_NO_HINT,
                            "the gate has no trust file for channel '%.*s'", SLV_SHOW(name));
    }
}

static void count(const slv_gate *gate, const judged *envelope, const char *outcome)
{
    const slv_view name = envelope->read.envelope.header.channel;
    const slv_view labels[] = {slv_gate_find_channel(gate, name) ? name : SLV_EMPTY,
                               slv_view_text(outcome)};
    slv_series_add(slv_metric_series(gate->envelopes, labels), 1);
}

static void note(const slv_gate_passage *passage, const judged *envelope, bool is_enforced)
{
    const slv_gate_refusal refusal = {envelope->decision.cause, &envelope->decision.why,
                                      &envelope->read.envelope.header, passage->remote,
                                      is_enforced};
    slv_gate_refusals_note(&passage->gate->refusals, &refusal);
}

static slv_writer let_go(slv_gate_passage *passage)
{
    const slv_writer held = passage->held;
    passage->held = (slv_writer){0};
    passage->gate->waiting_bytes -= held.len;
    return held;
}

static void end(slv_gate_passage *passage, slv_gate_cause cause, slv_view bytes)
{
    SLV_AUTO(slv_writer_clear) slv_writer held = let_go(passage);
    passage->done(cause, bytes, passage->user);
}

static void refuse(slv_gate_passage *passage, const judged *envelope)
{
    const slv_gate_decision *decision = &envelope->decision;
    const slv_refusal_kind kind = slv_gate_refusal_kind(decision->cause);
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    note(passage, envelope, true);
    count(passage->gate, envelope, "refused");
    slv_write_refusal(&text, passage->gate->service.name, &kind, &decision->why);
    end(passage, decision->cause, slv_writer_view(&text));
}

/* Takes `bytes` over, in place of any that it held. */
static slv_status hold(slv_gate_passage *passage, slv_writer *bytes, slv_error *err)
{
    slv_gate *gate = passage->gate;
    SLV_TRY(slv_writer_check(bytes, err));
    if (gate->waiting_bytes - passage->held.len + bytes->len > SLV_GATE_WAITING_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "%zu bytes of envelopes wait at the gate; the limit is %zu",
                        gate->waiting_bytes, SLV_GATE_WAITING_MAX_BYTES);
    }
    SLV_AUTO(slv_writer_clear) slv_writer before = let_go(passage);
    passage->held = *bytes;
    *bytes = (slv_writer){0};
    gate->waiting_bytes += passage->held.len;
    return SLV_OK;
}

static void on_kept(const slv_error *failure, void *user)
{
    slv_gate_passage *passage = user;
    const bool was_admitted = SLV_TAKE(passage->keeping)->are_verified;
    judged envelope;
    envelope.bytes = slv_writer_view(&passage->held);
    if (slv_envelope_parse(envelope.bytes, &envelope.read.envelope, NULL) != SLV_OK) {
        envelope.read.envelope = (slv_envelope){0};
    }
    if (failure) {
        envelope.decision.cause = SLV_GATE_STATE_UNAVAILABLE;
        envelope.decision.why = *failure;
        refuse(passage, &envelope);
        return;
    }
    count(passage->gate, &envelope, was_admitted ? "admitted" : "would_refuse");
    end(passage, SLV_GATE_ADMITTED, envelope.bytes);
}

/* Once it succeeds, `envelope` may have lost its bytes. */
static slv_status strip_and_keep(slv_gate_passage *passage, const judged *envelope, slv_error *err)
{
    const slv_gate_channel *channel = envelope->channel;
    const bool is_admitted = envelope->decision.cause == SLV_GATE_ADMITTED;
    SLV_AUTO(slv_writer_clear) slv_writer stripped = {0};
    SLV_AUTO(slv_gate_keeping_freep) slv_gate_keeping *keeping = malloc(sizeof *keeping);
    if (!keeping) {
        return slv_fail_memory(err);
    }
    *keeping = (slv_gate_keeping){.are_verified = is_admitted,
                                  .block = slv_key_view_read_status(channel->keys).height,
                                  .done = on_kept,
                                  .user = passage};
    SLV_TRY(slv_gate_list_signatures(&envelope->read, &channel->trust,
                                     is_admitted ? &envelope->decision : NULL, &keeping->records,
                                     err));
    SLV_TRY(slv_gate_strip(&envelope->read, &stripped, err));
    SLV_TRY(hold(passage, &stripped, err));
    passage->keeping = SLV_TAKE(keeping);
    slv_gate_keeper_add(passage->gate->keeper, passage->keeping);
    return SLV_OK;
}

/* In either mode, a signature that cannot be kept stops its envelope. */
static void conclude(slv_gate_passage *passage, judged *envelope)
{
    slv_gate_decision *decision = &envelope->decision;
    const bool is_admitted = decision->cause == SLV_GATE_ADMITTED;
    if (!is_admitted && passage->gate->config->enforces) {
        refuse(passage, envelope);
        return;
    }
    if (!is_admitted) {
        note(passage, envelope, false);
    }
    if (!envelope->channel || !slv_gate_has_rollup_signatures(&envelope->read)) {
        const char *outcome = envelope->channel ? "admitted" : "passed";
        count(passage->gate, envelope, is_admitted ? outcome : "would_refuse");
        end(passage, SLV_GATE_ADMITTED, envelope->bytes);
    } else if (slv_gate_blame(decision, SLV_GATE_OVERLOADED,
                              strip_and_keep(passage, envelope, &decision->why)) != SLV_OK) {
        refuse(passage, envelope);
    }
}

/* A block that the gate has yet to read may hold the enrolment that is missing. */
static bool may_be_mended(const judged *envelope)
{
    const int cause = (int)envelope->decision.cause;
    return cause == SLV_FAULT_UNKNOWN_KEY || cause == SLV_FAULT_EXPIRED_KEY ||
           cause == SLV_FAULT_WRONG_IDENTITY || cause == SLV_GATE_UNTRUSTED_RECORD ||
           cause == SLV_GATE_STALE_VIEW;
}

static void ask_orderer(slv_gate_passage *passage, const slv_gate_channel *channel)
{
    passage->is_last_ask = slv_clock_steady_ms() - passage->began_ms >= ORDERER_LAG_MS;
    passage->asked_ns = slv_key_view_ask(channel->keys);
    slv_timer_start(passage->timer, passage->is_last_ask ? STEP_MS : ORDERER_LAG_MS / 4);
}

static void on_step(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_gate_passage *passage = user;
    judged envelope;
    envelope.bytes = slv_writer_view(&passage->held);
    slv_envelope outer;
    const slv_gate_channel *channel =
        slv_envelope_parse(envelope.bytes, &outer, NULL) == SLV_OK
            ? slv_gate_find_channel(passage->gate, outer.header.channel)
            : NULL;
    bool reached = false;
    const bool gives_up =
        !channel || slv_key_view_poll(channel->keys, passage->asked_ns, &reached, NULL) != SLV_OK ||
        slv_clock_steady_ms() - passage->began_ms >= PATIENCE_MS;
    if (!reached && !gives_up) {
        slv_timer_start(passage->timer, STEP_MS);
        return;
    }
    judge(passage->gate, &envelope);
    if (may_be_mended(&envelope) && !gives_up && !passage->is_last_ask) {
        ask_orderer(passage, channel);
    } else {
        conclude(passage, &envelope);
    }
}

static slv_status await_keys(slv_gate_passage *passage, const judged *envelope, slv_error *err)
{
    if (!passage->timer) {
        passage->timer = evtimer_new(slv_loop_base(passage->gate->service.loop), on_step, passage);
    }
    if (!passage->timer) {
        return slv_fail_memory(err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer copy = {0};
    slv_write(&copy, envelope->bytes);
    SLV_TRY(hold(passage, &copy, err));
    passage->began_ms = slv_clock_steady_ms();
    ask_orderer(passage, envelope->channel);
    return SLV_OK;
}

/* A gate that only observes makes nobody wait for its keys. */
void slv_gate_passage_start(slv_gate_passage *passage, slv_view envelope)
{
    judged subject;
    subject.bytes = envelope;
    judge(passage->gate, &subject);
    if (!passage->gate->config->enforces || !may_be_mended(&subject)) {
        conclude(passage, &subject);
    } else if (slv_gate_blame(&subject.decision, SLV_GATE_OVERLOADED,
                              await_keys(passage, &subject, &subject.decision.why)) != SLV_OK) {
        refuse(passage, &subject);
    }
}

void slv_gate_passage_clear(slv_gate_passage *passage)
{
    SLV_AUTO(slv_writer_clear) slv_writer held = let_go(passage);
    slv_event_free(SLV_TAKE(passage->timer));
    if (passage->keeping) {
        SLV_TAKE(passage->keeping)->done = NULL;
    }
}
