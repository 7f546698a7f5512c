/* The file in which a following audit keeps its place, a summary of each block, and its
 * findings. */
#ifndef SLV_AUDIT_FOLLOW_STATE_H
#define SLV_AUDIT_FOLLOW_STATE_H

#include "audit/audit_parts.h"
#include "audit/follow/summary.h"
#include "base/database.h"

/* What a following audit has seen of the ledger, whatever it judged by. It outlasts a change of the
 * basis, so that a second reading of the blocks cannot come out kinder than the first. Here is the
 * highest block that was ever audited; the rest is in the database. */
typedef struct slv_seen_ledger {
    uint64_t height;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
} slv_seen_ledger;

/* After each block: raises a finding if it is not as it was, and remembers it if it is new. */
SLV_MUST_CHECK slv_status slv_seen_ledger_check_block(const slv_seen_ledger *seen,
                                                      slv_database *database,
                                                      const slv_block *block, slv_audit *audit,
                                                      slv_error *err);

/* Remembers the height and time of a checkpoint that holds. */
SLV_MUST_CHECK slv_status slv_seen_ledger_add_checkpoint(slv_database *database,
                                                         const slv_statement *statement,
                                                         slv_error *err);
/* Has the audit judge its next block by the last of those that ends before it. */
SLV_MUST_CHECK slv_status slv_seen_ledger_recall_time(slv_database *database, slv_audit *audit,
                                                      slv_error *err);

/* Start from {.lock = -1}. */
typedef struct slv_follow_state {
    slv_database *database;
    int lock;
    char *path; /* with its links resolved, or NULL when it is in memory */
    const char *channel;
    uint8_t basis[SLV_SHA384_BYTES + 1]; /* the trust file's hash, and whether it is --classical */
    bool basis_changed;                  /* so the summaries were dropped */
    slv_seen_ledger seen;
} slv_follow_state;

/* With a NULL `path` it is in memory, and keeps only the findings. `channel` outlasts it. */
SLV_MUST_CHECK slv_status slv_follow_state_open(slv_follow_state *state, const char *path,
                                                const char *channel, const slv_trust *trust,
                                                bool classical, slv_error *err);
/* As if it had been opened again with this trust file. */
SLV_MUST_CHECK slv_status slv_follow_state_change_trust(slv_follow_state *state,
                                                        const slv_trust *trust, slv_error *err);
void slv_follow_state_clear(slv_follow_state *state);

/* Brings a new audit to where the stored one stood. */
SLV_MUST_CHECK slv_status slv_follow_state_replay(slv_follow_state *state, slv_audit *audit,
                                                  slv_classical *classical, slv_error *err);

typedef void slv_finding_visitor(void *context, const slv_finding *finding);
SLV_MUST_CHECK slv_status slv_follow_state_findings(slv_follow_state *state,
                                                    slv_finding_visitor *visit, void *context,
                                                    slv_error *err);

/* These belong in one transaction of the database. */
SLV_MUST_CHECK slv_status slv_follow_state_add_block(slv_follow_state *state, uint64_t number,
                                                     slv_view summary, slv_error *err);
/* SLV_E_EXISTS for one that it has: of the same fingerprint or, without one, of the same kind,
 * block and transaction. */
SLV_MUST_CHECK slv_status slv_follow_state_add_finding(slv_follow_state *state,
                                                       const slv_finding *finding, slv_error *err);
/* One in the range of an acknowledged set. A replay holds it again. */
SLV_MUST_CHECK slv_status slv_follow_state_add_held(slv_follow_state *state,
                                                    const slv_finding *finding, slv_error *err);
/* Deletes each `newer_record` whose record has become void, and says how many. */
SLV_MUST_CHECK slv_status slv_follow_state_withdraw_void(slv_follow_state *state, slv_audit *audit,
                                                         uint64_t *withdrawn, slv_error *err);
SLV_MUST_CHECK slv_status slv_follow_state_set_place(slv_follow_state *state,
                                                     const slv_audit *audit, slv_error *err);

#endif
