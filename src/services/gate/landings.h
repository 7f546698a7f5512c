/* Which records are on the ledger. Records pass without a seal, so a forger could wrap an old one
 * in envelopes without end. Only what has landed counts, so a try that was lost costs nothing. One
 * that landed without endorsements was invalid, and may come once more with them. */
#ifndef SLV_SERVICES_GATE_LANDINGS_H
#define SLV_SERVICES_GATE_LANDINGS_H

#include "base/database.h"
#include "evidence/formats/posting.h"
#include "evidence/rules/gate_admission.h"
#include "services/gate/recent.h"

/* Start from {.lock = -1}. */
typedef struct slv_gate_landings {
    int lock;
    slv_database *database;
    slv_gate_recent under_way; /* second copies that were let in, and may not have landed yet */
    int64_t turned_ms;
} slv_gate_landings;

extern const slv_database_kind slv_gate_landings_kind;

SLV_MUST_CHECK slv_status slv_gate_landings_open(slv_gate_landings *landings, const char *path,
                                                 slv_error *err);
void slv_gate_landings_clear(slv_gate_landings *landings);

/* From any thread. A block may be read again. */
SLV_MUST_CHECK slv_status slv_gate_landings_add(slv_gate_landings *landings,
                                                const slv_record *record, bool is_endorsed,
                                                slv_error *err);

/* Refuses the posting unless one of its records is still new. On the loop's thread. */
SLV_MUST_CHECK slv_status slv_gate_landings_admit(slv_gate_landings *landings, slv_posting posting,
                                                  bool is_endorsed, slv_gate_decision *decision);

#endif
