/* The gate's story: under a rule on the whole channel, a forged ECDSA signature gets nothing
 * ordered, and the audit names one that goes around the gates. */
#include <inttypes.h>

#include "base/text.h"
#include "client/orderer.h"
#include "evidence/formats/envelope_seal.h"
#include "evidence/rules/fault.h"
#include "fabric/envelope.h"
#include "fabric/validation.h"
#include "tools/demo/gate/forgery.h"
#include "tools/demo/gate/services.h"
#include "tools/demo/ledger_copy.h"

typedef struct gate_story {
    slv_story story;
    slv_demo_services services;
    const slv_demo_starters *start;
    slv_gateway *client; /* the user's, to the proxy. It knows nothing of seals */
    slv_writer model;    /* the first honest Envelope, which the forger imitates */
    slv_writer forged;
    slv_outcome theft;
} gate_story;

static void gate_story_clear(gate_story *s)
{
    slv_outcome_clear(&s->theft);
    slv_writer_clear(&s->forged);
    slv_writer_clear(&s->model);
    slv_gateway_free(s->client);
    for (size_t i = 0; i < s->services.peer_count; i++) {
        slv_identity_free(s->services.peers[i].identity);
    }
    slv_story_clear(&s->story);
}

static slv_status start(void *own, slv_error *err)
{
    gate_story *s = own;
    slv_demo_services *services = &s->services;
    s->story.config->say("1. Start, under a rule that the whole channel must be sealed");
    SLV_TRY(s->start->gates(&s->story, services, err));
    SLV_TRY(slv_story_start_signer(&s->story, err));
    return s->start->endorsers(&s->story, services, err);
}

/* SLV_OK if the gate refuses the envelope with one of those codes, which `code` is then. It goes
 * the way of every transaction: to the peer's Gateway, which submits it to a gate. */
static slv_status expect_refusal(const gate_story *s, slv_view envelope, const char *const *codes,
                                 const char **code, slv_error *err)
{
    slv_gateway *peer = s->story.deployment.gateway;
    SLV_AUTO(slv_writer_clear) slv_writer request = {0};
    slv_pb_write_bytes(&request, 1, slv_envelope_tx_id(envelope));
    slv_pb_write_bytes(&request, 2, slv_view_text(slv_gateway_channel(peer)));
    slv_pb_write_bytes(&request, 3, envelope);
    SLV_TRY(slv_writer_check(&request, err));

    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    const slv_status status = slv_gateway_submit(peer, slv_writer_view(&request), &outcome, err);
    if (status == SLV_OK) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("every orderer needs a gate that enforces"),
                        "a forgery was ordered that a gate should refuse as %s", *codes);
    }
    for (; *codes; codes++) {
        if (slv_story_is_refusal(err, "gate", *codes)) {
            *code = *codes;
            return SLV_OK;
        }
    }
    return status;
}

/* A refusal shows that the peer has found a gate, and the gate its orderer's blocks. */
static slv_status try_gate(void *own, slv_error *err)
{
    gate_story *s = own;
    const slv_request request = {SLV_DEMO_CHAINCODE, .function = "ReadAsset"};
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    const char *code;
    SLV_TRY(slv_gateway_write_unendorsed(s->story.deployment.gateway, &request, &envelope, &outcome,
                                         err));
    return expect_refusal(s, slv_writer_view(&envelope),
                          SLV_STRINGS(slv_fault_name(SLV_FAULT_MISSING_SEAL)), &code, err);
}

static slv_status enrol(void *own, slv_error *err)
{
    gate_story *s = own;
    slv_consortium *consortium = &s->story.consortium;
    const slv_demo_services *services = &s->services;
    const char *mode = s->story.config->mode;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    uint64_t block;
    SLV_TRY(slv_story_await(&s->story, try_gate, s, SLV_E_VERIFY, err));
    for (size_t i = 0; i < services->peer_count; i++) {
        const slv_demo_peer *peer = &services->peers[i];
        const slv_demo_key key = {peer->name, peer->identity, peer->endorser, mode};
        SLV_TRY(slv_consortium_enrol(consortium, &key, key_id, &block, err));
    }
    const slv_demo_key key = {SLV_DEMO_KEY_NAME, slv_gateway_identity(s->story.deployment.gateway),
                              .mode = mode};
    SLV_TRY(slv_consortium_enrol(consortium, &key, key_id, &block, err));
    s->story.config->say("   %zu gate%s and %zu endorser%s; ML-DSA-65 keys are enrolled by block "
                         "%" PRIu64,
                         services->gate_count, slv_plural(services->gate_count),
                         services->peer_count, slv_plural(services->peer_count), block);
    return SLV_OK;
}

