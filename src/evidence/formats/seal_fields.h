/* What reading a seal and applying one have in common. */
#ifndef SLV_EVIDENCE_FORMATS_SEAL_FIELDS_H
#define SLV_EVIDENCE_FORMATS_SEAL_FIELDS_H

#include "evidence/formats/seal.h"

/* Field numbers in ChaincodeInvocationSpec that Fabric does not know, and so skips. */
#define SLV_FIELD_SEAL      1001
#define SLV_FIELD_SIGNATURE 1002

/* The Seal message, from `mode`, `key_id` and `transient`. */
void slv_write_seal_message(slv_writer *out, const slv_seal *seal);

SLV_MUST_CHECK slv_status slv_transient_mac(slv_pb_list transient, slv_view salt,
                                            uint8_t mac[SLV_SHA384_BYTES], slv_error *err);

#endif
