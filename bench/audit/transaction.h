/* Envelopes as a peer stores them, with an endorsement from each organisation. Ids, hashes and
 * seals are true. Fabric's own ECDSA signatures are filler of the right length. */
#ifndef SLV_BENCH_AUDIT_TRANSACTION_H
#define SLV_BENCH_AUDIT_TRANSACTION_H

#include "bench/audit/consortium.h"
#include "evidence/formats/seal.h"

#define BENCH_UNSEALED ((slv_seal_mode)0)

/* Appends a transaction that creates asset `number`, from client `number % BENCH_CLIENTS`. If it is
 * sealed, `digest` is what its key vouches for. */
SLV_MUST_CHECK slv_status bench_write_asset(const bench_consortium *consortium, uint64_t number,
                                            slv_seal_mode mode, slv_writer *envelope,
                                            uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err);

/* Appends a transaction that puts a record to the registry. It has no write, as for a roll-up. */
SLV_MUST_CHECK slv_status bench_write_posting(const bench_consortium *consortium, slv_view record,
                                              slv_writer *envelope, slv_error *err);

#endif
