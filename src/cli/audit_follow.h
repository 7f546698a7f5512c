/* selvage audit --follow: its options, and the events that it prints. */
#ifndef SLV_CLI_AUDIT_FOLLOW_H
#define SLV_CLI_AUDIT_FOLLOW_H

#include "cli/ledger_options.h"

extern const slv_option slv_follow_options[];

/* Refuses options that mean nothing with --follow, or nothing without it. Call it first. */
SLV_MUST_CHECK slv_status slv_follow_check_usage(const slv_args *args, slv_error *err);

SLV_MUST_CHECK slv_status slv_run_follow(const slv_args *args, slv_ledger_choice *ledger,
                                         const slv_audit_basis *basis, slv_error *err);

#endif
