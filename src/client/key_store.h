/* The key records that have been accepted, and how far each ledger has been read, in SQLite.
 *
 * A record is a fact: this authority signed it, and it landed in that block. Whether it counts is
 * decided each time that it is read back. So no record is ever taken out, and readers with other
 * roots, other peers and other positions can share one store. */
#ifndef SLV_CLIENT_KEY_STORE_H
#define SLV_CLIENT_KEY_STORE_H

#include "evidence/formats/trust.h"
#include "fabric/block.h"
#include "fabric/lifecycle.h"

typedef struct slv_key_store slv_key_store;

/* Creates the file if it is not there. For NULL the store is in memory. Channels, threads and
 * processes may share one. */
SLV_MUST_CHECK slv_status slv_key_store_open(const char *path, slv_key_store **store,
                                             slv_error *err);
void slv_key_store_close(slv_key_store *store);
SLV_DEFINE_AUTO(slv_key_store, slv_key_store_close)

/* Whether opening it would work. Changes nothing. */
SLV_MUST_CHECK slv_status slv_key_store_check(const char *path, slv_error *err);

/* Every write goes between these two. `end` commits if `outcome` is SLV_OK. */
SLV_MUST_CHECK slv_status slv_key_store_begin(slv_key_store *store, slv_error *err);
SLV_MUST_CHECK slv_status slv_key_store_end(slv_key_store *store, slv_status outcome,
                                            slv_error *err);

/* Records. `trust` only names the channel and its registry. */

typedef struct slv_stored_record {
    slv_view bytes;
    slv_view tx_id;
    uint64_t block;
    bool before_snapshot; /* it landed in `block` or earlier, and the peer cannot say where */
    bool lost;            /* the ledger has another block with that number now */
} slv_stored_record;

SLV_MUST_CHECK slv_status slv_key_store_add(slv_key_store *store, const slv_trust *trust,
                                            const slv_stored_record *record, slv_error *err);
/* Gives its block to the copy of this record from before a snapshot, if there is one. */
SLV_MUST_CHECK slv_status slv_key_store_place(slv_key_store *store, const slv_trust *trust,
                                              const slv_stored_record *record, slv_error *err);

typedef slv_status slv_stored_record_visitor(void *context, const slv_stored_record *record,
                                             slv_error *err);
/* The records about one key in ledger order, but with the lost ones last. For an empty `key_id`,
 * those that bear on every key: the records about issuers and endorsers, and those that this
 * release cannot read.
 */
SLV_MUST_CHECK slv_status slv_key_store_read(slv_key_store *store, const slv_trust *trust,
                                             slv_view key_id, slv_stored_record_visitor *visit,
                                             void *context, slv_error *err);

/* A walk through the enrolments that share an slv_enrolment_holder_index, the newest first. */
typedef struct slv_holder_cursor {
    int64_t holder;
    int64_t position; /* INT64_MAX at the start, and 0 once there is no next one */
} slv_holder_cursor;

/* Gives the key that the next one enrols. It may not count, or be another holder's. */
SLV_MUST_CHECK slv_status slv_key_store_next_of_holder(slv_key_store *store, const slv_trust *trust,
                                                       slv_holder_cursor *cursor,
                                                       uint8_t key_id[SLV_KEY_ID_BYTES],
                                                       slv_error *err);

/* Appends the id of each key that this organisation has a record about, the issuers' first. */
SLV_MUST_CHECK slv_status slv_key_store_list_keys(slv_key_store *store, const slv_trust *trust,
                                                  const char *msp_id, slv_writer *key_ids,
                                                  slv_error *err);

/* Finds the first copy of the record with this hash. `tx_id` may be NULL. */
SLV_MUST_CHECK slv_status slv_key_store_find(slv_key_store *store, const slv_trust *trust,
                                             slv_view hash, bool *found,
                                             char tx_id[SLV_TX_ID_CHARS + 1], slv_error *err);

/* Whether that key may have signed a revocation in those blocks. */
SLV_MUST_CHECK slv_status slv_key_store_has_revocation(slv_key_store *store, const slv_trust *trust,
                                                       slv_view signer_id, slv_block_range blocks,
                                                       bool *found, slv_error *err);

