/* Dockets in words and in JSON. */
#ifndef SLV_CLI_DOCKET_REPORT_H
#define SLV_CLI_DOCKET_REPORT_H

#include "cli/desk.h"

/* Says all that signing the docket would mean, and ends with its fingerprint. */
SLV_MUST_CHECK slv_status slv_report_drafts(const slv_docket *docket, slv_error *err);

SLV_MUST_CHECK slv_status slv_report_prepared(const slv_args *args, const char *path,
                                              const slv_docket *docket, slv_error *err);

/* Reports the enrolments of each channel that has not failed, and concludes the command. */
SLV_MUST_CHECK slv_status slv_report_enrolled(const slv_args *args, const slv_desk *desk,
                                              slv_error *err);
/* A list of those enrolments. A new reference, or NULL when memory is out. */
cJSON *slv_enrolments_json(const slv_desk *desk);

typedef struct slv_revoked {
    bool checked;
    slv_name stopped;         /* the key's name on the signer; empty unless that was told */
    slv_error signer_trouble; /* its status is SLV_OK if there was none */
} slv_revoked;

/* Reports each revocation that is in a block, and concludes the command. */
SLV_MUST_CHECK slv_status slv_report_revoked(const slv_args *args, const slv_desk *desk,
                                             const slv_revoked *revoked, slv_error *err);

#endif
