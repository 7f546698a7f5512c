#include "enrol/authority.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "evidence/formats/registry.h"

/* The way around a peer that has failed: straight to the channel's orderers. */
struct slv_bypass {
    const slv_orderer_settings *settings;
    slv_ordering_service *orderers;
    slv_error peer_failure; /* its status is SLV_OK for as long as the peer serves */
};

slv_status slv_authority_allow_bypass(slv_authority *authority,
                                      const slv_orderer_settings *settings, slv_error *err)
{
    authority->bypass = calloc(1, sizeof *authority->bypass);
    if (!authority->bypass) {
        return slv_fail_memory(err);
    }
    authority->bypass->settings = settings;
    return SLV_OK;
}

bool slv_authority_bypasses_peer(const slv_authority *authority)
{
    return authority->bypass && authority->bypass->peer_failure.status != SLV_OK;
}

/* Whether to go to the orderers from now on, after the peer has failed with `why`.
 * SLV_E_VERIFY is a peer of another network, and then it is the command that is wrong. */
static bool bypass_take(const slv_authority *authority, const slv_error *why)
{
    if (authority->bypass && why->status != SLV_E_VERIFY) {
        authority->bypass->peer_failure = *why;
    }
    return slv_authority_bypasses_peer(authority);
}

static slv_status find_orderers(const slv_authority *authority, slv_error *err)
{
    slv_bypass *bypass = authority->bypass;
    if (bypass->orderers) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer configuration = {0};
    slv_error why;
    if (slv_cached_view_configuration(authority->keys, &configuration, &why) != SLV_OK) {
        slv_log_warning("cannot look for orderers in the cache: %s", why.message);
        slv_writer_clear(&configuration);
    }
    const slv_ordering_config config = {authority->trust, slv_gateway_identity(authority->gateway),
                                        authority->connection, bypass->settings};
    return slv_ordering_service_new(&config, slv_writer_view(&configuration), &bypass->orderers,
                                    err);
}

static slv_status with_peer_failure(const slv_authority *authority, slv_status status,
                                    slv_error *err)
{
    if (status == SLV_OK || !err) {
        return status;
    }
    const slv_error *peer = &authority->bypass->peer_failure;
    const slv_error orderers = *err;
    return slv_fail(err, peer->status, orderers.hint, "%s; and %s", peer->message,
                    orderers.message);
}

static slv_status bypass_height(const slv_authority *authority, uint64_t *height, slv_error *err)
{
    slv_status status = find_orderers(authority, err);
    if (status == SLV_OK) {
        status = slv_ordering_service_height(authority->bypass->orderers, height, err);
    }
    return with_peer_failure(authority, status, err);
}

/* As slv_gateway_order_unendorsed, but with no validation code. */
static slv_status bypass_order(const slv_authority *authority, const slv_request *request,
                               slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_TRY(slv_gateway_write_unendorsed(authority->gateway, request, &envelope, outcome, err));
    slv_status status = find_orderers(authority, err);
    if (status == SLV_OK) {
        status = slv_ordering_service_order(authority->bypass->orderers, slv_writer_view(&envelope),
                                            &outcome->block, err);
    }
    return with_peer_failure(authority, status, err);
}

enum {
    /* Each new record costs the registry three round trips to its peer, within one call's time. */
    BATCH_RECORDS = 100,
    ATTEMPTS_MAX = 8,
    USUAL_BATCH_TIMEOUT_MS = 2000,
    COMMIT_MS = 1000,     /* from a block's cutting until a peer has it */
    FIRST_PAUSE_MS = 100, /* doubles each time: 13 s in all */
};

slv_status slv_authority_open(const slv_connection *connection, const slv_trust *trust,
                              bool use_cache, slv_authority *authority, slv_error *err)
{
    authority->trust = trust;
    authority->connection = connection;
    SLV_TRY(slv_peer_ledger_new(connection, trust, &authority->peer, err));
    authority->gateway = authority->peer->registry.gateway;
    authority->msp_id = slv_identity_msp_id(slv_gateway_identity(authority->gateway));
    return slv_cached_view_new(connection, trust, !use_cache, &authority->keys, err);
}

void slv_authority_clear(slv_authority *authority)
{
    if (authority->bypass) {
        slv_ordering_service_free(authority->bypass->orderers);
        free(authority->bypass);
    }
    slv_cached_view_free(authority->keys);
    slv_peer_ledger_free(authority->peer);
    *authority = (slv_authority){0};
}

