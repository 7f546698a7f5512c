/* X.509 names, as people read and type them. */
#ifndef SLV_FABRIC_NAME_H
#define SLV_FABRIC_NAME_H

#include "base/arena.h"

/* Writes a DER Name in RFC 4514's form: CN=User1@org1.example.com,OU=client,C=US. */
void slv_write_name(slv_writer *out, slv_view der);

/* A name that someone typed: its attributes, in no particular order. */
typedef struct slv_name_pattern {
    struct slv_name_attribute *attributes;
    size_t count;
} slv_name_pattern;

/* Takes RFC 4514's form and what `openssl x509 -subject` prints, old or new. Lives in `arena`. */
SLV_MUST_CHECK slv_status slv_name_pattern_parse(const char *text, slv_arena *arena,
                                                 slv_name_pattern *pattern, slv_error *err);

/* Whether a DER Name has these attributes and no others. Values are compared exactly. */
bool slv_name_matches(const slv_name_pattern *pattern, slv_view der);

#endif
