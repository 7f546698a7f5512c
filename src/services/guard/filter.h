/* One peer's stream to the chaincode, without I/O: messages in, messages out.
 *
 * It adds nothing to a transaction. It passes each message on as it came, or fails the transaction,
 * so endorsements agree between organisations that have a guard and those that do not. */
#ifndef SLV_SERVICES_GUARD_FILTER_H
#define SLV_SERVICES_GUARD_FILTER_H

#include "services/guard/packages.h"
#include "services/guard/policy.h"

#define SLV_FILTER_RUNNING_MAX  10000  /* a peer's own default limit is 2,500 */
#define SLV_FILTER_ABANDONED_MS 600000 /* by default a peer gives a transaction up after 30 s */

/* How a transaction went. One that is refused in observe mode went on all the same. */
typedef struct slv_filter_report {
    slv_admission admission;
    slv_guard_cause refusal; /* or SLV_CAUSE_NONE */
    bool failed;             /* by the guard */
    slv_view creator;
    slv_view reason; /* of the refusal, from its code on */
} slv_filter_report;

typedef struct slv_filter_output {
    void (*to_peer)(void *user, slv_view message);
    void (*to_chaincode)(void *user, slv_view message);
    void (*report)(void *user, const slv_filter_report *report); /* once for each transaction */
    void *user;
} slv_filter_output;

/* Set the first three members, and zero the rest. */
typedef struct slv_filter {
    const slv_guard_policy *policy;
    slv_filter_output output;
    const slv_package_ids *package_ids; /* that the peer may expect */
    bool introduced;                    /* the chaincode has sent REGISTER */
    bool registered;                    /* and the peer has accepted it */
    slv_package_ids offered;
    slv_writer package_id; /* the last of those */
    struct slv_running *running;
} slv_filter;

/* After a failure the stream must end. */
SLV_MUST_CHECK slv_status slv_filter_from_peer(slv_filter *filter, slv_view bytes, int64_t unix_s,
                                               int64_t steady_ms, slv_error *err);
SLV_MUST_CHECK slv_status slv_filter_from_chaincode(slv_filter *filter, slv_view bytes,
                                                    slv_error *err);

/* A peer passes over a REGISTER with the wrong id in silence. This sends one with the next id, if
 * one is left. The peer must have had the time to answer the last: two are an error to it. */
SLV_MUST_CHECK slv_status slv_filter_offer_id(slv_filter *filter, slv_error *err);

size_t slv_filter_running(const slv_filter *filter);

/* The chaincode is gone: fails every transaction that it was running. */
void slv_filter_abort(slv_filter *filter, const slv_error *why);
void slv_filter_clear(slv_filter *filter);

#endif
