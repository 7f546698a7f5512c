/* A Fabric message as people save it. `peer chaincode query` prints a block or a transaction with a
 * newline after it: as bytes, in hex with --hex, or as a list of numbers with --raw. Scripts and
 * REST services pass it on in base64. */
#ifndef SLV_FABRIC_SAVED_H
#define SLV_FABRIC_SAVED_H

#include "base/bytes.h"

typedef enum slv_saved_form {
    SLV_SAVED_BYTES, /* or nothing that is known here */
    SLV_SAVED_HEX,
    SLV_SAVED_BASE64,
    SLV_SAVED_NUMBERS,
    SLV_SAVED_JSON, /* decoded, as by configtxlator: there is no way back to the bytes */
} slv_saved_form;

#define SLV_SAVED_JSON_FAULT                                                                       \
    "it was decoded to JSON, as by configtxlator, which loses bytes that the hashes cover"
#define SLV_SAVED_JSON_HINT "give the file that it was decoded from"

/* Enough for a block's header at the widest: four characters a byte, in UTF-16. */
#define SLV_SAVED_SNIFF_BYTES 1024

/* From the start of a file. It knows only messages that open with bytes in field 1, as a Block, an
 * Envelope and a Proposal do. */
slv_saved_form slv_saved_form_of(slv_view start);

/* Whether the first SLV_SAVED_SNIFF_BYTES of a file spell the start of a Block. */
bool slv_saved_spells_block(slv_view start);

/* Replaces the text of a whole file with the bytes that it spells. SLV_SAVED_JSON always fails. */
SLV_MUST_CHECK slv_status slv_saved_decode(slv_saved_form form, slv_writer *file, slv_error *err);

/* Drops the line endings after the last whole field, and none that are part of one. */
slv_view slv_saved_message(slv_view bytes);

#endif
