#include "services/proxy/sealing/judging.h"

#include "base/clock.h"
#include "base/log.h"

enum {
    STEP_MS = 20,
    PEER_LAG_MS = 500, /* for which the view's peer may lack a block that another has committed */
    PATIENCE_MS = 3000,
    FRESH_MS = 5 * SLV_KEY_VIEW_POLL_MS,
};

bool slv_proxy_view_is_fresh(slv_key_view_status view)
{
    return view.has_all_roots && view.age_ms <= FRESH_MS;
}

uint64_t slv_proxy_seal_due_from(const slv_trust *trust, const slv_header *header,
                                 const slv_effects *effects, slv_view msp_id, uint64_t height)
{
    uint64_t due_from = SLV_PROXY_NEVER;
    for (size_t i = 0; i < trust->rule_count; i++) {
        const uint64_t first = trust->rules[i].blocks.first;
        const uint64_t block = first > height ? first : height;
        if (block < due_from &&
            slv_endorsement_requirement(trust, header, effects, block, msp_id).rule) {
            due_from = block;
        }
    }
    return due_from;
}

slv_status slv_proxy_check_view_for(const slv_trust *trust, slv_key_view_status view,
                                    uint64_t due_from, slv_proxy_refusal *refusal)
{
    if (due_from != SLV_PROXY_NEVER && !slv_proxy_view_is_fresh(view)) {
        return slv_proxy_fail(refusal, SLV_PROXY_KEYS_UNAVAILABLE,
                              SLV_HINT("try again once the proxy has read the ledger"),
                              "an endorsement may need a seal, and the proxy is still reading the "
                              "keys of %s",
                              trust->channel);
    }
    return SLV_OK;
}

/* An enrolment mends each of these faults: a first one, a renewal, or one of a later version. */
static bool may_be_mended(const slv_proxy_refusal *refusal)
{
    slv_fault fault = (slv_fault)refusal->cause;
    return fault == SLV_FAULT_UNKNOWN_KEY || fault == SLV_FAULT_EXPIRED_KEY ||
           fault == SLV_FAULT_WRONG_IDENTITY || refusal->cause == SLV_PROXY_KEYS_UNAVAILABLE;
}

/* False if the judging has ended. Otherwise `refusal` has a fault that may be mended. */
static bool judge_and_go_on(slv_proxy_judging *judging, slv_proxy_refusal *refusal)
{
    if (judging->judge(judging->user, refusal) == SLV_OK) {
        judging->done(SLV_JUDGED_GOOD, NULL, judging->user);
        return false;
    }
    if (!may_be_mended(refusal)) {
        judging->done(SLV_JUDGED_REFUSED, refusal, judging->user);
        return false;
    }
    return true;
}

static void ask(slv_proxy_judging *judging)
{
    judging->is_last_ask = slv_clock_steady_ms() - judging->began_ms >= PEER_LAG_MS;
    judging->asked_ns = slv_key_view_ask(judging->channel->keys);
    slv_timer_start(judging->timer, STEP_MS);
}

static void end_unanswered(slv_proxy_judging *judging, slv_proxy_refusal *refusal)
{
    slv_proxy_channel *channel = judging->channel;
    const slv_key_view_status view = slv_key_view_read_status(channel->keys);
    if (view.failing || (view.has_all_roots && view.height == judging->height)) {
        (void)slv_proxy_fail(refusal, SLV_PROXY_KEYS_UNAVAILABLE, SLV_NO_HINT,
                             "the peer has not given the newest keys of %s within %d ms",
                             channel->trust.channel, PATIENCE_MS);
        judging->done(SLV_JUDGED_REFUSED, refusal, judging->user);
        return;
    }
    if (!channel->is_catching_up) {
        slv_log_warning("%s: the keys are still being read, and until then the signer's word on an "
                        "enrolment is taken",
                        channel->trust.channel);
    }
    channel->is_catching_up = true;
    judging->done(SLV_JUDGED_TOO_SOON, refusal, judging->user);
}

static void on_step(evutil_socket_t fd, short what, void *user)
{
    (void)fd, (void)what;
    slv_proxy_judging *judging = user;
    slv_proxy_refusal refusal;
    slv_error outage;
    bool reached;
    bool failed =
        slv_key_view_poll(judging->channel->keys, judging->asked_ns, &reached, &outage) != SLV_OK;
    if (!failed && !reached && slv_clock_steady_ms() - judging->began_ms < PATIENCE_MS) {
        slv_timer_start(judging->timer, STEP_MS);
    } else if (!judge_and_go_on(judging, &refusal)) {
        return;
    } else if (failed) {
        (void)slv_proxy_fail(&refusal, SLV_PROXY_KEYS_UNAVAILABLE, outage.hint,
                             "the keys of %s cannot be read: %s", judging->channel->trust.channel,
                             outage.message);
        judging->done(SLV_JUDGED_REFUSED, &refusal, judging->user);
    } else if (!reached) {
        end_unanswered(judging, &refusal);
    } else if (judging->is_last_ask) {
        judging->done(SLV_JUDGED_REFUSED, &refusal, judging->user);
    } else {
        ask(judging);
    }
}

void slv_proxy_judging_start(slv_proxy_judging *judging)
{
    slv_proxy_channel *channel = judging->channel;
    const slv_key_view_status view = slv_key_view_read_status(channel->keys);
    if (view.failing || slv_proxy_view_is_fresh(view)) {
        channel->is_catching_up = false;
    }
    slv_proxy_refusal refusal;
    if (!judge_and_go_on(judging, &refusal)) {
        return;
    }
    if (channel->is_catching_up) {
        judging->done(SLV_JUDGED_TOO_SOON, &refusal, judging->user);
        return;
    }
    judging->timer = evtimer_new(slv_loop_base(channel->loop), on_step, judging);
    if (!judging->timer) {
        (void)slv_proxy_fail(&refusal, SLV_PROXY_OVERLOADED, SLV_NO_HINT, "out of memory");
        judging->done(SLV_JUDGED_REFUSED, &refusal, judging->user);
        return;
    }
    judging->began_ms = slv_clock_steady_ms();
    judging->height = view.height;
    ask(judging);
}

void slv_proxy_judging_clear(slv_proxy_judging *judging)
{
    slv_event_free(SLV_TAKE(judging->timer));
}
