/* selvage enrol --certs */
#ifndef SLV_CLI_ENROL_FOLDER_H
#define SLV_CLI_ENROL_FOLDER_H

#include "cli/desk.h"

SLV_MUST_CHECK slv_status slv_enrol_folder(const slv_args *args, slv_desk *desk, int64_t expires_s,
                                           slv_error *err);

#endif
