/* The roll-ups that one transaction is to carry. */
#ifndef SLV_SIGNER_ROLLUPS_LOAD_H
#define SLV_SIGNER_ROLLUPS_LOAD_H

#include "signer/rollups/internal.h"

#define SLV_PUT_RECORDS_MAX 256

/* One of them, and the row of the journal that it stands for. */
typedef struct slv_parcel {
    slv_lane *lane;
    int64_t stamp;
    uint64_t seals;
    size_t len;
    uint8_t signer_id[SLV_KEY_ID_BYTES];
} slv_parcel;

/* Set `capacity`, and zero the rest. */
typedef struct slv_put {
    size_t capacity;
    size_t count;
    slv_parcel parcels[SLV_PUT_RECORDS_MAX];
    slv_writer records; /* end to end */
} slv_put;

void slv_put_clear(slv_put *put);
bool slv_put_has_room(const slv_put *put);

/* Makes the lane's roll-ups that are due, and adds as many as fit unless `put` is NULL.
 * SLV_E_DENIED as for slv_prover_find. */
SLV_MUST_CHECK slv_status slv_put_load(slv_put *put, slv_lane *lane, slv_error *err);

#endif
