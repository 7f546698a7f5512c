/* Checking a receipt as `selvage verify-receipt` does, and reading what it proves. */
#ifndef SELVAGE_RECEIPT_H
#define SELVAGE_RECEIPT_H

#include <selvage/key.h>
#include <selvage/results.h>
#include <selvage/trust.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a good receipt proves. It never changes, so any number of threads may read one. */
typedef struct slv_proof slv_proof;

/* SLV_OK only for a valid transaction under a post-quantum seal, by a key that chains to a root and
 * was not revoked. SLV_E_VERIFY if not. `trust` must outlast the proof.
 *
 * A receipt cannot know that its witness has been revoked: name those that you believe by their key
 * ids. With none, any witness that chains to a root will do.
 *
 * `checkpoints` are the bytes of up to 1,024 other checkpoint files. Earlier ones test the
 * transaction's date, and later ones show later revocations. */
SLV_API SLV_MUST_CHECK slv_status slv_receipt_check(
    const slv_trust *trust, slv_view receipt, const slv_view *witness_ids, size_t witness_count,
    const slv_view *checkpoints, size_t checkpoint_count, slv_proof **proof, slv_error *err);
/* Takes NULL. */
SLV_API void slv_proof_free(slv_proof *proof);

/* Text has no NUL at its end, and comes from the ledger: escape it for display. */
typedef enum slv_proof_bytes_field {
    SLV_PROOF_TX_ID = 1, /* text, like the next four */
    SLV_PROOF_CHANNEL = 2,
    SLV_PROOF_CHAINCODE = 3,
    SLV_PROOF_MSP_ID = 4,
    SLV_PROOF_CERT_SUBJECT = 5,
    SLV_PROOF_KEY_ID = 6,
    SLV_PROOF_SUCCESSOR_KEY_ID = 7, /* empty, unless a later key of the sealer signed the roll-up */
    SLV_PROOF_WITNESS_MSP_ID = 8,   /* text */
    SLV_PROOF_WITNESS_KEY_ID = 9,
    /* The rest are results, and are empty at SLV_PROOF_OF_REQUEST. */
    SLV_PROOF_EVENT_CHAINCODE = 10, /* text, like the next; all three are empty without an event */
    SLV_PROOF_EVENT_NAME = 11,
    SLV_PROOF_EVENT_PAYLOAD = 12,
    SLV_PROOF_RESPONSE_MESSAGE = 13, /* text */
    SLV_PROOF_RESPONSE_PAYLOAD = 14,
} slv_proof_bytes_field;

/* What the seals cover. Each covers more than the one before. */
typedef enum slv_proof_level {
    SLV_PROOF_OF_REQUEST = 1,
    SLV_PROOF_OF_TRANSACTION = 2, /* its results too, as the sealer submitted them */
    SLV_PROOF_OF_EVERYTHING = 3,  /* and each endorsement that the trust file does not excuse */
} slv_proof_level;

typedef enum slv_proof_number_field {
    SLV_PROOF_BLOCK = 1,             /* by the witness's word */
    SLV_PROOF_TIME_S = 2,            /* since 1970, by the transaction's own word */
    SLV_PROOF_ALGORITHM = 3,         /* an slv_algorithm */
    SLV_PROOF_ARGUMENT_COUNT = 4,    /* the function's name is the first */
    SLV_PROOF_CHECKPOINT_HEIGHT = 5, /* the receipt knows no revocation from this block on */
    SLV_PROOF_CHECKPOINT_TIME_S = 6,
    /* The next four are 0 or 1. */
    SLV_PROOF_BY_ROLLUP = 7,
    SLV_PROOF_HAS_TRANSIENT_DATA = 8,        /* which is sealed, but neither shown nor checked */
    SLV_PROOF_EXPIRED_BEFORE_CHECKPOINT = 9, /* only its own date says that it was sealed in time */
    SLV_PROOF_ROOT_RANGES_COMPARED = 10,     /* if not, the witness may have ignored a revocation */
    SLV_PROOF_LEVEL = 11,                    /* an slv_proof_level */
    SLV_PROOF_RESPONSE_STATUS = 12,          /* the chaincode's; 0 at SLV_PROOF_OF_REQUEST */
} slv_proof_number_field;

/* A view lasts as long as the proof. An unknown field or argument gives an empty view, or 0. */
SLV_API slv_view slv_proof_bytes(const slv_proof *proof, slv_proof_bytes_field field);
SLV_API int64_t slv_proof_number(const slv_proof *proof, slv_proof_number_field field);
SLV_API slv_view slv_proof_argument(const slv_proof *proof, size_t index);

typedef struct slv_proof_endorser {
    slv_view msp_id; /* text, like the next */
    slv_view cert_subject;
    bool is_sealed; /* if not it is excused: the two above are mere claims, and the rest is zero */
    bool by_rollup;
    slv_algorithm algorithm;
    slv_view key_id;
    slv_view successor_key_id; /* empty, unless a later key signed the roll-up */
} slv_proof_endorser;

/* In the transaction's order, and NULL past the last. There are none at SLV_PROOF_OF_REQUEST. Each
 * lasts as long as the proof. */
SLV_API const slv_state_write *slv_proof_write_at(const slv_proof *proof, size_t index);
SLV_API const slv_proof_endorser *slv_proof_endorser_at(const slv_proof *proof, size_t index);

/* SLV_OK only if the transaction wrote exactly that. SLV_E_VERIFY if not, and always at
 * SLV_PROOF_OF_REQUEST. */
SLV_API SLV_MUST_CHECK slv_status slv_proof_check_private(const slv_proof *proof,
                                                          const slv_private_value *claim,
                                                          slv_error *err);

#ifdef __cplusplus
}
#endif

#endif
