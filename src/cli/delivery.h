/* Taking a docket to the ledger, and telling the signer. */
#ifndef SLV_CLI_DELIVERY_H
#define SLV_CLI_DELIVERY_H

#include "cli/desk.h"

/* Signs what is not signed, and checks that it will have its effect. */
SLV_MUST_CHECK slv_status slv_deliver_check(const slv_desk *desk, slv_docket *docket,
                                            slv_error *err);

/* Posts all that has not landed, and tells the signer nothing. */
SLV_MUST_CHECK slv_status slv_deliver_to_ledger(const slv_desk *desk, slv_docket *docket,
                                                slv_error *err);

/* Checks and posts enrolments, and tells the signer of those that name a key on it. */
SLV_MUST_CHECK slv_status slv_deliver_enrolments(const slv_desk *desk, slv_docket *docket,
                                                 slv_error *err);

/* The rest of a command whose docket holds enrolments, or one revocation. With --prepare it only
 * writes the request. */
SLV_MUST_CHECK slv_status slv_deliver_and_report(const slv_args *args, const slv_desk *desk,
                                                 slv_docket *docket, slv_error *err);

#endif
