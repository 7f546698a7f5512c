/* A read-write set at commit time. `namespaces` comes from slv_rwsets_parse. */
#ifndef SLV_TOOLS_SANDBOX_MVCC_H
#define SLV_TOOLS_SANDBOX_MVCC_H

#include "fabric/rwset.h"
#include "fabric/validation.h"
#include "tools/sandbox/state.h"

/* Whether what the transaction read is still so. */
slv_validation_code slv_mvcc_check(const slv_state *state, slv_pb_list namespaces);

/* Makes its writes those of `block`. Its bytes must outlive the state. */
SLV_MUST_CHECK slv_status slv_mvcc_apply(slv_state *state, slv_pb_list namespaces, uint64_t block,
                                         slv_error *err);

#endif
