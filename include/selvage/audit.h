/* Auditing a ledger as `selvage audit` does: make an auditor, give it the blocks, finish, and read.
 *
 * An auditor belongs to one thread at a time. Once a call has failed, so does every later one: a
 * ledger that was read in part never passes. */
#ifndef SELVAGE_AUDIT_H
#define SELVAGE_AUDIT_H

#include <selvage/trust.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct slv_auditor slv_auditor;

/* Without flags it checks enough of the orderers' signatures to vouch for every block. */
enum {
    SLV_AUDIT_CLASSICAL = 1, /* check every signature of creators, endorsers and orderers */
};

/* `trust` must outlast the auditor. If it is NULL, no key, seal or rule is checked.
 * `checkpoints` are the bytes of up to 1,024 checkpoint files, and need a trust file.
 * `threads` counts the caller's, so 1 starts none. 0 is one for each core, and 256 the limit. */
SLV_API SLV_MUST_CHECK slv_status slv_auditor_new(const slv_trust *trust,
                                                  const slv_view *checkpoints,
                                                  size_t checkpoint_count, unsigned flags,
                                                  size_t threads, slv_auditor **auditor,
                                                  slv_error *err);
/* Takes NULL. */
SLV_API void slv_auditor_free(slv_auditor *auditor);

/* One common.Block, as a peer delivers it. Give them in rising order, from block 0.
 * A broken rule is a finding, and no failure of this call or the next. */
SLV_API SLV_MUST_CHECK slv_status slv_auditor_add_block(slv_auditor *auditor, slv_view block,
                                                        slv_error *err);
/* Block files, single blocks or folders of either, in any order. Call it at most once, before any
 * other blocks. `channel` chooses among several; NULL leaves that to the trust file. */
SLV_API SLV_MUST_CHECK slv_status slv_auditor_add_paths(slv_auditor *auditor,
                                                        const char *const *paths, size_t path_count,
                                                        const char *channel, slv_error *err);

/* Ends the audit, and gives its verdict. SLV_OK only if it is whole, with nothing pending and no
 * finding that is not acknowledged. SLV_E_VERIFY for findings or pending seals, SLV_E_NOT_FOUND
 * for a partial audit, and SLV_E_FORMAT for a rule that misnames its chaincode. */
SLV_API SLV_MUST_CHECK slv_status slv_auditor_finish(slv_auditor *auditor, slv_error *err);

/* The line that says what was proven, such as "ok: 300 of 300 required seals are good". It is NULL
 * until the audit has been finished, with whatever verdict. Until then, too, every count is 0 and
 * every list is empty, since a later block can still change them. */
SLV_API const char *slv_auditor_verdict(const slv_auditor *auditor);

typedef enum slv_auditor_counter {
    SLV_COUNT_BLOCKS = 1,
    SLV_COUNT_HEIGHT = 2,       /* the last block's number, plus one */
    SLV_COUNT_TRANSACTIONS = 3, /* the sum of the next three */
    SLV_COUNT_VALID = 4,
    SLV_COUNT_INVALID = 5,
    SLV_COUNT_UNVALIDATED = 6,
    /* Every valid transaction is in one of these six. */
    SLV_COUNT_VERIFIED = 7,
    SLV_COUNT_CLASSICAL = 8,
    SLV_COUNT_PENDING = 9,
    SLV_COUNT_UNSEALED = 10,
    SLV_COUNT_REJECTED = 11,
    SLV_COUNT_UNCHECKED = 12,
    SLV_COUNT_REQUIRED = 13, /* seals that a rule asked for */
    SLV_COUNT_REQUIRED_GOOD = 14,
    SLV_COUNT_EXEMPT_WRITES = 15,
    SLV_COUNT_UNLISTED_MSP_WRITES = 16,
    SLV_COUNT_FINDINGS = 17,     /* not acknowledged; past 100,000 not all are listed */
    SLV_COUNT_ACKNOWLEDGED = 18, /* findings; one entry of the list can cover many */
    /* Of calls whose seals passed in their turn. A revocation or a missing roll-up lowers none. */
    SLV_COUNT_TRANSACTION_SEALS = 19,
    SLV_COUNT_ENDORSEMENT_SEALS = 20,    /* that a rule on everything asked for */
    SLV_COUNT_EXCUSED_ENDORSEMENTS = 21, /* that such a rule did not */
} slv_auditor_counter;

/* 0 for an unknown counter. */
SLV_API uint64_t slv_auditor_count(const slv_auditor *auditor, slv_auditor_counter counter);

typedef enum slv_auditor_list {
    SLV_LIST_FINDINGS = 1,     /* that are not acknowledged */
    SLV_LIST_ACKNOWLEDGED = 2, /* the trust file's entries that match; the message is the reason */
    SLV_LIST_UNMATCHED = 3,    /* those that match no finding */
    SLV_LIST_NOTICES = 4,
    SLV_LIST_CAVEATS = 5, /* what the audit does not show */
} slv_auditor_list;

/* Ids and messages hold text from the ledger: escape them for display. */
typedef struct slv_auditor_item {
    const char *kind; /* a stable name, such as "missing_seal" */
    const char *message;
    uint64_t block; /* or UINT64_MAX */
    slv_view tx_id; /* or empty */
} slv_auditor_item;

/* NULL past the end of the list. Like the verdict, an item lasts as long as the auditor. */
SLV_API const slv_auditor_item *slv_auditor_item_at(const slv_auditor *auditor,
                                                    slv_auditor_list list, size_t index);

#ifdef __cplusplus
}
#endif

#endif
