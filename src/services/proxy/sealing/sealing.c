/* An envelope is read and its creator's signature checked; a signer seals it; and the seal is
 * judged as the audit will judge it. */
#include "services/proxy/sealing/sealing.h"

#include <stdlib.h>

#include "base/clock.h"
#include "evidence/rules/endorsements.h"
#include "services/proxy/parts.h"
#include "services/proxy/sealing/envelope.h"
#include "services/proxy/sealing/judging.h"

/* It is hashed three or four times, which takes a few milliseconds at this size. */
#define LARGE_BYTES ((size_t)256 << 10)

struct slv_proxy_sealing {
    slv_proxy *proxy;
    slv_proxy_sealed *done;
    void *user;
    slv_proxy_sealing **handle;
    int64_t began_ns;

    slv_writer bytes;
    slv_proxy_channel *channel;
    slv_worker_job job;
    bool is_cancelled; /* while a worker has it */
    slv_proxy_checked_envelope checked;

    slv_seal_request request;
    slv_seal seal;                /* borrows from the request */
    slv_writer endorsement_seals; /* as fields of the Envelope */
    uint64_t unsealed_until;      /* the block from which an endorsement's missing seal is due */
    slv_proxy_judging judging;
};

void slv_proxy_sealing_cancel(slv_proxy_sealing *sealing)
{
    if (sealing && !slv_worker_withdraw(&sealing->job)) {
        sealing->is_cancelled = true;
    } else if (sealing) {
        sealing->proxy->waiting_bytes -= sealing->bytes.len;
        slv_proxy_judging_clear(&sealing->judging);
        slv_seal_request_clear(&sealing->request);
        slv_writer_clear(&sealing->bytes);
        slv_writer_clear(&sealing->endorsement_seals);
        free(sealing);
    }
}

static void end(slv_proxy_sealing *sealing, const slv_proxy_refusal *refusal, slv_view envelope)
{
    *sealing->handle = NULL;
    sealing->done(refusal, envelope, sealing->user);
    slv_proxy_sealing_cancel(sealing);
}

static void send_on(slv_proxy_sealing *sealing, slv_view envelope, const char *outcome)
{
    const slv_view channel = slv_view_text(sealing->channel->trust.channel);
    slv_series_add(slv_metric_series(sealing->proxy->counters.envelopes,
                                     SLV_LABELS(channel, slv_view_text(outcome))),
                   1);
    end(sealing, NULL, envelope);
}

static void send_as_it_is(slv_proxy_sealing *sealing)
{
    send_on(sealing, slv_writer_view(&sealing->bytes), "needs_no_seal");
}

/* A view that is behind cannot say which of the rules to come have begun. */
static slv_requirement requirement_of(const slv_proxy_sealing *sealing, slv_key_view_status view)
{
    const slv_trust *trust = &sealing->channel->trust;
    slv_requirement most = slv_submitted_requirement(&sealing->checked.read, trust, view.height);
    for (size_t i = 0; !slv_proxy_view_is_fresh(view) && i < trust->rule_count; i++) {
        const uint64_t first = trust->rules[i].blocks.first;
        if (first <= view.height) {
            continue;
        }
        const slv_requirement then =
            slv_submitted_requirement(&sealing->checked.read, trust, first);
        most.forbidden |= then.forbidden;
        if (then.rule && (!most.rule || then.level > most.level)) {
            most.rule = then.rule;
            most.level = then.level;
        }
    }
    return most;
}

static slv_requirement requirement_now(const slv_proxy_sealing *sealing)
{
    return requirement_of(sealing, slv_key_view_read_status(sealing->channel->keys));
}

/* A configuration update that no rule covers goes without a seal if its creator has no good key. */
static void refuse(slv_proxy_sealing *sealing, const slv_proxy_refusal *refusal)
{
    bool lacks_key = refusal->cause == SLV_PROXY_NO_KEY || (int)refusal->cause < SLV_FAULTS;
    if (lacks_key && !sealing->checked.read.is_call && !requirement_now(sealing).rule) {
        send_as_it_is(sealing);
    } else {
        end(sealing, refusal, SLV_EMPTY);
    }
}

static void send_sealed(slv_proxy_sealing *sealing, const char *outcome)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    slv_proxy_refusal refusal = {.cause = SLV_PROXY_OVERLOADED};
    slv_write(&sealed, slv_writer_view(&sealing->bytes));
    slv_write_envelope_seal_for(&sealed, &sealing->seal, &sealing->channel->trust,
                                slv_key_view_read_status(sealing->channel->keys).height);
    slv_write(&sealed, slv_writer_view(&sealing->endorsement_seals));
    if (slv_writer_check(&sealed, &refusal.why) != SLV_OK) {
        refuse(sealing, &refusal);
        return;
    }
    if (sealing->request.is_newcomer) {
        slv_proxy_creators_keep(&sealing->proxy->creators,
                                sealing->checked.read.envelope.header.creator.certificate);
    }
    slv_series_observe(sealing->proxy->counters.seal_seconds,
                       (double)(slv_clock_steady_ns() - sealing->began_ns) / 1e9);
    send_on(sealing, slv_writer_view(&sealed), outcome);
}

