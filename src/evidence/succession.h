/* When one key may prove the roll-up seals of another, as the next key does after a rotation. */
#ifndef SLV_EVIDENCE_SUCCESSION_H
#define SLV_EVIDENCE_SUCCESSION_H

#include "evidence/keyring.h"

typedef struct slv_succession {
    const slv_credential
        *sealer; /* of the seal's key. Its own standing is for the caller to check */
    uint64_t seal_block;
    int64_t seal_time_s;
    slv_view successor_id; /* of the key that signed the roll-up, in the sealer's MSP */
    uint64_t rollup_block;
} slv_succession;

/* The successor must not be revoked up to this block. If the roll-up's alone counted, a thief could
 * prove in advance what it will seal in another key's name once the stolen one is revoked. */
static inline uint64_t slv_succession_last_block(const slv_succession *succession)
{
    return succession->seal_block > succession->rollup_block ? succession->seal_block
                                                             : succession->rollup_block;
}

/* The enrolment that lets the successor prove the seal, by the records so far; or NULL. */
const slv_credential *slv_succession_find(const slv_succession *succession,
                                          const slv_keyring *keyring);

#endif
