/* The trust file's list of findings that someone has dealt with. See docs/audit.md. */
#ifndef SLV_EVIDENCE_FORMATS_ACKNOWLEDGEMENT_H
#define SLV_EVIDENCE_FORMATS_ACKNOWLEDGEMENT_H

#include "base/arena.h"

#define SLV_ACKNOWLEDGED_KEY          "acknowledged"
#define SLV_ACKNOWLEDGEMENTS_MAX      15000
#define SLV_ACKNOWLEDGED_REASON_MAX   1000 /* bytes */
#define SLV_FINDING_FINGERPRINT_BYTES 24

typedef struct slv_acknowledgement {
    const char *kind;
    uint64_t block;
    const char *tx_id; /* as slv_acknowledgement_tx_id gives it */
    uint8_t fingerprint[SLV_FINDING_FINGERPRINT_BYTES];
    const char *reason;
    /* Both 0, unless it is a set (finding_set.h) that starts at `block`. */
    uint64_t last_block;
    uint64_t count;
} slv_acknowledgement;

typedef struct slv_acknowledgements {
    slv_acknowledgement *each;
    size_t count;
} slv_acknowledgements;

typedef struct slv_acknowledgement_title {
    char text[160];
} slv_acknowledgement_title;

/* "missing_seal in block 3", or "missing_seal 2000 times in blocks 3 to 9". */
slv_acknowledgement_title slv_acknowledgement_describe(const slv_acknowledgement *entry);

/* How an entry names a transaction: by an id of 64 lower-case hex digits. A forged id can be any
 * bytes, which a text file cannot hold. It gives an empty name, and only the fingerprint has it. */
slv_view slv_acknowledgement_tx_id(slv_view tx_id);

struct slv_yaml;
/* From the root of a trust file. The result is sorted. */
SLV_MUST_CHECK slv_status slv_acknowledgements_read(const struct slv_yaml *file, slv_arena *arena,
                                                    slv_acknowledgements *all, slv_error *err);
/* These two are for an entry from elsewhere. */
SLV_MUST_CHECK slv_status slv_acknowledgement_set_fingerprint(slv_acknowledgement *entry,
                                                              const char *hex, slv_error *err);
SLV_MUST_CHECK slv_status slv_acknowledgement_check_reason(slv_view reason, slv_error *err);

/* Orders them by block and transaction, and drops repeats. */
void slv_acknowledgements_sort(slv_acknowledgements *all);

/* Of a sorted list: those with this block and name, and the one for the same finding or NULL. */
slv_acknowledgements slv_acknowledgements_at(slv_acknowledgements all, uint64_t block,
                                             slv_view tx_id);
const slv_acknowledgement *slv_acknowledgements_find(slv_acknowledgements all,
                                                     const slv_acknowledgement *wanted);

/* Whether an entry says that this transaction is not to be relied on. */
bool slv_acknowledgements_name(slv_acknowledgements all, uint64_t block, slv_view tx_id);

/* One member of the key's list, with entries that share a reason: as lines of YAML, or as JSON. */
void slv_acknowledgements_write_yaml(slv_writer *out, slv_acknowledgements group);
void slv_acknowledgements_write_json(slv_writer *out, slv_acknowledgements group);

#endif