/* So that failing over does not lead to a peer that is known to lag. */
static uint64_t known_height(const slv_authority *authority)
{
    SLV_AUTO(slv_known_keys_clear) slv_known_keys known = {0};
    if (!authority->connection->fallback_count ||
        slv_cached_view_recall(authority->keys, SLV_EMPTY, &known, NULL) != SLV_OK) {
        return 0;
    }
    return known.height;
}

slv_status slv_authority_height(const slv_authority *authority, uint64_t *height, slv_error *err)
{
    if (!slv_authority_bypasses_peer(authority)) {
        slv_error why;
        if (slv_peer_ledger_find_height(authority->peer, known_height(authority), height, &why) ==
            SLV_OK) {
            return SLV_OK;
        }
        if (!bypass_take(authority, &why)) {
            return slv_fail(err, why.status, why.hint, "%s", why.message);
        }
    }
    return bypass_height(authority, height, err);
}

static slv_record_origin origin_of(const slv_authority *authority)
{
    return (slv_record_origin){.genesis = SLV_VIEW_OF(authority->trust->genesis),
                               .msp_id = slv_view_text(authority->msp_id),
                               .signer_id = authority->signer_id};
}

slv_status slv_authority_draft_enrolment(const slv_authority *authority, slv_enrolment enrolment,
                                         const char *key_name, slv_record_list *list,
                                         slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    enrolment.origin = origin_of(authority);
    if (authority->trust->version < 2) {
        if (enrolment.role == SLV_ROLE_ENDORSER) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("run `selvage trust upgrade`"),
                            "an endorser takes version 2 of the trust file, and that of %s is of "
                            "version 1",
                            authority->trust->channel);
        }
        enrolment.version = 1;
        enrolment.cert_attributes = SLV_EMPTY;
    }
    SLV_TRY(slv_enrolment_draft(&enrolment, &draft, err));
    return slv_record_list_add(list, slv_writer_view(&draft), key_name, err);
}

slv_status slv_authority_draft_revocation(const slv_authority *authority, slv_revocation revocation,
                                          slv_record_list *list, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    revocation.origin = origin_of(authority);
    SLV_TRY(slv_revocation_draft(&revocation, &draft, err));
    return slv_record_list_add(list, slv_writer_view(&draft), NULL, err);
}

static slv_request put_request(const slv_authority *authority, const slv_view *records,
                               size_t count)
{
    return (slv_request){.chaincode = authority->trust->registry,
                         .function = SLV_REGISTRY_PUT,
                         .args = records,
                         .arg_count = count};
}

static slv_record_commit commit_of(const slv_outcome *outcome, bool valid)
{
    slv_record_commit commit = {.ordered = true, .valid = valid, .block = outcome->block};
    memcpy(commit.tx_id, outcome->tx_id, sizeof commit.tx_id);
    return commit;
}

/* A gate that calls the records old shows that an earlier try has landed after all. */
static slv_status ask_again(const slv_authority *authority, slv_outcome *earlier,
                            slv_record_commit *commit, slv_error *err)
{
    slv_status status = slv_gateway_await_commit(authority->gateway, earlier, err);
    if (earlier->stage == SLV_OUTCOME_IN_BLOCK) {
        *commit = commit_of(earlier, status == SLV_OK);
    }
    return status;
}

/* Putting a record twice is harmless, so a transaction that was sent and then lost or invalidated
 * is simply made again. A refusal before that would only be repeated. */
static slv_status post(const slv_authority *authority, const slv_request *request,
                       slv_record_commit *commit, slv_error *err)
{
    bool sent = false;
    slv_outcome unanswered = {0};
    for (int attempt = 0;; attempt++) {
        SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
        slv_status status = slv_gateway_invoke(authority->gateway, request, &outcome, err);
        if (status != SLV_OK && slv_gateway_refused_as_old(err)) {
            return unanswered.tx_id[0] ? ask_again(authority, &unanswered, commit, err) : status;
        }
        if (outcome.stage != SLV_OUTCOME_NOT_SENT) {
            sent = true;
        }
        if (outcome.stage == SLV_OUTCOME_UNKNOWN) {
            memcpy(unanswered.tx_id, outcome.tx_id, sizeof unanswered.tx_id);
        }
        if (outcome.stage == SLV_OUTCOME_IN_BLOCK) {
            *commit = commit_of(&outcome, status == SLV_OK);
        }
        if (!sent && (status == SLV_E_REJECTED || status == SLV_E_NOT_FOUND)) {
            slv_error_hint(err, "deploy `selvage registry` on the channel under the name %s",
                           authority->trust->registry);
        }
        if (status == SLV_OK || !sent || attempt + 1 == ATTEMPTS_MAX) {
            return status;
        }
        slv_log_warning("the record is not committed yet, trying again: %s",
                        err ? err->message : "");
        slv_sleep_ms(FIRST_PAUSE_MS << attempt);
    }
}

