/* Audits a ledger on disk or at a peer, and changes nothing there. */
#ifndef SLV_AUDIT_INPUT_INPUT_H
#define SLV_AUDIT_INPUT_INPUT_H

#include "audit/audit.h"
#include "client/peer/gateway.h"

typedef struct slv_audit_input {
    const char *const *paths; /* block files, single blocks or folders, in any order */
    size_t path_count;
    const char *channel; /* which one, where there are several; NULL for the trust file's */
    slv_gateway *peer;   /* in place of paths */
    uint64_t height;     /* reads no block from this number on; 0 reads all */
    bool classical;      /* checks all of Fabric's own signatures, and not only enough of them */
    /* Is told, on any thread, how far the reading has come: in bytes of files, or in blocks of a
     * peer. May be NULL.
     */
    void (*progress)(uint64_t done, uint64_t total);
} slv_audit_input;

/* SLV_OK means that `result`, which starts zeroed, is filled in. slv_audit_conclude then says
 * whether the ledger passed. */
SLV_MUST_CHECK slv_status slv_audit_run(const slv_audit_input *input, const slv_audit_basis *basis,
                                        slv_audit_result *result, slv_error *err);

#endif
