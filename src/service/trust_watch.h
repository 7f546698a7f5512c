/* Reloading a service's trust files: at SIGHUP, and when one has changed and then stood still.
 *
 * Every version that came into force lasts until the service is cleared, and never changes. So no
 * call in flight, on whichever thread, needs a lock or a count to go on with the one that it saw.
 * All versions of a file have the channel, the genesis and the registry of the first. */
#ifndef SLV_SERVICE_TRUST_WATCH_H
#define SLV_SERVICE_TRUST_WATCH_H

#include "client/key_view.h"
#include "service/service.h"

/* Only the first two are required. What the pointers lead to lasts until slv_service_close. */
typedef struct slv_trust_use {
    const char *path;
    const slv_trust *first; /* as the service read it from there */
    /* A shallow copy of `first`, which is kept up to date in place. Other threads than the loop's
     * read only its channel, genesis and registry. */
    slv_trust *copy;
    slv_key_view *view; /* made from `first` */
    /* On the loop, before the two above change. A failure keeps the old version in force. */
    slv_status (*take)(void *user, const slv_trust *next, slv_error *err);
    void *user;
} slv_trust_use;

/* After slv_service_init, and before any listener. It logs the file's hash. */
SLV_MUST_CHECK slv_status slv_service_watch_trust(slv_service *service, const slv_trust_use *use,
                                                  slv_error *err);

/* For the rest of this module. The first gives false if a file could not be taken. */
bool slv_service_reload_trust(slv_service *service);
void slv_write_trust_metrics(slv_writer *out, const slv_service *service);
void slv_service_stop_watching_trust(slv_service *service);
void slv_service_free_trust(slv_service *service);

#endif
