/* What an audit found. docs/audit.md explains each kind of finding and notice. */
#ifndef SLV_AUDIT_FINDINGS_RESULT_H
#define SLV_AUDIT_FINDINGS_RESULT_H

#include "audit/findings/fingerprint.h"
#include "base/arena.h"
#include "evidence/formats/trust.h"
#include "fabric/block.h"

/* Beyond this many findings, and then that many more of each kind, they are counted and not kept.
 */
#define SLV_AUDIT_FINDINGS_MAX  100000
#define SLV_AUDIT_FINDINGS_EACH 100
#define SLV_AUDIT_NO_BLOCK      UINT64_MAX

#define SLV_FINDING_TX_ID_MAX_BYTES 128 /* a true one is 64, but a forged one may be any length */

/* The kinds of finding. Those about seals are the names of evidence/rules/fault.h. */
#define SLV_FINDING_DAMAGED_FILE          "damaged_file"
#define SLV_FINDING_MISSING_BLOCKS        "missing_blocks"
#define SLV_FINDING_CONFLICTING_BLOCKS    "conflicting_blocks"
#define SLV_FINDING_BROKEN_CHAIN          "broken_chain"
#define SLV_FINDING_BAD_DATA_HASH         "bad_data_hash"
#define SLV_FINDING_BAD_VALIDATION_CODES  "bad_validation_codes"
#define SLV_FINDING_WRONG_GENESIS         "wrong_genesis"
#define SLV_FINDING_WRONG_CHANNEL         "wrong_channel"
#define SLV_FINDING_MALFORMED_ENVELOPE    "malformed_envelope"
#define SLV_FINDING_MALFORMED_TRANSACTION "malformed_transaction"
#define SLV_FINDING_ALTERED_TRANSACTION   "altered_transaction"
#define SLV_FINDING_BAD_TX_ID             "bad_tx_id"
#define SLV_FINDING_DUPLICATE_TX_ID       "duplicate_tx_id"
#define SLV_FINDING_HEADER_MISMATCH       "header_mismatch"
#define SLV_FINDING_BAD_NAMESPACE         "bad_namespace"
#define SLV_FINDING_CONFLICTING_ROLLUP    "conflicting_rollup"
#define SLV_FINDING_ROLLUP_GAP            "rollup_gap"
#define SLV_FINDING_REVOKED_ROLLUP        "revoked_rollup"
#define SLV_FINDING_OVERDUE_SEAL          "overdue_seal"
#define SLV_FINDING_UNTRUSTED_CHECKPOINT  "untrusted_checkpoint"
#define SLV_FINDING_REWRITTEN_HISTORY     "rewritten_history"
#define SLV_FINDING_ALTERED_HISTORY       "altered_history"
#define SLV_FINDING_TRUNCATED_HISTORY     "truncated_history"
#define SLV_FINDING_DROPPED_REVOCATION    "dropped_revocation"
#define SLV_FINDING_UNGATED_ENVELOPE      "ungated_envelope"
#define SLV_FINDING_REPLAYED_UPDATE       "replayed_update"
#define SLV_FINDING_NEWER_RECORD          "newer_record"

/* A notice is something that the reader should know, and no sign of tampering. */
#define SLV_NOTICE_TORN_TAIL           "torn_tail"
#define SLV_NOTICE_LATE_START          "late_start"
#define SLV_NOTICE_NO_VALIDATION_CODES "no_validation_codes"
#define SLV_NOTICE_OTHER_CHANNELS      "other_channels"
#define SLV_NOTICE_UNREADABLE_FILES    "unreadable_files"
#define SLV_NOTICE_MISNAMED_RULE       "misnamed_rule"
#define SLV_NOTICE_LOST_REVOCATION     "lost_revocation"
#define SLV_NOTICE_IDLE_RULE           "idle_rule"
#define SLV_NOTICE_PENDING_SEAL        "pending_seal"
#define SLV_NOTICE_REVIVED_KEY         "revived_key"
#define SLV_NOTICE_IGNORED_RECORD      "ignored_record"
#define SLV_NOTICE_IGNORED_SEAL        "ignored_seal"
#define SLV_NOTICE_ODD_TRANSACTION     "odd_transaction"
#define SLV_NOTICE_FORGED_ROLLUP       "forged_rollup"
#define SLV_NOTICE_UNSUPPORTED_RECORD  "unsupported_record"

