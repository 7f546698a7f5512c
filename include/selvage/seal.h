/* Sealing a Fabric proposal or transaction, and checking a seal against a key. Safe from any number
 * of threads. */
#ifndef SELVAGE_SEAL_H
#define SELVAGE_SEAL_H

#include <selvage/key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The protobuf message that holds a request seal. */
typedef enum slv_carrier {
    SLV_IN_PROPOSED_TRANSACTION = 1, /* gateway.ProposedTransaction: what the SDKs export */
    SLV_IN_SIGNED_PROPOSAL = 2,      /* protos.SignedProposal: what a chaincode is given */
    SLV_IN_ENVELOPE = 3,             /* common.Envelope: what a block holds */
} slv_carrier;

/* Takes a gateway.ProposedTransaction that has no ECDSA signature yet, and appends it to `sealed`
 * with an inline seal. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_proposal(const slv_key *key, slv_view proposed,
                                                    slv_signing signing, slv_writer *sealed,
                                                    slv_error *err);

/* Which key the request seal claims, so that the caller can look it up. Nothing is verified.
 * SLV_E_NOT_FOUND when there is none. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_key_id(slv_carrier carrier, slv_view bytes,
                                                  uint8_t key_id[SLV_KEY_ID_BYTES], slv_error *err);

/* SLV_OK only if this key sealed exactly this request; in a proposal, its transient data too.
 * SLV_E_VERIFY if not, also for no seal and for a roll-up seal in an envelope, which has no
 * signature. SLV_E_FORMAT when `bytes` is not that message.
 *
 * Whose key it is, whether it is revoked and whether the transaction is valid are the caller's to
 * know. `selvage audit` checks all of that. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_check(const slv_key *key, slv_carrier carrier,
                                                 slv_view bytes, slv_error *err);

/* A transaction seal covers the results and the endorsements too. The calls above pass over it.
 * `genesis` is the 32 bytes of the header hash of the channel's block 0: see slv_trust_genesis. */

/* Takes a common.Envelope that has its ECDSA signature and no seal beside it, and appends it to
 * `sealed` with an inline transaction seal. SLV_E_FORMAT for any other. The ECDSA signature is not
 * checked: seal only what you made. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_transaction(const slv_key *key, slv_view genesis,
                                                       slv_view envelope, slv_signing signing,
                                                       slv_writer *sealed, slv_error *err);

/* As slv_seal_key_id, for the transaction seal of a common.Envelope. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_transaction_key_id(slv_view envelope,
                                                              uint8_t key_id[SLV_KEY_ID_BYTES],
                                                              slv_error *err);

/* As slv_seal_check: SLV_OK only if this key sealed exactly this envelope's payload, for this
 * channel. A request seal does not count, and the endorsements' seals are not looked at. */
SLV_API SLV_MUST_CHECK slv_status slv_seal_transaction_check(const slv_key *key, slv_view genesis,
                                                             slv_view envelope, slv_error *err);

#ifdef __cplusplus
}
#endif

#endif
