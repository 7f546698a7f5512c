/* What a client checks before it puts its own signature on what a signer sent back. */
#ifndef SLV_EVIDENCE_FORMATS_SEAL_MATCH_H
#define SLV_EVIDENCE_FORMATS_SEAL_MATCH_H

#include "evidence/formats/seal.h"

/* Both are a gateway.ProposedTransaction. SLV_E_VERIFY unless `sealed` is `original` with a seal
 * and no other change. `mode` is the one asked for, or 0 for any; a signer may fall back from
 * roll-up to inline. The seal's signature is not verified: that takes the key, and is for guards
 * and auditors to do. */
SLV_MUST_CHECK slv_status slv_seal_match(slv_view original, slv_view sealed, slv_seal_mode mode,
                                         slv_error *err);

#endif
