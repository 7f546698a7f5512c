/* The PEM of an identity, read as Fabric reads it: with Go's encoding/pem. docs/formats.md has the
 * rule. If we took another block than Fabric does, a client could show Fabric its own certificate
 * and show us someone else's. */
#ifndef SLV_FABRIC_CREATOR_PEM_H
#define SLV_FABRIC_CREATOR_PEM_H

#include "base/bytes.h"

/* Appends the bytes of the first well-formed block, whatever its label and headers. SLV_E_FORMAT if
 * there is none, or if Go's releases may disagree on which it is. */
SLV_MUST_CHECK slv_status slv_creator_pem_decode(slv_view pem, slv_writer *der, slv_error *err);

#endif
