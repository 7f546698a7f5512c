/* How much of a ledger the rules reach: which transactions needed a seal, which did not, and
 * what their seals leave out. */
#ifndef SLV_AUDIT_STATISTICS_COVERAGE_H
#define SLV_AUDIT_STATISTICS_COVERAGE_H

#include "audit/observer.h"

#define SLV_COVERAGE_CHAINCODES_MAX 1000
#define SLV_COVERAGE_MSPS_MAX       1000
#define SLV_COVERAGE_NAME_BYTES     64 /* a longer name is cut */

typedef struct slv_open_chaincode {
    char name[SLV_COVERAGE_NAME_BYTES];
    size_t name_len;
    uint64_t unsealed; /* of its writes that needed no seal */
} slv_open_chaincode;

typedef struct slv_excused_msp {
    char msp_id[SLV_COVERAGE_NAME_BYTES];
    size_t msp_id_len;
    uint64_t endorsements;
} slv_excused_msp;

/* It is whole once the audit has finished. A write is a valid transaction that changes state, or
 * emits an event, outside the registry, whose records carry their own signatures. */
typedef struct slv_coverage {
    const slv_trust *trust;
    uint64_t required;      /* valid transactions of which a rule required a seal, or may have */
    uint64_t required_good; /* of those, the ones that are verified or classical */
    uint64_t open_writes;   /* that needed none, with a seal or without */
    slv_table chaincodes;   /* of slv_open_chaincode: where those went */
    slv_writer awaiting;    /* of those writes, the ones whose seals wait for a roll-up */
    bool more_chaincodes;   /* than the limit */

    /* Configurations after block 0. */
    uint64_t required_updates; /* among `required` */
    uint64_t open_updates;     /* that needed no seal */

    /* The rest is of calls whose seals passed in their turn. */
    uint64_t request_only;     /* no seal covers their results */
    uint64_t transaction_only; /* one does, and no rule asks for their endorsements' */
    slv_table excused; /* of slv_excused_msp: whose endorsements a rule on everything excused */
} slv_coverage;

/* Start from {0}. */
SLV_MUST_CHECK slv_status slv_coverage_init(slv_coverage *coverage, const slv_trust *trust,
                                            slv_error *err);
void slv_coverage_clear(slv_coverage *coverage);

/* `_lifecycle`, or the chaincode of a rule. Invented names must not push these out of a report. */
bool slv_coverage_is_vital(const slv_trust *trust, slv_view name);

slv_audit_observer slv_coverage_observer(slv_coverage *coverage);

#endif
