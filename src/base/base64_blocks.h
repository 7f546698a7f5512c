/* The bulk of a base64 text, in whole blocks, with vector instructions. Both functions do nothing
 * on a processor without them; encoding.c does whatever they leave, and defines the answer. */
#ifndef SLV_BASE_BASE64_BLOCKS_H
#define SLV_BASE_BASE64_BLOCKS_H

#include "base/bytes.h"

/* Gives the number of bytes that it took, a multiple of 3. */
size_t slv_base64_encode_blocks(slv_view bytes, uint8_t *text);

/* Stops before the first block that holds anything but the standard alphabet. Gives the number of
 * characters that it took, a multiple of 4. */
size_t slv_base64_decode_blocks(slv_view text, uint8_t *bytes);

#endif
