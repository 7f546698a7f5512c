/* Results go to stdout; errors go to stderr. */
#ifndef SLV_REPORT_OUTPUT_H
#define SLV_REPORT_OUTPUT_H

#include "base/json.h"

/* Prints one line, escaped: the arguments may hold text from a ledger or a peer. */
void slv_print_line(const char *format, ...) SLV_PRINTF(1, 2);
/* Prints bytes as they are. */
void slv_print_raw(slv_view bytes);

/* Prints the command's one JSON result and releases it. NULL means that memory ran out. A command
 * that has printed its result may still fail: no second JSON value follows. */
SLV_MUST_CHECK slv_status slv_print_json(cJSON *result, slv_error *err);

/* For a command with a stream of results: each is a line from now on, and so is a failure. */
void slv_print_json_on_one_line(void);

/* Fails unless stdout took all that was printed. */
SLV_MUST_CHECK slv_status slv_print_finish(slv_error *err);

/* Reports a failed command on stderr and, with --json and no result so far, on stdout too. */
void slv_print_failure(slv_status status, const slv_error *err, bool json);

#endif
