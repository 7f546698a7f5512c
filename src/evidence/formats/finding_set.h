/* One acknowledgement for many findings: all those of a kind in a range of blocks, but for any that
 * has an entry of its own. Their count and a hash of their fingerprints close the set. */
#ifndef SLV_EVIDENCE_FORMATS_FINDING_SET_H
#define SLV_EVIDENCE_FORMATS_FINDING_SET_H

#include "evidence/formats/acknowledgement.h"

/* Whether `set` is one, and a finding of this kind and block would belong to it. */
bool slv_finding_set_spans(const slv_acknowledgement *set, const char *kind, uint64_t block);

/* Sorts `fingerprints`, which has them end to end, and gives the set's own. */
SLV_MUST_CHECK slv_status slv_finding_set_hash(slv_writer *fingerprints,
                                               uint8_t hash[SLV_FINDING_FINGERPRINT_BYTES],
                                               slv_error *err);

/* Replaces each run of more than `few` entries of a kind with a set, and leaves the list unsorted.
 * A run ends where a set of `existing` begins or ends: a report lacks the findings in one that
 * matched, and a set across it would not be whole. */
SLV_MUST_CHECK slv_status slv_finding_sets_make(slv_acknowledgements *entries, size_t few,
                                                slv_acknowledgements existing, slv_error *err);

#endif
