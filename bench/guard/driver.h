/* The benchmark's side of the wire. Each job prints one line of JSON, and fails if a call does. */
#ifndef SLV_BENCH_GUARD_DRIVER_H
#define SLV_BENCH_GUARD_DRIVER_H

#include "client/peer/gateway.h"
#include "crypto/keys/key.h"

/* A user of the network, who holds an enrolled key. */
typedef struct bench_client {
    slv_gateway *gateway;
    slv_key *key;
} bench_client;

SLV_MUST_CHECK slv_status bench_client_open(const char *profile, const char *key_file,
                                            bench_client *client, slv_error *err);
void bench_client_clear(bench_client *client);

/* Appends a sealed gateway.ProposedTransaction that creates a new asset. */
SLV_MUST_CHECK slv_status bench_client_propose(const bench_client *client, slv_writer *sealed,
                                               slv_error *err);

/* Commits `count` transactions, which these keys seal in turn. */
SLV_MUST_CHECK slv_status bench_commit(slv_gateway *gateway, slv_key *const *keys, size_t key_count,
                                       size_t count, slv_error *err);
/* Has a transaction endorsed, up to `count` times, until the key is refused as revoked. */
SLV_MUST_CHECK slv_status bench_await_refusal(const bench_client *client, size_t count,
                                              slv_error *err);

typedef slv_status bench_job(const bench_client *client, size_t count, char **args, slv_error *err);

/* Plays a peer. `count` transactions go to each of two addresses in turn, one at a time. */
bench_job bench_compare;
/* Plays a peer that starts `count` transactions at one address, and answers none until it has. */
bench_job bench_flood;
/* Commits `count` transactions through the network. */
bench_job bench_load;

/* These take a trust file and its root's key. */
/* Enrols `count` new keys, and commits two transactions with each. */
bench_job bench_crowd;
/* Puts `count` false revocations. */
bench_job bench_junk;
/* Revokes the key, and times the way from that block to a refusal, in up to `count` tries. */
bench_job bench_revoke;

#endif