/* A write that is endorsed and never ordered, so it leaves no trace. */
static slv_status try_proxy(void *own, slv_error *err)
{
    gate_story *s = own;
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(slv_story_propose_creation(&s->story, 0, &proposed, err));
    return slv_gateway_endorse(s->client, slv_writer_view(&proposed), &submission, &outcome, err);
}

static slv_status start_proxy(void *own, slv_error *err)
{
    gate_story *s = own;
    SLV_TRY(s->start->proxy(&s->story, &s->services, err));
    const slv_connection *direct = &s->story.deployment.connection;
    const slv_connection proxied = {.peer = s->services.proxy,
                                    .channel = direct->channel,
                                    .msp_id = direct->msp_id,
                                    .msp_dir = direct->msp_dir};
    SLV_TRY(slv_gateway_open(&proxied, &s->client, err));
    return slv_story_await(&s->story, try_proxy, s, SLV_OK, err);
}

/* Appends a transaction's Envelope, as its block has it. */
static slv_status fetch_envelope(const gate_story *s, const char *tx_id, uint64_t number,
                                 slv_writer *envelope, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_block block;
    SLV_TRY(slv_gateway_fetch_block(s->story.deployment.gateway, number, &bytes, err));
    SLV_TRY(slv_block_parse(slv_writer_view(&bytes), &block, err));
    for (slv_view next; slv_block_list_next(&block.envelopes, &next);) {
        if (slv_view_is(slv_envelope_tx_id(next), tx_id)) {
            slv_write(envelope, next);
            return slv_writer_check(envelope, err);
        }
    }
    return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "block %" PRIu64 " lacks tx %s", number, tx_id);
}

/* Appends all but Fabric's two fields. */
static slv_status write_seals(slv_writer *out, const slv_writer *envelope, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer rest = {0};
    SLV_TRY(slv_pb_replace(slv_writer_view(envelope), 1, SLV_EMPTY, &rest, err));
    return slv_pb_replace(slv_writer_view(&rest), 2, SLV_EMPTY, out, err);
}

static slv_status commit(void *own, slv_view proposed, slv_outcome *outcome, size_t *seal_bytes,
                         slv_error *err)
{
    gate_story *s = own;
    SLV_TRY(slv_gateway_transact(s->client, proposed, outcome, err));
    if (seal_bytes) {
        SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
        SLV_AUTO(slv_writer_clear) slv_writer seals = {0};
        SLV_TRY(fetch_envelope(s, outcome->tx_id, outcome->block, &envelope, err));
        SLV_TRY(write_seals(&seals, &envelope, err));
        *seal_bytes = seals.len;
    }
    return SLV_OK;
}

static slv_status submit(void *own, slv_error *err)
{
    gate_story *s = own;
    s->story.config->say("2. An unchanged client dials the proxy on %s in place of its peer",
                         s->services.proxy);
    return slv_story_create_assets(&s->story, commit, s, err);
}

/* The peers that endorsed the model: they meet the policy, and their seals will seem to fit. */
static slv_status find_endorsers(const gate_story *s, const slv_identity **found, size_t *count,
                                 slv_error *err)
{
    slv_envelope envelope;
    slv_transaction transaction;
    slv_endorsements endorsements;
    SLV_TRY(slv_envelope_parse(slv_writer_view(&s->model), &envelope, err));
    SLV_TRY(slv_transaction_parse(&envelope, &transaction, err));
    SLV_TRY(slv_endorsements_open(&envelope, &transaction, &endorsements, err));
    for (slv_endorsed next; slv_endorsements_next(&endorsements, &next);) {
        for (size_t i = 0; i < s->services.peer_count && *count < SLV_DEMO_PEERS_MAX; i++) {
            const slv_identity *peer = s->services.peers[i].identity;
            if (slv_view_equal(slv_identity_creator(peer), next.identity)) {
                found[(*count)++] = peer;
            }
        }
    }
    return SLV_OK;
}

