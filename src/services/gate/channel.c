#include "services/gate/channel.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "client/trust_file.h"
#include "evidence/rules/gate_rollups.h"

enum {
    POLLS_PER_VIEW_AGE = 5
};

static void warn_of_gaps(const slv_trust *trust, const char *trust_file)
{
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (slv_rule_is_whole_channel(&trust->rules[i])) {
            return;
        }
    }
    slv_log_warning("%s has no rule on the whole channel, so a forger can still change the "
                    "configuration of %s, and its chaincodes",
                    trust_file, trust->channel);
}

/* A signature that cannot be dropped now is left to the poster. */
static slv_status see_record(void *context, const slv_seen_record *seen, slv_error *err)
{
    slv_gate_channel *channel = context;
    slv_rollup proof;
    slv_error why;
    if (seen->record.kind == SLV_RECORD_REVOCATION) {
        slv_gate_poster_alert(&channel->poster);
    }
    if (slv_gate_record_proves(&seen->record, seen->keyring, seen->block, slv_clock_unix_s(),
                               &proof) &&
        slv_gate_signatures_release(&channel->state->signatures, &proof, &why) != SLV_OK) {
        slv_log_warning("%s: cannot drop signatures that are proven: %s",
                        channel->first_trust.channel, why.message);
    }
    SLV_TRY_IN(
        slv_gate_landings_add(&channel->state->landings, &seen->record, seen->is_endorsed, err),
        err, "cannot note a record");
    return SLV_OK;
}

static slv_status take_trust(void *user, const slv_trust *trust, slv_error *err)
{
    slv_gate_channel *channel = user;
    if (trust->version < 2) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("run `selvage trust upgrade`"),
                        "%s is a trust file of version 1, and a gate needs version 2",
                        channel->trust_file);
    }
    warn_of_gaps(trust, channel->trust_file);
    slv_gate_rules rules;
    SLV_TRY(slv_gate_rules_init(&rules, trust, err));
    slv_gate_rules_clear(&channel->rules);
    channel->rules = rules;
    return SLV_OK;
}

