/* ASN.1 elements, framed by OpenSSL and read in place, so that a secret is never copied. */
#ifndef SLV_CRYPTO_ENCODING_DER_H
#define SLV_CRYPTO_ENCODING_DER_H

#include "base/bytes.h"

/* The first byte of an element (X.690, 8.1.2). */
typedef enum slv_der_tag {
    SLV_DER_END = 0x00,
    SLV_DER_BOOLEAN = 0x01,
    SLV_DER_INTEGER = 0x02,
    SLV_DER_BIT_STRING = 0x03,
    SLV_DER_OCTET_STRING = 0x04,
    SLV_DER_OBJECT_ID = 0x06,
    SLV_DER_SEQUENCE = 0x30,
    SLV_DER_IMPLICIT_0 = 0x80,
    SLV_DER_IMPLICIT_1 = 0x81,
    SLV_DER_IMPLICIT_2 = 0x82,
    SLV_DER_CONSTRUCTED_0 = 0xa0,
    SLV_DER_CONSTRUCTED_3 = 0xa3,
} slv_der_tag;

/* The tag of the next element, or SLV_DER_END. */
slv_der_tag slv_der_peek(const slv_reader *in);

/* Each fails with SLV_E_FORMAT, and calls the element `name`. They take a length that is longer
 * than it need be: where one encoding matters, encode again and compare. */
SLV_MUST_CHECK slv_status slv_der_read(slv_reader *in, slv_der_tag tag, const char *name,
                                       slv_view *content, slv_error *err);
/* `der` is this element and nothing more. */
SLV_MUST_CHECK slv_status slv_der_unwrap(slv_view der, slv_der_tag tag, const char *name,
                                         slv_view *content, slv_error *err);

void slv_der_write(slv_writer *out, slv_der_tag tag, slv_view content);
/* A failure of `content` becomes a failure of `out`. */
void slv_der_write_nested(slv_writer *out, slv_der_tag tag, const slv_writer *content);

#endif
