/* The trust file: which channel, whose roots, and what must be sealed. See docs/formats.md. */
#ifndef SLV_EVIDENCE_FORMATS_TRUST_H
#define SLV_EVIDENCE_FORMATS_TRUST_H

#include "evidence/formats/acknowledgement.h"
#include "evidence/formats/record.h"
#include "fabric/name.h"
#include "fabric/proposal.h"

#define SLV_TRUST_VERSION          2
#define SLV_ROLLUP_DEADLINE_BLOCKS 10000 /* by default */
#define SLV_NO_LAST_BLOCK          UINT64_MAX

/* Both ends are included. */
typedef struct slv_block_range {
    uint64_t first;
    uint64_t last;
} slv_block_range;

static inline bool slv_block_range_has(slv_block_range range, uint64_t block)
{
    return range.first <= block && block <= range.last;
}

/* A set of algorithms, one bit each. */
typedef uint32_t slv_algorithms;
#define SLV_ALGORITHM_BIT(algorithm) ((slv_algorithms)1 << (algorithm))
#define SLV_POST_QUANTUM_ALGORITHMS  (~SLV_ALGORITHM_BIT(SLV_ECDSA_P256))

typedef struct slv_algorithm_names {
    const char *names[SLV_ECDSA_P256];
    size_t count;
} slv_algorithm_names;

slv_algorithm_names slv_algorithms_list(slv_algorithms algorithms);

typedef struct slv_root {
    const char *msp_id;
    slv_key *key;
    slv_block_range blocks; /* where the records that it signs may land */
} slv_root;

typedef struct slv_exemption {
    const char *msp_id;
    const char *subject; /* as written */
    slv_name_pattern pattern;
} slv_exemption;

/* Which seals a rule asks for. Each asks for more than the one before. */
typedef enum slv_seal_level {
    SLV_SEAL_REQUESTS,     /* a request seal, or a transaction seal */
    SLV_SEAL_TRANSACTIONS, /* a transaction seal; from version 2 */
    SLV_SEAL_EVERYTHING,   /* that, and a seal beside each endorsement */
} slv_seal_level;

/* "requests", "transactions" or "everything". */
const char *slv_seal_level_name(slv_seal_level level);
SLV_MUST_CHECK slv_status slv_seal_level_parse(slv_view name, slv_seal_level *level,
                                               slv_error *err);

#define SLV_WHOLE_CHANNEL "the whole channel"

typedef struct slv_rule {
    const char *chaincode; /* or SLV_WHOLE_CHANNEL, which is no chaincode's name */
    slv_block_range blocks;
    const char **msp_ids; /* none means all */
    size_t msp_count;
    slv_algorithms algorithms;
    slv_exemption *exempt;
    size_t exempt_count;
    slv_seal_level level;
    const char **endorser_msp_ids; /* whose endorsements it asks seals of; none means all */
    size_t endorser_msp_count;
} slv_rule;

/* It covers every namespace, and the configuration. */
static inline bool slv_rule_is_whole_channel(const slv_rule *rule)
{
    return strcmp(rule->chaincode, SLV_WHOLE_CHANNEL) == 0;
}

/* It leaves a forger of ECDSA nothing: no namespace, kind of signature or identity is excused. */
static inline bool slv_rule_is_complete(const slv_rule *rule)
{
    return slv_rule_is_whole_channel(rule) && rule->level == SLV_SEAL_EVERYTHING &&
           !rule->msp_count && !rule->endorser_msp_count && !rule->exempt_count &&
           !(rule->algorithms & ~SLV_POST_QUANTUM_ALGORITHMS);
}

/* Start from {0}. Read-only once it is parsed. */
typedef struct slv_trust {
    uint8_t file_hash[SLV_SHA384_BYTES]; /* of the file's bytes, to compare out of band */
    uint64_t version;
    const char *channel;
    uint8_t genesis[SLV_GENESIS_BYTES]; /* the header hash of block 0 */
    const char *registry;
    uint64_t rollup_deadline_blocks; /* how long a seal may stay pending */
    bool has_gates;                  /* every orderer has a gate that enforces, in `gated` */
    slv_block_range gated;
    slv_root *roots;
    size_t root_count;
    slv_rule *rules;
    size_t rule_count;
    slv_acknowledgements acknowledged; /* sorted */
    slv_arena arena;
} slv_trust;

SLV_MUST_CHECK slv_status slv_trust_parse(slv_view text, slv_trust *trust, slv_error *err);
void slv_trust_clear(slv_trust *trust);
/* Gives a shallow copy all of `next` but its channel, genesis and registry, which it leaves alone.
 */
void slv_trust_borrow_terms(slv_trust *copy, const slv_trust *next);
/* Appends YAML that parses to the same thing. */
SLV_MUST_CHECK slv_status slv_trust_encode(const slv_trust *trust, slv_writer *out, slv_error *err);

/* The trust file's own copy of an MSP id, or NULL if it has no root for that organisation. */
const char *slv_trust_find_msp(const slv_trust *trust, slv_view msp_id);

/* Whether a rule on the whole channel holds in that block. */
bool slv_trust_covers_channel(const slv_trust *trust, uint64_t block);

static inline bool slv_trust_is_gated(const slv_trust *trust, uint64_t block)
{
    return trust->has_gates && slv_block_range_has(trust->gated, block);
}

/* Whether any rule names it, in whichever blocks. */
bool slv_trust_has_rule(const slv_trust *trust, slv_view chaincode);

/* The root with this id, in force at `block` if possible, or NULL if there is none at all. */
const slv_root *slv_trust_find_root(const slv_trust *trust, slv_view msp_id, slv_view key_id,
                                    uint64_t block);

#endif
