/* What only a rule on the whole channel judges: configurations, and invalid envelopes. */
#ifndef SLV_AUDIT_CHECKS_WHOLE_CHANNEL_H
#define SLV_AUDIT_CHECKS_WHOLE_CHANNEL_H

#include "audit/checks/seals.h"

/* As slv_seals_judge, by the update that led to it. It also sets the entry's id. */
SLV_MUST_CHECK slv_status slv_seals_judge_configuration(slv_seals *seals, const slv_examined *tx,
                                                        slv_judged *judged, slv_error *err);

/* Names an invalid configuration, and an invalid envelope that the gates should have refused. */
SLV_MUST_CHECK slv_status slv_seals_judge_invalid(slv_seals *seals, const slv_examined *tx,
                                                  bool is_configuration, slv_error *err);

#endif
