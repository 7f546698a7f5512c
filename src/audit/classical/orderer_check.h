/* The least of Fabric's own signatures that vouches for every header and all data: an orderer's on
 * each configuration, and on the last block and any before a gap. The hash chain does the rest. */
#ifndef SLV_AUDIT_CLASSICAL_ORDERER_CHECK_H
#define SLV_AUDIT_CLASSICAL_ORDERER_CHECK_H

#include "audit/classical/signatories.h"
#include "audit/findings/result.h"

/* Start from {0}. */
typedef struct slv_orderer_check {
    slv_signatories signatories; /* its configuration has only the ordering service */
    bool started_late;           /* and has met no configuration yet */
    bool after_gap;              /* a missing block may have changed the configuration */
    bool has_seen_block;
    /* The last block. Its signatures are kept until they are checked. */
    uint64_t number;
    slv_writer header_der;
    slv_writer signatures;
    bool unchecked;
} slv_orderer_check;

void slv_orderer_check_clear(slv_orderer_check *check);

/* Takes the configuration of a block that was checked before. */
SLV_MUST_CHECK slv_status slv_orderer_check_start_from(slv_orderer_check *check,
                                                       const slv_block *configuration,
                                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_orderer_check_add(slv_orderer_check *check, const slv_block *block,
                                                slv_audit_result *result, slv_error *err);
/* Until this call, nothing vouches for the blocks since the last configuration. */
SLV_MUST_CHECK slv_status slv_orderer_check_tip(slv_orderer_check *check, slv_audit_result *result,
                                                slv_error *err);
/* At the end: a notice, if the blocks had nothing that the tip could be tied to. */
void slv_orderer_check_remark(const slv_orderer_check *check, bool genesis_is_pinned,
                              slv_audit_result *result);

/* Takes the outcome of reading a block's configuration. SLV_E_FORMAT becomes a finding. */
SLV_MUST_CHECK slv_status slv_report_malformed_configuration(slv_status status,
                                                             const slv_error *why, uint64_t block,
                                                             slv_audit_result *result,
                                                             slv_error *err);

#endif
