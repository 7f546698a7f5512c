/* The endorser: relays proposals to its own peer, and seals what that peer endorsed. */
#ifndef SLV_SERVICES_ENDORSER_ENDORSER_H
#define SLV_SERVICES_ENDORSER_ENDORSER_H

#include "services/endorser/config.h"

/* Until SIGTERM or SIGINT. */
SLV_MUST_CHECK slv_status slv_endorser_serve(const slv_endorser_config *config, slv_error *err);
/* Reads every file that serving would, and neither listens nor dials. */
SLV_MUST_CHECK slv_status slv_endorser_check(const slv_endorser_config *config, slv_error *err);

#endif
