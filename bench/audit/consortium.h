/* Who is on the generated channel: two organisations, each with a root, an issuer, a peer and
 * some clients. */
#ifndef SLV_BENCH_AUDIT_CONSORTIUM_H
#define SLV_BENCH_AUDIT_CONSORTIUM_H

#include "evidence/formats/record.h"
#include "tools/sandbox/channel.h"

#define BENCH_CHAINCODE  "asset"
#define BENCH_CLIENTS    8
#define BENCH_ENROLMENTS (SLV_CHANNEL_MEMBERS + BENCH_CLIENTS)

typedef struct bench_user {
    slv_identity *identity;
    slv_key *key;
} bench_user;

/* Start from {0}. Client `i` belongs to organisation `i % SLV_CHANNEL_MEMBERS`. */
typedef struct bench_consortium {
    slv_channel channel;
    slv_key *roots[SLV_CHANNEL_MEMBERS];
    slv_key *issuers[SLV_CHANNEL_MEMBERS];
    slv_identity *peers[SLV_CHANNEL_MEMBERS];
    bench_user clients[BENCH_CLIENTS];
    uint8_t genesis[SLV_GENESIS_BYTES]; /* for the caller to fill, once block 0 exists */
} bench_consortium;

SLV_MUST_CHECK slv_status bench_consortium_init(bench_consortium *consortium, slv_error *err);
void bench_consortium_clear(bench_consortium *consortium);

/* Appends one of the BENCH_ENROLMENTS signed records. The issuers' come first. */
SLV_MUST_CHECK slv_status bench_consortium_enrol(const bench_consortium *consortium, size_t index,
                                                 slv_writer *record, slv_error *err);

/* Makes `folder`/trust.yaml, whose one rule requires seals from `first_block` on. */
SLV_MUST_CHECK slv_status bench_consortium_write_trust(const bench_consortium *consortium,
                                                       uint64_t first_block, const char *folder,
                                                       slv_error *err);

#endif
