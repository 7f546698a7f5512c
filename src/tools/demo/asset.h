/* A small asset chaincode, with the basic functions of the Go example, so that the demo needs no
 * Go.
 */
#ifndef SLV_TOOLS_DEMO_ASSET_H
#define SLV_TOOLS_DEMO_ASSET_H

#include "service/shim/shim.h"

slv_chaincode slv_asset_chaincode;

#endif
