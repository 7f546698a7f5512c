/* PEM (RFC 7468), read as people really save it. OpenSSL's reader wants ASCII lines that start in
 * the first column, which editors, shells and YAML files do not leave. */
#ifndef SLV_CRYPTO_ENCODING_PEM_H
#define SLV_CRYPTO_ENCODING_PEM_H

#include "base/bytes.h"

/* Appends the ASCII in `text`. That undoes UTF-16, a byte-order mark and no-break spaces, and
 * leaves every character that PEM gives a meaning. */
void slv_pem_write_ascii(slv_writer *out, slv_view text);

#define SLV_PEM_CERTIFICATE "CERTIFICATE"

typedef struct slv_pem_block {
    slv_view label; /* "PRIVATE KEY" */
    slv_view body;
} slv_pem_block;

/* Whether a block starts in what is left of the ASCII text. Skips whatever comes before it. */
bool slv_pem_find(slv_reader *in);
/* Reads the block that was just found. It borrows from the text. */
SLV_MUST_CHECK slv_status slv_pem_read(slv_reader *in, slv_pem_block *block, slv_error *err);
/* Appends the block's bytes, past any headers, and moves `der` to locked memory. */
SLV_MUST_CHECK slv_status slv_pem_decode(const slv_pem_block *block, slv_writer *der,
                                         slv_error *err);

/* Appends the bytes of the first block whose label ends in `kind`; nothing if there is none.
 * A block with no label is a certificate, as Fabric 1.0 wrote them. */
SLV_MUST_CHECK slv_status slv_pem_find_block(slv_view pem, const char *kind, slv_writer *der,
                                             slv_error *err);

void slv_pem_write(slv_writer *out, const char *label, slv_view der);

#endif
