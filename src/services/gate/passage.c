#include "services/gate/passage.h"

#include <stdlib.h>

#include "base/clock.h"
#include "evidence/rules/gate_rollups.h"

enum {
    STEP_MS = 20,
    ORDERER_LAG_MS = 250, /* for which this orderer may lack a block that a peer has committed */
    PATIENCE_MS = 3000,
    LARGE_BYTES = 256 << 10, /* at which it takes a few milliseconds to judge one */
};

static void count(const slv_gate *gate, const slv_gate_judged *envelope, const char *outcome)
{
    const slv_view name = envelope->read.envelope.header.channel;
    const slv_view labels[] = {slv_gate_find_channel(gate, name) ? name : SLV_EMPTY,
                               slv_view_text(outcome)};
    slv_series_add(slv_metric_series(gate->envelopes, labels), 1);
}

static void note(const slv_gate_passage *passage, const slv_gate_judged *envelope, bool is_enforced)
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

static void refuse(slv_gate_passage *passage, const slv_gate_judged *envelope)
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
    slv_gate_judged envelope;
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
static slv_status strip_and_keep(slv_gate_passage *passage, const slv_gate_judged *envelope,
                                 slv_error *err)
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
static void conclude(slv_gate_passage *passage, slv_gate_judged *envelope)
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
static bool may_be_mended(const slv_gate_judged *envelope)
{
    const int cause = (int)envelope->decision.cause;
    return cause == SLV_FAULT_UNKNOWN_KEY || cause == SLV_FAULT_EXPIRED_KEY ||
           cause == SLV_FAULT_WRONG_IDENTITY || cause == SLV_GATE_UNTRUSTED_RECORD ||
           cause == SLV_GATE_STALE_VIEW;
}

static void ask_orderer(slv_gate_passage *passage)
{
    passage->is_last_ask = slv_clock_steady_ms() - passage->began_ms >= ORDERER_LAG_MS;
    passage->asked_ns = slv_key_view_ask(passage->awaited->keys);
    slv_timer_start(passage->timer, passage->is_last_ask ? STEP_MS : ORDERER_LAG_MS / 4);
}

static void judge(slv_gate_passage *passage, slv_view bytes);

static void on_step(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_gate_passage *passage = user;
    bool reached = false;
    const bool gives_up =
        slv_key_view_poll(passage->awaited->keys, passage->asked_ns, &reached, NULL) != SLV_OK ||
        slv_clock_steady_ms() - passage->began_ms >= PATIENCE_MS;
    if (!reached && !gives_up) {
        slv_timer_start(passage->timer, STEP_MS);
        return;
    }
    passage->is_last_ask = passage->is_last_ask || gives_up;
    judge(passage, slv_writer_view(&passage->held));
}

/* Unless it holds them already. */
static slv_status hold_copy(slv_gate_passage *passage, slv_view bytes, slv_error *err)
{
    if (slv_gate_passage_is_waiting(passage)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer copy = {0};
    slv_write(&copy, bytes);
    return hold(passage, &copy, err);
}

static slv_status await_keys(slv_gate_passage *passage, const slv_gate_judged *envelope,
                             slv_error *err)
{
    if (!passage->timer) {
        passage->timer = evtimer_new(slv_loop_base(passage->gate->service.loop), on_step, passage);
    }
    if (!passage->timer) {
        return slv_fail_memory(err);
    }
    SLV_TRY(hold_copy(passage, envelope->bytes, err));
    if (!passage->awaited) {
        passage->awaited = envelope->channel;
        passage->began_ms = slv_clock_steady_ms();
    }
    ask_orderer(passage);
    return SLV_OK;
}

/* A gate that only observes makes nobody wait for its keys. */
static void on_judged(slv_gate_judged *envelope, void *user)
{
    slv_gate_passage *passage = user;
    passage->judging = NULL;
    if (!passage->gate->config->enforces || !may_be_mended(envelope) || passage->is_last_ask) {
        conclude(passage, envelope);
    } else if (slv_gate_blame(&envelope->decision, SLV_GATE_OVERLOADED,
                              await_keys(passage, envelope, &envelope->decision.why)) != SLV_OK) {
        refuse(passage, envelope);
    }
}

static slv_status judge_apart(slv_gate_passage *passage, slv_view bytes, slv_error *err)
{
    SLV_TRY(hold_copy(passage, bytes, err));
    return slv_gate_judging_start(passage->gate, slv_writer_view(&passage->held), on_judged,
                                  passage, &passage->judging, err);
}

/* With no room for a large one to wait, a gate that only observes takes the time for it now. */
static void judge(slv_gate_passage *passage, slv_view bytes)
{
    slv_gate_judged envelope;
    const bool is_large = bytes.len > LARGE_BYTES;
    if (is_large && judge_apart(passage, bytes, &envelope.decision.why) == SLV_OK) {
        return;
    }
    if (is_large && passage->gate->config->enforces) {
        envelope.read = (slv_submitted){0};
        envelope.decision.cause = SLV_GATE_OVERLOADED;
        refuse(passage, &envelope);
        return;
    }
    slv_gate_judge(passage->gate, bytes, &envelope);
    on_judged(&envelope, passage);
}

void slv_gate_passage_start(slv_gate_passage *passage, slv_view envelope)
{
    passage->awaited = NULL;
    passage->is_last_ask = false;
    judge(passage, envelope);
}

void slv_gate_passage_clear(slv_gate_passage *passage)
{
    SLV_AUTO(slv_writer_clear) slv_writer held = let_go(passage);
    slv_gate_judging_cancel(SLV_TAKE(passage->judging), &held);
    slv_event_free(SLV_TAKE(passage->timer));
    if (passage->keeping) {
        SLV_TAKE(passage->keeping)->done = NULL;
    }
}
