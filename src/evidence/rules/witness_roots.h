/* Whether a witness judged an organisation's keys by the same roots as the reader. With one that is
 * missing or ends sooner it has missed revocations, and with one more it may have voided some. */
#ifndef SLV_EVIDENCE_RULES_WITNESS_ROOTS_H
#define SLV_EVIDENCE_RULES_WITNESS_ROOTS_H

#include "evidence/formats/statement.h"

/* Appends a statement's `scopes`. */
SLV_MUST_CHECK slv_status slv_witness_write_scopes(slv_writer *out, const slv_trust *trust,
                                                   uint64_t height, slv_error *err);

/* SLV_E_VERIFY if they differ for this MSP in a block that the statement covers. Of a statement
 * without scopes it can tell only whether a root was missing. */
SLV_MUST_CHECK slv_status slv_witness_check_roots(const slv_statement *statement,
                                                  const slv_trust *trust, slv_view msp_id,
                                                  slv_error *err);

#endif
