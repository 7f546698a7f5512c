#include "evidence/rules/call.h"

#include <inttypes.h>

#include "base/text.h"
#include "evidence/formats/envelope_seal.h"
#include "evidence/rules/registry_writes.h"
#include "fabric/certificate.h"
#include "fabric/lifecycle.h"
#include "fabric/loose.h"

enum {
    NAME_SHOWN_BYTES = 40
};

slv_status slv_call_check_channel(const slv_header *header, slv_view channel, slv_error *err)
{
    if (!slv_view_equal(header->channel, channel)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it was made for channel '%.*s', not for '%.*s'", SLV_SHOW(header->channel),
                        SLV_SHOW(channel));
    }
    return SLV_OK;
}

/* A peer checks the endorsements against the action's copy, and a seal covers the payload's. */
slv_status slv_call_check_action_header(const slv_header *header,
                                        const slv_transaction *transaction, slv_error *err)
{
    if (!slv_view_equal(transaction->action_header, header->signature_header)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "its action names another creator or nonce than its envelope");
    }
    return SLV_OK;
}

/* A peer checks a chaincode's name only when it endorses the definition. Its database joins
 * namespace and key with a NUL, puts private data under NAME$$pCOLLECTION, and on CouchDB writes a
 * capital or a dot with a $. So a name with other characters can reach another chaincode's keys. */
slv_status slv_call_check_namespaces(const slv_effects *effects, slv_error *err)
{
    slv_pb_list rest = effects->namespaces;
    for (slv_rwset rwset; slv_rwsets_next(&rest, &rwset);) {
        if (slv_rwset_changes_state(&rwset) && !slv_is_chaincode_name(rwset.name) &&
            !slv_view_is(rwset.name, SLV_LIFECYCLE)) {
            SLV_AUTO(slv_writer_clear) slv_writer name = {0};
            slv_write_escaped(&name, slv_view_head(rwset.name, NAME_SHOWN_BYTES));
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "it writes to the namespace '%s', which no chaincode can have and which"
                            " may stand for another's keys",
                            slv_writer_text(&name));
        }
    }
    return SLV_OK;
}

/* A seal covers the id, so an id that commits only once is what keeps a seal from being replayed.
 */
slv_status slv_call_check_replay(slv_id_uses earlier, uint64_t block, slv_error *err)
{
    if (earlier.valid_in) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "a valid transaction in block %" PRIu64 " has the same id",
                        *earlier.valid_in);
    }
    /* Within one block, Fabric compares only the valid ones. */
    if (earlier.invalid_in && *earlier.invalid_in < block) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "an invalid transaction in block %" PRIu64
                        " has the same id, so no peer would have taken this one",
                        *earlier.invalid_in);
    }
    return SLV_OK;
}

slv_status slv_call_check(const slv_trust *trust, const slv_header *header,
                          const slv_transaction *transaction, const slv_effects *effects,
                          slv_error *err)
{
    SLV_TRY(slv_header_check_tx_id(header, err));
    SLV_TRY_IN(slv_call_check_channel(header, slv_view_text(trust->channel), err), err,
               "the transaction");
    SLV_TRY_IN(slv_call_check_action_header(header, transaction, err), err, "the transaction");
    SLV_TRY_IN(slv_call_check_namespaces(effects, err), err, "the transaction");
    return SLV_OK;
}

/* An empty list has them all. */
static bool lists_msp(const char *const *msp_ids, size_t count, slv_view msp_id)
{
    for (size_t i = 0; i < count; i++) {
        if (slv_view_is(msp_id, msp_ids[i])) {
            return true;
        }
    }
    return count == 0;
}

static bool asks_endorser(const slv_rule *rule, slv_view msp_id)
{
    return rule->level == SLV_SEAL_EVERYTHING &&
           lists_msp(rule->endorser_msp_ids, rule->endorser_msp_count, msp_id);
}

/* A certificate that cannot be read is not exempt. */
static bool exempts(const slv_rule *rule, const slv_creator *creator)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    if (!rule->exempt_count ||
        slv_certificate_parse(creator->certificate, &certificate, NULL) != SLV_OK) {
        return false;
    }
    for (size_t i = 0; i < rule->exempt_count; i++) {
        if (slv_view_is(creator->msp_id, rule->exempt[i].msp_id) &&
            slv_name_matches(&rule->exempt[i].pattern, certificate.subject)) {
            return true;
        }
    }
    return false;
}

/* registry_writes.h has the rule for the registry. */
static bool covers(const slv_rule *rule, const slv_trust *trust, slv_view chaincode)
{
    return slv_rule_is_whole_channel(rule) ? !slv_view_is(chaincode, trust->registry)
                                           : slv_view_is(chaincode, rule->chaincode);
}

static void apply(slv_requirement *requirement, const slv_rule *rule)
{
    if (!requirement->rule || rule->level > requirement->level) {
        requirement->rule = rule;
        requirement->level = rule->level;
    }
    requirement->forbidden |= ~rule->algorithms;
}

void slv_requirement_add(slv_requirement *requirement, const slv_trust *trust, slv_view chaincode,
                         uint64_t block, const slv_creator *creator)
{
    slv_requirement_add_within(requirement, trust, chaincode, (slv_block_range){block, block},
                               creator);
}

