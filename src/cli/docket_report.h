/* Dockets in words and in JSON. */
#ifndef SLV_CLI_DOCKET_REPORT_H
#define SLV_CLI_DOCKET_REPORT_H

#include "authority/docket.h"
#include "base/json.h"
#include "cli/args.h"
#include "signer/name.h"

/* Says all that signing the docket would mean, and ends with its fingerprint. */
SLV_MUST_CHECK slv_status slv_report_drafts(const slv_docket *docket, slv_error *err);

SLV_MUST_CHECK slv_status slv_report_prepared(const slv_args *args, const char *path,
                                              const slv_docket *docket, slv_error *err);

SLV_MUST_CHECK slv_status slv_report_enrolled(const slv_args *args, const slv_docket *docket,
                                              slv_error *err);
/* A list of the enrolments that have landed. A new reference, or NULL when memory is out. */
json_t *slv_enrolments_json(const slv_docket *docket);

typedef struct slv_revoked {
    const slv_docket_item *item;
    bool checked;
    bool has_signer;
    slv_name stopped; /* the key's name on the signer; empty unless that was told */
} slv_revoked;

SLV_MUST_CHECK slv_status slv_report_revoked(const slv_args *args, const slv_revoked *revoked,
                                             slv_error *err);

#endif
