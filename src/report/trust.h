/* A trust file as Selvage understood it, for people or as JSON. */
#ifndef SLV_REPORT_TRUST_H
#define SLV_REPORT_TRUST_H

#include "evidence/formats/trust.h"

SLV_MUST_CHECK slv_status slv_trust_report(const slv_trust *trust, bool json, slv_error *err);

/* `changed` is false if the file had version 2 before. */
SLV_MUST_CHECK slv_status slv_trust_report_upgrade(const slv_trust *trust, const char *path,
                                                   bool changed, bool json, slv_error *err);

/* What a forger of ECDSA can still do under this rule alone, to follow "a forger can still".
 * It writes nothing for a complete rule. */
void slv_write_left_open(slv_writer *out, const slv_rule *rule);

#endif
