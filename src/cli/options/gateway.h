/* The options of every command that talks to a peer: --profile, --channel and --timeout. */
#ifndef SLV_CLI_OPTIONS_GATEWAY_H
#define SLV_CLI_OPTIONS_GATEWAY_H

#include "cli/args.h"
#include "client/peer/gateway.h"

extern const slv_option slv_gateway_options[];

/* Takes the settings from --profile, else SELVAGE_PROFILE, else the CORE_PEER_* variables. They
 * need not name a channel. */
SLV_MUST_CHECK slv_status slv_args_read_connection(const slv_args *args, slv_connection *connection,
                                                   slv_error *err);
/* With those settings, which must then name one. */
SLV_MUST_CHECK slv_status slv_args_open_gateway(const slv_args *args, slv_gateway **gateway,
                                                slv_error *err);

#endif
