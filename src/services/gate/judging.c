#include "services/gate/judging.h"

#include <stdlib.h>

#include "base/clock.h"

/* False if the decision is made, and needs no channel's keys. */
static bool read_and_route(const slv_gate *gate, slv_gate_judged *envelope)
{
    slv_gate_decision *decision = &envelope->decision;
    slv_envelope outer;
    const bool is_whole = slv_gate_read(envelope->bytes, &envelope->read, decision) == SLV_OK;
    const slv_view name = envelope->read.envelope.header.channel;
    slv_gate_channel *channel = slv_gate_find_channel(gate, name);
    envelope->channel = is_whole ? channel : NULL;
    if (channel || slv_envelope_parse(envelope->bytes, &outer, NULL) != SLV_OK) {
        return envelope->channel;
    }
    if (gate->config->passes_unknown_channels) {
        decision->cause = SLV_GATE_ADMITTED;
    } else {
        (void)slv_gate_fail(decision, SLV_GATE_UNKNOWN_CHANNEL, SLV_NO_HINT,
                            "the gate has no trust file for channel '%.*s'", SLV_SHOW(name));
    }
    return false;
}

/* The last step is the loop's. `status` is that of the channel's judgement. */
static void finish(const slv_gate *gate, slv_gate_judged *envelope, slv_status status,
                   int64_t began_ns)
{
    if (status == SLV_OK) {
        slv_status in_decision =
            slv_gate_channel_check_new(envelope->channel, &envelope->read, &envelope->decision);
        (void)in_decision;
    }
    slv_series_observe(gate->check_seconds, (double)(slv_clock_steady_ns() - began_ns) / 1e9);
}

void slv_gate_judge(const slv_gate *gate, slv_view bytes, slv_gate_judged *envelope)
{
    const int64_t began_ns = slv_clock_steady_ns();
    envelope->bytes = bytes;
    if (read_and_route(gate, envelope)) {
        finish(gate, envelope,
               slv_gate_channel_judge(envelope->channel, &envelope->read, &envelope->decision),
               began_ns);
    }
}

struct slv_gate_judging {
    slv_gate *gate;
    slv_worker_job job;
    slv_gate_judging_done *done; /* NULL once it is cancelled */
    void *user;
    slv_writer abandoned; /* the bytes, from then on */

    slv_gate_judged envelope; /* these three are the worker's */
    slv_status status;
    int64_t began_ns;
};

static void work(void *user)
{
    slv_gate_judging *judging = user;
    slv_gate_judged *envelope = &judging->envelope;
    judging->began_ns = slv_clock_steady_ns();
    if (read_and_route(judging->gate, envelope)) {
        judging->status =
            slv_gate_channel_judge_apart(envelope->channel, &envelope->read, &envelope->decision);
    }
}

static void on_worked(void *user)
{
    slv_gate_judging *judging = user;
    if (judging->done && judging->envelope.channel) {
        finish(judging->gate, &judging->envelope, judging->status, judging->began_ns);
    }
    if (judging->done) {
        judging->done(&judging->envelope, judging->user);
    }
    judging->gate->waiting_bytes -= judging->abandoned.len;
    slv_writer_clear(&judging->abandoned);
    free(judging);
}

slv_status slv_gate_judging_start(slv_gate *gate, slv_view bytes, slv_gate_judging_done *done,
                                  void *user, slv_gate_judging **judging, slv_error *err)
{
    slv_gate_judging *made = *judging = malloc(sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_gate_judging){
        gate, {work, on_worked, .user = made}, done, user, .envelope.bytes = bytes};
    slv_worker_add(gate->for_large, &made->job);
    return SLV_OK;
}

void slv_gate_judging_cancel(slv_gate_judging *judging, slv_writer *owner)
{
    if (!judging || slv_worker_withdraw(&judging->job)) {
        free(judging);
        return;
    }
    judging->done = NULL;
    judging->abandoned = *owner;
    *owner = (slv_writer){0};
    judging->gate->waiting_bytes += judging->abandoned.len;
}
