/* What a witness signs about a channel's history, from block 0 to a height. Fabric's own hash chain
 * fixes neither which transactions are valid nor where one envelope ends; this does. */
#ifndef SLV_EVIDENCE_FORMATS_STATEMENT_H
#define SLV_EVIDENCE_FORMATS_STATEMENT_H

#include "base/pb.h"
#include "evidence/formats/merkle.h"
#include "evidence/keys/keyring.h"

#define SLV_WITNESS_CHAIN_MAX 3 /* as long as an slv_chain can be */

/* A Merkle tree, by its number of leaves and its root. */
typedef struct slv_tree_head {
    uint64_t count;
    slv_view root;
} slv_tree_head;

typedef struct slv_statement {
    slv_record_origin origin; /* the signer is the witness */
    uint64_t height;
    slv_view tip_hash;
    int64_t time_s;
    slv_tree_head transactions;
    slv_tree_head standings;
    slv_view revocations_hash;
    slv_view root_ids; /* of the roots in the witness's trust file, end to end */
    slv_view scopes;   /* one for each MSP, as rules/witness.h makes them; none in version 1 */
} slv_statement;

/* A statement as it travels: signed, with the enrolments that lead from a root to its witness. */
typedef struct slv_signed_statement {
    slv_record record;
    slv_statement statement;
    slv_pb_list chain; /* an issuer's before what it signed */
} slv_signed_statement;

/* Appends the signed record. The signer's id comes from `witness`. */
SLV_MUST_CHECK slv_status slv_statement_sign(const slv_statement *statement, const slv_key *witness,
                                             slv_writer *out, slv_error *err);

/* Appends the record without its signature. `origin` names who is to sign it. */
SLV_MUST_CHECK slv_status slv_statement_draft(const slv_statement *statement, slv_writer *out,
                                              slv_error *err);
/* Takes the canonical form only. `statement` borrows from `draft`. */
SLV_MUST_CHECK slv_status slv_statement_parse_draft(slv_view draft, slv_statement *statement,
                                                    slv_error *err);

/* Whoever has the witness's key: `sign` appends the signed record. */
typedef struct slv_statement_signer {
    slv_status (*sign)(void *context, const slv_statement *statement, slv_writer *record,
                       slv_error *err);
    void *context;
} slv_statement_signer;

/* Fields 2 and 3 of a checkpoint or of a receipt. `signed_statement` borrows from `message`. */
SLV_MUST_CHECK slv_status slv_signed_statement_parse(slv_view message,
                                                     slv_signed_statement *signed_statement,
                                                     slv_error *err);
void slv_write_signed_statement(slv_writer *out, const slv_signed_statement *signed_statement);

SLV_MUST_CHECK slv_status slv_statement_check_signature(
    const slv_signed_statement *signed_statement, const slv_key *key, slv_error *err);

/* The two kinds of leaf have one shape: a hash, and two numbers about it. */
typedef struct slv_leaf {
    uint8_t bytes[SLV_SHA384_BYTES + 2 * sizeof(uint64_t)];
} slv_leaf;

/* Honest peers may differ on why a transaction is invalid, so only whether it is goes in. */
SLV_MUST_CHECK slv_status slv_transaction_leaf(slv_view envelope, uint64_t block, uint64_t index,
                                               bool valid, slv_leaf *leaf, slv_error *err);
/* Where an enrolment or a roll-up landed, and from which block its key is revoked. A receipt cannot
 * show either from the ledger in a few kilobytes, so the witness vouches for them. */
slv_leaf slv_standing_leaf(const uint8_t body_hash[SLV_SHA384_BYTES], uint64_t block,
                           uint64_t revoked_from);
/* The same from the record, of which only the kind, the version and the body are read. */
SLV_MUST_CHECK slv_status slv_standing_leaf_of(const slv_record *record, uint64_t block,
                                               uint64_t revoked_from, slv_leaf *leaf,
                                               slv_error *err);

#endif
