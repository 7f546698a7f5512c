/* How a command seals the transactions that it sends: with a key file, or through the signer. */
#ifndef SLV_CLIENT_SEALER_H
#define SLV_CLIENT_SEALER_H

#include <pthread.h>

#include "client/peer/gateway.h"
#include "client/signer/client.h"
#include "evidence/formats/trust.h"

#define SLV_SEALER_ROLLUP_DIGESTS 1000

/* Start from SLV_SEALER_INIT, which seals nothing. Threads may share it, each with its own client
 * of the signer. */
typedef struct slv_sealer {
    bool seals_requests;
    bool seals_transactions;
    slv_seal_mode mode;   /* 0 for the signer's choice, or inline with a key file */
    slv_key *key;         /* from a key file; without one the signer seals, */
    const char *key_name; /* with this key or, for NULL, the creator's */
    uint8_t genesis[SLV_GENESIS_BYTES];
    slv_trust trust; /* its `version` is 0 without one */
    uint64_t height; /* of the ledger at the start, if that trust file has gates */

    pthread_mutex_t lock;
    slv_writer unproven; /* the digests of the key file's roll-up seals */
} slv_sealer;

#define SLV_SEALER_INIT ((slv_sealer){.lock = PTHREAD_MUTEX_INITIALIZER})

void slv_sealer_clear(slv_sealer *sealer);

static inline bool slv_sealer_uses_signer(const slv_sealer *sealer)
{
    return !sealer->key && (sealer->seals_requests || sealer->seals_transactions);
}

/* No signer posts a key file's roll-ups, so the command must. */
static inline bool slv_sealer_owes_rollups(const slv_sealer *sealer)
{
    return sealer->key && sealer->mode == SLV_SEAL_ROLLUP;
}

/* These two replace a gateway.ProposedTransaction, or a signed submission, with the sealed one. */
SLV_MUST_CHECK slv_status slv_sealer_seal_request(slv_sealer *sealer, slv_signer_client *signer,
                                                  slv_writer *proposed, slv_error *err);
SLV_MUST_CHECK slv_status slv_sealer_seal_transaction(slv_sealer *sealer, slv_signer_client *signer,
                                                      slv_writer *submission, slv_error *err);

/* The second in two steps, for the signer on a loop. `seal` gets its answer. */
SLV_MUST_CHECK slv_status slv_sealer_start_transaction(const slv_sealer *sealer,
                                                       slv_signer_pending *pending,
                                                       slv_view submission, slv_writer *seal,
                                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_sealer_add_seal(const slv_sealer *sealer, slv_writer *submission,
                                              slv_view seal, slv_error *err);

size_t slv_sealer_unproven_count(slv_sealer *sealer);
/* Has roll-ups of the seals so far committed. After a failure the rest wait for another call. One
 * thread at a time may post. */
SLV_MUST_CHECK slv_status slv_sealer_post_rollups(slv_sealer *sealer, slv_gateway *gateway,
                                                  slv_error *err);

/* As slv_gateway_invoke, with its seals. A roll-up that it owes is committed before the transaction
 * is sent, so that no crash leaves a seal unproven. */
SLV_MUST_CHECK slv_status slv_sealer_invoke(slv_sealer *sealer, slv_signer_client *signer,
                                            slv_gateway *gateway, const slv_request *request,
                                            slv_outcome *outcome, slv_error *err);

#endif