static slv_status forge(void *own, slv_error *err)
{
    gate_story *s = own;
    SLV_AUTO(slv_writer_clear) slv_writer asset = {0};
    SLV_AUTO(slv_json_freep) cJSON *fields = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer stolen = {0};
    SLV_TRY(slv_story_read_asset(&s->story, SLV_DEMO_OWNER, &asset, err));
    SLV_TRY(slv_json_parse(slv_writer_view(&asset), SIZE_MAX, &fields, err));
    if (slv_json_set(fields, "owner", slv_json_string(SLV_DEMO_THIEF)) != 0) {
        return slv_fail_memory(err);
    }
    slv_write_json(&stolen, fields, SLV_JSON_COMPACT);
    SLV_TRY(slv_writer_check(&stolen, err));

    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_proposed proposed;
    SLV_TRY(slv_story_propose_theft(&s->story, &bytes, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(&bytes), &proposed, err));
    memcpy(s->theft.tx_id, proposed.tx_id.data, SLV_TX_ID_CHARS);

    const slv_identity *endorsers[SLV_DEMO_PEERS_MAX];
    size_t endorser_count = 0;
    SLV_TRY(fetch_envelope(s, s->story.first_tx_id, s->story.first_block, &s->model, err));
    SLV_TRY(find_endorsers(s, endorsers, &endorser_count, err));

    const slv_asset_id id = slv_story_asset(&s->story, 1);
    const slv_forgery forgery = {
        .proposal = &proposed.body.proposal,
        .key = slv_view_text(id.text),
        .value = slv_writer_view(&stolen),
        .client = slv_gateway_identity(s->story.deployment.gateway),
        .endorsers = endorsers,
        .endorser_count = endorser_count,
    };
    s->story.config->say("3. A forger has the ECDSA keys of the client and of every peer, and "
                         "invents tx %.8s",
                         s->theft.tx_id);
    return slv_forgery_write(&forgery, &s->forged, err);
}

static slv_status be_refused(void *own, slv_error *err)
{
    gate_story *s = own;
    const slv_story *story = &s->story;
    const char *code;
    SLV_TRY(expect_refusal(s, slv_writer_view(&s->forged),
                           SLV_STRINGS(slv_fault_name(SLV_FAULT_MISSING_SEAL)), &code, err));
    story->config->say("   TransferAsset %s %s: the gate REFUSES, %s",
                       slv_story_asset(story, 1).text, SLV_DEMO_THIEF, code);

    /* A block has a rolled-up seal without its signature. */
    SLV_AUTO(slv_writer_clear) slv_writer dressed = {0};
    slv_write(&dressed, slv_writer_view(&s->forged));
    SLV_TRY(write_seals(&dressed, &s->model, err));
    SLV_TRY(expect_refusal(s, slv_writer_view(&dressed),
                           SLV_STRINGS(slv_fault_name(SLV_FAULT_BAD_SIGNATURE), "pending_seal"),
                           &code, err));
    story->config->say("   Again, with the seals of tx %.8s: the gate REFUSES, %s",
                       story->first_tx_id, code);
    return SLV_OK;
}

static slv_status audit(void *own, slv_error *err)
{
    gate_story *s = own;
    s->story.config->say(
        "4. Audit, from the peer's block file and trust.yaml alone; then sign a checkpoint");
    return slv_story_keep_ledger(&s->story, err);
}

static slv_status go_around(void *own, slv_error *err)
{
    gate_story *s = own;
    slv_gateway *peer = s->story.deployment.gateway;
    slv_connection behind = s->services.orderer;
    behind.channel = slv_gateway_channel(peer);
    s->story.config->say("5. He gets around the gate, to the orderer's own port");
    SLV_AUTO(slv_orderer_freep) slv_orderer *orderer = NULL;
    SLV_TRY(slv_orderer_new(&behind, SLV_EMPTY, slv_gateway_identity(peer), &orderer, err));
    SLV_TRY(slv_orderer_broadcast(orderer, slv_writer_view(&s->forged), err));
    SLV_TRY(slv_gateway_await_commit(peer, &s->theft, err));

    SLV_AUTO(slv_writer_clear) slv_writer asset = {0};
    SLV_TRY(slv_story_read_asset(&s->story, SLV_DEMO_THIEF, &asset, err));
    s->story.config->say("   tx %.8s is %s in block %" PRIu64 ", and %s belongs to %s",
                         s->theft.tx_id, slv_validation_name(s->theft.validation_code),
                         s->theft.block, slv_story_asset(&s->story, 1).text, SLV_DEMO_THIEF);
    return SLV_OK;
}

static slv_status expose(void *own, slv_error *err)
{
    gate_story *s = own;
    slv_story *story = &s->story;
    SLV_TRY(slv_ledger_copy(story->deployment.peer_ledger,
                            slv_deployment_path(&story->deployment, "tampered"), NULL, err));
    story->config->say("6. Audit again");
    return slv_story_expose(story, s->theft.tx_id, err);
}

slv_status slv_gate_story_tell(const slv_demo_config *config, const slv_gate_story_network *network,
                               slv_error *err)
{
    static const slv_story_step steps[] = {start,      enrol, start_proxy, submit, forge,
                                           be_refused, audit, go_around,   expose, NULL};
    SLV_AUTO(gate_story_clear)
    gate_story s = {
        .story = {.config = config, .on_fabric = network != NULL},
        .services.network = network,
        .start = network ? &slv_demo_on_fabric : &slv_demo_on_sandbox,
    };
    return slv_story_tell(&s.story, steps, &s, err);
}
