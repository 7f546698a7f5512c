/* Hex and base64. Each call appends to `out`. For public data: the time depends on the bytes. */
#ifndef SLV_BASE_ENCODING_H
#define SLV_BASE_ENCODING_H

#include "base/bytes.h"

void slv_write_hex(slv_writer *out, slv_view bytes);
/* Takes either case. */
SLV_MUST_CHECK slv_status slv_hex_decode(slv_view text, slv_writer *out, slv_error *err);

typedef struct slv_hex_string {
    char text[2 * 64 + 1];
} slv_hex_string;

/* An id or a hash of up to 64 bytes, for a message: printf("%s", slv_hex(id).text). */
slv_hex_string slv_hex(slv_view bytes);

/* RFC 4648's standard alphabet, padded. */
void slv_write_base64(slv_writer *out, slv_view bytes);
/* Its URL alphabet, without padding. */
void slv_write_base64url(slv_writer *out, slv_view bytes);
/* Also takes the URL alphabet, missing padding and white space. */
SLV_MUST_CHECK slv_status slv_base64_decode(slv_view text, slv_writer *out, slv_error *err);

#endif
