/* What the commands that enrol and revoke work with: trust files, a peer, an authority's key
 * wherever it lives, and perhaps a signer. */
#ifndef SLV_CLI_DESK_H
#define SLV_CLI_DESK_H

#include "authority/authority.h"
#include "cli/args.h"
#include "client/signer/records.h"

extern const slv_option slv_desk_options[];    /* --authority and --issuer */
extern const slv_option slv_subject_options[]; /* which key, whose it is, and --prepare */
extern const slv_option slv_expires_option[];

#define SLV_DESK_CHANNELS_MAX 256

/* The channel of one --trust, and the work on it. */
typedef struct slv_desk_channel {
    slv_trust trust;
    slv_authority authority;
    slv_key *issuer_key; /* the public half of the version that is in use here */
    slv_docket docket;
    slv_error failure; /* its status is SLV_OK until the work here has failed */
    struct slv_desk_channel *prev, *next;
} slv_desk_channel;

/* Start from {0}. */
typedef struct slv_desk {
    slv_connection connection;
    slv_orderer_settings orderers; /* for a revocation */
    slv_desk_channel *channels;
    size_t channel_count;
    cJSON *left_out;           /* the name of each channel with work and no --trust, by genesis */
    slv_signer_client *signer; /* NULL unless the command was given one */
    slv_key *authority_key;    /* of --authority; only the public half with `request_path` */
    const char *issuer;        /* the authority's name on the signer, or NULL */
    const char *request_path;  /* where to leave the drafts for an offline root, or NULL */
} slv_desk;

static inline slv_view slv_desk_genesis(const slv_desk_channel *channel)
{
    return SLV_VIEW_OF(channel->trust.genesis);
}

void slv_desk_clear(slv_desk *desk);

SLV_MUST_CHECK slv_status slv_desk_open(const slv_args *args, slv_desk *desk, slv_error *err);
/* For records that are signed already: it has no authority's key. */
SLV_MUST_CHECK slv_status slv_desk_open_for_carrying(const slv_args *args, bool needs_signer,
                                                     slv_desk *desk, slv_error *err);

/* The key that --key, with --key-version, or --public names. `role` stays as it is unless the key
 * is on the signer. The caller frees `key`. */
SLV_MUST_CHECK slv_status slv_desk_read_subject(const slv_args *args, const slv_desk *desk,
                                                bool to_revoke, slv_key **key, slv_role *role,
                                                slv_error *err);

/* NULL if no --trust is for that channel. */
slv_desk_channel *slv_desk_find_channel(const slv_desk *desk, slv_view genesis);

/* Notes that the command's work is also due on a channel that it has no trust file for. */
SLV_MUST_CHECK slv_status slv_desk_leave_out(slv_desk *desk, const slv_held_channel *channel,
                                             slv_error *err);

/* Signs each item of the channel's docket that has no record yet. */
SLV_MUST_CHECK slv_status slv_desk_sign(const slv_desk *desk, slv_desk_channel *channel,
                                        slv_error *err);

SLV_MUST_CHECK slv_status slv_args_expiry(const slv_args *args, int64_t *expires_s, slv_error *err);

#endif
