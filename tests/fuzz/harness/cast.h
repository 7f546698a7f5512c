/* The keys and the channel that inputs refer to. They are the same in every run, so a corpus stays
 * good. Whatever these calls give lasts until the program ends. */
#ifndef FUZZ_CAST_H
#define FUZZ_CAST_H

#include "evidence/keys/keyring.h"
#include "fabric/block.h"
#include "fabric/identity.h"

/* The first four are ML-DSA-44, the quickest. A greater number wraps around. */
#define ROOT      "0" /* of Org1MSP */
#define ISSUER    "1"
#define CLIENT    "2"
#define WITNESS   "3"
#define KEY_65    "4"
#define KEY_87    "5" /* the root of Org2MSP, in blocks 2 to 4 */
#define COMPOSITE "6"
#define CLASSICAL "7"
#define CAST_KEYS 8

#define CAST_NOW   "1800000000"
#define CAST_NOW_S INT64_C(1800000000)

const slv_key *cast_key(uint64_t number);
/* skEncode's bytes; empty for ECDSA. */
slv_view cast_expanded_key(uint64_t number);
/* Deterministic where the algorithm can be. It lasts only until the next call. */
slv_view cast_sign(uint64_t number, slv_view message, slv_view context);

/* The channel "lab". From block 1 Org1MSP must seal "asset", but for CN=batch. In "deal",
 * everything must be sealed but the endorsements of other organisations. */
const slv_trust *cast_trust(void);
const slv_block *cast_genesis(void);
const slv_identity *cast_orderer(void);

/* Enrols the client, composite and classical keys to CN=user, and KEY_65 too but revoked. */
void cast_enrol(slv_keyring *keyring);
/* Has those. In version 2 it has the client key too, and ISSUER and WITNESS as the endorsers
 * CN=left and CN=next. */
const slv_keyring *cast_keyring(void);

/* A file under tests/recorded/receipts, and the trust file there. */
void cast_read_recorded(const char *name, slv_writer *out);
const slv_trust *cast_recorded_trust(void);

#endif
