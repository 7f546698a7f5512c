/* The package ids that peers may dial the guard for, and whether they have gone elsewhere.
 *
 * A peer runs the package that its organisation has approved for the chaincode. After an upgrade
 * that has a new id, and perhaps another address. The guard can tell which only by being dialled.
 */
#ifndef SLV_SERVICES_GUARD_PACKAGES_H
#define SLV_SERVICES_GUARD_PACKAGES_H

#include "client/key_view.h"
#include "services/guard/config.h"

/* A set of ids, in order. Start from {0}. */
typedef slv_writer slv_package_ids;

void slv_package_ids_add(slv_package_ids *ids, slv_view id);
bool slv_package_ids_has(const slv_package_ids *ids, slv_view id);
/* The first of `ids` that `others` lacks; or empty. */
slv_view slv_package_ids_first_not_in(const slv_package_ids *ids, const slv_package_ids *others);

/* Set the first three members, and zero the rest. For the loop's thread, but for `bypassed`. */
typedef struct slv_packages {
    const slv_guard_config *config;
    slv_key_view *const *views; /* one for each of its channels */
    slv_key_store *store;
    slv_package_ids candidates; /* the likeliest first; the configured one is among them */
    slv_package_ids accepted;   /* by a peer that dialled this guard */
    slv_writer last_accepted;   /* since the last change of approval */
    slv_writer approved[SLV_GUARD_CHANNELS_MAX];
    _Atomic bool bypassed[SLV_GUARD_CHANNELS_MAX]; /* no peer has dialled for the approved one */
} slv_packages;

void slv_packages_clear(slv_packages *packages);

/* Asks the views again, and logs what has changed. */
void slv_packages_refresh(slv_packages *packages);
void slv_packages_note_accepted(slv_packages *packages, slv_view id);

#endif
