/* The part of a trust file that decides which records are accepted: its registry and its roots. */
#ifndef SLV_CLIENT_ROOTS_H
#define SLV_CLIENT_ROOTS_H

#include "evidence/formats/trust.h"

/* Start from {0}. `trust` borrows from the file that it was made from. */
typedef struct slv_roots {
    slv_trust trust;
    slv_view encoded; /* equal for equal roots */
    slv_arena arena;
} slv_roots;

void slv_roots_clear(slv_roots *roots);

SLV_MUST_CHECK slv_status slv_roots_all(const slv_trust *trust, slv_roots *roots, slv_error *err);

/* Only the roots that `encoded` has too, each in the blocks for which both trust it. There may be
 * none. */
SLV_MUST_CHECK slv_status slv_roots_shared(const slv_trust *trust, slv_view encoded,
                                           slv_roots *roots, slv_error *err);

/* Calls `visit` with each run of blocks in which `encoded` trusts a root and `roots` do not. */
typedef slv_status slv_root_visitor(void *context, slv_view key_id, slv_block_range blocks,
                                    slv_error *err);
SLV_MUST_CHECK slv_status slv_roots_visit_dropped(const slv_roots *roots, slv_view encoded,
                                                  slv_root_visitor *visit, void *context,
                                                  slv_error *err);

#endif