slv_status slv_authority_post_batch(const slv_authority *authority, slv_record_list *list,
                                    slv_error *err)
{
    slv_record_item *batch[BATCH_RECORDS];
    slv_view records[BATCH_RECORDS];
    size_t count = 0;
    for (slv_record_item *item = list->items; item && count < BATCH_RECORDS; item = item->next) {
        if (!slv_record_item_is_committed(item)) {
            batch[count] = item;
            records[count++] = item->record;
        }
    }
    const slv_request request = put_request(authority, records, count);
    slv_record_commit commit = {0};
    slv_status status = post(authority, &request, &commit, err);
    for (size_t i = 0; i < count; i++) {
        batch[i]->commit = commit;
    }
    list->committed += commit.valid ? count : 0;
    return status;
}

static slv_status order_unendorsed(const slv_authority *authority, const slv_request *request,
                                   slv_outcome *outcome, slv_error *err)
{
    if (!slv_authority_bypasses_peer(authority)) {
        slv_error why;
        if (slv_gateway_order_unendorsed(authority->gateway, request, outcome, &why) == SLV_OK) {
            return SLV_OK;
        }
        if (!bypass_take(authority, &why)) {
            return slv_fail(err, why.status, why.hint, "%s", why.message);
        }
    }
    return bypass_order(authority, request, outcome, err);
}

slv_status slv_authority_post_revocation(const slv_authority *authority, slv_record_list *list,
                                         slv_error *err)
{
    slv_record_item *item = list->items;
    slv_error why;
    if (slv_authority_bypasses_peer(authority)) {
        why = authority->bypass->peer_failure;
    } else if (slv_authority_post_batch(authority, list, &why) == SLV_OK) {
        return SLV_OK;
    }
    if (!item->commit.ordered) {
        const slv_request request = put_request(authority, &item->record, 1);
        SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
        SLV_TRY(order_unendorsed(authority, &request, &outcome, err));
        item->commit = commit_of(&outcome, false);
    }
    return slv_fail(
        err, SLV_E_UNAVAILABLE,
        slv_authority_bypasses_peer(authority)
            ? SLV_HINT("run this again once a peer answers, with any member's --profile")
            : SLV_HINT("run this again once the registry answers in each organisation"),
        "the revocation is in block %" PRIu64 " and counts, but has no valid commit, "
        "which readers that start from a snapshot need: %s",
        item->commit.block, why.message);
}

/* A transaction that writes nothing queues behind the others. It serves as well if it is invalid,
 * and so also without endorsements. */
static slv_status queue_behind(const slv_authority *authority, uint64_t *block, slv_error *err)
{
    const slv_request request = {.chaincode = authority->trust->registry,
                                 .function = SLV_REGISTRY_HEAD};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    bool ordered = !slv_authority_bypasses_peer(authority) &&
                   (slv_gateway_invoke(authority->gateway, &request, &outcome, NULL) == SLV_OK ||
                    outcome.stage == SLV_OUTCOME_IN_BLOCK);
    SLV_TRY(ordered ? SLV_OK : order_unendorsed(authority, &request, &outcome, err));
    *block = outcome.block + 1;
    return SLV_OK;
}

static slv_status wait_out_batch(const slv_authority *authority, uint64_t *block, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer configuration = {0};
    int64_t batch_ms;
    if (slv_cached_view_configuration(authority->keys, &configuration, NULL) != SLV_OK ||
        slv_config_batch_timeout(slv_writer_view(&configuration), &batch_ms, NULL) != SLV_OK) {
        batch_ms = USUAL_BATCH_TIMEOUT_MS;
    }
    slv_sleep_ms(batch_ms + COMMIT_MS);
    return slv_authority_height(authority, block, err);
}

/* Under a rule on the whole channel, even one that is still to come, a gate lets no such
 * transaction in. Gates enforce before the trust file says so. */
slv_status slv_authority_catch_up(const slv_authority *authority, uint64_t *block, slv_error *err)
{
    const slv_trust *trust = authority->trust;
    if (!slv_trust_has_rule(trust, SLV_LITERAL(SLV_WHOLE_CHANNEL))) {
        return queue_behind(authority, block, err);
    }
    return wait_out_batch(authority, block, err);
}
