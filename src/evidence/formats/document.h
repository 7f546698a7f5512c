/* The frame of a file that is kept away from the ledger: a line that says what it is, then a
 * protobuf message whose field 1 is its version. */
#ifndef SLV_EVIDENCE_FORMATS_DOCUMENT_H
#define SLV_EVIDENCE_FORMATS_DOCUMENT_H

#include "base/pb.h"

typedef struct slv_document_type {
    const char *name; /* the first line is "selvage NAME" */
    uint64_t version;
} slv_document_type;

/* The line and the version. The caller writes the other fields. */
void slv_write_document_start(slv_writer *out, const slv_document_type *type);

/* SLV_E_FORMAT for any other file, and SLV_E_UNSUPPORTED for another version. */
SLV_MUST_CHECK slv_status slv_document_open(slv_view file, const slv_document_type *type,
                                            slv_view *message, slv_error *err);

#endif
