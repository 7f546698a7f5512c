/* A signature as Transit writes one: "vault:v", the key's version, ":" and base64. */
#ifndef SLV_SERVICES_SIGNER_TRANSIT_SIGNATURE_H
#define SLV_SERVICES_SIGNER_TRANSIT_SIGNATURE_H

#include "crypto/keys/key.h"

typedef enum slv_marshalling {
    SLV_MARSHAL_ASN1, /* the signature's own bytes */
    SLV_MARSHAL_JWS,  /* unpadded base64url; for ECDSA, r and s side by side (RFC 7518, 3.4) */
} slv_marshalling;

typedef struct slv_signature_form {
    slv_algorithm algorithm;
    slv_marshalling marshalling;
} slv_signature_form;

/* Appends the text. */
SLV_MUST_CHECK slv_status slv_transit_signature_write(slv_signature_form form, int64_t version,
                                                      slv_view signature, slv_writer *text,
                                                      slv_error *err);

/* Appends the signature as slv_key_verify takes it. SLV_E_FORMAT for text that holds none. */
SLV_MUST_CHECK slv_status slv_transit_signature_parse(slv_signature_form form, slv_view text,
                                                      int64_t *version, slv_writer *signature,
                                                      slv_error *err);

#endif
