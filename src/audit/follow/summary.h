/* What an audit must be told again to stand where it stood, without the blocks: about 110 bytes
 * for each transaction, and the registry's records. No seal is verified a second time, so whoever
 * can write these bytes is trusted like the trust file. */
#ifndef SLV_AUDIT_FOLLOW_SUMMARY_H
#define SLV_AUDIT_FOLLOW_SUMMARY_H

#include "audit/audit_parts.h"
#include "audit/classical/classical.h"

/* The summary of one block is `slv_summary_add_transaction` for each of its transactions, then
 * `slv_summary_end_block`, all from an observer. */
void slv_summary_add_transaction(slv_writer *summary, const slv_audit *audit,
                                 const slv_audited *tx);
SLV_MUST_CHECK slv_status slv_summary_end_block(slv_writer *summary, const slv_audit *audit,
                                                const slv_block *block, slv_error *err);

/* What is not worth keeping for each block: the counts and the tree, as of the latest. */
void slv_summary_write_totals(slv_writer *totals, const slv_audit *audit);

/* For a new audit under the same basis: each block's summary from block 0, and then the totals.
 * `classical` may be NULL. */
SLV_MUST_CHECK slv_status slv_summary_replay_block(slv_view summary, slv_audit *audit,
                                                   slv_classical *classical, slv_error *err);
SLV_MUST_CHECK slv_status slv_summary_replay_totals(slv_view totals, slv_audit *audit,
                                                    slv_error *err);

#endif
