/* What `upgrade-keys` did and left, in words or in JSON. */
#ifndef SLV_REPORT_UPGRADE_H
#define SLV_REPORT_UPGRADE_H

#include "enrol/upgrade.h"

/* Ends the command. It fails, for exit code 3, if a key is left or a channel failed. */
SLV_MUST_CHECK slv_status slv_report_upgraded(bool json, const slv_key_job *job, bool dry_run,
                                              const slv_upgrade_result *result, slv_error *err);

#endif