/* Where a finding is. */
typedef struct slv_audit_place {
    uint64_t block; /* or SLV_AUDIT_NO_BLOCK */
    slv_view tx_id; /* empty unless it is about one transaction whose id can be read */
} slv_audit_place;

/* Ids, names and messages hold text from the ledger: escape them for display. */
typedef struct slv_finding {
    const char *kind;
    slv_audit_place place;
    const char *message;
    slv_view fingerprint; /* empty if it cannot be acknowledged */
    struct slv_finding *prev, *next;
} slv_finding;

typedef struct slv_notice {
    const char *kind;
    const char *message;
    struct slv_notice *prev, *next;
} slv_notice;

/* Takes findings and notices as they arise, in place of the result's lists. */
typedef struct slv_audit_listener {
    void *context;
    void (*finding)(void *context, const slv_finding *finding);
    void (*notice)(void *context, const slv_notice *notice);
    void (*held)(void *context, const slv_finding *finding); /* for an acknowledged set; or NULL */
} slv_audit_listener;

/* Every valid transaction is in exactly one of these. */
typedef enum slv_seal_class { /* stored by number: add at the end */
    SLV_CLASS_VERIFIED,       /* a good post-quantum seal */
    SLV_CLASS_PENDING,        /* sealed in roll-up mode, and not yet proven */
    SLV_CLASS_UNSEALED,       /* no seal could be found */
    SLV_CLASS_CLASSICAL,      /* a good ECDSA seal */
    SLV_CLASS_REJECTED,       /* sealed, and named in a finding */
    SLV_CLASS_UNCHECKED,      /* sealed, with nothing to check the seal against */
    SLV_CLASSES,
} slv_seal_class;

const char *slv_seal_class_name(slv_seal_class seal_class);

static inline bool slv_seal_class_is_good(slv_seal_class seal_class)
{
    return seal_class == SLV_CLASS_VERIFIED || seal_class == SLV_CLASS_CLASSICAL;
}

typedef struct slv_audit_counts {
    uint64_t total; /* valid + invalid + unvalidated */
    uint64_t valid;
    uint64_t invalid;
    uint64_t unvalidated; /* in blocks without validation codes */
    uint64_t by_class[SLV_CLASSES];
    /* Writes to a protected chaincode with no checked seal, and none due. A forger can pose as
     * these. */
    uint64_t exempt_writes;
    uint64_t unlisted_msp_writes;
    /* Of calls whose seals were accepted in their turn. */
    uint64_t transaction_seals;
    uint64_t endorsement_seals;
    uint64_t excused_endorsements; /* under a rule on everything that does not list their MSP */
} slv_audit_counts;

/* The arguments of the registry's `put`, each as often as it was posted. */
typedef struct slv_audit_record_counts {
    uint64_t accepted;
    uint64_t ignored;     /* mostly for want of a chain to a pinned root */
    uint64_t unsupported; /* of a kind or a version that is not known here */
} slv_audit_record_counts;

/* Fabric's own signatures that were found good. */
typedef struct slv_audit_signature_counts {
    bool checked;
    uint64_t creators;
    uint64_t endorsers;
    uint64_t orderers;
} slv_audit_signature_counts;

typedef struct slv_kind_count {
    const char *kind;
    uint64_t count;
} slv_kind_count;

typedef struct slv_acknowledged {
    slv_acknowledgements entries; /* the trust file's */
    bool *matched;                /* for each, whether its finding was raised */
    size_t matched_count;
    uint64_t finding_count; /* that those cover */
    /* The rest is for the sets of acknowledged.h. */
    size_t *sets; /* their positions among the entries */
    size_t set_count;
    slv_table held;
    size_t settled;   /* how many were held at the last review */
    bool any_pending; /* a covered one's transaction may yet be proven */
} slv_acknowledged;

