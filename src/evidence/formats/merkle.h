/* RFC 9162's Merkle tree (section 2.1), with SHA-384. It is built as the leaves go by, and keeps
 * one hash for each bit of their number. */
#ifndef SLV_EVIDENCE_FORMATS_MERKLE_H
#define SLV_EVIDENCE_FORMATS_MERKLE_H

#include "crypto/hash.h"

#define SLV_MERKLE_BYTES  SLV_SHA384_BYTES
#define SLV_MERKLE_LEVELS 64

typedef struct slv_merkle_node {
    uint8_t bytes[SLV_MERKLE_BYTES];
} slv_merkle_node;

/* The hashes that lead from one leaf to the root, lowest first. */
typedef struct slv_merkle_path {
    uint64_t index;
    size_t count;
    slv_merkle_node nodes[SLV_MERKLE_LEVELS];
} slv_merkle_path;

#define SLV_MERKLE_PATH_VIEW(path) SLV_VIEW((path)->nodes, (path)->count *SLV_MERKLE_BYTES)

/* Start from {0}. It owns nothing, so a copy is a tree too. */
typedef struct slv_merkle {
    uint64_t count;
    slv_merkle_node peaks[SLV_MERKLE_LEVELS]; /* [h]: of 2^h leaves, where `count` has bit h */
    bool following;
    slv_merkle_path path; /* of the leaf that is followed, as far as its peak */
} slv_merkle;

SLV_MUST_CHECK slv_status slv_merkle_add(slv_merkle *tree, slv_view leaf, slv_error *err);
/* Adds leaves of `size` bytes that lie end to end, and follows the first that is `wanted`, unless
 * that is NULL. */
SLV_MUST_CHECK slv_status slv_merkle_add_all(slv_merkle *tree, slv_view leaves, size_t size,
                                             const uint8_t *wanted, slv_error *err);
/* Collects the path of the next leaf to be added. */
void slv_merkle_follow(slv_merkle *tree);

/* More leaves may follow. `path` may be NULL; else a leaf must have been followed and added. */
SLV_MUST_CHECK slv_status slv_merkle_root(const slv_merkle *tree, slv_merkle_node *root,
                                          slv_merkle_path *path, slv_error *err);

/* SLV_E_VERIFY unless `leaf` is number `index`, from 0, of the `count` leaves under `root`. */
SLV_MUST_CHECK slv_status slv_merkle_check(slv_view leaf, uint64_t index, uint64_t count,
                                           slv_view path, slv_view root, slv_error *err);

#endif
