/* How a Transit request wants its inputs signed: what "prehashed", "hash_algorithm" and
 * "marshaling_algorithm" mean for each type of key. */
#ifndef SLV_SERVICES_SIGNER_TRANSIT_METHOD_H
#define SLV_SERVICES_SIGNER_TRANSIT_METHOD_H

#include "crypto/hash.h"
#include "services/signer/routes/call.h"
#include "services/signer/transit/signature.h"

typedef enum slv_input_kind {
    SLV_INPUT_MESSAGE, /* ML-DSA and the composite hash it themselves, with a context */
    SLV_INPUT_MU,
    SLV_INPUT_TO_HASH, /* standard ECDSA, which has no context */
    SLV_INPUT_DIGEST,
} slv_input_kind;

typedef struct slv_transit_method {
    slv_input_kind input;
    slv_hash_kind hash; /* for SLV_INPUT_TO_HASH */
    slv_signature_form form;
} slv_transit_method;

/* The fields that slv_transit_method_read takes. "algorithm" is the old name of "hash_algorithm".
 * The last two are RSA's: some clients send them with every key, and Vault too passes over them. */
#define SLV_METHOD_FIELDS                                                                          \
    "prehashed", "hash_algorithm", "marshaling_algorithm", "algorithm", "signature_algorithm",     \
        "salt_length"

SLV_MUST_CHECK slv_status slv_transit_method_read(slv_call *call, slv_algorithm algorithm,
                                                  slv_transit_method *method, slv_error *err);

/* Both give SLV_E_FORMAT for a mu or a digest of the wrong length. `context` is empty unless the
 * input is a message. */
SLV_MUST_CHECK slv_status slv_transit_sign(const slv_transit_method *method, const slv_key *key,
                                           slv_view input, slv_view context, slv_writer *signature,
                                           slv_error *err);
SLV_MUST_CHECK slv_status slv_transit_verify(const slv_transit_method *method, const slv_key *key,
                                             slv_view input, slv_view context, slv_view signature,
                                             slv_error *err);

#endif
