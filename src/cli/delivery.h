/* Taking a channel's docket to the ledger, and telling the signer of the enrolments in it. */
#ifndef SLV_CLI_DELIVERY_H
#define SLV_CLI_DELIVERY_H

#include "cli/desk.h"

/* Signs what is not signed, checks that it will have its effect, and posts it. It tells the signer
 * nothing. */
SLV_MUST_CHECK slv_status slv_deliver_to_ledger(const slv_desk *desk, slv_desk_channel *channel,
                                                slv_error *err);

/* Checks and posts enrolments, and tells the signer of those that name a key on it. A renewal notes
 * the key's other channels as left out. */
SLV_MUST_CHECK slv_status slv_deliver_enrolments(slv_desk *desk, slv_desk_channel *channel,
                                                 slv_error *err);

/* The rest of a command whose dockets hold enrolments. With --prepare it only writes the request.
 */
SLV_MUST_CHECK slv_status slv_enrol_and_report(const slv_args *args, slv_desk *desk,
                                               slv_error *err);

/* Writes the docket of the desk's one channel for an offline root. */
SLV_MUST_CHECK slv_status slv_prepare_and_report(const slv_args *args, const slv_desk *desk,
                                                 slv_error *err);

#endif