/* A lookup brings one client's key, and each signature on an update may have another's seal. */
static slv_status copy_keys_of_update(const slv_proxy_sealing *sealing, slv_keyring **keyring,
                                      slv_error *err)
{
    slv_view key_ids[1 + SLV_ENDORSEMENTS_MAX] = {sealing->seal.key_id};
    size_t count = 1;
    slv_endorsements rest;
    if (slv_update_signatures_open(&sealing->checked.read.update, &rest, NULL) == SLV_OK) {
        for (slv_endorsed next;
             count < SLV_COUNT(key_ids) && slv_endorsements_next(&rest, &next);) {
            slv_seal seal;
            if (slv_endorsement_seal_read(&next, &seal, NULL) == SLV_OK && seal.present) {
                key_ids[count++] = seal.key_id;
            }
        }
    }
    return slv_key_view_copy(sealing->channel->keys, key_ids, count, keyring, err);
}

static slv_status check_unsealed(const slv_proxy_sealing *sealing, slv_proxy_refusal *refusal)
{
    const slv_key_view_status view = slv_key_view_read_status(sealing->channel->keys);
    if (sealing->unsealed_until <= view.height) {
        return slv_proxy_fail(refusal, SLV_PROXY_ENDORSE_AGAIN, SLV_NO_HINT,
                              "an endorsement has no seal, and a rule has begun that asks for one");
    }
    return slv_proxy_check_view_for(&sealing->channel->trust, view, sealing->unsealed_until,
                                    refusal);
}

static slv_status judge(void *user, slv_proxy_refusal *refusal)
{
    const slv_proxy_sealing *sealing = user;
    SLV_TRY(check_unsealed(sealing, refusal));
    const slv_submitted *read = &sealing->checked.read;
    const slv_header *header = &read->envelope.header;
    const slv_trust *trust = &sealing->channel->trust;
    slv_error *err = &refusal->why;
    refusal->cause = SLV_PROXY_KEYS_UNAVAILABLE;
    SLV_AUTO(slv_keyring_freep) slv_keyring *copy = NULL;
    SLV_TRY(read->is_call ? SLV_OK : copy_keys_of_update(sealing, &copy, err));
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    SLV_TRY(slv_key_view_lookup(sealing->channel->keys, sealing->seal.key_id, &keys, err));

    const slv_key_source source = {.keyring = SLV_OR(copy, keys.keyring)};
    slv_seal_work work = {
        .key = slv_key_source_find(&source, header->creator.msp_id, sealing->seal.key_id)};
    SLV_TRY(slv_envelope_seal_digest(&sealing->checked.subject, &sealing->seal, work.digest, err));
    slv_envelope sealed = read->envelope;
    sealed.bytes = slv_writer_view(&sealing->endorsement_seals); /* all that is read of those */
    const int64_t now_s = slv_clock_unix_s(); /* the audit goes by the time that it claims */
    slv_case subject = {.header = header,
                        .input = read->transaction.proposal.input,
                        .seal = &sealing->seal,
                        .envelope = &sealed,
                        .genesis = SLV_VIEW_OF(trust->genesis),
                        .requirement = requirement_of(sealing, keys.status),
                        .block = keys.status.height,
                        .time_s = header->time_s > now_s ? header->time_s : now_s,
                        .done = &work};
    slv_verdict verdict;
    slv_judged_endorsements endorsements;
    slv_call_case whole = {subject, .trust = trust};
    if (read->is_call) {
        whole.transaction = &read->transaction;
        whole.effects = &read->effects;
        SLV_TRY(slv_judge_call(&whole, &source, &verdict, &endorsements, err));
    } else {
        SLV_TRY(slv_judge_update(&whole, &read->update, &source, &verdict, &endorsements, err));
    }
    if (verdict.fault != SLV_FAULT_NONE) {
        return slv_proxy_fail(refusal, verdict.fault, verdict.why.hint, "%s", verdict.why.message);
    }
    return SLV_OK;
}

/* While the view cannot tell, the signer's word serves: it seals only with a key that is enrolled
 * to the creator and in good standing. But it does not know the rules. */
