/* X.509 names, as people read and type them. */
#ifndef SLV_FABRIC_NAME_H
#define SLV_FABRIC_NAME_H

#include "base/arena.h"

#define SLV_NAME_ATTRIBUTES_MAX 32

/* Whether two DER Names stand for one identity: a CA that renews a certificate may order and group
 * its attributes anew, and pick other string types. Case and spacing count, as they do in Fabric.
 * A name that is malformed, or has too many attributes, equals only its own bytes. */
bool slv_names_equal(slv_view one, slv_view other);

/* The same for any two names that are equal, so that a name can be looked up. Others can share it
 * by chance or by design. Files hold it, so it must not change. */
uint64_t slv_name_fingerprint(slv_view der);

typedef struct slv_name_contrast {
    char one[200];
    char other[200];
} slv_name_contrast;

/* Two names that differ, for one message. They are in ASCII, and where they are too long, or would
 * read alike, they are shown so that the difference can be seen. */
slv_name_contrast slv_names_contrast(slv_view one, slv_view other);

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