/* The chaincode of a rule. */
typedef struct slv_rule_name {
    const char *name;       /* the trust file's */
    bool deployed;          /* it was defined, or written to */
    const char *other_case; /* a deployed one that differs from it only in case, or NULL */
} slv_rule_name;

/* Start from {0}. What it points to is its own, unless it is said to be the trust file's. */
typedef struct slv_audit_result {
    slv_view channel;
    uint64_t blocks; /* that were read; the next three mean nothing while it is 0 */
    uint64_t first_block;
    uint64_t height; /* the last block's number, plus one */
    uint8_t tip_hash[SLV_BLOCK_HASH_BYTES];
    slv_audit_counts transactions;
    slv_audit_record_counts records;
    slv_audit_signature_counts signatures;
    const char *partial;    /* why some of what was asked for could not be checked, or NULL */
    uint64_t finding_count; /* kept or not, but not acknowledged */
    uint64_t raised_count;  /* acknowledged or not */
    slv_finding *findings;  /* in the order in which they were found; follow `next` */
    /* The first that says that these blocks are not the channel's true history. It is kept even
     * beyond the limit; `kind` is NULL if there is none. */
    slv_finding first_about_history;
    slv_kind_count beyond[64]; /* those past the limit */
    slv_writer unlisted;       /* an slv_acknowledgement for each that is not kept */
    slv_fingerprints fingerprints;
    slv_acknowledged acknowledged;
    slv_rule_name *rule_names;
    size_t rule_name_count;
    const slv_rule_name *misnamed_rule; /* one of those, or NULL */
    slv_notice *notices;
    slv_audit_listener listener; /* or zero */
    slv_arena arena;
    bool failed; /* memory ran out: like a writer, a result remembers that until it is checked */
} slv_audit_result;

/* Before the first finding of an audit under a trust file. `beside` is as for slv_table_init. */
SLV_MUST_CHECK slv_status slv_audit_result_start(slv_audit_result *result, const slv_trust *trust,
                                                 const char *beside, slv_error *err);
void slv_audit_result_clear(slv_audit_result *result);

/* Whether a finding of this kind says that these blocks are not the channel's true history. */
bool slv_finding_is_about_history(const char *kind);

void slv_audit_add_finding(slv_audit_result *result, const char *kind, slv_audit_place place,
                           const char *format, ...) SLV_PRINTF(4, 5);
/* For a finding that later blocks may raise again in the same place, about something else there.
 * `subject` tells them apart. */
void slv_audit_add_finding_about(slv_audit_result *result, const char *kind, slv_audit_place place,
                                 slv_view subject, const char *format, ...) SLV_PRINTF(5, 6);
void slv_audit_add_notice(slv_audit_result *result, const char *kind, const char *format, ...)
    SLV_PRINTF(3, 4);
/* The part of adding a finding that follows once nothing acknowledges it. */
void slv_audit_report_finding(slv_audit_result *result, const slv_finding *found);
/* The part of adding a finding that concerns `first_about_history`. */
void slv_audit_note_history(slv_audit_result *result, const slv_finding *finding);
/* Moves a transaction that has been counted to another class. */
void slv_audit_reclassify(slv_audit_result *result, slv_seal_class *current, slv_seal_class next);
/* A copy that lasts as long as the result. */
slv_view slv_audit_keep(slv_audit_result *result, slv_view bytes);

/* SLV_OK only when the audit is whole, has no finding, and leaves nothing pending. Findings and
 * pending seals are SLV_E_VERIFY; a partial audit without findings is SLV_E_NOT_FOUND, and a
 * misnamed rule SLV_E_FORMAT. */
SLV_MUST_CHECK slv_status slv_audit_conclude(const slv_audit_result *result, slv_error *err);

/* Otherwise a record that seems absent may be in a block that is missing, or has no codes. */
static inline bool slv_audit_saw_every_record(const slv_audit_result *result)
{
    return !result->partial && result->blocks == result->height;
}

#endif