void slv_requirement_add_within(slv_requirement *requirement, const slv_trust *trust,
                                slv_view chaincode, slv_block_range blocks,
                                const slv_creator *creator)
{
    bool in_force = false;
    bool listed = false;
    for (size_t i = 0; i < trust->rule_count; i++) {
        const slv_rule *rule = &trust->rules[i];
        if (!covers(rule, trust, chaincode) || rule->level < requirement->least ||
            blocks.last < rule->blocks.first || rule->blocks.last < blocks.first) {
            continue;
        }
        if (requirement->endorser_msp_id && !asks_endorser(rule, *requirement->endorser_msp_id)) {
            continue;
        }
        in_force = true;
        if (!lists_msp(rule->msp_ids, rule->msp_count, creator->msp_id)) {
            continue;
        }
        listed = true;
        if (exempts(rule, creator)) {
            requirement->exempt = true;
        } else {
            apply(requirement, rule);
        }
    }
    if (in_force && !listed) {
        requirement->unlisted_msp = true;
    }
}

/* Every chaincode that it touches counts, not the one that it names: a forger can write anywhere.
 */
static void add_requirement(slv_requirement *requirement, const slv_trust *trust,
                            const slv_creator *creator, slv_effects rest, uint64_t block)
{
    for (slv_view chaincode; slv_effects_next_chaincode(&rest, &chaincode);) {
        slv_requirement_add(requirement, trust, chaincode, block, creator);
    }
}

slv_requirement slv_call_requirement(const slv_trust *trust, const slv_header *header,
                                     const slv_transaction *transaction, const slv_effects *effects,
                                     bool namespaces_are_sound, uint64_t block)
{
    slv_requirement requirement = {0};
    add_requirement(&requirement, trust, &header->creator, *effects, block);
    /* A gate lets no call in for free: even one that changes nothing uses its id up. */
    if (slv_trust_is_gated(trust, block) &&
        !slv_call_is_posting(header, transaction, effects, trust->registry)) {
        slv_requirement_add(&requirement, trust, SLV_LITERAL(SLV_WHOLE_CHANNEL), block,
                            &header->creator);
    }
    /* The chaincode ran for the action's creator, who must not hide behind an exempt sender. */
    slv_creator other;
    if (!slv_view_equal(transaction->action_header, header->signature_header) &&
        slv_loose_read_creator(transaction->action_header, &other)) {
        add_requirement(&requirement, trust, &other, *effects, block);
    }
    if (!namespaces_are_sound) {
        requirement.exempt = requirement.unlisted_msp =
            false; /* nobody is excused for such a write */
    }
    return requirement;
}

slv_requirement slv_endorsement_requirement(const slv_trust *trust, const slv_header *header,
                                            const slv_effects *effects, uint64_t block,
                                            slv_view msp_id)
{
    slv_requirement requirement = {.endorser_msp_id = &msp_id};
    add_requirement(&requirement, trust, &header->creator, *effects, block);
    if (slv_trust_is_gated(trust, block)) {
        slv_requirement_add(&requirement, trust, SLV_LITERAL(SLV_WHOLE_CHANNEL), block,
                            &header->creator);
    }
    requirement.endorser_msp_id = NULL;
    return requirement;
}

/* What the rules ask of an update by anyone, whoever they list or exempt. An update has no request,
 * so a rule on requests asks nothing of it. */
static slv_requirement most_of_any_update(const slv_trust *trust, uint64_t block)
{
    slv_requirement requirement = {0};
    for (const slv_rule *rule = trust->rules; rule < trust->rules + trust->rule_count; rule++) {
        if (slv_rule_is_whole_channel(rule) && slv_block_range_has(rule->blocks, block) &&
            rule->level > SLV_SEAL_REQUESTS) {
            apply(&requirement, rule);
        }
    }
    return requirement;
}

bool slv_rules_cover_configuration(const slv_trust *trust, uint64_t block)
{
    return block > 0 && most_of_any_update(trust, block).rule;
}

static void add_signer(slv_requirement *requirement, const slv_trust *trust,
                       const slv_creator *signer, uint64_t block)
{
    slv_requirement_add(requirement, trust, SLV_LITERAL(SLV_WHOLE_CHANNEL), block, signer);
}

slv_requirement slv_administrator_requirement(const slv_trust *trust, const slv_creator *signer,
                                              uint64_t block)
{
    slv_requirement requirement = {.least = SLV_SEAL_EVERYTHING};
    add_signer(&requirement, trust, signer, block);
    return requirement;
}

slv_requirement slv_update_requirement(const slv_trust *trust, const slv_header *header,
                                       const slv_config_update *update, uint64_t block)
{
    slv_endorsements rest;
    if (slv_update_signatures_open(update, &rest, NULL) != SLV_OK) {
        return most_of_any_update(trust, block); /* signers that cannot be read may be anyone */
    }
    slv_requirement requirement = {.least = SLV_SEAL_TRANSACTIONS};
    add_signer(&requirement, trust, &header->creator, block);
    for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
        add_signer(&requirement, trust, &next.endorser, block);
    }
    return requirement;
}

slv_seal_due slv_requirement_due(const slv_requirement *requirement)
{
    if (requirement->rule) {
        return SLV_DUE_REQUIRED;
    }
    if (requirement->exempt) {
        return SLV_DUE_EXEMPT;
    }
    return requirement->unlisted_msp ? SLV_DUE_UNLISTED_MSP : SLV_DUE_NO_RULE;
}