static slv_status judge_by_signer(const slv_proxy_sealing *sealing, slv_proxy_refusal *refusal)
{
    const slv_seal_request *said = &sealing->request;
    const slv_requirement requirement = requirement_now(sealing);
    if (!sealing->checked.read.is_call && requirement.level == SLV_SEAL_EVERYTHING) {
        return slv_proxy_fail(refusal, SLV_PROXY_KEYS_UNAVAILABLE,
                              SLV_HINT("submit it again once the proxy has read the ledger"),
                              "the proxy cannot judge the administrators' seals yet");
    }
    if (!said->enrolment_version) {
        return slv_proxy_fail(refusal, SLV_PROXY_NO_KEY, SLV_NO_HINT,
                              "the signer's key has no enrolment");
    }
    if (requirement.forbidden & SLV_ALGORITHM_BIT(said->algorithm)) {
        return slv_proxy_fail(refusal, SLV_FAULT_FORBIDDEN_ALGORITHM,
                              SLV_HINT("enrol a key of an algorithm that the trust file allows"),
                              "the creator's key is %s, which the rules do not allow here",
                              slv_algorithm_name(said->algorithm));
    }
    if (requirement.level != SLV_SEAL_REQUESTS && said->enrolment_version == 1) {
        return slv_proxy_fail(
            refusal, SLV_FAULT_UNKNOWN_KEY, SLV_HINT("run `selvage upgrade-keys`"),
            "the creator's enrolment is of version 1, which serves only a rule on requests");
    }
    return SLV_OK;
}

static void on_judged(slv_proxy_judgement judgement, const slv_proxy_refusal *refusal, void *user)
{
    slv_proxy_refusal by_signer;
    if (judgement == SLV_JUDGED_GOOD) {
        send_sealed(user, "sealed");
    } else if (judgement == SLV_JUDGED_REFUSED || refusal->cause == SLV_PROXY_KEYS_UNAVAILABLE) {
        refuse(user, refusal);
    } else if (judge_by_signer(user, &by_signer) != SLV_OK) {
        refuse(user, &by_signer);
    } else {
        send_sealed(user, "sealed_unchecked");
    }
}

static slv_proxy_cause cause_of(const slv_seal_request *request, const slv_error *failure)
{
    if (request->fault) {
        return (slv_proxy_cause)request->fault;
    }
    switch (failure->status) {
    case SLV_E_NOT_FOUND:
        return SLV_PROXY_NO_KEY;
    case SLV_E_UNAVAILABLE:
        return SLV_PROXY_SIGNER_UNAVAILABLE;
    default:
        return SLV_PROXY_SIGNER_REFUSED;
    }
}

static void on_seal(const slv_error *failure, void *user)
{
    slv_proxy_sealing *sealing = user;
    slv_proxy_refusal malformed = {.cause = SLV_PROXY_SIGNER_REFUSED};
    if (failure) {
        refuse(sealing, &(slv_proxy_refusal){cause_of(&sealing->request, failure), *failure});
    } else if (slv_envelope_seal_parse(slv_writer_view(&sealing->request.seal),
                                       SLV_TRANSACTION_SEAL, &sealing->seal,
                                       &malformed.why) != SLV_OK) {
        refuse(sealing, &malformed);
    } else {
        sealing->judging = (slv_proxy_judging){sealing->channel, judge, on_judged, .user = sealing};
        slv_proxy_judging_start(&sealing->judging);
    }
}

/* Each that is at hand, due or not: a rule may begin before the transaction lands. */
static slv_status find_endorsement_seals(slv_proxy_sealing *sealing, slv_proxy_refusal *refusal)
{
    const slv_submitted *read = &sealing->checked.read;
    const slv_proxy_channel *channel = sealing->channel;
    const uint64_t block = slv_key_view_read_status(channel->keys).height;
    slv_error *err = &refusal->why;
    slv_endorsements rest;
    slv_seal_subject subject = sealing->checked.response;
    bool has_any = false;
    refusal->cause = SLV_PROXY_MALFORMED_REQUEST;
    SLV_TRY(slv_endorsements_open(&read->envelope, &read->transaction, &rest, err));
    for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
        slv_seal seal;
        subject.endorser = next.identity;
        SLV_TRY(slv_kept_seals_use(&sealing->proxy->kept_seals, &subject, &next.seal, err));
        SLV_TRY(slv_endorsement_seal_read(&next, &seal, err));
        const uint64_t due_from =
            seal.present ? SLV_PROXY_NEVER
                         : slv_proxy_seal_due_from(&channel->trust, &read->envelope.header,
                                                   &read->effects, next.endorser.msp_id, block);
        if (due_from < sealing->unsealed_until) {
            sealing->unsealed_until = due_from;
        }
        if (due_from == block) {
            return slv_proxy_fail(
                refusal, SLV_PROXY_ENDORSE_AGAIN, SLV_NO_HINT,
                "the proxy does not have the seal of the endorsement by %.*s: it has "
                "restarted, has had to drop it, or never saw it, as when peers gave different "
                "results",
                SLV_SHOW(next.endorser.msp_id));
        }
        has_any = has_any || seal.present;
        slv_write_envelope_seal_for(&sealing->endorsement_seals, &seal, &channel->trust, block);
    }
    if (!has_any) {
        slv_writer_clear(&sealing->endorsement_seals);
    }
    return slv_proxy_blame(refusal, SLV_PROXY_OVERLOADED,
                           slv_writer_check(&sealing->endorsement_seals, err));
}