/* Blocks. A network that is restored from a backup makes some blocks anew. */

/* Notes the hash of a block from which something is stored. */
SLV_MUST_CHECK slv_status slv_key_store_add_block(slv_key_store *store, const slv_trust *trust,
                                                  uint64_t number, slv_view hash, slv_error *err);
/* Whether something is stored from a block with that number and another hash. */
SLV_MUST_CHECK slv_status slv_key_store_has_other_block(slv_key_store *store,
                                                        const slv_trust *trust, uint64_t number,
                                                        slv_view hash, bool *found, slv_error *err);
/* Marks that block's records as lost, and forgets all else that rests on it. */
SLV_MUST_CHECK slv_status slv_key_store_lose_block(slv_key_store *store, const slv_trust *trust,
                                                   uint64_t number, slv_error *err);

/* Positions. */

/* Under these roots, the store has the records of blocks `first` to `next` - 1, and those of the
 * valid transactions before. */
typedef struct slv_position {
    slv_view roots; /* as slv_roots_encode gives them */
    uint64_t first;
    uint64_t next;
    uint8_t hash[SLV_BLOCK_HASH_BYTES]; /* of block `next` - 1 */
} slv_position;

/* Some earlier positions are kept too, for a peer that has not come so far. */
SLV_MUST_CHECK slv_status slv_key_store_add_position(slv_key_store *store, const slv_trust *trust,
                                                     const slv_position *position, slv_error *err);
/* Gives those of the channel, the furthest first. They are in `arena`. */
SLV_MUST_CHECK slv_status slv_key_store_positions(slv_key_store *store, const slv_trust *trust,
                                                  slv_arena *arena, const slv_position **positions,
                                                  size_t *count, slv_error *err);
/* The greatest height that any reader has seen, or 0. */
SLV_MUST_CHECK slv_status slv_key_store_height(slv_key_store *store, const slv_trust *trust,
                                               uint64_t *height, slv_error *err);

/* Configurations. */

/* Keeps the envelope of a configuration block, unless it has a later one. */
SLV_MUST_CHECK slv_status slv_key_store_add_configuration(slv_key_store *store,
                                                          const slv_trust *trust, slv_view envelope,
                                                          uint64_t block, slv_error *err);
/* Appends it, if there is one. */
SLV_MUST_CHECK slv_status slv_key_store_configuration(slv_key_store *store, const slv_trust *trust,
                                                      slv_writer *envelope, slv_error *err);

/* Packages. */

SLV_MUST_CHECK slv_status slv_key_store_add_step(slv_key_store *store, const slv_trust *trust,
                                                 const slv_lifecycle_step *step, uint64_t block,
                                                 slv_error *err);

/* Start from {0}. Each is empty if there is none, or if its block has not been read. */
typedef struct slv_approved_packages {
    slv_writer current; /* for the definition that is committed */
    slv_writer coming;  /* for a later one */
} slv_approved_packages;

void slv_approved_packages_clear(slv_approved_packages *packages);

/* By the blocks below `height`. */
SLV_MUST_CHECK slv_status slv_key_store_packages(slv_key_store *store, const slv_trust *trust,
                                                 const char *chaincode, const char *msp_id,
                                                 uint64_t height, slv_approved_packages *packages,
                                                 slv_error *err);

/* What guards know of a package, whose id also fixes its address. */
typedef enum slv_package_use { /* stored by number */
    SLV_PACKAGE_UNKNOWN,
    SLV_PACKAGE_AWAITED, /* it was approved in place of a guard's own */
    SLV_PACKAGE_DIALLED, /* a peer has dialled a guard for it */
} slv_package_use;

/* It only ever moves on. This write needs no slv_key_store_begin. */
SLV_MUST_CHECK slv_status slv_key_store_set_package_use(slv_key_store *store, slv_view package_id,
                                                        slv_package_use use, slv_error *err);
SLV_MUST_CHECK slv_status slv_key_store_package_use(slv_key_store *store, slv_view package_id,
                                                    slv_package_use *use, slv_error *err);

#endif
