/* What the registry holds about the keys of a docket, as any reader would judge it. */
#ifndef SLV_AUTHORITY_SURVEY_H
#define SLV_AUTHORITY_SURVEY_H

#include "authority/docket.h"
#include "evidence/keyring.h"
#include "fabric/gateway.h"

/* A record that bears on one of the keys, or on an issuer of their organisation. */
typedef struct slv_find {
    slv_view record;
    slv_landing landing;
    slv_draft draft;
    bool accepted;
    struct slv_find *prev, *next;
    struct slv_find *next_of_key;
} slv_find;

/* Start from {0}. */
typedef struct slv_survey {
    slv_keyring *keyring; /* has been offered the finds */
    uint64_t height;
    slv_find *finds;
    struct slv_surveyed_key *keys;
    struct slv_surveyed_transaction *transactions;
    slv_arena arena;
} slv_survey;

void slv_survey_clear(slv_survey *survey);

/* The docket is not empty. */
SLV_MUST_CHECK slv_status slv_survey_take(slv_gateway *gateway, const slv_trust *trust,
                                          const slv_docket *docket, slv_survey *survey,
                                          slv_error *err);

/* The record that the keyring has this enrolment from, or NULL if that is not in the registry. */
const slv_find *slv_survey_source(const slv_survey *survey, const slv_credential *credential);

#endif