static void check(void *user)
{
    slv_proxy_sealing *sealing = user;
    slv_proxy_envelope_check(slv_writer_view(&sealing->bytes), NULL, &sealing->checked);
}

static void on_checked(void *user)
{
    slv_proxy_sealing *sealing = user;
    slv_proxy_checked_envelope *checked = &sealing->checked;
    const slv_submitted *read = &checked->read;
    if (sealing->is_cancelled) {
        slv_proxy_sealing_cancel(sealing);
        return;
    }
    if (!checked->is_good ||
        slv_proxy_find_channel(sealing->proxy, read->envelope.header.channel, &sealing->channel,
                               &checked->refusal) != SLV_OK) {
        end(sealing, &checked->refusal, SLV_EMPTY);
        return;
    }
    const slv_proxy_channel *channel = sealing->channel;
    checked->subject.genesis = checked->response.genesis = SLV_VIEW_OF(channel->trust.genesis);
    if (slv_proxy_envelope_is_posting(read, &channel->trust)) {
        send_as_it_is(sealing);
    } else if (read->is_call && slv_proxy_channel_has_endorsers(channel) &&
               find_endorsement_seals(sealing, &checked->refusal) != SLV_OK) {
        end(sealing, &checked->refusal, SLV_EMPTY);
    } else {
        slv_seal_request_start(&sealing->request, &sealing->proxy->signers);
    }
}

/* The loop checks only what is quick: a small, good envelope of a creator that has had a seal. */
static void begin_check(slv_proxy_sealing *sealing)
{
    slv_proxy *proxy = sealing->proxy;
    const slv_view bytes = slv_writer_view(&sealing->bytes);
    slv_envelope envelope;
    const slv_x509_verifier *creator =
        slv_envelope_parse(bytes, &envelope, NULL) == SLV_OK
            ? slv_proxy_creators_find(&proxy->creators, envelope.header.creator.certificate)
            : NULL;
    sealing->request.is_newcomer = !creator;
    if (bytes.len > LARGE_BYTES) {
        slv_worker_add(proxy->for_large, &sealing->job);
        return;
    }
    if (creator) {
        slv_proxy_envelope_check(bytes, creator, &sealing->checked);
    }
    if (sealing->checked.is_good) {
        on_checked(sealing);
    } else {
        slv_worker_add(proxy->for_newcomers, &sealing->job);
    }
}

static slv_status take_in(slv_proxy_sealing *sealing, slv_view bytes, slv_proxy_refusal *refusal)
{
    slv_proxy *proxy = sealing->proxy;
    if (proxy->waiting_bytes + bytes.len > SLV_PROXY_WAITING_MAX_BYTES) {
        return slv_proxy_fail(refusal, SLV_PROXY_OVERLOADED, SLV_NO_HINT,
                              "%zu bytes of envelopes wait for their seals; the limit is %zu",
                              proxy->waiting_bytes, SLV_PROXY_WAITING_MAX_BYTES);
    }
    slv_write(&sealing->bytes, bytes);
    proxy->waiting_bytes += sealing->bytes.len;
    return slv_proxy_blame(refusal, SLV_PROXY_OVERLOADED,
                           slv_writer_check(&sealing->bytes, &refusal->why));
}

void slv_proxy_sealing_start(slv_proxy *proxy, slv_view envelope, slv_proxy_sealed *done,
                             void *user, slv_proxy_sealing **sealing)
{
    slv_proxy_refusal refusal;
    slv_proxy_sealing *made = *sealing = malloc(sizeof *made);
    if (!made) {
        (void)slv_proxy_fail(&refusal, SLV_PROXY_OVERLOADED, SLV_NO_HINT, "out of memory");
        done(&refusal, SLV_EMPTY, user);
        return;
    }
    *made = (slv_proxy_sealing){proxy,
                                done,
                                user,
                                sealing,
                                .began_ns = slv_clock_steady_ns(),
                                .job = {check, on_checked, .user = made},
                                .unsealed_until = SLV_PROXY_NEVER,
                                .request = {&made->checked.subject, on_seal, .user = made}};
    if (take_in(made, envelope, &refusal) == SLV_OK) {
        begin_check(made);
    } else {
        end(made, &refusal, SLV_EMPTY);
    }
}
