/* What the commands that enrol and revoke work with: a trust file, a peer, an authority's key
 * wherever it lives, and perhaps a signer. */
#ifndef SLV_CLI_DESK_H
#define SLV_CLI_DESK_H

#include "authority/authority.h"
#include "cli/args.h"
#include "signer/client_records.h"

extern const slv_option slv_desk_options[];    /* --authority and --issuer */
extern const slv_option slv_subject_options[]; /* which key, whose it is, and --prepare */
extern const slv_option slv_expires_option[];

/* Start from {0}. */
typedef struct slv_desk {
    slv_trust trust;
    slv_authority authority;
    slv_signer_client *signer; /* NULL unless the command was given one */
    slv_key *authority_key;    /* only the public half, with `issuer` or `request_path` */
    const char *issuer;        /* the authority's name on the signer, or NULL */
    const char *request_path;  /* where to leave the drafts for an offline root, or NULL */
} slv_desk;

void slv_desk_clear(slv_desk *desk);

SLV_MUST_CHECK slv_status slv_desk_open(const slv_args *args, slv_desk *desk, slv_error *err);
/* For records that are signed already: it has no authority's key. */
SLV_MUST_CHECK slv_status slv_desk_open_for_carrying(const slv_args *args, bool needs_signer,
                                                     slv_desk *desk, slv_error *err);

/* The key that --key, with --key-version, or --public names. `role` stays as it is unless the key
 * is on the signer. The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_desk_read_subject(const slv_args *args, const slv_desk *desk,
                                                slv_key **key, slv_role *role, slv_error *err);

/* Has the signer post the key's roll-ups, since one that lands after a revocation proves nothing.
 * Then gives the next block, by our peer or by the signer's, whichever is ahead. */
SLV_MUST_CHECK slv_status slv_desk_drain(const slv_desk *desk, const char *name,
                                         uint64_t *next_block, slv_error *err);

/* Signs each item that has no record yet. */
SLV_MUST_CHECK slv_status slv_desk_sign(const slv_desk *desk, slv_docket *docket, slv_error *err);

SLV_MUST_CHECK slv_status slv_args_expiry(const slv_args *args, int64_t *expires_s, slv_error *err);

#endif
