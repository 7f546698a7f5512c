/* Which Fabric CA attributes each identity has, by the certificates that an operator gave. */
#ifndef SLV_ENROL_HOLDERS_H
#define SLV_ENROL_HOLDERS_H

#include "base/arena.h"
#include "base/table.h"

typedef struct slv_holder {
    slv_view subject; /* two DER Names */
    slv_view issuer;
    slv_view attributes;
    const char *path;
    const char *rival_path; /* of a certificate with these names and other attributes, or NULL */
    struct slv_holder *next;
} slv_holder;

/* Start from {0}. */
typedef struct slv_holders {
    slv_table by_subject;
    slv_arena arena;
} slv_holders;

void slv_holders_clear(slv_holders *holders);

SLV_MUST_CHECK slv_status slv_holders_add_file(slv_holders *holders, const char *path,
                                               slv_error *err);
/* Logs each file that cannot be read, and then fails. */
SLV_MUST_CHECK slv_status slv_holders_add_folder(slv_holders *holders, const char *folder,
                                                 slv_error *err);

/* NULL if no certificate has these names. */
const slv_holder *slv_holders_find(const slv_holders *holders, slv_view subject, slv_view issuer);

#endif
