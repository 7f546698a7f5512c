/* What must hold of a valid call whatever its seal, and what the trust file's rules ask of it. */
#ifndef SLV_EVIDENCE_RULES_CALL_H
#define SLV_EVIDENCE_RULES_CALL_H

#include "evidence/formats/trust.h"
#include "fabric/config_update.h"
#include "fabric/transaction.h"

/* Each gives SLV_E_VERIFY, and says why. */
SLV_MUST_CHECK slv_status slv_call_check_channel(const slv_header *header, slv_view channel,
                                                 slv_error *err);
SLV_MUST_CHECK slv_status slv_call_check_action_header(const slv_header *header,
                                                       const slv_transaction *transaction,
                                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_call_check_namespaces(const slv_effects *effects, slv_error *err);

/* The blocks in which earlier calls had an id, or NULL where none had. */
typedef struct slv_id_uses {
    const uint64_t *valid_in;
    const uint64_t *invalid_in;
} slv_id_uses;

SLV_MUST_CHECK slv_status slv_call_check_replay(slv_id_uses earlier, uint64_t block,
                                                slv_error *err);

/* Whether an invalid call uses its id up. A peer's index has the id of every envelope whose header
 * it can decode. These are some of those for certain, so nobody can spend an id here that Fabric
 * leaves free. They include every call that has a seal to replay. */
static inline bool slv_call_spends_id(const slv_header *header, bool id_is_true, slv_view channel)
{
    return id_is_true && slv_view_equal(header->channel, channel);
}

/* The id and the first three above, for one who has no ledger and stops at the first fault. */
SLV_MUST_CHECK slv_status slv_call_check(const slv_trust *trust, const slv_header *header,
                                         const slv_transaction *transaction,
                                         const slv_effects *effects, slv_error *err);

/* What the rules ask of one transaction. Start from {0}, and add each chaincode that it writes. */
typedef struct slv_requirement {
    const slv_rule *rule;            /* a rule that requires a seal, or NULL */
    slv_seal_level level;            /* the most that any such rule asks for */
    slv_algorithms forbidden;        /* by any rule that requires one */
    bool exempt;                     /* a rule would require one, but for its exempt identities */
    bool unlisted_msp;               /* a rule is in force, but not for the creator's MSP */
    slv_seal_level least;            /* set first, to pass over rules that ask for less */
    const slv_view *endorser_msp_id; /* set first, to ask about an endorsement by that MSP */
} slv_requirement;

void slv_requirement_add(slv_requirement *requirement, const slv_trust *trust, slv_view chaincode,
                         uint64_t block, const slv_creator *creator);

/* The same for a transaction that may land in any of these blocks. */
void slv_requirement_add_within(slv_requirement *requirement, const slv_trust *trust,
                                slv_view chaincode, slv_block_range blocks,
                                const slv_creator *creator);

/* The same for all that a call touches. `namespaces_are_sound` is by slv_call_check_namespaces. */
slv_requirement slv_call_requirement(const slv_trust *trust, const slv_header *header,
                                     const slv_transaction *transaction, const slv_effects *effects,
                                     bool namespaces_are_sound, uint64_t block);

/* What they ask of an endorsement of that call by a member of `msp_id`. */
slv_requirement slv_endorsement_requirement(const slv_trust *trust, const slv_header *header,
                                            const slv_effects *effects, uint64_t block,
                                            slv_view msp_id);

/* Whether they ask anything of a configuration in that block. */
bool slv_rules_cover_configuration(const slv_trust *trust, uint64_t block);
/* What they ask of one who signs a configuration update. */
slv_requirement slv_administrator_requirement(const slv_trust *trust, const slv_creator *signer,
                                              uint64_t block);
/* And of its submitter: the most that they ask of anyone who signed it, so that a forger gains
 * nothing by submitting as one who is excused. */
slv_requirement slv_update_requirement(const slv_trust *trust, const slv_header *header,
                                       const slv_config_update *update, uint64_t block);

/* Whether the rules ask a seal of a call, or why not. Stored by number. */
typedef enum slv_seal_due {
    SLV_DUE_NO_RULE,
    SLV_DUE_REQUIRED,
    SLV_DUE_EXEMPT,
    SLV_DUE_UNLISTED_MSP,
} slv_seal_due;

slv_seal_due slv_requirement_due(const slv_requirement *requirement);

/* What cannot be read, or writes to a false namespace, may have changed any chaincode. */
static inline bool slv_call_needs_seal(const slv_requirement *requirement,
                                       bool namespaces_are_sound)
{
    return requirement->rule || !namespaces_are_sound;
}

/* A call may be under way while a checkpoint is made, and clocks differ. This is a peer's own
 * allowance for a request's time, peer.authentication.timewindow. */
#define SLV_CALL_UNDER_WAY_S 900

/* The time by which to judge a call in a block that came after a checkpoint of `witnessed_s`. */
static inline int64_t slv_call_time_after(int64_t claimed_s, int64_t witnessed_s)
{
    return claimed_s < witnessed_s - SLV_CALL_UNDER_WAY_S ? witnessed_s : claimed_s;
}

#endif
