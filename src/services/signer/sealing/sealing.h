/* Sealing with a stored key: whether it may, and then the seal, of whatever kind. */
#ifndef SLV_SERVICES_SIGNER_SEALING_SEALING_H
#define SLV_SERVICES_SIGNER_SEALING_SEALING_H

#include "evidence/formats/envelope_seal.h"
#include "services/signer/routes/call.h"

/* Refuses a setting that needs roll-ups, if this signer posts none. */
SLV_MUST_CHECK slv_status slv_signer_check_setting(slv_call *call, slv_seal_setting setting,
                                                   slv_error *err);

/* What a caller wants sealed. */
typedef struct slv_seal_job {
    slv_seal_subject subject; /* of a request seal, only the kind */
    slv_proposed proposed;    /* of a request seal */
    slv_header header;        /* an endorsement may come without */
    slv_creator holder;       /* the identity that the key must be enrolled to */
    bool has_setting;         /* else the key's own holds */
    slv_seal_setting setting;
    slv_sealing how; /* but for the key, and the mode if the setting leads to a roll-up */
} slv_seal_job;

/* Start from {0}. */
typedef struct slv_made_seal {
    slv_writer bytes; /* the sealed proposal, or the Seal message */
    slv_seal_choice choice;
    slv_algorithm algorithm;
    uint64_t enrolment_version; /* 0 if the key has no enrolment */
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
} slv_made_seal;

void slv_made_seal_clear(slv_made_seal *made);

/* With the key that the call names or, if it names none, the holder's. If the choice has a lane,
 * the seal may leave the signer only once the digest is stored there. */
SLV_MUST_CHECK slv_status slv_signer_seal(slv_call *call, const slv_seal_job *job,
                                          slv_made_seal *made, slv_error *err);

#endif
