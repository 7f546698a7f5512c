/* Prints what `selvage config sign` found and did. docs/configuration.md lists the fields. */
#ifndef SLV_REPORT_CONFIG_UPDATE_H
#define SLV_REPORT_CONFIG_UPDATE_H

#include "base/json.h"

SLV_MUST_CHECK slv_status slv_print_config_update(const cJSON *report, slv_error *err);

#endif
