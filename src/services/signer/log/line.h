/* One line of the signing log, and the chain that runs through them:
 *
 *     v1 n=NUMBER FIELDS chain=HASH
 *
 * HASH is the SHA-384 of the HASH before it and then this line up to " chain=". Hashes are hex
 * throughout, so that sha384sum can check a line. */
#ifndef SLV_SERVICES_SIGNER_LOG_LINE_H
#define SLV_SERVICES_SIGNER_LOG_LINE_H

#include "crypto/hash.h"

#define SLV_LOG_LINE_MAX_BYTES 1024
#define SLV_LOG_RECOVER        "recover"
#define SLV_LOG_HASH_CHARS     ((size_t)2 * SLV_SHA384_BYTES)

/* A line's number and hash, which stand for it and for all before it. */
typedef struct slv_log_head {
    uint64_t number;
    char hash[SLV_LOG_HASH_CHARS + 1];
} slv_log_head;

/* What comes before line 1. */
slv_log_head slv_log_origin(void);

/* From NUMBER:HASH. */
SLV_MUST_CHECK slv_status slv_log_head_parse(slv_view text, slv_log_head *head, slv_error *err);

/* Borrows from the text that was parsed. */
typedef struct slv_log_line {
    slv_log_head head;
    slv_view hashed;
    slv_view after; /* a line that opens a file repeats the hash before it; otherwise empty */
    bool recovers;  /* the entry that it follows need not be the line before it */
} slv_log_line;

/* SLV_E_FORMAT, or SLV_E_UNSUPPORTED for a later version. White space around it does not count. */
SLV_MUST_CHECK slv_status slv_log_line_parse(slv_view text, slv_log_line *line, slv_error *err);

/* Whether a crash could have left this behind: the start of a line, or zeros. */
bool slv_log_line_is_torn(slv_view text);

/* Moves `head` past a line whose hashed part is `hashed`. */
SLV_MUST_CHECK slv_status slv_log_head_advance(slv_log_head *head, slv_view hashed, slv_error *err);

/* Fills `line`, which is empty, with the line that follows `head`, and moves `head` past it. */
SLV_MUST_CHECK slv_status slv_log_line_write(slv_log_head *head, slv_view fields, slv_writer *line,
                                             slv_error *err);

#endif
