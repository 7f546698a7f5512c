/* Keeps an audit at a live peer's tip until it is told to stop. */
#ifndef SLV_AUDIT_FOLLOW_FOLLOW_H
#define SLV_AUDIT_FOLLOW_FOLLOW_H

#include "audit/checkpoints/witness.h"
#include "audit/classical/classical.h"
#include "net/address.h"

/* A failure of one of these ends the audit. */
typedef struct slv_follow_events {
    slv_status (*finding)(const slv_finding *finding, slv_error *err);
    slv_status (*notice)(const slv_notice *notice, slv_error *err);
    /* Each time it has connected, and reached the height that the peer had then. */
    slv_status (*caught_up)(const slv_audit_result *result, uint64_t finding_count, slv_error *err);
    slv_status (*checkpoint)(const slv_statement *statement, slv_error *err);
    /* For each entry of the trust file once it has caught up, and again if one matches later. */
    slv_status (*acknowledgement)(const slv_audit_result *result, size_t position, slv_error *err);
} slv_follow_events;

typedef struct slv_follow_config {
    slv_gateway *peer;
    slv_audit_basis basis;    /* without bare keys, and without a history: it keeps its own */
    const char *trust_path;   /* of the basis's trust file, or NULL */
    slv_classical *classical; /* that is among the observers, or NULL */
    slv_given_checkpoint *checkpoints; /* to hold the history against, once it has caught up */
    size_t checkpoint_count;
    const char *state;             /* the file to resume from, or NULL */
    const slv_address *operations; /* for probes and metrics, or NULL */
    const slv_witness *witness;    /* or NULL, and then the next two mean nothing */
    const char *checkpoint_path;
    int64_t checkpoint_every_ms;
    const slv_follow_events *events;
} slv_follow_config;

/* Runs until SIGTERM or SIGINT, and then concludes as an audit does. A lost
 * peer is dialled again; one whose history is no longer the audited one is SLV_E_VERIFY at once. */
SLV_MUST_CHECK slv_status slv_follow(const slv_follow_config *config, slv_error *err);

#endif
