/* What a following audit has seen of the ledger, whatever it judged by. It outlasts a change of the
 * basis, so that a second reading of the blocks cannot come out kinder than the first. */
#ifndef SLV_AUDIT_FOLLOW_SEEN_LEDGER_H
#define SLV_AUDIT_FOLLOW_SEEN_LEDGER_H

#include "audit/audit_parts.h"
#include "base/database.h"

/* The highest block that was ever audited. The rest is in the database. */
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

#endif
