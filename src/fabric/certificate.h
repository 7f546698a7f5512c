/* Who a creator's certificate says it is. Whether a CA vouches for that is Fabric's to check. */
#ifndef SLV_FABRIC_CERTIFICATE_H
#define SLV_FABRIC_CERTIFICATE_H

#include "base/bytes.h"

#define SLV_CERTIFICATE_MAX_BYTES ((size_t)64 << 10)

/* Start from {0}. The views last until it is cleared. */
typedef struct slv_certificate {
    slv_writer der;
    slv_view subject; /* a DER Name */
    slv_view issuer;  /* a DER Name */
    slv_view version; /* these two for slv_certificate_attributes */
    slv_view after_subject;
} slv_certificate;

/* Reads the certificate that Fabric reads in a creator's PEM. Fast enough for every transaction: it
 * decodes no public key. */
SLV_MUST_CHECK slv_status slv_certificate_parse(slv_view pem, slv_certificate *certificate,
                                                slv_error *err);
void slv_certificate_clear(slv_certificate *certificate);

/* The JSON in which Fabric CA puts an identity's attributes, by which chaincode grants access.
 * Empty if there is none. SLV_E_FORMAT wherever two readers might find different ones. */
SLV_MUST_CHECK slv_status slv_certificate_attributes(const slv_certificate *certificate,
                                                     slv_view *attributes, slv_error *err);

/* Appends the DER of the first certificate in a PEM file as someone saved it; nothing if it has
 * none. */
SLV_MUST_CHECK slv_status slv_certificate_find(slv_view saved, slv_writer *der, slv_error *err);
/* From a file as someone saved it, DER or PEM in any encoding, to PEM that slv_certificate_parse
 * reads. */
SLV_MUST_CHECK slv_status slv_certificate_tidy(slv_view saved, slv_writer *pem, slv_error *err);

#endif
