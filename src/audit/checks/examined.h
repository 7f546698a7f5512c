/* What can be learnt of one transaction without changing the audit, and so on any thread. */
#ifndef SLV_AUDIT_CHECKS_EXAMINED_H
#define SLV_AUDIT_CHECKS_EXAMINED_H

#include "evidence/formats/statement.h"
#include "evidence/rules/verdict.h"
#include "fabric/transaction.h"

#define SLV_ENDORSEMENTS_AHEAD 6

/* It borrows from the block, and holds no text: what is wrong is looked at again, to explain it. */
typedef struct slv_examined {
    slv_view bytes;
    uint64_t block;
    size_t index;
    slv_validation_code code;
    bool valid_in_history; /* as a checkpoint records it */

    bool failed; /* a hash could not be computed */
    bool well_encoded;
    bool may_post; /* records to the registry */
    slv_leaf leaf;

    bool has_header; /* it is a call, valid or invalid, and `envelope` is set, perhaps loosely */
    bool id_is_true; /* and `id` is set */
    uint8_t id[SLV_SHA256_BYTES];
    slv_envelope envelope;

    /* The rest is for a valid one. */
    bool parsed;
    bool is_loose; /* not `parsed`, but the next three are what a peer made of it */
    slv_transaction transaction;
    slv_effects effects;
    bool namespaces_are_sound;
    slv_requirement requirement;
    slv_seal_work work;
    slv_seal_work endorsed[SLV_ENDORSEMENTS_AHEAD]; /* any more are verified in their turn */
    size_t endorsed_count;
} slv_examined;

/* Fills in all but the last three, and the five members before `failed`. `trust` may be NULL. */
void slv_examine(slv_examined *tx, const slv_trust *trust, bool with_leaf);

/* Why a valid transaction is not `parsed`. */
SLV_MUST_CHECK slv_status slv_examined_explain(const slv_examined *tx, slv_error *why);

/* Whether it is valid, could be read, and is not one that the orderer made. */
bool slv_examined_is_call(const slv_examined *tx);

/* The same, or it could be read loosely. */
static inline bool slv_examined_has_effects(const slv_examined *tx)
{
    return tx->is_loose || slv_examined_is_call(tx);
}

#endif
