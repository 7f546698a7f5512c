/* A trust file as Selvage understood it, for people or as JSON. */
#ifndef SLV_REPORT_TRUST_H
#define SLV_REPORT_TRUST_H

#include "evidence/formats/trust.h"

SLV_MUST_CHECK slv_status slv_trust_report(const slv_trust *trust, bool json, slv_error *err);

#endif