slv_status slv_gate_channel_new(const slv_gate_config *config, const slv_connection *orderer,
                                const char *trust_file, slv_gate_channel **channel, slv_error *err)
{
    SLV_AUTO(slv_gate_channel_freep) slv_gate_channel *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    made->config = config;
    made->trust_file = trust_file;
    SLV_TRY(slv_trust_file_read(trust_file, &made->first_trust, err));
    made->trust = made->first_trust;
    SLV_TRY(take_trust(made, &made->first_trust, err));
    const int64_t poll_ms = config->max_view_age_ms / POLLS_PER_VIEW_AGE;
    const slv_key_view_config view = {
        .trust = &made->first_trust,
        .connection = orderer,
        .poll_interval_ms = poll_ms < SLV_KEY_VIEW_POLL_MS ? poll_ms : SLV_KEY_VIEW_POLL_MS,
        .follows_orderer = true,
        .watcher = {see_record, made}};
    SLV_TRY(slv_key_view_new(&view, &made->keys, err));
    SLV_TRY(slv_gate_poster_init(&made->poster, orderer, made->keys, config->post_after_ms, err));
    *channel = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_gate_channel_start(slv_gate_channel *channel, slv_gate_state *state, slv_error *err)
{
    channel->state = state;
    SLV_TRY(slv_key_view_start(channel->keys, state->keys, err));
    return slv_gate_poster_start(&channel->poster, &state->signatures, err);
}

slv_status slv_gate_channel_watch(slv_gate_channel *channel, slv_service *service, slv_error *err)
{
    const slv_trust_use use = {channel->trust_file, &channel->first_trust,
                               &channel->trust,     channel->keys,
                               take_trust,          channel};
    return slv_service_watch_trust(service, &use, err);
}

void slv_gate_channel_free(slv_gate_channel *channel)
{
    if (channel) {
        slv_gate_poster_clear(&channel->poster);
        slv_key_view_free(channel->keys);
        slv_gate_rules_clear(&channel->rules);
        slv_trust_clear(&channel->first_trust);
        free(channel);
    }
}

bool slv_gate_channel_is_fresh(const slv_gate_channel *channel, slv_key_view_status view)
{
    return view.age_ms <= channel->config->max_view_age_ms;
}

static slv_status look_up_keys(const slv_gate_channel *channel, const slv_submitted *read,
                               slv_key_lookup *keys, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key_ids = {0};
    slv_gate_list_keys(read, &channel->trust, &key_ids);
    SLV_TRY(slv_writer_check(&key_ids, err));
    SLV_TRY(slv_key_view_lookup(channel->keys, SLV_EMPTY, keys, err));
    for (slv_reader in = slv_reader_of(slv_writer_view(&key_ids)); !slv_reader_done(&in);) {
        slv_view key_id;
        SLV_TRY(slv_read_view(&in, SLV_KEY_ID_BYTES, &key_id, err));
        SLV_TRY(slv_key_lookup_add(keys, key_id, err));
    }
    return SLV_OK;
}

static slv_status admit(const slv_gate_channel *channel, const slv_submitted *read,
                        slv_gate_rules *rules, const slv_keyring *keyring, slv_key_view_status view,
                        slv_gate_decision *decision)
{
    const slv_gate_case subject = {keyring, view.height, slv_gate_channel_is_fresh(channel, view),
                                   slv_clock_unix_s(), channel->config->max_envelope_age_ms / 1000};
    slv_status status = slv_gate_admit(read, rules, &subject, decision);
    if (!view.has_all_roots && ((int)decision->cause == SLV_FAULT_UNKNOWN_KEY ||
                                decision->cause == SLV_GATE_UNTRUSTED_RECORD)) {
        return slv_gate_fail(decision, SLV_GATE_STALE_VIEW, SLV_HINT("try again later"),
                             "the gate is still reading the records of new roots");
    }
    return status;
}

slv_status slv_gate_channel_judge(slv_gate_channel *channel, const slv_submitted *read,
                                  slv_gate_decision *decision)
{
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    SLV_TRY(slv_gate_blame(decision, SLV_GATE_STATE_UNAVAILABLE,
                           look_up_keys(channel, read, &keys, &decision->why)));
    return admit(channel, read, &channel->rules, keys.keyring, keys.status, decision);
}

slv_status slv_gate_channel_judge_apart(const slv_gate_channel *channel, const slv_submitted *read,
                                        slv_gate_decision *decision)
{
    const slv_trust *trust = slv_key_view_trust(channel->keys);
    slv_error *err = &decision->why;
    SLV_AUTO(slv_gate_rules_clear) slv_gate_rules rules = {0};
    SLV_AUTO(slv_writer_clear) slv_writer key_ids = {0};
    SLV_AUTO(slv_key_snapshot_clear) slv_key_snapshot snapshot = {0};
    slv_gate_list_keys(read, trust, &key_ids);
    SLV_TRY(slv_gate_blame(decision, SLV_GATE_OVERLOADED, slv_writer_check(&key_ids, err)));
    SLV_TRY(slv_gate_blame(decision, SLV_GATE_OVERLOADED, slv_gate_rules_init(&rules, trust, err)));
    SLV_TRY(slv_gate_blame(
        decision, SLV_GATE_STATE_UNAVAILABLE,
        slv_key_view_snapshot(channel->keys, slv_writer_view(&key_ids), &snapshot, err)));
    return admit(channel, read, &rules, snapshot.keys.keyring, snapshot.status, decision);
}

slv_status slv_gate_channel_check_new(slv_gate_channel *channel, const slv_submitted *read,
                                      slv_gate_decision *decision)
{
    if (!decision->needs_new_record) {
        return SLV_OK;
    }
    const slv_posting posting =
        slv_posting_of_call(&read->envelope.header, &read->transaction, channel->trust.registry);
    return slv_gate_landings_admit(&channel->state->landings, posting,
                                   read->transaction.endorsements.count > 0, decision);
}
