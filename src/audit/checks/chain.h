/* The rules about whole blocks: Fabric's hash chain, and the agreement of copies. */
#ifndef SLV_AUDIT_CHECKS_CHAIN_H
#define SLV_AUDIT_CHECKS_CHAIN_H

#include "audit/findings/result.h"

/* Makes `block` the result's tip. `data_intact` says whether its header vouches for its data. */
SLV_MUST_CHECK slv_status slv_chain_extend(slv_audit_result *result, const slv_block *block,
                                           bool data_intact, slv_error *err);

/* Two nodes' copies of one block. `origin` names a copy in a finding. */
typedef struct slv_block_copy {
    const slv_block *block;
    const char *origin;
    slv_writer *bytes; /* that the block borrows from */
} slv_block_copy;

void slv_chain_compare(slv_audit_result *result, slv_block_copy one, slv_block_copy other);

#endif
