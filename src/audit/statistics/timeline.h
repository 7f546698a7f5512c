/* A ledger of any length as a few spans of blocks, for charts. It goes by the order of the blocks,
 * which is all the time that a ledger has: a client may claim any date. */
#ifndef SLV_AUDIT_STATISTICS_TIMELINE_H
#define SLV_AUDIT_STATISTICS_TIMELINE_H

#include "audit/observer.h"

#define SLV_TIMELINE_SPANS 64

typedef struct slv_span {
    uint64_t blocks;
    uint64_t first_block;
    uint64_t last_block;
    uint64_t by_class[SLV_CLASSES];
    uint64_t bytes;           /* of all envelopes, which are the same on every node */
    uint64_t signature_bytes; /* of those, the signatures of inline seals */
    int64_t time_s;           /* the first possible time that a valid transaction claims, or 0 */
} slv_span;

/* Start from {.now_s = ...}. It is whole once the audit has finished. */
typedef struct slv_timeline {
    int64_t now_s;
    slv_span spans[SLV_TIMELINE_SPANS];
    size_t count;
    unsigned doublings;        /* each span but the last has 2^doublings blocks */
    slv_span block;            /* the one that is being read */
    uint64_t impossible_times; /* claims of a time before Fabric existed, or in the future */
} slv_timeline;

slv_audit_observer slv_timeline_observer(slv_timeline *timeline);

#endif
