/* A signer's keys with their enrolments on one channel, for `signer list-keys --trust`. */
#ifndef SLV_REPORT_HELD_KEYS_H
#define SLV_REPORT_HELD_KEYS_H

#include "client/signer/client.h"
#include "evidence/formats/trust.h"

SLV_MUST_CHECK slv_status slv_report_held_keys(slv_signer_client *signer, const slv_trust *trust,
                                               bool json, slv_error *err);

#endif
