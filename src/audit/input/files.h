/* Feeds an audit from a ledger on disk. */
#ifndef SLV_AUDIT_INPUT_FILES_H
#define SLV_AUDIT_INPUT_FILES_H

#include "audit/input/input.h"

/* `trust`, which may be NULL, chooses among several channels. */
SLV_MUST_CHECK slv_status slv_audit_feed_files(slv_audit *audit, const slv_audit_input *input,
                                               const slv_trust *trust, slv_audit_result *result,
                                               slv_error *err);

#endif
