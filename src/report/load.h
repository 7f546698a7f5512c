/* A load's figures, for a person, for a program, and transaction by transaction. */
#ifndef SLV_REPORT_LOAD_H
#define SLV_REPORT_LOAD_H

#include "report/report_file.h"
#include "tools/load/results.h"

#define SLV_LOAD_SAMPLES_HEADING                                                                   \
    "number,key,tx_id,rate,scheduled_ms,outcome,block,wait_ms,sign_ms,endorse_ms,commit_ms,total_" \
    "ms,payload_sha256\r\n"

SLV_MUST_CHECK slv_status slv_print_load(const slv_load_results *results, slv_error *err);
/* `failure` is one that came after the load, or NULL. */
SLV_MUST_CHECK slv_status slv_print_load_json(const slv_load_results *results,
                                              const slv_error *failure, slv_error *err);
SLV_MUST_CHECK slv_status slv_write_load_samples(const slv_load_results *results,
                                                 slv_report_file *file, slv_error *err);

/* SLV_OK only if the schedule ran to its end, and every transaction is valid. */
SLV_MUST_CHECK slv_status slv_load_conclude(const slv_load_results *results, slv_error *err);

#endif
